// Adds a blurred copy of the frame to it, so that what is bright seems to glow.
extern "C" __global__ void glow(cudaTextureObject_t frame, cudaSurfaceObject_t result, int width, int height) {
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= width || y >= height)
        return;

    const int taps = 16;
    float4 sum = tex2D<float4>(frame, x + 0.5f, y + 0.5f);
    for (int tap = 0; tap < taps; tap++) {
        // A spiral that covers a disc evenly.
        float radius = 0.02f * height * sqrtf((tap + 0.5f) / taps), angle = 2.39996f * tap;
        float4 near = tex2D<float4>(frame, x + 0.5f + radius * cosf(angle), y + 0.5f + radius * sinf(angle));
        sum.x += 0.6f / taps * near.x;
        sum.y += 0.6f / taps * near.y;
        sum.z += 0.6f / taps * near.z;
    }
    uchar4 pixel = make_uchar4(255 * __saturatef(sum.x), 255 * __saturatef(sum.y), 255 * __saturatef(sum.z), 255);
    surf2Dwrite(pixel, result, x * sizeof pixel, y);
}
