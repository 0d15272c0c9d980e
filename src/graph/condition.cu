// Sets a conditional node's value from an integer in memory.

extern "C" __device__ void cudaGraphSetConditional(unsigned long long handle, unsigned value);

struct Parameters {
    // `cases` is 0 but for a switch.
    unsigned long long handle, address, size, is_signed, cases;
};

template <class T> __device__ unsigned long long read(unsigned long long address) { return *(volatile T *) address; }

extern "C" __global__ void __launch_bounds__(1) test_condition(Parameters p) {
    cudagst::wait_for_previous();
    unsigned long long value = p.size == 1   ? read<unsigned char>(p.address)
                               : p.size == 2 ? read<unsigned short>(p.address)
                               : p.size == 4 ? read<unsigned>(p.address)
                                             : read<unsigned long long>(p.address);
    bool is_no_case = value >= p.cases || (p.is_signed && value >> (8 * p.size - 1));
    cudaGraphSetConditional(p.handle, p.cases == 0 ? value != 0 : is_no_case ? p.cases : value);
}
