// What the enums do to the calls that take or give them, where no other GJS test shows it. It prints TAP.

import GLib from 'gi://GLib';
import Headless from 'gi://Headless?version=1.0';

import CudaGst, {fromBytes, toBytes} from '../../bindings/gjs/cudagst.js';
import {equal, fails, run} from './tap.js';

const SOURCE = `extern "C" __global__ void __launch_bounds__(64) sample(cudaTextureObject_t from, float *to) {
    to[blockIdx.x] = tex1D<float>(from, blockIdx.x + 1);
}`;
const POOLED_SIZE = 64 << 20;

const context = CudaGst.Context.get_default();
const {device} = context;
const stream = CudaGst.Stream.new(context);
const kernel = CudaGst.Module.new_from_source(context, SOURCE, null).get_kernel('sample');
const onStandIn = device.name.startsWith('Stand-in');

const firstBytes = (buffer, size) => [...buffer.read(stream, 0, size).toArray()];
const newRow = (format, flags) => CudaGst.Array.new(context, format, 1, CudaGst.Extent.new(3, 0, 0), flags);

function newPool(fields) {
    const props = CudaGst.memPoolProps.new(device);
    for (const [name, value] of Object.entries(fields))
        props[`set_${name}`](value);
    return CudaGst.MemoryPool.new(context, props);
}

// Samples the texels 1, 2 and 4 at the right edge of each. The border is 8.
function sample(address, filter) {
    const row = newRow(CudaGst.array_format.FLOAT, 0), sampled = CudaGst.Buffer.new(stream, 12), desc = CudaGst.TextureDesc.new();
    desc.set_address_mode(address);
    desc.set_filter_mode(filter);
    desc.set_border_color(8, 8, 8, 8);
    equal([desc.get_address_mode(0), desc.get_filter_mode()], [address, filter]);
    row.write(stream, toBytes(Float32Array.of(1, 2, 4)));
    kernel.launch(stream, CudaGst.LaunchConfig.new([3], [1]), [CudaGst.Texture.new_from_array(row, desc, null), sampled]);
    return fromBytes(sampled.read(stream, 0, 12), CudaGst.DataType.FLOAT32);
}

function mapsReadOnly(registered, mapped) {
    const name = Headless.gl_new_buffer(toBytes(Uint8Array.of(1, 2, 3, 4)));
    const resource = CudaGst.GraphicsResource.new_from_gl_buffer(context, name, registered);
    resource.map(stream, mapped);
    const view = resource.get_buffer(), readOnly = view.read_only;
    equal(firstBytes(view, 4), [1, 2, 3, 4]);
    resource.unmap(stream);
    return readOnly;
}

