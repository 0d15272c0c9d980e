"""detect.py VIDEO ['filesink location=out']: plays a video, with boxes around what a torchvision detector finds."""

import sys

import torch
from cudagst import CudaGst, CudaGstVideo
from gi.repository import Gst
from torchvision.models.detection import SSDLite320_MobileNet_V3_Large_Weights, ssdlite320_mobilenet_v3_large

video, output, *_ = [*(sys.argv[1:] or sys.exit(__doc__)), "videoconvert ! autovideosink"]
weights = SSDLite320_MobileNet_V3_Large_Weights.DEFAULT
model = ssdlite320_mobilenet_v3_large(weights=weights, score_thresh=0.5).cuda().eval()
stream = CudaGst.Stream.new(context := CudaGst.Context.get_default())
prepare = CudaGstVideo.Preprocessor(width=320, height=320, fit=CudaGstVideo.Fit.STRETCH)

Gst.init([])
player = Gst.parse_launch(f"appsrc name=source format=time block=true ! cudadownload ! video/x-raw ! {output}")
source = player.get_by_name("source")
CudaGstVideo.share_context(player, context)
player.set_state(Gst.State.PLAYING)

with CudaGstVideo.Batcher.new(context, 4, 0) as batcher, torch.inference_mode():
    batcher.set_writable(True)
    batcher.add_uri(video)
    while frames := batcher.pull(stream):
        for frame, found in zip(frames, model(torch.from_dlpack(prepare.run(stream, frames))), strict=True):
            boxes = prepare.map_boxes(stream, [frame], found["boxes"])
            CudaGstVideo.draw_boxes(stream, [frame], boxes, found["labels"], weights.meta["categories"])
            frame.push(source)

source.emit("end-of-stream")
player.get_bus().timed_pop_filtered(60 * Gst.SECOND, Gst.MessageType.ERROR | Gst.MessageType.EOS)
player.set_state(Gst.State.NULL)
