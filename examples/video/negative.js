// Plays a video as a negative, which a kernel makes of each frame in place.
// Run it with: gjs -m negative.js VIDEO ['filesink location=out.nv12']
// With GStreamer 1.22, its cudaconvert needs NVRTC 12; see docs/known-problems.md.

import CudaGst from 'gi://CudaGst?version=1.0';
import CudaGstVideo from 'gi://CudaGstVideo?version=1.0';
import Gst from 'gi://Gst?version=1.0';
import System from 'system';

const SOURCE = `
__global__ void invert(unsigned char *plane, int pitch, int row_size) {
    int x = blockIdx.x * blockDim.x + threadIdx.x;
    if (x < row_size) plane[(size_t) blockIdx.y * pitch + x] ^= 255;
}`;

const [video, output = 'videoconvert ! autovideosink sync=false'] = System.programArgs;
if (!video) {
    printerr('Name a video.');
    System.exit(2);
}
const context = CudaGst.Context.get_default();
const stream = CudaGst.Stream.new(context);
const invert = CudaGst.Module.new_from_source(context, SOURCE, null).get_kernel('invert');

/** @param {string} description @returns {any} since only GStreamer knows which elements and properties that has */
const parse = description => Gst.parse_launch(description), SECOND = Number(Gst.SECOND);

Gst.init(null);
const reader = parse(`filesrc name=file ! decodebin ! cudaupload ! cudaconvert
    ! video/x-raw(memory:CUDAMemory),format=NV12 ! appsink name=sink max-buffers=2 enable-last-sample=false`);
const writer = parse(`appsrc name=source format=time ! cudadownload ! video/x-raw ! ${output}`);
const [sink, source] = [reader.get_by_name('sink'), writer.get_by_name('source')];
reader.get_by_name('file').location = video;
for (const pipeline of [reader, writer]) {
    CudaGstVideo.share_context(pipeline, context);
    pipeline.set_state(Gst.State.PLAYING);
}

const failure = () => reader.get_bus().pop_filtered(Gst.MessageType.ERROR) ?? writer.get_bus().pop_filtered(Gst.MessageType.ERROR);
let last;
for (let frame; !(last = failure()) && (frame = CudaGstVideo.Frame.pull(stream, sink, true, 10 * SECOND));) {
    for (let index = 0; index < frame.n_planes; index++) {
        const plane = frame.get_plane(index);
        const [rows, columns, channels = 1] = plane.get_shape();
        const config = CudaGst.LaunchConfig.new([Math.ceil(columns * channels / 256), rows], [256]);
        invert.launch(stream, config, [plane.get_buffer(), plane.get_strides()[0], columns * channels]);
    }
    frame.push(source);
}

const hasEnded = sink.eos;
source.emit('end-of-stream');
last ??= failure() ?? writer.get_bus().timed_pop_filtered(60 * SECOND, Gst.MessageType.ERROR | Gst.MessageType.EOS);
for (const pipeline of [reader, writer])
    pipeline.set_state(Gst.State.NULL);
if (!hasEnded || last?.type !== Gst.MessageType.EOS) {
    printerr(last?.type === Gst.MessageType.ERROR ? last.parse_error()[0].message : 'The video has stalled.');
    System.exit(1);
}
