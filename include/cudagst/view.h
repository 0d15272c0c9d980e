// A kernel parameter that takes a tensor of any strides, and checks every index. See docs/arguments.md.
//
// The library has this text built in, and fills the fields. It needs C++11, and no other header.

#ifndef CUDAGST_VIEW_H
#define CUDAGST_VIEW_H

namespace cudagst {
namespace detail {

// In the host's memory. The host reads it when `state` is 2, and then sets that to 0.
struct fault {
    unsigned long long state, kernel, argument, rank;
    long long index[8], shape[8];
};

template <int N> struct bad_access {
    unsigned kernel, argument;
    long long index[N], shape[N];
};

// One thread at a time crosses the bus. The others wait for it, so that no kernel ends before its fault can be seen.
template <int N> __device__ __forceinline__ void report(fault *to, bad_access<N> bad) {
    static unsigned turns;
    volatile unsigned *turn = &turns;
    unsigned held = *turn;
    if (held % 2 == 0 && atomicCAS(&turns, held, held + 1) == held) {
        volatile fault *shown = to;
        if (shown->state == 0 && atomicCAS(&to->state, 0ull, 1ull) == 0) {
            shown->kernel = bad.kernel, shown->argument = bad.argument, shown->rank = N;
            for (int axis = 0; axis < N; axis++)
                shown->index[axis] = bad.index[axis], shown->shape[axis] = bad.shape[axis];
            __threadfence_system();
            shown->state = 2;
        }
        __threadfence_system();
        *turn = held + 2;
    }
    while (*turn == (held | 1)) {}
}

// What a bad index gets in place of an element. That of a const type stays zero.
template <class T> __device__ char *scratch() {
    alignas(T) static char bytes[sizeof(T)];
    return bytes;
}

template <class T> struct is_array { enum { value = 0 }; };
template <class T, decltype(sizeof 0) M> struct is_array<T[M]> { enum { value = 1 }; };

}  // namespace detail

template <class T, int N> class view {
    static_assert(N >= 1 && N <= 8, "a view has 1 to 8 axes");
    static_assert(!detail::is_array<T>::value, "for arrays as elements, give the view more axes");
    template <class, int> friend class view;
    typedef unsigned long long u64;

    T *cudagst_data;
    detail::fault *fault_;
    long long shape_[N], strides_[N];
    unsigned kernel_, argument_;
    // The shape, up to 2^31, so that an int takes one comparison.
    unsigned limits_[N];

    // There is none for floats, so such an index does not compile.
    __device__ bool within(int axis, int index) const { return (unsigned) index < limits_[axis]; }
    __device__ bool within(int axis, unsigned index) const { return index < (u64) shape_[axis]; }
    __device__ bool within(int axis, long index) const { return (u64) index < (u64) shape_[axis]; }
    __device__ bool within(int axis, long long index) const { return (u64) index < (u64) shape_[axis]; }
    __device__ bool within(int axis, unsigned long index) const { return index < (u64) shape_[axis]; }
    __device__ bool within(int axis, u64 index) const { return index < (u64) shape_[axis]; }

    __device__ bool all_within(int) const { return true; }
    template <class I, class... Rest> __device__ bool all_within(int axis, I index, Rest... rest) const {
        return within(axis, index) & all_within(axis + 1, rest...);
    }

    // A good int is not negative, and multiplying it as unsigned saves an instruction.
    __device__ static u64 widen(int index) { return (unsigned) index; }
    template <class I> __device__ static u64 widen(I index) { return index; }

    __device__ char *locate(char *start, int) const { return start; }
    template <class I, class... Rest> __device__ char *locate(char *start, int axis, I index, Rest... rest) const {
        return locate((char *) ((u64) start + widen(index) * strides_[axis]), axis + 1, rest...);
    }

    __device__ static T &at(char *address) {
#if __CUDACC_VER_MAJOR__ >= 12
        __builtin_assume(__isGlobal(address));
#endif
        return *(T *) address;
    }

public:
    typedef T element_type;

    view() = default;

    // A view that may write serves as one that only reads.
    template <class U, class = decltype(static_cast<T (*)[1]>((U (*)[1]) 0))>
    __device__ view(const view<U, N> &other)
        : cudagst_data(other.cudagst_data), fault_(other.fault_), kernel_(other.kernel_), argument_(other.argument_) {
        for (int axis = 0; axis < N; axis++)
            shape_[axis] = other.shape_[axis], strides_[axis] = other.strides_[axis], limits_[axis] = other.limits_[axis];
    }

    __device__ static constexpr int rank() { return N; }
    __device__ long long extent(int axis) const { return (unsigned) axis < N ? shape_[axis] : 0; }
    // In bytes.
    __device__ long long stride(int axis) const { return (unsigned) axis < N ? strides_[axis] : 0; }
    __device__ T *data() const { return cudagst_data; }

    __device__ long long size() const {
        long long count = 1;
        for (int axis = 0; axis < N; axis++) count *= shape_[axis];
        return count;
    }

    template <class... I> __device__ bool contains(I... index) const {
        static_assert(sizeof...(I) == N, "a view takes one index for each axis");
        return all_within(0, index...);
    }

    template <class... I> __device__ T &unchecked(I... index) const {
        static_assert(sizeof...(I) == N, "a view takes one index for each axis");
        return at(locate((char *) cudagst_data, 0, index...));
    }

    template <class... I> __device__ __forceinline__ T &operator()(I... index) const {
        char *address = locate((char *) cudagst_data, 0, index...);
        if (__builtin_expect(!contains(index...), 0)) {
            detail::bad_access<N> bad = {kernel_, argument_, {(long long) index...}, {}};
            for (int axis = 0; axis < N; axis++) bad.shape[axis] = shape_[axis];
            detail::report(fault_, bad);
            address = detail::scratch<T>();
        }
        return at(address);
    }

    template <class I> __device__ T &operator[](I index) const { return (*this)(index); }
};

}  // namespace cudagst

#endif
