// For cudagstkernel: Sobel's edge strength of RGBA frames. Beyond the border, the nearest pixel stands in.
__global__ void edges(const uchar4 *in, int in_pitch, uchar4 *out, int out_pitch, int width, int height) {
    int x = blockIdx.x * blockDim.x + threadIdx.x;
    int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= width || y >= height) return;

    auto grey = [&](int dx, int dy) -> int {
        auto row = (const uchar4 *) ((const char *) in + (size_t) min(max(y + dy, 0), height - 1) * in_pitch);
        uchar4 pixel = row[min(max(x + dx, 0), width - 1)];
        return (pixel.x + 2 * pixel.y + pixel.z) / 4;
    };
    int across = grey(1, -1) - grey(-1, -1) + 2 * (grey(1, 0) - grey(-1, 0)) + grey(1, 1) - grey(-1, 1);
    int down = grey(-1, 1) - grey(-1, -1) + 2 * (grey(0, 1) - grey(0, -1)) + grey(1, 1) - grey(1, -1);
    unsigned char strength = min(abs(across) + abs(down), 255);
    ((uchar4 *) ((char *) out + (size_t) y * out_pitch))[x] = make_uchar4(strength, strength, strength, 255);
}
