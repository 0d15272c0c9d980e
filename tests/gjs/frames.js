// frames.js sample|pull SOURCE: maps, reads and closes each frame, with no collection, and prints how many there
// were and in how many places.

import CudaGst from 'gi://CudaGst?version=1.0';
import CudaGstVideo from 'gi://CudaGstVideo?version=1.0';
import Gst from 'gi://Gst?version=1.0';
import System from 'system';

const [way, source] = System.programArgs;
const context = CudaGst.Context.get_default();
const stream = CudaGst.Stream.new(context);
const first = CudaGst.Buffer.new(stream, 1);

Gst.init(null);
const pipeline = Gst.parse_launch(`${source} ! appsink name=sink sync=false max-buffers=2`);
const sink = pipeline.get_by_name('sink');
CudaGstVideo.share_context(pipeline, context);
pipeline.set_state(Gst.State.PLAYING);

function next() {
    if (way === 'pull')
        return CudaGstVideo.Frame.pull(stream, sink, false, 10 * Gst.SECOND);
    const sample = sink.emit('try-pull-sample', 10 * Gst.SECOND);
    return sample && CudaGstVideo.Frame.new_from_sample(stream, sample, false);
}

const addresses = new Set();
let count = 0;
for (let frame; (frame = next()); count++) {
    first.copy_2d_from(stream, 1, frame.get_plane(0).get_buffer(), 1, 1, 1);
    addresses.add(frame.get_plane(0).address);
    frame.close();
}
stream.synchronize();
pipeline.set_state(Gst.State.NULL);
print(count, addresses.size);
