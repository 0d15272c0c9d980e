// Doubles four numbers on the GPU. Run it with: gjs -m scale.js

import CudaGst from 'gi://CudaGst?version=1.0';

const SOURCE = `
extern "C" __global__ void scale(float factor, const float *x, float *out, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) out[i] = factor * x[i];
}`;

const context = CudaGst.Context.get_default();
const stream = CudaGst.Stream.new(context);
const scale = CudaGst.Module.new_from_source(context, SOURCE, null).get_kernel('scale');
const values = new Uint8Array(new Float32Array([1, 2, 3, 4]).buffer);
const x = CudaGst.Tensor.new_from_bytes(stream, CudaGst.DataType.FLOAT32, [4], values);
const out = CudaGst.Tensor.new(stream, CudaGst.DataType.FLOAT32, [4]);
scale.launch(stream, CudaGst.LaunchConfig.for_elements(4), [2, x, out, 4]);
print(new Float32Array(out.read(stream).toArray().buffer).join(' '));
