// gjs -m ordering.js KERNEL_FILE: for each line "WAY COUNT" that it reads, prints the nanoseconds of that many operations.

import CudaGst from 'gi://CudaGst?version=1.0';
import GLib from 'gi://GLib';

import {serve} from '../serve.js';

const context = CudaGst.Context.get_default();
const stream = CudaGst.Stream.new(context);
const kernel = CudaGst.Module.new_from_file(context, ARGV[0], null).get_kernel('axpy');
const x = CudaGst.Tensor.new(stream, CudaGst.DataType.FLOAT32, [256]);
const bound = kernel.bind(CudaGst.LaunchConfig.for_elements(256), [2, x, x, x, 256]);
const loop = new GLib.MainLoop(null, false);

stream.begin_capture();
for (let i = 0; i < 100; i++)
    bound.run(stream);
const graph = stream.end_capture();

const ways = {
    graph(count) {
        for (let i = 0; i < count; i++)
            graph.launch(stream);
    },
    // Each callback starts the next step, as in a program that runs a main loop.
    callback(count) {
        const step = (_, result) => {
            if (result)
                stream.synchronize_finish(result);
            if (count-- === 0) {
                loop.quit();
            } else {
                bound.run(stream);
                stream.synchronize_async(null, step);
            }
        };
        step();
        loop.run();
    },
};

serve(ways, stream);
