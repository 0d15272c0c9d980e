"""Doubles four numbers on the GPU."""

import numpy
from cudagst import CudaGst

SOURCE = """
extern "C" __global__ void scale(float factor, const float *x, float *out, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) out[i] = factor * x[i];
}"""

context = CudaGst.Context.get_default()
stream = CudaGst.Stream.new(context)
scale = CudaGst.Module.new_from_source(context, SOURCE, None).get_kernel("scale")
x = CudaGst.Tensor.from_numpy(stream, numpy.array([1, 2, 3, 4], numpy.float32))
out = CudaGst.Tensor.new(stream, CudaGst.DataType.FLOAT32, [4])
scale.launch(stream, CudaGst.LaunchConfig.for_elements(4), [2, x, out, 4])
print(*(f"{value:g}" for value in out.numpy(stream)))
