// CudaGst for GJS. Importing this makes the asynchronous calls return promises when they get no callback, has an
// allocation run the garbage collector before it gives up, refuses a fraction for a size or a word of memory, and lets a
// kernel take an object for a struct.

import CudaGst from 'gi://CudaGst?version=1.0';
import Gio from 'gi://Gio';
import GLib from 'gi://GLib';
import System from 'system';

export default CudaGst;

// A cancellable that is left out counts as null, so `count` is the number of arguments before it.
function promisify(owner, name, count) {
    Gio._promisify(owner, `${name}_async`, `${name}_finish`);
    const start = owner[`${name}_async`];
    owner[`${name}_async`] = function (...args) {
        return start.call(this ?? owner, ...args, ...args.length === count ? [null] : []);
    };
}

promisify(CudaGst.Stream.prototype, 'synchronize', 0);
promisify(CudaGst.Event.prototype, 'synchronize', 0);
promisify(CudaGst.Buffer.prototype, 'read', 3);
promisify(CudaGst.Buffer.prototype, 'write', 3);
promisify(CudaGst.Tensor.prototype, 'read', 1);
promisify(CudaGst.Module, 'compile', 3);
promisify(CudaGst.Expression.prototype, 'prepare_map', 2);
promisify(CudaGst.Expression.prototype, 'prepare_reduce', 4);

// The collector cannot see the GPU's memory, so nothing else makes it run while that fills up.
function collectWhenOutOfMemory(owner, ...names) {
    for (const name of names) {
        const allocate = owner[name];
        owner[name] = function (...args) {
            try {
                return allocate.apply(this, args);
            } catch (error) {
                if (!error.matches?.(CudaGst.Error, CudaGst.Error.OUT_OF_MEMORY))
                    throw error;
                System.gc();
                return allocate.apply(this, args);
            }
        };
    }
}

collectWhenOutOfMemory(CudaGst.Array, 'new');
collectWhenOutOfMemory(CudaGst.Array.prototype, 'write', 'read', 'copy_from', 'copy_from_tensor', 'copy_to_tensor');
collectWhenOutOfMemory(CudaGst.Buffer, 'new', 'new_pinned', 'new_managed', 'new_shareable', 'new_growable', 'new_registered',
    'new_from_ipc', 'new_from_ipc_full');
collectWhenOutOfMemory(CudaGst.Buffer.prototype, 'grow', 'write', 'read');
collectWhenOutOfMemory(CudaGst.ExternalMemory, 'new_from_fd');
collectWhenOutOfMemory(CudaGst.ExternalMemory.prototype, 'get_mipmapped_array');
collectWhenOutOfMemory(CudaGst.MemoryPool, 'new');
collectWhenOutOfMemory(CudaGst.MemoryPool.prototype, 'alloc', 'import_buffer');
collectWhenOutOfMemory(CudaGst.MipmappedArray, 'new');
collectWhenOutOfMemory(CudaGst.Module, 'new', 'new_from_source', 'new_from_file', 'new_from_bytes');
collectWhenOutOfMemory(CudaGst.PhysicalMemory, 'new');
collectWhenOutOfMemory(CudaGst.Tensor, 'new', 'new_pitched', 'new_from_bytes');
collectWhenOutOfMemory(CudaGst.Tensor.prototype, 'pack', 'copy_from', 'write', 'read');
collectWhenOutOfMemory(CudaGst.Expression.prototype, 'map', 'reduce', 'reduce_into');
collectWhenOutOfMemory(CudaGst.Tensor, 'new_full', 'new_normal', 'new_range', 'new_uniform', 'concatenate', 'concatenate_into');
for (const name of 'argmax argmin argsort astype cumsum fft histogram ifft irfft matmul matmul_full reduce rfft sort take top_k'.split(' '))
    collectWhenOutOfMemory(CudaGst.Tensor.prototype, name, `${name}_into`);

