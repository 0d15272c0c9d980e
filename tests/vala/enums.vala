// What the enums do to the calls that take or give them, where no other Vala test shows it.
// Members are written in full, which shows that each enum's own name works in Vala.

const string SOURCE = """extern "C" __global__ void __launch_bounds__(64) sample(cudaTextureObject_t from, float *to) {
    to[blockIdx.x] = tex1D<float>(from, blockIdx.x + 1);
}""";
const uint64 POOLED_SIZE = 64 << 20;

CudaGst.Context context;
CudaGst.Stream stream;
CudaGst.Kernel kernel;

delegate void Body () throws Error;

void run (Body body) {
    try {
        body ();
    } catch (IOError.NOT_FOUND missing) {
        Test.skip (missing.message);
    } catch (Error failure) {
        error ("%s", failure.message);
    }
}

void assert_refused (int code, string words, Body body) {
    try {
        body ();
        assert_not_reached ();
    } catch (Error refusal) {
        assert (refusal is CudaGst.Error && refusal.code == code && words in refusal.message);
    }
}

bool holds (CudaGst.Buffer buffer, uint8[] expected) throws Error {
    return buffer.read (stream, 0, expected.length).compare (new Bytes (expected)) == 0;
}

bool is_on_stand_in () {
    return context.device.name.has_prefix ("Stand-in");
}

CudaGst.Array new_row (CudaGst.array_format format, CudaGst.ArrayFlags flags) throws Error {
    return new CudaGst.Array (context, format, 1, new CudaGst.Extent (3, 0, 0), flags);
}

void results () {
    assert_refused (CudaGst.result.ERROR_INVALID_DEVICE, "no device -1", () => new CudaGst.Device (-1));
}

void limits () throws Error {
    context.set_limit (CudaGst.limit.STACK_SIZE, 2048);
    assert (context.get_limit (CudaGst.limit.STACK_SIZE) == 2048 && context.get_limit (CudaGst.limit.MALLOC_HEAP_SIZE) != 2048);
}

void stream_flags () throws Error {
    assert (new CudaGst.Stream.full (context, CudaGst.stream_flags.DEFAULT, 0).flags == CudaGst.stream_flags.DEFAULT);
    assert (new CudaGst.Stream.full (context, CudaGst.stream_flags.NON_BLOCKING, 0).flags == CudaGst.stream_flags.NON_BLOCKING);
}

void event_flags () throws Error {
    var start = new CudaGst.Event (context, CudaGst.event_flags.DEFAULT);
    var untimed = new CudaGst.Event (context, CudaGst.event_flags.DISABLE_TIMING);
    var end = new CudaGst.Event (context, CudaGst.event_flags.BLOCKING_SYNC);
    start.record (stream);
    untimed.record (stream);
    end.record (stream);
    end.synchronize ();
    assert (end.get_elapsed_ms (start) >= 0);
    assert_refused (CudaGst.result.ERROR_INVALID_HANDLE, "DISABLE_TIMING", () => end.get_elapsed_ms (untimed));
}

void function_attributes () throws Error {
    assert (kernel.get_attribute (CudaGst.function_attribute.MAX_THREADS_PER_BLOCK) == 64);
    kernel.set_attribute (CudaGst.function_attribute.PREFERRED_SHARED_MEMORY_CARVEOUT, 50);
    assert (kernel.get_attribute (CudaGst.function_attribute.PREFERRED_SHARED_MEMORY_CARVEOUT) == 50);
}

void memory_types () throws Error {
    assert (new CudaGst.Buffer (stream, 4).memory_type == CudaGst.memorytype.DEVICE);
    assert (new CudaGst.Buffer.pinned (context, 4).memory_type == CudaGst.memorytype.HOST);
    assert (new CudaGst.Buffer.managed (context, 4).memory_type == CudaGst.memorytype.UNIFIED);
}

