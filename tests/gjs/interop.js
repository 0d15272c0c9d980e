// Images, Vulkan and OpenGL from GJS. It prints TAP.

import GLib from 'gi://GLib';
import Headless from 'gi://Headless?version=1.0';

import CudaGst, {fromBytes, toBytes} from '../../bindings/gjs/cudagst.js';
import {equal, fails, run} from './tap.js';

const SOURCE = `extern "C" __global__ void blend(cudaTextureObject_t from, cudaSurfaceObject_t to) {
    surf1Dwrite(tex1D<float>(from, blockIdx.x + 1), to, 4 * blockIdx.x);
}`;

const context = CudaGst.Context.get_default();
const stream = CudaGst.Stream.new(context);
const onStandIn = context.device.name.startsWith('Stand-in');
const uuid = context.device.get_uuid();
const texels = new Uint8Array([1, 2, 3, 4, 5, 6, 7, 8]);

// Returns the reason if there is no such API.
function missing(start) {
    try {
        start();
        return null;
    } catch (error) {
        return error.message;
    }
}

function importing(exporter, make) {
    const fd = exporter.export_fd();
    const imported = make(fd);
    equal(GLib.close(fd), true);
    return imported;
}

function withValue(Params, value) {
    const params = Params.new();
    params.set_fence_value(value);
    return params;
}

run({
    'a kernel goes from a texture to a surface'() {
        const [from, to] = [0, CudaGst.ArrayFlags.SURFACE_LOAD_STORE].map(flags =>
            CudaGst.Array.new(context, CudaGst.array_format.FLOAT, 1, CudaGst.Extent.new(3, 0, 0), flags));
        const sampling = CudaGst.TextureDesc.new();
        sampling.set_filter_mode(CudaGst.filter_mode.LINEAR);
        from.write(stream, toBytes(new Float32Array([1, 2, 4])));
        const kernel = CudaGst.Module.new_from_source(context, SOURCE, null).get_kernel('blend');
        const [config, images] = [CudaGst.LaunchConfig.new([3], [1]), [CudaGst.Texture.new_from_array(from, sampling, null), CudaGst.Surface.new(to)]];
        kernel.launch(stream, config, images);
        fails(CudaGst.Error.INVALID_VALUE, 'pass a Texture', () => kernel.launch(stream, config, images.reverse()));
        return onStandIn ? 'the stand-in driver runs no kernels' : equal(fromBytes(to.read(stream), to.dtype), [1.5, 3, 4]);
    },

    'levels, views, linear and pitched memory, and copies'() {
        const {UNSIGNED_INT8} = CudaGst.array_format;
        const mipmap = CudaGst.MipmappedArray.new(context, UNSIGNED_INT8, 4, CudaGst.Extent.new(4, 2, 0), 0, 2);
        const [level, rows] = [mipmap.get_level(1), CudaGst.Tensor.new_pitched(stream, CudaGst.DataType.UINT8, [1, 2, 4], 0)];
        rows.write(stream, toBytes(texels));
        level.copy_from_tensor(stream, rows);
        level.slice(1, 0, 0, CudaGst.Extent.new(1, 1, 0)).copy_to_buffer(stream, rows.buffer, 0);
        equal([...rows.read(stream).toArray()], [5, 6, 7, 8, 5, 6, 7, 8]);
        const textures = [
            CudaGst.Texture.new_from_mipmapped_array(mipmap, null, CudaGst.ResourceViewDesc.new(CudaGst.resourceViewFormat.FLOAT_1X32)),
            CudaGst.Texture.new_from_buffer(rows.buffer, UNSIGNED_INT8, 4, null),
            CudaGst.Texture.new_from_tensor(rows, null),
        ];
        equal(textures.map(texture => texture.resource_type), [1, 2, 3]);
    },

    'an image of Vulkan is written'() {
        const reason = missing(() => Headless.vulkan_start(uuid));
        if (reason)
            return reason;
        const image = Headless.Memory.new_image(4, 5, 3, 0, 0, 2, true, false);
        const memory = importing(image, fd =>
            CudaGst.ExternalMemory.new_from_fd(context, CudaGst.externalMemoryHandleType.OPAQUE_FD, fd, image.get_size(), true));
        const desc = CudaGst.ExternalMemoryMipmappedArrayDesc.new();
        desc.set_format_desc(CudaGst.ChannelFormatDesc.new(8, 8, 8, 8, CudaGst.ChannelFormatKind.UNSIGNED));
        desc.set_extent(CudaGst.Extent.new(5, 3, 0));
        desc.set_num_levels(2);
        memory.get_mipmapped_array(desc).get_level(1).write(stream, toBytes(texels));
        stream.synchronize();
        return equal([...image.read(1).toArray()], [...texels]);
    },

    async 'timeline values above 2^53 are exact, both ways'() {
        const reason = missing(() => Headless.vulkan_start(uuid));
        if (reason)
            return reason;
        const [value, theirs, done] = [2n ** 53n + 1n, Headless.Semaphore.new(true), Headless.Semaphore.new(true)];
        const ours = importing(theirs, fd =>
            CudaGst.ExternalSemaphore.new_from_fd(context, CudaGst.externalSemaphoreHandleType.TIMELINE_SEMAPHORE_FD, fd));
        const wait = withValue(CudaGst.ExternalSemaphoreWaitParams, value);
        equal(fromBytes(wait.to_bytes(), CudaGst.DataType.UINT64)[0], value);

        stream.wait_semaphores([ours], [wait]);
        ours.signal(stream, withValue(CudaGst.ExternalSemaphoreSignalParams, value + 1n));
        theirs.relay(value + 2n, done, 1);
        theirs.set(value - 1n);
        const passedEarly = theirs.reaches(value + 1n, 50) || stream.is_done();
        theirs.set(value);
        await stream.synchronize_async();
        equal([passedEarly, theirs.reaches(value + 1n, 10000), done.reaches(1, 50)], [false, true, false]);
        ours.signal(stream, withValue(CudaGst.ExternalSemaphoreSignalParams, value + 2n));
        return equal([done.reaches(1, 10000), theirs.reaches(value + 3n, 0)], [true, false]);
    },

    'a buffer of OpenGL is written, and only while it is mapped'() {
        const reason = missing(() => Headless.gl_start(onStandIn));
        if (reason)
            return reason;
        equal(CudaGst.Device.list_for_gl(CudaGst.GLDeviceList.ALL)[0] === context.device, true);
        const name = Headless.gl_new_buffer(toBytes(new Uint8Array(8)));
        const resource = CudaGst.GraphicsResource.new_from_gl_buffer(context, name, CudaGst.graphicsRegisterFlags.NONE);
        resource.map(stream, CudaGst.graphicsMapResourceFlags.WRITE_DISCARD);
        const view = resource.get_buffer();
        view.write(stream, 0, toBytes(texels));
        resource.unmap(stream);
        fails(CudaGst.Error.NOT_MAPPED, 'unmapped', () => view.fill(stream, 0));
        return equal([...Headless.gl_read_buffer(name).toArray()], [...texels]);
    },
});