CudaGst.Tensor.prototype.toString = function () {
    return this.closed ? 'a closed Tensor' : this.describe(null);
};

// As a number its text would be NaN, and `while (residual > limit)` would end at once.
CudaGst.Tensor.prototype[Symbol.toPrimitive] = function (hint) {
    if (hint !== 'string')
        throw new TypeError('a tensor is no number; read it with tensorToArray(), or for its text use String()');
    return this.toString();
};

// GJS would cut the fraction off, and `n / 256` blocks would silently be too few. It would take `undefined` for 0.
function refuseFractions(className, names, position = null) {
    for (const name of names.split(' ')) {
        const owner = name in CudaGst[className].prototype && !name.startsWith('new') ? CudaGst[className].prototype : CudaGst[className];
        const plain = owner[name];
        const isRefused = count => count === undefined || (typeof count === 'number' && !Number.isInteger(count));
        // An asynchronous call's cancellable and callback may be left out.
        const [start, end] = position === null ? [0, name.endsWith('_async') ? 3 : Infinity] : [position, position + 1];
        owner[name] = function (...args) {
            for (const [index, each] of args.slice(start, end).entries()) {
                const isList = Array.isArray(each) || each instanceof Float32Array || each instanceof Float64Array;
                const counts = isList ? each : [each], at = counts.findIndex(isRefused);
                if (at >= 0) {
                    const advice = Number.isFinite(counts[at]) ? '; round it first' : '';
                    const message = `${className}.${name}: in argument ${start + index + 1}, ${counts[at]} is not a whole number${advice}`;
                    throw new CudaGst.Error({code: CudaGst.Error.INVALID_VALUE, message});
                }
            }
            return plain.apply(this, args);
        };
    }
}

refuseFractions('Array', 'copy_from_buffer copy_to_buffer slice');
refuseFractions('Buffer', 'new new_growable new_managed new_pinned new_shareable copy_2d_from copy_3d_from grow');
refuseFractions('Buffer', 'fill fill16 fill32 read read_async slice write write_async');
refuseFractions('Context', 'set_limit split');
refuseFractions('Extent', 'new set_depth set_height set_width');
refuseFractions('ExternalMemory', 'new_from_fd get_buffer');
refuseFractions('Graph', 'add_fill add_fill16 add_fill32 add_switch');
refuseFractions('GraphNode', 'get_body set_fill set_fill16 set_fill32');
refuseFractions('GreenContext', 'split');
refuseFractions('Kernel', 'get_max_active_blocks suggest_block_size');
refuseFractions('LaunchConfig', 'new for_elements with_cluster with_priority with_shared_memory');
refuseFractions('MemOp', 'new_wait_value32 new_wait_value64 new_write_value32 new_write_value64');
refuseFractions('MemoryPool', 'alloc trim');
refuseFractions('PhysicalMemory', 'new new_from_fd');
refuseFractions('RecordType', 'new add_field');
refuseFractions('Reservation', 'new get_buffer map');
refuseFractions('Stream', 'begin_case begin_switch');
refuseFractions('Tensor', 'new new_from_buffer new_from_bytes new_pitched reshape select slice');
refuseFractions('Tensor', 'new_full new_normal new_uniform irfft irfft_into', 2);
refuseFractions('Tensor', 'histogram histogram_into top_k top_k_into', 1);
refuseFractions('TensorMap', 'new new_full');
refuseFractions('Texture', 'new_from_pitched_buffer');
refuseFractions('memPoolProps', 'set_max_size');

// GJS would take null for axis 0, where `reduce` takes it for all axes.
for (const name of ['argmax', 'argmin', 'argsort', 'cumsum', 'sort'].flatMap(each => [each, `${each}_into`])) {
    const plain = CudaGst.Tensor.prototype[name];
    CudaGst.Tensor.prototype[name] = function (stream, axis, ...rest) {
        if (!Number.isInteger(axis))
            throw new TypeError(`Tensor.${name}: the axis is ${axis}, and must be a whole number`);
        return plain.call(this, stream, axis, ...rest);
    };
}

