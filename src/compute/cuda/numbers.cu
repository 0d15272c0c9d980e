// The element types, and conversions between them as NumPy's astype makes them. It needs none of CUDA's headers.

#define INLINE __device__ __forceinline__

using int8 = signed char;
using int16 = short;
using int32 = int;
using int64 = long long;
using uint8 = unsigned char;
using uint16 = unsigned short;
using uint32 = unsigned;
using uint64 = unsigned long long;
using float32 = float;
using float64 = double;

constexpr int BLOCK = 256, WARP = 32;
constexpr uint32 WHOLE_WARP = ~0u;

struct float16 { uint16 bits; };
struct bfloat16 { uint16 bits; };
struct float8_e4m3fn { uint8 bits; };
struct float8_e5m2 { uint8 bits; };
struct float8_e8m0fnu { uint8 bits; };

template <class T> struct alignas(2 * sizeof(T)) Complex { T real, imag; };
using complex64 = Complex<float>;
using complex128 = Complex<double>;

template <class T, int N> struct alignas(N * sizeof(T)) Vector { T lanes[N]; };

template <class A, class B> constexpr bool is = false;
template <class A> constexpr bool is<A, A> = true;
template <class T> constexpr bool is_real = is<T, float> || is<T, double>;
template <class T> constexpr bool is_complex = is<T, complex64> || is<T, complex128>;
template <class T> constexpr bool is_signed = is<T, int8> || is<T, int16> || is<T, int32> || is<T, int64>;
// These are computed as floats.
template <class T>
constexpr bool is_narrow =
    is<T, float16> || is<T, bfloat16> || is<T, float8_e4m3fn> || is<T, float8_e5m2> || is<T, float8_e8m0fnu>;

template <bool, class A, class B> struct Choice { using Type = A; };
template <class A, class B> struct Choice<false, A, B> { using Type = B; };
// Unsigned, so that it wraps around.
template <class T> using Word = typename Choice<sizeof(T) <= 4, uint32, uint64>::Type;

// The first bytes of `from`.
template <class To, class From> INLINE To reinterpret(const From &from) {
    To to;
    memcpy(&to, &from, sizeof to);
    return to;
}

INLINE float widen(float16 x) {
    float wide;
    asm("cvt.f32.f16 %0, %1;" : "=f"(wide) : "h"(x.bits));
    return wide;
}
INLINE float widen(bfloat16 x) { return reinterpret<float>(uint32(x.bits) << 16); }
INLINE float widen(float8_e5m2 x) { return widen(float16{uint16(x.bits << 8)}); }
INLINE float widen(float8_e4m3fn x) {
    uint16 size = x.bits & 0x7f;
    return widen(float16{uint16((x.bits & 0x80) << 8 | (size == 0x7f ? 0x7e00 : size << 7))}) * 256;
}
INLINE float widen(float8_e8m0fnu x) {
    return reinterpret<float>(x.bits == 0 ? 1u << 22 : x.bits == 255 ? 0x7fc00000u : uint32(x.bits) << 23);
}

// Rounds to nearest even. What is too large becomes `overflow`.
template <int FRACTION, int BIAS> INLINE uint8 to_float8(float x, uint32 overflow) {
    constexpr int CUT = 23 - FRACTION;
    uint32 bits = reinterpret<uint32>(x), size = bits & 0x7fffffff;
    uint32 normal = ((size + (1 << (CUT - 1)) - 1 + (size >> CUT & 1)) >> CUT) - ((127 - BIAS) << FRACTION);
    uint32 code = size >> 23 > 127 - BIAS ? normal : uint32(rintf(fabsf(x) * (1 << (BIAS - 1 + FRACTION))));
    return (bits >> 24 & 0x80) | (x != x ? 0x7f : code < overflow ? code : overflow);
}

template <class To, class From> INLINE To narrow(From from) {
    float x = from;
    uint32 bits = reinterpret<uint32>(x);
    To to;
    if constexpr (is<To, float16> && is<From, double>) asm("cvt.rn.f16.f64 %0, %1;" : "=h"(to.bits) : "d"(from));
    else if constexpr (is<To, float16>) asm("cvt.rn.f16.f32 %0, %1;" : "=h"(to.bits) : "f"(x));
    else if constexpr (is<To, bfloat16>) to.bits = x != x ? 0x7fc0 : (bits + 0x7fff + (bits >> 16 & 1)) >> 16;
    else if constexpr (is<To, float8_e4m3fn>) to.bits = to_float8<3, 7>(x, 0x7f);
    else if constexpr (is<To, float8_e5m2>) to.bits = to_float8<2, 15>(x, 0x7c);
    else to.bits = x > 0 && bits < 0x7f400000 ? (bits + 0x3fffff + (bits > 0x400000)) >> 23 : 255;
    return to;
}

template <class To, class From> INLINE To cast(From x) {
    if constexpr (is<To, From>) return x;
    else if constexpr (is_narrow<From>) return cast<To>(widen(x));
    else if constexpr (is_complex<From> && is_complex<To>) return {decltype(To::real)(x.real), decltype(To::real)(x.imag)};
    else if constexpr (is_complex<From> && is<To, bool>) return x.real != 0 || x.imag != 0;
    else if constexpr (is_complex<From>) return cast<To>(x.real);
    else if constexpr (is_complex<To>) return {decltype(To::real)(x), 0};
    else if constexpr (is_narrow<To>) return narrow<To>(x);
    else if constexpr (is<To, bool>) return x != 0;
    // The GPU would stop at the type's limits, where NumPy wraps around.
    else if constexpr (is_real<From> && is<To, uint64>) return x < 0 ? uint64(int64(x)) : uint64(x);
    else if constexpr (is_real<From> && is<To, uint32>) return int64(x);
    else if constexpr (is_real<From> && sizeof(To) < 4) return int32(x);
    else return To(x);
}

// Moves any value between a warp's threads, as `move` moves one word.
template <class T, class Move> INLINE T shuffle(T value, Move move) {
    struct { uint32 words[(sizeof(T) + 3) / 4]; } all = {};
    memcpy(&all, &value, sizeof value);
    for (uint32 &word : all.words) word = move(word);
    return reinterpret<T>(all);
}
template <class T> INLINE T from_above(T x, int by) { return shuffle(x, [=](uint32 w) { return __shfl_down_sync(WHOLE_WARP, w, by); }); }
template <class T> INLINE T from_below(T x, int by) { return shuffle(x, [=](uint32 w) { return __shfl_up_sync(WHOLE_WARP, w, by); }); }
template <class T> INLINE T from_lane(T x, int lane) { return shuffle(x, [=](uint32 w) { return __shfl_sync(WHOLE_WARP, w, lane); }); }

template <class T> INLINE Complex<T> operator+(Complex<T> a, Complex<T> b) { return {a.real + b.real, a.imag + b.imag}; }
template <class T> INLINE Complex<T> operator-(Complex<T> a, Complex<T> b) { return {a.real - b.real, a.imag - b.imag}; }
template <class T> INLINE bool operator==(Complex<T> a, Complex<T> b) { return a.real == b.real && a.imag == b.imag; }
template <class T> INLINE bool operator!=(Complex<T> a, Complex<T> b) { return !(a == b); }

// The sum of this lane's value and of those below it.
template <class T> INLINE T warp_scan(T x) {
    for (int by = 1; by < WARP; by *= 2) {
        T other = from_below(x, by);
        if (threadIdx.x % WARP >= by) x = other + x;
    }
    return x;
}