run({
    "an error's code is a result"() {
        fails(CudaGst.result.ERROR_INVALID_DEVICE, 'no device -1', () => CudaGst.Device.new(-1));
    },

    'the attributes of a device agree with its architecture'() {
        const major = device.get_attribute(CudaGst.device_attribute.COMPUTE_CAPABILITY_MAJOR);
        const minor = device.get_attribute(CudaGst.device_attribute.COMPUTE_CAPABILITY_MINOR);
        equal(device.arch, `sm_${major}${minor}`);
    },

    'a limit is set alone'() {
        context.set_limit(CudaGst.limit.STACK_SIZE, 2048);
        equal([context.get_limit(CudaGst.limit.STACK_SIZE), context.get_limit(CudaGst.limit.MALLOC_HEAP_SIZE) === 2048], [2048, false]);
    },

    'a stream has the flags that it was made with'() {
        const flags = [CudaGst.stream_flags.DEFAULT, CudaGst.stream_flags.NON_BLOCKING];
        equal(flags.map(each => CudaGst.Stream.new_full(context, each, 0).flags), flags);
    },

    'the flags of an event say whether it is timed'() {
        const events = [CudaGst.event_flags.DEFAULT, CudaGst.event_flags.DISABLE_TIMING, CudaGst.event_flags.BLOCKING_SYNC]
            .map(flags => CudaGst.Event.new(context, flags));
        const [start, untimed, end] = events;
        events.forEach(event => event.record(stream));
        end.synchronize();
        equal(end.get_elapsed_ms(start) >= 0, true);
        fails(CudaGst.Error.INVALID_HANDLE, 'DISABLE_TIMING', () => end.get_elapsed_ms(untimed));
    },

    'the attributes of a kernel are read and set'() {
        equal(kernel.get_attribute(CudaGst.function_attribute.MAX_THREADS_PER_BLOCK), 64);
        kernel.set_attribute(CudaGst.function_attribute.PREFERRED_SHARED_MEMORY_CARVEOUT, 50);
        equal(kernel.get_attribute(CudaGst.function_attribute.PREFERRED_SHARED_MEMORY_CARVEOUT), 50);
    },

    'a buffer says what type of memory it is'() {
        const buffers = [CudaGst.Buffer.new(stream, 4), CudaGst.Buffer.new_pinned(context, 4), CudaGst.Buffer.new_managed(context, 4)];
        equal(buffers.map(buffer => buffer.memory_type), [CudaGst.memorytype.DEVICE, CudaGst.memorytype.HOST, CudaGst.memorytype.UNIFIED]);
    },

    'the handle types of a pool say whether it is exported, and its attributes count'() {
        const pool = newPool({handle_types: CudaGst.memAllocationHandleType.NONE});
        fails(CudaGst.Error.INVALID_VALUE, 'POSIX_FILE_DESCRIPTOR', () => pool.export_fd());
        equal(GLib.close(newPool({handle_types: CudaGst.memAllocationHandleType.POSIX_FILE_DESCRIPTOR}).export_fd()), true);
        const buffer = pool.alloc(stream, POOLED_SIZE);
        equal(pool.get_attribute(CudaGst.memPool_attribute.USED_MEM_CURRENT), POOLED_SIZE);
        buffer.close();
    },

    'the allocation and the location of a pool choose its memory'() {
        const typeIn = (allocation, location) => newPool({alloc_type: allocation, location_type: location}).alloc(stream, 4).memory_type;
        equal(typeIn(CudaGst.memAllocationType.PINNED, CudaGst.memLocationType.DEVICE), CudaGst.memorytype.DEVICE);
        if (CudaGst.get_driver_version() < 13000)
            return 'pools of other memory came with CUDA 13';
        equal(typeIn(CudaGst.memAllocationType.PINNED, CudaGst.memLocationType.HOST_NUMA), CudaGst.memorytype.HOST);
        return equal(typeIn(CudaGst.memAllocationType.MANAGED, CudaGst.memLocationType.DEVICE), CudaGst.memorytype.UNIFIED);
    },

    'a mapping of the least granularity keeps to its access'() {
        const unit = context.get_granularity(CudaGst.memAllocationGranularity_flags.MINIMUM);
        equal(context.get_granularity(CudaGst.memAllocationGranularity_flags.RECOMMENDED) % unit, 0);
        const memory = CudaGst.PhysicalMemory.new(context, unit, CudaGst.memAllocationHandleType.NONE);
        const mapping = CudaGst.Reservation.new(context, unit, 0).map(0, memory, CudaGst.memAccess_flags.READWRITE);
        const buffer = mapping.get_buffer();
        buffer.fill(stream, 1);
        mapping.set_access(device, CudaGst.memAccess_flags.READ);
        fails(CudaGst.Error.INVALID_VALUE, 'read-only', () => buffer.fill(stream, 2));
        equal([mapping.get_access(device), firstBytes(buffer, 2)], [CudaGst.memAccess_flags.READ, 1, 1]);
    },

    'an export is opened with lazy peer access'() {
        const exported = CudaGst.Buffer.new_shareable(context, 2);
        exported.fill(stream, 1);
        const imported = CudaGst.Buffer.new_from_ipc_full(context, exported.export_ipc(), CudaGst.ipcMem_flags.LAZY_ENABLE_PEER_ACCESS);
        equal(firstBytes(imported, 2), [1, 1]);
        exported.close();
    },

    'memory operations keep to their flags'() {
        const words = CudaGst.Buffer.new_pinned(context, 8), other = CudaGst.Stream.new(context);
        const wait = CudaGst.MemOp.new_wait_value32(words, 0, 5, CudaGst.streamWaitValue_flags.EQ);
        const barrier = CudaGst.MemOp.new_memory_barrier(CudaGst.streamMemoryBarrier_flags.GPU);
        const write = CudaGst.MemOp.new_write_value32(words, 4, 7, CudaGst.streamWriteValue_flags.NO_MEMORY_BARRIER);
        equal([wait.get_operation(), barrier.get_operation()], [CudaGst.streamBatchMemOpType.WAIT_VALUE_32, CudaGst.streamBatchMemOpType.BARRIER]);
        equal([barrier.get_flags(), write.get_flags()], [CudaGst.streamMemoryBarrier_flags.GPU, CudaGst.streamWriteValue_flags.NO_MEMORY_BARRIER]);

        // GEQ, the default, would let 6 pass.
        words.fill32(stream, 6);
        stream.synchronize();
        stream.batch_mem_op([wait, barrier, write]);
        GLib.usleep(20000);
        const passedEarly = stream.is_done();
        words.slice(0, 4).fill32(other, 5);
        other.synchronize();
        equal([passedEarly, fromBytes(words.read(stream, 0, 8), CudaGst.DataType.UINT32)], [false, 5, 7]);
    },

    'a node says what type it is'() {
        const graph = CudaGst.Graph.new(context), from = CudaGst.Buffer.new(stream, 8);
        const fill = graph.add_fill([], from, 1), copy = graph.add_copy([fill], from, CudaGst.Buffer.new_pinned(context, 8));
        equal([fill.node_type, copy.node_type], [CudaGst.graphNodeType.MEMSET, CudaGst.graphNodeType.MEMCPY]);
    },

    'the kind of a channel gives a format, and a flag allows a surface'() {
        const format = CudaGst.ChannelFormatDesc.new(16, 0, 0, 0, CudaGst.ChannelFormatKind.FLOAT).to_array_format();
        const plain = newRow(format, CudaGst.ArrayFlags.NONE);
        equal([format, plain.dtype], [CudaGst.array_format.HALF, CudaGst.DataType.FLOAT16]);
        equal(CudaGst.Surface.new(newRow(format, CudaGst.ArrayFlags.SURFACE_LOAD_STORE)).closed, false);
        fails(CudaGst.Error.INVALID_VALUE, 'without SURFACE_LOAD_STORE', () => CudaGst.Surface.new(plain));
    },

    'the format of a view must fit the texels'() {
        const mipmap = CudaGst.MipmappedArray.new(context, CudaGst.array_format.UNSIGNED_INT8, 4, CudaGst.Extent.new(4, 2, 0), 0, 2);
        const viewAs = format => CudaGst.Texture.new_from_mipmapped_array(mipmap, null, CudaGst.ResourceViewDesc.new(format));
        equal(viewAs(CudaGst.resourceViewFormat.FLOAT_1X32).resource_type, CudaGst.resourcetype.MIPMAPPED_ARRAY);
        fails(CudaGst.Error.INVALID_VALUE, 'takes 16 bytes at a time', () => viewAs(CudaGst.resourceViewFormat.FLOAT_4X32));
    },

    'the address and filter modes change what is sampled'() {
        const nearest = sample(CudaGst.address_mode.BORDER, CudaGst.filter_mode.POINT);
        const blended = sample(CudaGst.address_mode.CLAMP, CudaGst.filter_mode.LINEAR);
        return onStandIn ? 'the stand-in driver runs no kernels' : equal([nearest, blended], [[2, 4, 8], [1.5, 3, 4]]);
    },

    'either flag makes a buffer of OpenGL read-only'() {
        try {
            Headless.gl_start(onStandIn);
        } catch (error) {
            return error.message;
        }
        equal(mapsReadOnly(CudaGst.graphicsRegisterFlags.NONE, CudaGst.graphicsMapResourceFlags.NONE), false);
        equal(mapsReadOnly(CudaGst.graphicsRegisterFlags.READ_ONLY, CudaGst.graphicsMapResourceFlags.NONE), true);
        return equal(mapsReadOnly(CudaGst.graphicsRegisterFlags.NONE, CudaGst.graphicsMapResourceFlags.READ_ONLY), true);
    },
});
