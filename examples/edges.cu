#include <cudagst/view.h>

// Sobel's edge strength of a grey image. Beyond the border, the nearest pixel stands in.
__global__ void edges(cudagst::view<const unsigned char, 2> grey, cudagst::view<unsigned char, 2> out, float gain) {
    int x = blockIdx.x * blockDim.x + threadIdx.x, width = grey.extent(1);
    int y = blockIdx.y * blockDim.y + threadIdx.y, height = grey.extent(0);
    if (!out.contains(y, x)) return;

    auto at = [&](int dx, int dy) -> int {
        return grey(min(max(y + dy, 0), height - 1), min(max(x + dx, 0), width - 1));
    };
    int across = at(1, -1) + 2 * at(1, 0) + at(1, 1) - at(-1, -1) - 2 * at(-1, 0) - at(-1, 1);
    int down = at(-1, 1) + 2 * at(0, 1) + at(1, 1) - at(-1, -1) - 2 * at(0, -1) - at(1, -1);
    out(y, x) = fminf(gain * sqrtf(across * across + down * down), 255);
}
