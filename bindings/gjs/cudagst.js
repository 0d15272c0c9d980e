// CudaGst for GJS. Importing this makes the asynchronous calls return promises when they get no callback, and has
// an allocation run the garbage collector before it gives up.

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
collectWhenOutOfMemory(CudaGst.Buffer, 'new', 'new_pinned', 'new_managed', 'new_shareable', 'new_growable', 'new_registered');
collectWhenOutOfMemory(CudaGst.Buffer.prototype, 'grow', 'write', 'read');
collectWhenOutOfMemory(CudaGst.ExternalMemory, 'new_from_fd');
collectWhenOutOfMemory(CudaGst.MemoryPool.prototype, 'alloc');
collectWhenOutOfMemory(CudaGst.MipmappedArray, 'new');
collectWhenOutOfMemory(CudaGst.Module, 'new', 'new_from_source', 'new_from_file', 'new_from_bytes');
collectWhenOutOfMemory(CudaGst.PhysicalMemory, 'new');
collectWhenOutOfMemory(CudaGst.Tensor, 'new', 'new_pitched', 'new_from_bytes');
collectWhenOutOfMemory(CudaGst.Tensor.prototype, 'pack', 'copy_from', 'write', 'read');

// GJS would cut the fraction off, and `n / 256` blocks would silently be too few.
function refuseFractions(owner, ...names) {
    for (const name of names) {
        const plain = owner[name];
        owner[name] = function (...args) {
            const counts = args.flatMap(each => ArrayBuffer.isView(each) ? [...each] : each);
            const fraction = counts.find(count => typeof count === 'number' && !Number.isInteger(count));
            if (fraction !== undefined) {
                const message = `LaunchConfig.${name}: ${fraction} is not a whole number; round it up`;
                throw new CudaGst.Error({code: CudaGst.Error.INVALID_VALUE, message});
            }
            return plain.apply(this, args);
        };
    }
}

refuseFractions(CudaGst.LaunchConfig, 'new', 'for_elements');
refuseFractions(CudaGst.LaunchConfig.prototype, 'with_cluster', 'with_shared_memory');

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
    [DataType.COMPLEX64, [Float32Array, 2]],
    [DataType.COMPLEX128, [Float64Array, 2]],
]);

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
 * @returns {TypedArray} their elements. Half types come as their bits, and complex ones as pairs.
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
    return fromBytes(tensor.read(stream), tensor.dtype);
}

/**
 * @param {CudaGst.Stream} stream
 * @param {CudaGst.Tensor} tensor
 * @param {?Gio.Cancellable} cancellable
 * @returns {Promise<TypedArray>} its elements, packed
 */
export async function tensorToArrayAsync(stream, tensor, cancellable = null) {
    // Read first, since the tensor may be closed meanwhile.
    const {dtype} = tensor;
    return fromBytes(await tensor.read_async(stream, cancellable), dtype);
}