void pool_handle_types_and_attributes () throws Error {
    var props = new CudaGst.memPoolProps (context.device);
    props.set_handle_types (CudaGst.memAllocationHandleType.NONE);
    var pool = new CudaGst.MemoryPool (context, props);
    assert_refused (CudaGst.result.ERROR_INVALID_VALUE, "POSIX_FILE_DESCRIPTOR", () => pool.export_fd ());
    props.set_handle_types (CudaGst.memAllocationHandleType.POSIX_FILE_DESCRIPTOR);
    assert (FileUtils.close (new CudaGst.MemoryPool (context, props).export_fd ()) == 0);

    var buffer = pool.alloc (stream, POOLED_SIZE);
    pool.set_attribute (CudaGst.memPool_attribute.RELEASE_THRESHOLD, 5);
    assert (pool.get_attribute (CudaGst.memPool_attribute.RELEASE_THRESHOLD) == 5);
    assert (pool.get_attribute (CudaGst.memPool_attribute.USED_MEM_CURRENT) == buffer.size);
}

CudaGst.memorytype memory_type_in_pool (CudaGst.memAllocationType allocation, CudaGst.memLocationType location) throws Error {
    var props = new CudaGst.memPoolProps (context.device);
    props.set_alloc_type (allocation);
    props.set_location_type (location);
    return new CudaGst.MemoryPool (context, props).alloc (stream, 4).memory_type;
}

void pool_allocation_and_location () throws Error {
    assert (memory_type_in_pool (CudaGst.memAllocationType.PINNED, CudaGst.memLocationType.DEVICE) == DEVICE);
    if (CudaGst.get_driver_version () < 13000) {
        Test.skip ("pools of other memory came with CUDA 13");
        return;
    }
    assert (memory_type_in_pool (CudaGst.memAllocationType.PINNED, CudaGst.memLocationType.HOST_NUMA) == HOST);
    assert (memory_type_in_pool (CudaGst.memAllocationType.MANAGED, CudaGst.memLocationType.DEVICE) == UNIFIED);
}

void granularity_and_access () throws Error {
    var unit = context.get_granularity (CudaGst.memAllocationGranularity_flags.MINIMUM);
    var recommended = context.get_granularity (CudaGst.memAllocationGranularity_flags.RECOMMENDED);
    assert (unit > 0 && recommended >= unit && recommended % unit == 0);
    var memory = new CudaGst.PhysicalMemory (context, unit, CudaGst.memAllocationHandleType.NONE);
    var mapping = new CudaGst.Reservation (context, unit, 0).map (0, memory, CudaGst.memAccess_flags.READWRITE);
    var buffer = mapping.get_buffer ();
    buffer.fill (stream, 1);
    mapping.set_access (context.device, CudaGst.memAccess_flags.READ);
    assert_refused (CudaGst.result.ERROR_INVALID_VALUE, "read-only", () => buffer.fill (stream, 2));
    assert (mapping.get_access (context.device) == CudaGst.memAccess_flags.READ && holds (buffer, { 1, 1 }));
}

void ipc_flags () throws Error {
    var exported = new CudaGst.Buffer.shareable (context, 2);
    exported.fill (stream, 1);
    var imported = new CudaGst.Buffer.from_ipc_full (context, exported.export_ipc (), CudaGst.ipcMem_flags.LAZY_ENABLE_PEER_ACCESS);
    assert (holds (imported, { 1, 1 }));
    exported.close ();
}

