// The kernel's side of LaunchConfig.with_dependent_launch(). See docs/launches.md.
//
// The library has this text built in. Both functions do nothing in an ordinary launch, or before sm_90.

#ifndef CUDAGST_DEPENDENT_H
#define CUDAGST_DEPENDENT_H

namespace cudagst {

// Returns once the kernel ahead of this one has ended, and its writes can be read. Call it before touching memory.
__device__ __forceinline__ void wait_for_previous() {
#if __CUDA_ARCH__ >= 900
    asm volatile("griddepcontrol.wait;" ::: "memory");
#endif
}

// Lets the next kernel start, once every block has called this or has ended.
__device__ __forceinline__ void allow_next() {
#if __CUDA_ARCH__ >= 900
    asm volatile("griddepcontrol.launch_dependents;");
#endif
}

} // namespace cudagst

#endif
