// gjs -m launch.js KERNEL_FILE: for each line "WAY COUNT" that it reads, prints the nanoseconds of that many launches.

import CudaGst from 'gi://CudaGst?version=1.0';

import {serve} from '../serve.js';

// With a second argument, it has the module's faster launch.
if (ARGV[1])
    await import('../../bindings/gjs/cudagst.js');

const context = CudaGst.Context.get_default();
const stream = CudaGst.Stream.new(context);
const kernel = CudaGst.Module.new_from_file(context, ARGV[0], null).get_kernel('axpy');
const config = CudaGst.LaunchConfig.for_elements(256);
const [x, y, out] = [0, 1, 2].map(() => CudaGst.Tensor.new(stream, CudaGst.DataType.FLOAT32, [1024]));
const formula = CudaGst.Expression.new('a * x + y', ['a', 'x', 'y']);
const bound = kernel.bind(config, [2, x, y, out, 256]);

const ways = {
    launch(count) {
        for (let i = 0; i < count; i++)
            kernel.launch(stream, config, [2, x, y, out, 256]);
    },
    map(count) {
        for (let i = 0; i < count; i++)
            formula.map_into(stream, [2, x, y], out);
    },
    bound(count) {
        for (let i = 0; i < count; i++)
            bound.run(stream);
    },
};

serve(ways, stream);
