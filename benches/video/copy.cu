__global__ void copy(const uchar4 *in, int in_pitch, uchar4 *out, int out_pitch, int width, int height) {
    int x = blockIdx.x * blockDim.x + threadIdx.x;
    size_t y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x < width && y < height) out[y * out_pitch / 4 + x] = in[y * in_pitch / 4 + x];
}
