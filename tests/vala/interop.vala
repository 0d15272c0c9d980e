// Images, Vulkan and OpenGL from Vala.

const string SOURCE = """extern "C" __global__ void copy(cudaTextureObject_t from, cudaSurfaceObject_t to) {
    surf2Dwrite(tex2D<uchar4>(from, blockIdx.x + 1, 0), to, 4 * blockIdx.x, 0);
}""";

delegate void Body (CudaGst.Context context, CudaGst.Stream stream) throws Error;

void run (Body body) {
    try {
        var context = CudaGst.Context.get_default ();
        body (context, new CudaGst.Stream (context));
    } catch (IOError.NOT_FOUND missing) {
        Test.skip (missing.message);
    } catch (Error failure) {
        error ("%s", failure.message);
    }
}

bool is_on_stand_in (CudaGst.Context context) {
    return context.device.name.has_prefix ("Stand-in");
}

Bytes texels () {
    return new Bytes ({ 1, 2, 3, 4, 5, 6, 7, 8 });
}

void texture_to_surface (CudaGst.Context context, CudaGst.Stream stream) throws Error {
    var extent = new CudaGst.Extent (2, 1, 0);
    var from = new CudaGst.Array (context, UNSIGNED_INT8, 4, extent, 0);
    var to = new CudaGst.Array (context, UNSIGNED_INT8, 4, extent, CudaGst.ArrayFlags.SURFACE_LOAD_STORE);
    var sampling = new CudaGst.TextureDesc ();
    sampling.set_address_mode (BORDER);
    sampling.set_border_color (9, 10, 11, 12);
    from.write (stream, texels ());
    var kernel = new CudaGst.Module.from_source (context, SOURCE, null).get_kernel ("copy");
    var texture = new CudaGst.Texture.from_array (from, sampling, null);
    kernel.launch (stream, new CudaGst.LaunchConfig ({ 2 }, { 1 }), { texture, new CudaGst.Surface (to) });
    if (is_on_stand_in (context))
        Test.skip ("the stand-in driver runs no kernels");
    else
        assert (to.read (stream).compare (new Bytes ({ 5, 6, 7, 8, 9, 10, 11, 12 })) == 0);
}

void levels_and_copies (CudaGst.Context context, CudaGst.Stream stream) throws Error {
    var mipmap = new CudaGst.MipmappedArray (context, UNSIGNED_INT8, 4, new CudaGst.Extent (4, 2, 0), 0, 2);
    var rows = new CudaGst.Tensor.pitched (stream, UINT8, { 1, 2, 4 }, 0);
    mipmap.get_level (1).write (stream, texels ());
    mipmap.get_level (1).copy_to_tensor (stream, rows);
    assert (rows.read (stream).compare (texels ()) == 0);
    var view = new CudaGst.ResourceViewDesc (FLOAT_1X32);
    view.set_level_range (1, 1);
    assert (new CudaGst.Texture.from_mipmapped_array (mipmap, null, view).resource_type == MIPMAPPED_ARRAY);
    assert (new CudaGst.Texture.from_tensor (rows, null).resource_type == PITCH2D);
}

void vulkan (CudaGst.Context context, CudaGst.Stream stream) throws Error {
    Headless.vulkan_start (context.get_device ().get_uuid ());
    var image = new Headless.Memory.image (4, 4, 2, 0, 0, 2, true, false);
    var timeline = new Headless.Semaphore (true);
    var memory = new CudaGst.ExternalMemory.from_fd (context, OPAQUE_FD, image.export_fd (), image.get_size (), true);
    var semaphore = new CudaGst.ExternalSemaphore.from_fd (context, TIMELINE_SEMAPHORE_FD, timeline.export_fd ());
    var desc = new CudaGst.ExternalMemoryMipmappedArrayDesc ();
    desc.set_format_desc (new CudaGst.ChannelFormatDesc (8, 8, 8, 8, UNSIGNED));
    desc.set_extent (new CudaGst.Extent (4, 2, 0));
    desc.set_num_levels (2);

    var wait = new CudaGst.ExternalSemaphoreWaitParams ();
    var done = new CudaGst.ExternalSemaphoreSignalParams ();
    wait.set_fence_value (1ULL << 40);
    done.set_fence_value (1ULL << 41);
    var level = memory.get_mipmapped_array (desc).get_level (1);
    stream.wait_semaphores ({ semaphore }, { wait });
    level.write (stream, texels ());
    semaphore.signal (stream, done);
    assert (!timeline.reaches (1ULL << 41, 50));
    timeline.set (1ULL << 40);
    assert (timeline.reaches (1ULL << 41, 10000) && image.read (1).compare (texels ()) == 0);
}

void gl (CudaGst.Context context, CudaGst.Stream stream) throws Error {
    Headless.gl_start (is_on_stand_in (context));
    var which = CudaGst.GLDeviceList.ALL;
    assert (CudaGst.Device.list_for_gl (which).data == context.device);
    var name = Headless.gl_new_buffer (new Bytes (new uint8[8]));
    var resource = new CudaGst.GraphicsResource.from_gl_buffer (context, name, CudaGst.graphicsRegisterFlags.NONE);
    resource.map (stream, NONE);
    try {
        resource.map (stream, NONE);
        assert_not_reached ();
    } catch (CudaGst.Error.ALREADY_MAPPED refused) {
    }
    resource.get_buffer ().write (stream, 0, texels ());
    resource.unmap (stream);
    assert (!resource.mapped && Headless.gl_read_buffer (name).compare (texels ()) == 0);
}

int main (string[] args) {
    Test.init (ref args);
    Test.add_func ("/texture-to-surface", () => run (texture_to_surface));
    Test.add_func ("/levels-and-copies", () => run (levels_and_copies));
    Test.add_func ("/vulkan", () => run (vulkan));
    Test.add_func ("/gl", () => run (gl));
    return Test.run ();
}