const hasParts = value => typeof value === 'object' && value !== null &&
    (Array.isArray(value) || value.constructor === Object || ArrayBuffer.isView(value));

function toArgument(value, depth = 0) {
    if (value === undefined)
        throw new TypeError('an element or a field of the argument is undefined');
    if (!hasParts(value))
        return value;
    if (depth === 64)
        throw new RangeError('the argument is nested more than 64 deep, or contains itself');
    if (value instanceof Uint8Array && depth === 0)
        return toBytes(value);
    // An argument with more numbers than a vector has was probably meant to be uploaded.
    if (ArrayBuffer.isView(value) && depth === 0 && value.length > 4)
        return value;
    if (value.constructor !== Object)
        return CudaGst.Aggregate.new_list(Array.from(value, each => toArgument(each, depth + 1)));
    const fields = CudaGst.Aggregate.new();
    for (const [name, each] of Object.entries(value))
        fields.set(name, toArgument(each, depth + 1));
    return fields;
}

function toArguments(args) {
    if (!Array.isArray(args))
        return args;
    if (args.includes(undefined))
        throw new TypeError(`the kernel's argument ${args.findIndex(each => each === undefined) + 1} is undefined`);
    return args.some(hasParts) ? args.map(each => toArgument(each)) : args;
}

const {launch, launch_flat: launchFlat, bind} = CudaGst.Kernel.prototype, {add_kernel: addKernel} = CudaGst.Graph.prototype;
const {Resource} = CudaGst, {isPrototypeOf} = Object.prototype, RESOURCES = Resource.prototype;

// GJS is slow to pass a list, so the usual arguments go one by one.
CudaGst.Kernel.prototype.launch = function (stream, config, args) {
    const o = [null, null, null, null, null, null], n = [0, 0, 0, 0, 0, 0];
    let kinds = 1, objects = 0, numbers = 0;
    if (!Array.isArray(args))
        return launch.call(this, stream, config, args);
    for (let i = 0; i < args.length; i++) {
        const each = args[i];
        if (typeof each === 'number' && numbers < n.length) {
            n[numbers++] = each;
            kinds = 2 * kinds;
        } else if (isPrototypeOf.call(RESOURCES, each) && objects < o.length) {
            o[objects++] = each;
            kinds = 2 * kinds + 1;
        } else {
            return launch.call(this, stream, config, toArguments(args));
        }
    }
    try {
        return launchFlat.call(this, stream, config, kinds, o[0], o[1], o[2], o[3], o[4], o[5], n[0], n[1], n[2], n[3], n[4], n[5]);
    } catch (error) {
        // The message names the call that the program made.
        throw error instanceof CudaGst.Error ? new CudaGst.Error({code: error.code, message: error.message.replace('_flat', '')}) : error;
    }
};
CudaGst.Kernel.prototype.bind = function (config, args) {
    return bind.call(this, config, toArguments(args));
};
CudaGst.Graph.prototype.add_kernel = function (after, kernel, config, args) {
    return addKernel.call(this, after, kernel, config, toArguments(args));
};
for (const {prototype} of [CudaGst.Launch, CudaGst.GraphNode]) {
    const setArg = prototype.set_arg;
    prototype.set_arg = function (index, value) {
        return setArg.call(this, index, toArgument(value));
    };
}

const {DataType} = CudaGst;

