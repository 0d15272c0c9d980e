"""classify.py VIDEO: says what ResNet-18 sees in each frame. No pixel passes through the host."""

import sys

import torch
from cudagst import CudaGst, CudaGstVideo
from gi.repository import Gst
from torchvision.models import ResNet18_Weights, resnet18

weights = ResNet18_Weights.DEFAULT
model, prepare = resnet18(weights=weights).cuda().eval(), weights.transforms()
context = CudaGst.Context.get_default()
stream = CudaGst.Stream.new(context)

Gst.init([])
pipeline = Gst.parse_launch(
    "filesrc name=file ! decodebin ! cudaupload ! cudaconvert ! video/x-raw(memory:CUDAMemory),format=RGB"
    " ! appsink name=sink sync=false max-buffers=4"
)
pipeline.get_by_name("file").props.location = sys.argv[1] if len(sys.argv) == 2 else sys.exit(__doc__)
CudaGstVideo.share_context(pipeline, context)
pipeline.set_state(Gst.State.PLAYING)

while frame := CudaGstVideo.Frame.pull(stream, pipeline.get_by_name("sink"), False, 10 * Gst.SECOND):
    with frame, torch.inference_mode():
        pixels = torch.from_dlpack(frame.get_plane(0)).permute(2, 0, 1)
        chance, best = model(prepare(pixels)[None])[0].softmax(0).max(0)
    print(f"{chance:.4f} {weights.meta['categories'][best]}")

last = pipeline.get_bus().timed_pop_filtered(Gst.SECOND, Gst.MessageType.ERROR | Gst.MessageType.EOS)
pipeline.set_state(Gst.State.NULL)
if not last or last.type == Gst.MessageType.ERROR:
    sys.exit(last.parse_error()[0].message if last else "No frame came for ten seconds.")
