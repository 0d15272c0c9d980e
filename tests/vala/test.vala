// The vapi, used as a Vala program would.

const string SOURCE = """extern "C" __global__ void add(unsigned long long value, unsigned long long *sum) { *sum += value; }""";

delegate void Body (CudaGst.Context context, CudaGst.Stream stream) throws Error;

void run (Body body) {
    try {
        var context = CudaGst.Context.get_default ();
        body (context, new CudaGst.Stream (context));
    } catch (Error failure) {
        error ("%s", failure.message);
    }
}

void round_trip (CudaGst.Context context, CudaGst.Stream stream) throws Error {
    var bytes = new Bytes ({ 1, 2, 3, 4, 5, 6 });
    var tensor = new CudaGst.Tensor.from_bytes (stream, UINT8, { 2, 3 }, bytes);
    var shape = tensor.get_shape ();
    assert (shape.length == 2 && shape[0] == 2 && shape[1] == 3);
    assert (tensor.dtype == CudaGst.DataType.UINT8 && tensor.buffer.size == 6 && tensor.context == context);
    var transposed = new CudaGst.Tensor.from_buffer (tensor.buffer, UINT8, { 3, 2 }, { 1, 3 }, 0);
    assert (transposed.read (stream).compare (new Bytes ({ 1, 4, 2, 5, 3, 6 })) == 0);
    tensor.close ();
    assert (tensor.closed);
}

void devices (CudaGst.Context context, CudaGst.Stream stream) throws Error {
    var device = CudaGst.Device.list ().data;
    assert (device == context.device && device.get_attribute (CudaGst.device_attribute.WARP_SIZE) == 32);
    var event = new CudaGst.Event (context, CudaGst.event_flags.BLOCKING_SYNC | CudaGst.event_flags.DISABLE_TIMING);
    assert (event.flags == 3);
}

void refusals (CudaGst.Context context, CudaGst.Stream stream) throws Error {
    var kernel = new CudaGst.Module.from_source (context, SOURCE, { "--use_fast_math" }).get_kernel ("add");
    assert (string.joinv (", ", kernel.get_signature ()) == "unsigned long long, unsigned long long*");
    try {
        kernel.launch (stream, new CudaGst.LaunchConfig ({ 1 }, { 1 }), { -1, new CudaGst.Buffer (stream, 8) });
        assert_not_reached ();
    } catch (CudaGst.Error.INVALID_VALUE refusal) {
        assert ("got the integer -1" in refusal.message);
    }
}

void release (CudaGst.Context context, CudaGst.Stream stream) throws Error {
    var calls = 0;
    var wrapped = new CudaGst.Stream.wrapped (context, stream.handle, () => calls++);
    assert (calls == 0);
    wrapped.close ();
    assert (calls == 1);
}

void results (CudaGst.Context context, CudaGst.Stream stream) throws Error {
    if (context.device.name == "Stand-in GPU") {
        Test.skip ("the stand-in driver runs no kernels");
        return;
    }
    var sum = new CudaGst.Buffer (stream, 8);
    sum.fill (stream, 0);
    var kernel = new CudaGst.Module.from_source (context, SOURCE, null).get_kernel ("add");
    var launch = kernel.bind (new CudaGst.LaunchConfig ({ 1 }, { 1 }), { uint64.MAX - 5, sum });
    launch.run (stream);
    launch.set_arg (0, 2);
    launch.run (stream);
    var bytes = sum.read (stream, 0, 8);
    assert (*(uint64*) bytes.get_data () == uint64.MAX - 3);
}

void pools (CudaGst.Context context, CudaGst.Stream stream) throws Error {
    var props = new CudaGst.memPoolProps (context.device);
    props.set_alloc_type (PINNED);
    props.set_location_type (DEVICE);
    props.set_location_id (0);
    props.set_handle_types (CudaGst.memAllocationHandleType.POSIX_FILE_DESCRIPTOR);
    props.set_win32_security_attributes (uint64.MAX);
    props.set_max_size (100);
    assert (props.get_alloc_type () == PINNED && props.get_location_type () == DEVICE && props.get_location_id () == 0);
    assert (props.get_handle_types () == 1 && props.get_win32_security_attributes () == uint64.MAX);
    assert (props.get_max_size () == 100 && props.maxSize == 100);

    var pool = new CudaGst.MemoryPool (context, props);
    var buffer = pool.alloc (stream, 100);
    buffer.fill16 (stream, 0x0201);
    assert (pool.import_buffer (pool.export_buffer (stream, buffer)).read (stream, 1, 2).compare (new Bytes ({ 2, 1 })) == 0);
    try {
        pool.alloc (stream, 1);
        assert_not_reached ();
    } catch (CudaGst.Error.OUT_OF_MEMORY refusal) {
        assert ("maxSize of 100" in refusal.message);
    }
    buffer.close ();
}