void memory_operations () throws Error {
    var words = new CudaGst.Buffer.pinned (context, 8);
    var on_host = (uint32*) words.host_address;
    var wait = new CudaGst.MemOp.wait_value32 (words, 0, 5, CudaGst.streamWaitValue_flags.EQ);
    var barrier = new CudaGst.MemOp.memory_barrier (CudaGst.streamMemoryBarrier_flags.GPU);
    var write = new CudaGst.MemOp.write_value32 (words, 4, 7, CudaGst.streamWriteValue_flags.NO_MEMORY_BARRIER);
    assert (wait.get_operation () == CudaGst.streamBatchMemOpType.WAIT_VALUE_32);
    assert (barrier.get_operation () == CudaGst.streamBatchMemOpType.BARRIER);
    assert (barrier.get_flags () == CudaGst.streamMemoryBarrier_flags.GPU);
    assert (write.get_flags () == CudaGst.streamWriteValue_flags.NO_MEMORY_BARRIER);

    // GEQ, the default, would let 6 pass.
    on_host[0] = 6;
    on_host[1] = 0;
    stream.batch_mem_op ({ wait, barrier, write });
    Thread.usleep (20000);
    assert (!stream.is_done () && on_host[1] == 0);
    on_host[0] = 5;
    stream.synchronize ();
    assert (on_host[1] == 7);
}

void node_types () throws Error {
    var graph = new CudaGst.Graph (context);
    var from = new CudaGst.Buffer (stream, 8);
    var fill = graph.add_fill ({}, from, 1);
    var copy = graph.add_copy ({ fill }, from, new CudaGst.Buffer.pinned (context, 8));
    assert (fill.node_type == CudaGst.graphNodeType.MEMSET && copy.node_type == CudaGst.graphNodeType.MEMCPY);
}

void formats_and_array_flags () throws Error {
    var format = new CudaGst.ChannelFormatDesc (16, 0, 0, 0, CudaGst.ChannelFormatKind.FLOAT).to_array_format ();
    var plain = new_row (format, CudaGst.ArrayFlags.NONE);
    assert (format == CudaGst.array_format.HALF && plain.dtype == CudaGst.DataType.FLOAT16);
    assert (!new CudaGst.Surface (new_row (format, CudaGst.ArrayFlags.SURFACE_LOAD_STORE)).closed);
    assert_refused (CudaGst.result.ERROR_INVALID_VALUE, "without SURFACE_LOAD_STORE", () => new CudaGst.Surface (plain));
}

void view_formats_and_resource_types () throws Error {
    var mipmap = new CudaGst.MipmappedArray (context, CudaGst.array_format.UNSIGNED_INT8, 4, new CudaGst.Extent (4, 2, 0), 0, 2);
    var view = new CudaGst.ResourceViewDesc (CudaGst.resourceViewFormat.FLOAT_1X32);
    assert (new CudaGst.Texture.from_mipmapped_array (mipmap, null, view).resource_type == CudaGst.resourcetype.MIPMAPPED_ARRAY);
    view.set_format (CudaGst.resourceViewFormat.FLOAT_4X32);
    assert_refused (CudaGst.result.ERROR_INVALID_VALUE, "takes 16 bytes at a time",
        () => new CudaGst.Texture.from_mipmapped_array (mipmap, null, view));
}

// Samples the texels 1, 2 and 4 at the right edge of each. The border is 8.
CudaGst.Buffer sample (CudaGst.address_mode address, CudaGst.filter_mode filter) throws Error {
    float[] texels = { 1, 2, 4 };
    var row = new_row (CudaGst.array_format.FLOAT, 0);
    var sampled = new CudaGst.Buffer (stream, 12);
    var desc = new CudaGst.TextureDesc ();
    desc.set_address_mode (address);
    desc.set_filter_mode (filter);
    desc.set_border_color (8, 8, 8, 8);
    assert (desc.get_address_mode (0) == address && desc.get_filter_mode () == filter);
    row.write (stream, new Bytes ((uint8[]) texels));
    kernel.launch (stream, new CudaGst.LaunchConfig ({ 3 }, { 1 }), { new CudaGst.Texture.from_array (row, desc, null), sampled });
    return sampled;
}

bool holds_floats (CudaGst.Buffer buffer, float[] expected) throws Error {
    return holds (buffer, (uint8[]) expected);
}

void address_and_filter_modes () throws Error {
    var nearest = sample (CudaGst.address_mode.BORDER, CudaGst.filter_mode.POINT);
    var blended = sample (CudaGst.address_mode.CLAMP, CudaGst.filter_mode.LINEAR);
    if (is_on_stand_in ())
        Test.skip ("the stand-in driver runs no kernels");
    else
        assert (holds_floats (nearest, { 2, 4, 8 }) && holds_floats (blended, { 1.5f, 3, 4 }));
}

