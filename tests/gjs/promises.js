// The module for GJS: promises, and typed arrays.

import Gio from 'gi://Gio';
import System from 'system';

import CudaGst, {fromBytes, tensorFromArray, tensorToArray, tensorToArrayAsync, toBytes} from '../../bindings/gjs/cudagst.js';
import {equal, fails, run} from './tap.js';

const {DataType} = CudaGst;
const context = CudaGst.Context.get_default();
const stream = CudaGst.Stream.new(context);
const rejection = promise => promise.then(() => Promise.reject(new Error('it succeeded')), error => error);

run({
    'numbers and objects reach their own parameters, however many there are'() {
        for (const count of [1, 6, 7]) {
            const each = text => Array.from({length: count}, (_, index) => text(index));
            const source = `__global__ void k(${each(it => `int n${it}, int *p${it}`)}) { ${each(it => `*p${it} = n${it}`)}; }`;
            const kernel = CudaGst.Module.new_from_source(context, source, null).get_kernel('k');
            const words = each(() => tensorFromArray(stream, new Int32Array(1))), one = CudaGst.LaunchConfig.new([1], [1]);
            const args = words.flatMap((word, index) => [index + 1, word]);
            fails(CudaGst.Error.INVALID_VALUE, `Kernel.launch: argument ${2 * count - 1}`, () => kernel.launch(stream, one, [...args.slice(0, -2), 0.5, words[0]]));
            fails(CudaGst.Error.INVALID_VALUE, `not ${2 * count - 1}`, () => kernel.launch(stream, one, args.slice(1)));
            kernel.launch(stream, one, args);
            if (context.device.name !== 'Stand-in GPU')
                equal(words.map(word => tensorToArray(stream, word)[0]), each(index => index + 1));
        }
        return context.device.name === 'Stand-in GPU' ? 'all but the results were checked, and those need a GPU' : undefined;
    },
    async 'every call gives a promise'() {
        const module = await CudaGst.Module.compile_async(context, '__global__ void k() {}', null);
        const tensor = CudaGst.Tensor.new(stream, DataType.INT16, [2]), event = CudaGst.Event.new(context, 0);
        await tensor.buffer.write_async(stream, 0, toBytes(new Int16Array([-1, 2])));
        event.record(stream);
        await Promise.all([stream.synchronize_async(), event.synchronize_async(null)]);
        equal([module.list_kernels(), fromBytes(await tensor.buffer.read_async(stream, 2, 2), DataType.INT16)], ['k', 2]);
        equal(await tensorToArrayAsync(stream, tensor), [-1, 2]);
    },
    'a fraction for a grid is refused'() {
        const {LaunchConfig} = CudaGst, config = LaunchConfig.new([Math.ceil(1000 / 256)], [256]);
        equal([config.get_grid(), config.with_cluster([2]).get_cluster()], [4, 1, 1, 2, 1, 1]);
        for (const make of [() => LaunchConfig.new([1000 / 256], [256]), () => LaunchConfig.for_elements(NaN), () => config.with_cluster([1.5])])
            fails(CudaGst.Error.INVALID_VALUE, 'not a whole number', make);
    },
    'so is one for a size, a shape or a word'() {
        const tensor = CudaGst.Tensor.new(stream, DataType.UINT8, [4]);
        for (const make of [() => CudaGst.Buffer.new(stream, 2.5), () => CudaGst.Tensor.new(stream, DataType.UINT8, [2, 2.5]),
            () => tensor.reshape(new Float32Array([4.5])), () => tensor.buffer.slice(0, 0.5), () => CudaGst.Extent.new(1.5, 1, 1),
            () => tensor.buffer.fill32(stream, 1.5)])
            fails(CudaGst.Error.INVALID_VALUE, 'not a whole number', make);
    },
    'and so is undefined'() {
        const tensor = CudaGst.Tensor.new(stream, DataType.UINT8, [4]);
        for (const make of [() => CudaGst.LaunchConfig.for_elements(tensor.length), () => tensor.reshape([4, undefined])])
            fails(CudaGst.Error.INVALID_VALUE, 'undefined', make);
    },
    async 'a missing stream or argument is named'() {
        const tensor = CudaGst.Tensor.new(stream, DataType.UINT8, [4]), config = CudaGst.LaunchConfig.for_elements(1);
        const kernel = CudaGst.Module.new_from_source(context, '__global__ void k(char *x, int n) {}', null).get_kernel('k');
        const messageOf = action => Promise.resolve().then(action).catch(error => error.message);
        equal(await messageOf(() => kernel.launch(stream, config, [tensor, tensor.length])), 'the kernel\'s argument 2 is undefined');
        for (const [call, argument] of [[tensorFromArray, new Uint8Array(4)], [tensorToArray, tensor], [tensorToArrayAsync, tensor]])
            equal(await messageOf(() => call(argument)), `${call.name}: the first argument must be a CudaGst.Stream`);
    },
    async 'a tensor is text, and no number'() {
        const tensor = tensorFromArray(stream, new Float32Array([2.5]));
        equal(`${tensor}`, 'float32 [1] [2.5]');
        for (const use of [() => tensor > 1, () => tensor + 1, () => CudaGst.LaunchConfig.for_elements(tensor)])
            equal((await rejection(Promise.resolve().then(use))).name, 'TypeError');
    },
    'an object serves for a struct'() {
        const source = 'struct P { float3 at; struct { long n; } inner; int *out; }; __global__ void k(P p) { *p.out = p.inner.n + p.at.y; }';
        const kernel = CudaGst.Module.new_from_source(context, source, null).get_kernel('k'), config = CudaGst.LaunchConfig.new([1], [1]);
        const fields = {at: new Float32Array([1, 2, 3]), inner: {n: 5n}, out: CudaGst.Tensor.new(stream, DataType.INT32, [1])};
        CudaGst.push_range('a struct');
        equal(kernel.launch(stream, config, [fields]), true);
        CudaGst.pop_range();
        const launch = kernel.bind(config, [{...fields, at: [0, 0, 0], out: null}]);
        fails(CudaGst.Error.INVALID_VALUE, 'its field n is long', () => launch.set_arg(0, {...fields, inner: {n: 0.5}}));
        fails(CudaGst.Error.INVALID_VALUE, 'at got no value', () => CudaGst.Graph.new(context).add_kernel([], kernel, config, [{}]));
    },
    async 'callbacks still work'() {
        equal(stream.synchronize_finish(await new Promise(resolve => stream.synchronize_async(null, (_, result) => resolve(result)))), true);
    },
    async 'errors and cancelling reject'() {
        equal((await rejection(CudaGst.Module.compile_async(context, 'nonsense', null))).matches(CudaGst.Error, CudaGst.Error.COMPILE), true);
        const flag = CudaGst.Buffer.new_pinned(context, 4), cancellable = new Gio.Cancellable();
        flag.fill(stream, 0);
        await stream.synchronize_async();
        stream.batch_mem_op([CudaGst.MemOp.new_wait_value32(flag, 0, 1, 0)]);
        const [cancelled, patient] = [cancellable, null].map(each => stream.synchronize_async(each));
        cancellable.cancel();
        equal((await rejection(cancelled)).matches(Gio.IOErrorEnum, Gio.IOErrorEnum.CANCELLED), true);
        flag.fill32(CudaGst.Stream.new(context), 1);
        await patient;
    },
    'an allocation that fails runs the collector'() {
        const size = Math.floor(0.6 * context.get_free_memory());
        const allocate = () => CudaGst.Buffer.new(stream, size).size;
        equal([allocate(), allocate(), allocate()], [size, size, size]);
        System.gc();
        context.synchronize();
        context.trim();
    },
    'typed arrays make the round trip'() {
        const kinds = {
            INT8: Int8Array, INT16: Int16Array, INT32: Int32Array, INT64: BigInt64Array, FLOAT32: Float32Array,
            UINT8: Uint8Array, UINT16: Uint16Array, UINT32: Uint32Array, UINT64: BigUint64Array, FLOAT64: Float64Array,
        };
        for (const [name, kind] of Object.entries(kinds)) {
            const tensor = tensorFromArray(stream, kind.from([9, 1, 2, 3, 4], name.endsWith('INT64') ? BigInt : Number).subarray(1), [2, 2]);
            const back = tensorToArray(stream, tensor);
            equal([tensor.dtype, tensor.get_shape(), back.constructor.name, [...back]], [DataType[name], 2, 2, kind.name, 1, 2, 3, 4]);
        }
        equal(tensorFromArray(stream, new Float32Array(6), null, DataType.COMPLEX64).get_shape(), [3]);
        equal(tensorToArray(stream, tensorFromArray(stream, new Float32Array(0))).length, 0);
    },
    async 'what would be misread is refused'() {
        fails(CudaGst.Error.INVALID_VALUE, 'has 8 bytes, not 12', () => tensorFromArray(stream, new Float32Array(3), [2]));
        for (const args of [[[1, 2]], [null], [new Float32Array(2), null, DataType.INT32]])
            equal(await rejection((async () => tensorFromArray(stream, ...args))()) instanceof TypeError, true);
    },
});