void virtual_memory (CudaGst.Context context, CudaGst.Stream stream) throws Error {
    var unit = context.get_granularity (MINIMUM);
    var mapping = new CudaGst.Reservation (context, unit, 0).map (0, new CudaGst.PhysicalMemory (context, unit, 0), READWRITE);
    var buffer = new CudaGst.Buffer.growable (context, 0, unit);
    buffer.grow (unit);
    mapping.get_buffer ().fill (stream, 7);
    buffer.copy_from (stream, mapping.get_buffer ());
    assert (buffer.read (stream, unit - 1, 1)[0] == 7);
}

async void compute (CudaGst.Context context, CudaGst.Stream stream) throws Error {
    var module = yield CudaGst.Module.compile_async (context, SOURCE, null, null);
    var tensor = new CudaGst.Tensor (stream, UINT8, { 2 });
    var event = new CudaGst.Event (context, 0);
    yield tensor.buffer.write_async (stream, 0, new Bytes ({ 1, 2 }), null);
    event.record (stream);
    yield event.synchronize_async ();
    yield stream.synchronize_async (null);
    var whole = yield tensor.read_async (stream, null);
    var part = yield tensor.buffer.read_async (stream, 1, 1, null);
    assert (module.list_kernels ()[0] == "add" && whole.compare (new Bytes ({ 1, 2 })) == 0 && part[0] == 2);
    var cancellable = new Cancellable ();
    cancellable.cancel ();
    try {
        yield stream.synchronize_async (cancellable);
        assert_not_reached ();
    } catch (IOError.CANCELLED cancelled) {
    }
}

void yielding (CudaGst.Context context, CudaGst.Stream stream) throws Error {
    AsyncResult? result = null;
    compute.begin (context, stream, (_, finished) => result = finished);
    while (result == null)
        MainContext.default ().iteration (true);
    compute.end (result);
}

void graphs (CudaGst.Context context, CudaGst.Stream stream) throws Error {
    var word = new CudaGst.Buffer.pinned (context, 8);
    var graph = new CudaGst.Graph (context);
    var fill = graph.add_fill ({}, word, 1);
    var write = graph.add_batch_mem_op ({ fill }, { new CudaGst.MemOp.write_value32 (word, 4, 0x02020202, 0) });
    var kernel = new CudaGst.Module.from_source (context, SOURCE, null).get_kernel ("add");
    graph.add_kernel ({ write }, kernel, new CudaGst.LaunchConfig ({ 1 }, { 1 }), { 9, word }).set_arg (0, 0);
    graph.launch (stream);
    stream.batch_mem_op ({ new CudaGst.MemOp.wait_value32 (word, 4, 2, CudaGst.streamWaitValue_flags.AND) });
    assert (word.read (stream, 3, 2).compare (new Bytes ({ 1, 2 })) == 0 && graph.list_nodes ().length () == 3);
}

void branches (CudaGst.Context context, CudaGst.Stream stream) throws Error {
    var flag = new CudaGst.Tensor.from_bytes (stream, BOOL, {}, new Bytes ({ 1 }));
    CudaGst.Buffer word = new CudaGst.Buffer (stream, 1), copy = new CudaGst.Buffer (stream, 1);
    stream.begin_capture ();
    stream.begin_if (flag);
    word.fill (stream, 1);
    stream.begin_else ();
    word.fill (stream, 2);
    stream.end_if ();
    var graph = stream.end_capture ();
    graph.add_while ({ graph.list_nodes ().data }, flag).get_body (0).add_fill ({}, flag.get_buffer (), 0);
    var green = new CudaGst.Stream.green (context.split (2).data, 0);
    for (uint8 expected = 1; expected <= 2; expected++) {
        graph.launch (stream);
        CudaGst.Buffer.copy_batch (green, { word }, { copy });
        assert (copy.read (stream, 0, 1)[0] == expected);
    }
}

int main (string[] args) {
    Test.init (ref args);
    Test.add_func ("/round-trip", () => run (round_trip));
    Test.add_func ("/devices", () => run (devices));
    Test.add_func ("/refusals", () => run (refusals));
    Test.add_func ("/release", () => run (release));
    Test.add_func ("/results", () => run (results));
    Test.add_func ("/pools", () => run (pools));
    Test.add_func ("/virtual-memory", () => run (virtual_memory));
    Test.add_func ("/yielding", () => run (yielding));
    Test.add_func ("/graphs", () => run (graphs));
    Test.add_func ("/branches", () => run (branches));
    return Test.run ();
}
