// Sobel's edge strength of a grey image. Beyond the border, the nearest pixel stands in.
extern "C" __global__ void edges(const unsigned char *grey, unsigned char *out, int width, int height, float gain) {
    int x = blockIdx.x * blockDim.x + threadIdx.x;
    int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= width || y >= height) return;

    auto at = [&](int dx, int dy) -> int {
        return grey[(size_t) min(max(y + dy, 0), height - 1) * width + min(max(x + dx, 0), width - 1)];
    };
    int across = at(1, -1) + 2 * at(1, 0) + at(1, 1) - at(-1, -1) - 2 * at(-1, 0) - at(-1, 1);
    int down = at(-1, 1) + 2 * at(0, 1) + at(1, 1) - at(-1, -1) - 2 * at(0, -1) - at(1, -1);
    out[(size_t) y * width + x] = fminf(gain * sqrtf(across * across + down * down), 255);
}
