#include <cudagst/view.h>
using cudagst::view;

#define PLACE int j = blockIdx.x * blockDim.x + threadIdx.x, i = blockIdx.y * blockDim.y + threadIdx.y

__global__ void copy_pointers(const float *x, float *out, int height, int width) {
    PLACE;
    if (i < height && j < width) out[(size_t) i * width + j] = x[(size_t) i * width + j];
}

__global__ void copy_views(view<const float, 2> x, view<float, 2> out) {
    PLACE;
    if (out.contains(i, j)) out(i, j) = x(i, j);
}

__global__ void stencil_pointers(const float *x, float *out, int height, int width) {
    PLACE;
    size_t at = (size_t) i * width + j;
    if (i > 0 && j > 0 && i < height - 1 && j < width - 1)
        out[at] = x[at] + x[at - width] + x[at + width] + x[at - 1] + x[at + 1];
}

__global__ void stencil_views(view<const float, 2> x, view<float, 2> out) {
    PLACE;
    if (i > 0 && j > 0 && i < out.extent(0) - 1 && j < out.extent(1) - 1)
        out(i, j) = x(i, j) + x(i - 1, j) + x(i + 1, j) + x(i, j - 1) + x(i, j + 1);
}

__global__ void two_pointers(const float *x, float *out) {}
__global__ void two_views(view<const float, 2> x, view<float, 2> out) {}
