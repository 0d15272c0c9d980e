"""classify.py VIDEO...: says what ResNet-18 sees in each frame. No pixel passes through the host."""

import sys

import torch
from cudagst import CudaGst, CudaGstVideo
from gi.repository import Gst
from torchvision.models import ResNet18_Weights, resnet18

Gst.init([])
model, names = resnet18(weights="DEFAULT").cuda().eval(), ResNet18_Weights.DEFAULT.meta["categories"]
stream = CudaGst.Stream.new(context := CudaGst.Context.get_default())
prepare = CudaGstVideo.Preprocessor(width=224, height=224, fit=CudaGstVideo.Fit.CROP)
prepare.set_normalization([0.485, 0.456, 0.406], [0.229, 0.224, 0.225])
with CudaGstVideo.Batcher.new(context, 8, 40 * Gst.MSECOND) as videos, torch.inference_mode():
    for uri in sys.argv[1:] or sys.exit(__doc__):
        videos.add_uri(uri)
    while frames := videos.pull(stream):
        chances, best = model(torch.from_dlpack(prepare.run(stream, frames))).softmax(1).max(1)
        for frame, chance, index in zip(frames, chances.tolist(), best.tolist(), strict=True):
            print(frame.get_source(), f"{chance:.4f}", names[index])