// For each type, its array and how many entries of that an element takes. An array's own type is its first here.
const ARRAYS = new Map([
    [DataType.INT8, [Int8Array, 1]],
    [DataType.INT16, [Int16Array, 1]],
    [DataType.INT32, [Int32Array, 1]],
    [DataType.INT64, [BigInt64Array, 1]],
    [DataType.UINT8, [Uint8Array, 1]],
    [DataType.UINT16, [Uint16Array, 1]],
    [DataType.UINT32, [Uint32Array, 1]],
    [DataType.UINT64, [BigUint64Array, 1]],
    [DataType.FLOAT32, [Float32Array, 1]],
    [DataType.FLOAT64, [Float64Array, 1]],
    [DataType.BOOL, [Uint8Array, 1]],
    [DataType.FLOAT16, [Uint16Array, 1]],
    [DataType.BFLOAT16, [Uint16Array, 1]],
    [DataType.FLOAT8_E4M3FN, [Uint8Array, 1]],
    [DataType.FLOAT8_E5M2, [Uint8Array, 1]],
    [DataType.FLOAT8_E8M0FNU, [Uint8Array, 1]],
    [DataType.COMPLEX64, [Float32Array, 2]],
    [DataType.COMPLEX128, [Float64Array, 2]],
]);

function checkStream(name, stream) {
    if (!(stream instanceof CudaGst.Stream))
        throw new TypeError(`${name}: the first argument must be a CudaGst.Stream`);
}

/**
 * @typedef {Int8Array|Int16Array|Int32Array|BigInt64Array|Uint8Array|Uint8ClampedArray|Uint16Array|Uint32Array|
 *     BigUint64Array|Float32Array|Float64Array} TypedArray
 */

/**
 * @param {ArrayBufferView} array
 * @returns {GLib.Bytes} a copy of its bytes
 */
export function toBytes(array) {
    if (!ArrayBuffer.isView(array))
        throw new TypeError('expected a typed array, such as a Float32Array');
    return new GLib.Bytes(new Uint8Array(array.buffer, array.byteOffset, array.byteLength));
}

/**
 * @param {GLib.Bytes} bytes
 * @param {CudaGst.DataType} dtype
 * @returns {TypedArray} their elements. Floats of 8 and 16 bits come as their bits, and complex ones as pairs.
 */
export function fromBytes(bytes, dtype) {
    if (!ARRAYS.has(dtype))
        throw new TypeError(`${dtype} is no CudaGst.DataType`);
    return new (ARRAYS.get(dtype)[0])(bytes.toArray().buffer);
}

/**
 * @param {CudaGst.Stream} stream
 * @param {TypedArray} array
 * @param {?number[]} shape by default, one dimension
 * @param {?CudaGst.DataType} dtype by default, the array's own
 * @returns {CudaGst.Tensor} a new tensor with the array's elements
 */
export function tensorFromArray(stream, array, shape = null, dtype = null) {
    checkStream('tensorFromArray', stream);
    const kind = array instanceof Uint8ClampedArray ? Uint8Array : array?.constructor;
    const fitting = [...ARRAYS].filter(([, [type]]) => type === kind).map(([type]) => type);
    if (fitting.length === 0)
        throw new TypeError('expected a typed array, such as a Float32Array');
    dtype ??= fitting[0];
    if (!fitting.includes(dtype))
        throw new TypeError(`a ${kind.name} does not hold the elements of that CudaGst.DataType`);
    return CudaGst.Tensor.new_from_bytes(stream, dtype, shape ?? [array.length / ARRAYS.get(dtype)[1]], toBytes(array));
}

/**
 * @param {CudaGst.Stream} stream is waited for
 * @param {CudaGst.Tensor} tensor
 * @returns {TypedArray} its elements, packed
 */
export function tensorToArray(stream, tensor) {
    checkStream('tensorToArray', stream);
    return fromBytes(tensor.read(stream), tensor.dtype);
}

/**
 * @param {CudaGst.Stream} stream
 * @param {CudaGst.Tensor} tensor
 * @param {?Gio.Cancellable} cancellable
 * @returns {Promise<TypedArray>} its elements, packed
 */
export async function tensorToArrayAsync(stream, tensor, cancellable = null) {
    checkStream('tensorToArrayAsync', stream);
    // Read first, since the tensor may be closed meanwhile.
    const {dtype} = tensor;
    return fromBytes(await tensor.read_async(stream, cancellable), dtype);
}
