// What GJS does to values on their way to the library. It prints TAP.

import CudaGst from 'gi://CudaGst?version=1.0';
import GLib from 'gi://GLib';
import System from 'system';

import {equal, fails, run} from './tap.js';

const SOURCE = `
struct Pair { float a, b; };
extern "C" __global__ void store(unsigned u, long long l, float f, bool b, Pair p, const int *maybe, double *out) {
    out[0] = u; out[1] = l % 1000; out[2] = f; out[3] = b; out[4] = p.b; out[5] = maybe == nullptr;
}`;

const context = CudaGst.Context.get_default();
const stream = CudaGst.Stream.new(context);
const kernel = CudaGst.Module.new_from_source(context, SOURCE, null).get_kernel('store');
const one = CudaGst.LaunchConfig.new([1], [1]);
const out = CudaGst.Tensor.new(stream, CudaGst.DataType.FLOAT64, [6]);
const bytesOf = array => new GLib.Bytes(new Uint8Array(array.buffer));
const good = [2 ** 31, 2n ** 60n + 1n, 2.0, true, bytesOf(new Float32Array([1, 0.5])), null, out];

const survivors = [];
const tests = {
    'numbers, BigInts, booleans, bytes and null are taken'() {
        equal(kernel.launch(stream, one, good), true);
        equal(kernel.bind(one, good).run(stream), true);
    },
    'they arrive unchanged'() {
        if (context.device.name === 'Stand-in GPU')
            return 'the stand-in driver runs no kernels';
        const launch = kernel.bind(one, good);
        launch.set_arg(2, 0.25);
        launch.run(stream);
        equal(new Float64Array(out.read(stream).toArray().buffer), [2 ** 31, 977, 0.25, 1, 0.5, 1]);
    },
    'a misspelt type is refused, and no value can be freed by hand'() {
        let made = null;
        try {
            made = CudaGst.Tensor.new(stream, CudaGst.DataType.FLOAT, [1]);
        } catch (error) {
            equal(error.message.includes('dtype'), true);
        }
        equal([made === null, 'free' in one], [true, false]);
    },
    'what would be misread is refused'() {
        const bad = [
            [0, -1, 'not in 0 to'], [0, 2 ** 32, 'not in 0 to'], [0, 1.5, 'not a whole number'],
            [1, 2 ** 53, 'BigInt'], [2, '2', 'a string'], [5, 4096, 'pass a Buffer'], [5, out, 'not of int32'],
        ];
        for (const [index, value, words] of bad) {
            const args = good.map((argument, position) => position === index ? value : argument);
            fails(CudaGst.Error.INVALID_VALUE, words, () => kernel.launch(stream, one, args));
        }
    },
    'bytes make the round trip'() {
        const tensor = CudaGst.Tensor.new_from_bytes(stream, CudaGst.DataType.INT16, [2, 2], bytesOf(new Int16Array([1, -2, 3, 4])));
        equal(new Int16Array(tensor.read(stream).toArray().buffer), [1, -2, 3, 4]);
        equal([tensor.get_shape(), tensor.get_strides(), tensor.dtype, tensor.buffer.size], [2, 2, 4, 2, CudaGst.DataType.INT16, 8]);
    },
    'one byte for each float is not taken for the floats'() {
        const upload = () => CudaGst.Tensor.new_from_bytes(stream, CudaGst.DataType.FLOAT32, [3], new GLib.Bytes(new Float32Array(3)));
        fails(CudaGst.Error.INVALID_VALUE, 'has 12 bytes, not 3', upload);
    },
    'closing'() {
        const buffer = CudaGst.Buffer.new(stream, 16);
        let notified = 0;
        buffer.connect('notify::closed', () => notified++);
        buffer.close();
        buffer.close();
        equal([buffer.closed, buffer.size, notified], [true, 0, 1]);
        fails(CudaGst.Error.CLOSED, 'closed', () => buffer.fill(stream, 0));
        fails(CudaGst.Error.INVALID_HANDLE, 'g_object_new', () => new CudaGst.Buffer().fill(stream, 0));
    },
    'a wrapped stream calls back when it is closed'() {
        let calls = 0;
        const wrapped = CudaGst.Stream.new_wrapped(context, 0, () => calls++);
        equal(calls, 0);
        wrapped.close();
        equal(calls, 1);
    },
    'a wrapped stream that is collected calls back from the main loop'() {
        let calls = 0;
        (() => void CudaGst.Stream.new_wrapped(context, 0, () => calls++))();
        System.gc();
        while (GLib.MainContext.default().iteration(false));
        equal(calls, 1);
    },
    'collection leaves the stream working'() {
        for (let i = 0; i < 200; i++)
            CudaGst.Buffer.new(stream, 1 << 16).fill(stream, i);
        System.gc();
        equal(stream.synchronize() && stream.is_done(), true);
    },
    'every property of a pool is set and read'() {
        const props = CudaGst.memPoolProps.new(context.device);
        const fields = {
            alloc_type: CudaGst.memAllocationType.PINNED, location_type: CudaGst.memLocationType.DEVICE, location_id: 0,
            handle_types: CudaGst.memAllocationHandleType.POSIX_FILE_DESCRIPTOR, win32_security_attributes: 2 ** 47, max_size: 100,
        };
        for (const [name, value] of Object.entries(fields))
            props[`set_${name}`](value);
        equal(Object.keys(fields).map(name => props[`get_${name}`]()), Object.values(fields));
        equal(props.maxSize, 100);
        const pool = CudaGst.MemoryPool.new(context, props);
        fails(CudaGst.Error.OUT_OF_MEMORY, 'maxSize of 100', () => pool.alloc(stream, 101));
        pool.set_attribute(CudaGst.memPool_attribute.RELEASE_THRESHOLD, Number.MAX_SAFE_INTEGER);
        equal(pool.get_attribute(CudaGst.memPool_attribute.RELEASE_THRESHOLD), Number.MAX_SAFE_INTEGER);
        props.set_handle_types(CudaGst.memAllocationHandleType.WIN32);
        fails(CudaGst.Error.NOT_SUPPORTED, 'Windows', () => CudaGst.MemoryPool.new(context, props));
    },
    'every kind of memory works, and is still alive at the exit'() {
        const unit = context.get_granularity(CudaGst.memAllocationGranularity_flags.MINIMUM);
        const mapping = CudaGst.Reservation.new(context, unit, 0)
            .map(0, CudaGst.PhysicalMemory.new(context, unit, 0), CudaGst.memAccess_flags.READWRITE);
        const shareable = CudaGst.Buffer.new_shareable(context, 4);
        survivors.push(
            CudaGst.Buffer.new_registered(context, bytesOf(new Uint8Array([1, 2, 3, 4]))),
            CudaGst.Buffer.new_pinned(context, 4), CudaGst.Buffer.new_managed(context, 4), shareable,
            CudaGst.Buffer.new_growable(context, 4, unit), mapping.get_buffer().slice(0, 4),
            CudaGst.Buffer.new_wrapped(context, shareable.address, 4, () => {}));
        const last = survivors.reduce((source, buffer) => buffer.copy_from(stream, source) && buffer);
        equal([...last.read(stream, 0, 4).toArray()], [1, 2, 3, 4]);
    },
    'memory operations and graphs'() {
        const word = CudaGst.Buffer.new_pinned(context, 8), value = 2n ** 63n + 1n;
        const write = CudaGst.MemOp.new_write_value64(word, 0, value, 0);
        const wait = CudaGst.MemOp.new_wait_value64(word, 0, value, CudaGst.streamWaitValue_flags.EQ);
        equal(new BigUint64Array(write.to_bytes().toArray().buffer)[2], value);
        stream.begin_capture();
        stream.batch_mem_op([write, wait]);
        const child = stream.end_capture(), graph = CudaGst.Graph.new(context);
        const node = graph.add_kernel([graph.add_child([graph.add_fill([], word, 0)], child)], kernel, one, good);
        fails(CudaGst.Error.INVALID_VALUE, 'not in 0 to', () => node.set_arg(0, -1));
        equal([node.set_arg(0, 1), graph.launch(stream), graph.list_nodes().length, node.kernel_name], [true, true, 3, 'store']);
        equal(new BigUint64Array(word.read(stream, 0, 8).toArray().buffer), [value]);
    },
    'enums have the names that GStreamer gave them'() {
        equal([CudaGst.result.ERROR_NO_DEVICE, CudaGst.array_format.INT8, CudaGst.array_format.SIGNED_INT8], [100, 1, 8]);
    },
};

run(tests);
