// One Jacobi sweep for Poisson's equation on a square of n by n points, whose edge keeps its values.
extern "C" __global__ void sweep(float spacing_squared, const float *load, const float *from, float *to, int n) {
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y, i = y * n + x;
    if (x >= n || y >= n) return;
    if (x == 0 || y == 0 || x == n - 1 || y == n - 1)
        to[i] = from[i];
    else
        to[i] = 0.25f * ((from[i - 1] + from[i + 1]) + (from[i - n] + from[i + n]) + spacing_squared * load[i]);
}
