// The sweep of solver.cu for dependent launch, and a test for convergence. With HANDLE, the test sets a while node itself.

extern "C" __device__ void cudaGraphSetConditional(unsigned long long handle, unsigned value);

__device__ __forceinline__ void follow_previous() {
#if __CUDA_ARCH__ >= 900 && DEPENDENT
    asm volatile("griddepcontrol.launch_dependents;");
    asm volatile("griddepcontrol.wait;" ::: "memory");
#endif
}

extern "C" __global__ void sweep(float spacing_squared, const float *load, const float *from, float *to, int n) {
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y, i = y * n + x;
    follow_previous();
    if (x >= n || y >= n) return;
    if (x == 0 || y == 0 || x == n - 1 || y == n - 1)
        to[i] = from[i];
    else
        to[i] = 0.25f * ((from[i - 1] + from[i + 1]) + (from[i - n] + from[i + n]) + spacing_squared * load[i]);
}

// One block looks at how much the middle row has changed. `state` is whether to go on, and then the count of tests.
extern "C" __global__ void test(const float *field, const float *before, int n, float tolerance, int *state
#ifdef HANDLE
                                , unsigned long long handle
#endif
) {
    follow_previous();
    int i = n / 2 * n + threadIdx.x, goes_on = __syncthreads_or(fabsf(field[i] - before[i]) > tolerance);
    if (threadIdx.x > 0) return;
    state[0] = goes_on, state[1]++;
#ifdef HANDLE
    cudaGraphSetConditional(handle, goes_on);
#endif
}