void external_handle_types () throws Error {
    Headless.vulkan_start (context.get_device ().get_uuid ());
    var theirs = new Headless.Memory.buffer (1000, true);
    var binary = new Headless.Semaphore (false);
    int memory_fd = theirs.export_fd (), semaphore_fd = binary.export_fd ();
    theirs.write (0, new Bytes (new uint8[1000]));
    var memory = new CudaGst.ExternalMemory.from_fd (
        context, CudaGst.externalMemoryHandleType.OPAQUE_FD, memory_fd, theirs.get_size (), true);
    var semaphore = new CudaGst.ExternalSemaphore.from_fd (context, CudaGst.externalSemaphoreHandleType.OPAQUE_FD, semaphore_fd);
    assert (FileUtils.close (memory_fd) == 0 && FileUtils.close (semaphore_fd) == 0);
    assert (memory.handle_type == OPAQUE_FD && semaphore.handle_type == OPAQUE_FD);
    memory.get_buffer (theirs.get_offset (), 1000).fill (stream, 7);
    stream.synchronize ();
    assert (theirs.read (0)[999] == 7);
}

bool maps_read_only (CudaGst.graphicsRegisterFlags registered, CudaGst.graphicsMapResourceFlags mapped) throws Error {
    var resource = new CudaGst.GraphicsResource.from_gl_buffer (context, Headless.gl_new_buffer (new Bytes ({ 1, 2, 3, 4 })), registered);
    resource.map (stream, mapped);
    var view = resource.get_buffer ();
    var read_only = view.read_only;
    assert (holds (view, { 1, 2, 3, 4 }));
    resource.unmap (stream);
    return read_only;
}

void graphics_flags () throws Error {
    Headless.gl_start (is_on_stand_in ());
    assert (!maps_read_only (CudaGst.graphicsRegisterFlags.NONE, CudaGst.graphicsMapResourceFlags.NONE));
    assert (maps_read_only (CudaGst.graphicsRegisterFlags.READ_ONLY, CudaGst.graphicsMapResourceFlags.NONE));
    assert (maps_read_only (CudaGst.graphicsRegisterFlags.NONE, CudaGst.graphicsMapResourceFlags.READ_ONLY));
}

int main (string[] args) {
    Test.init (ref args);
    run (() => {
        context = CudaGst.Context.get_default ();
        stream = new CudaGst.Stream (context);
        kernel = new CudaGst.Module.from_source (context, SOURCE, null).get_kernel ("sample");
    });
    Test.add_func ("/results", results);
    Test.add_func ("/limits", () => run (limits));
    Test.add_func ("/stream-flags", () => run (stream_flags));
    Test.add_func ("/event-flags", () => run (event_flags));
    Test.add_func ("/function-attributes", () => run (function_attributes));
    Test.add_func ("/memory-types", () => run (memory_types));
    Test.add_func ("/pool-handle-types-and-attributes", () => run (pool_handle_types_and_attributes));
    Test.add_func ("/pool-allocation-and-location", () => run (pool_allocation_and_location));
    Test.add_func ("/granularity-and-access", () => run (granularity_and_access));
    Test.add_func ("/ipc-flags", () => run (ipc_flags));
    Test.add_func ("/memory-operations", () => run (memory_operations));
    Test.add_func ("/node-types", () => run (node_types));
    Test.add_func ("/formats-and-array-flags", () => run (formats_and_array_flags));
    Test.add_func ("/view-formats-and-resource-types", () => run (view_formats_and_resource_types));
    Test.add_func ("/address-and-filter-modes", () => run (address_and_filter_modes));
    Test.add_func ("/external-handle-types", () => run (external_handle_types));
    Test.add_func ("/graphics-flags", () => run (graphics_flags));
    return Test.run ();
}
