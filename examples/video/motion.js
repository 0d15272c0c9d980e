// Says how much of each frame has changed since the one before, with no model. Run it with: gjs -m motion.js VIDEO...

import CudaGst from 'gi://CudaGst?version=1.0';
import CudaGstVideo from 'gi://CudaGstVideo?version=1.0';
import Gst from 'gi://Gst?version=1.0';
import System from 'system';

Gst.init(null);
const context = CudaGst.Context.get_default();
const stream = CudaGst.Stream.new(context);
// A small picture has less noise.
const shrink = new CudaGstVideo.Preprocessor({width: 160, height: 90, fit: CudaGstVideo.Fit.STRETCH});
const changed = CudaGst.Expression.new('abs(now - before) > 0.1', ['now', 'before']);
const videos = CudaGstVideo.Batcher.new(context, 8, 40 * Number(Gst.MSECOND));
System.programArgs.forEach(uri => videos.add_uri(uri));

const latest = new Map();
for (let frames; (frames = videos.pull(stream)).length > 0;) {
    for (const frame of frames) {
        const now = shrink.run(stream, [frame]), before = latest.get(frame.source);
        if (before) {
            const share = changed.reduce(stream, CudaGst.ReduceOp.MEAN, null, [now, before]);
            print(frame.source, new Float64Array(share.read(stream).toArray().buffer)[0].toFixed(4));
            share.close();
            before.close();
        }
        latest.set(frame.source, now);
        // The collector does not see a frame's memory.
        frame.close();
    }
}
videos.close();
