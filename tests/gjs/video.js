// GStreamer's frames from GJS. It prints TAP.

import CudaGst from 'gi://CudaGst?version=1.0';
import CudaGstVideo from 'gi://CudaGstVideo?version=1.0';
import GLib from 'gi://GLib';
import Gst from 'gi://Gst?version=1.0';

import {equal, fails, run} from './tap.js';

const {Frame} = CudaGstVideo;
const context = CudaGst.Context.get_default();
const stream = CudaGst.Stream.new(context);
Gst.init(null);
const caps = Gst.Caps.from_string('video/x-raw(memory:CUDAMemory),format=RGB,width=2,height=1');
const pixels = new Uint8Array([1, 2, 3, 4, 5, 6]);

function inPipeline(work) {
    const pipeline = Gst.parse_launch('appsrc name=source format=time ! appsink name=sink sync=false enable-last-sample=false');
    CudaGstVideo.share_context(pipeline, context);
    pipeline.set_state(Gst.State.PLAYING);
    work(pipeline.get_by_name('source'), pipeline.get_by_name('sink'));
    pipeline.set_state(Gst.State.NULL);
}

run({
    'a tensor goes through a pipeline'() {
        inPipeline((source, sink) => {
            const tensor = CudaGst.Tensor.new_from_bytes(stream, CudaGst.DataType.UINT8, [1, 2, 3], pixels);
            const sent = Frame.new_from_planes(stream, [tensor], caps);
            equal(sent.has_pts(), false);
            sent.set_times(40, 2);
            sent.push(source);
            const frame = Frame.new_from_sample(stream, sink.emit('pull-sample'), false);
            const plane = frame.get_plane(0);
            equal([frame.get_pts(), frame.width, plane.get_shape(), ...plane.read(stream).toArray()], [40, 2, 1, 2, 3, ...pixels]);
            frame.close();
            equal([sent.closed, plane.closed], [true, true]);
            fails(CudaGst.Error.CLOSED, 'Frame', () => frame.get_plane(0));
        });
    },
    "an element's own context goes with it, with no main loop"() {
        const element = Gst.ElementFactory.make('cudagstkernel', null);
        element.source = '__global__ void k(const void *, int, void *, int, int, int) {}';
        equal(element.set_state(Gst.State.PAUSED), Gst.StateChangeReturn.SUCCESS);
        element.set_state(Gst.State.NULL);
        // What waits for the main loop is an idle source. After ten seconds GJS's own timer is due too, at a lower priority.
        const [, priority] = GLib.MainContext.default().prepare();
        equal(priority > GLib.PRIORITY_DEFAULT_IDLE, true);
    },
    'ten thousand frames go round one buffer, with no collection'() {
        inPipeline((source, sink) => {
            Frame.new_from_tensor(stream, CudaGst.Tensor.new(stream, CudaGst.DataType.UINT8, [1, 2, 3]), caps).push(source);
            const addresses = new Set();
            for (let count = 0; count < 10000; count++) {
                // If anything still held the buffer, a writer would get a copy of it.
                const frame = Frame.pull(stream, sink, true, 10 * Gst.SECOND);
                const bytes = frame.get_plane(0).get_buffer();
                bytes.fill(stream, count % 256);
                addresses.add(bytes.address);
                frame.push(source);
            }
            equal(Frame.pull(stream, sink, false, 10 * Gst.SECOND).get_plane(0).read(stream).toArray()[0], 9999 % 256);
            equal(addresses.size < 100, true);
        });
    },
});
