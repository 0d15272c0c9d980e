// NumPy's functions, on operands that have one type already. CUDA's own serve for the rest of those on real numbers.

namespace np {

template <class T> INLINE T add(T a, T b) {
    if constexpr (is_real<T> || is_complex<T>) return a + b;
    else return T(Word<T>(a) + Word<T>(b));
}
template <class T> INLINE T subtract(T a, T b) {
    if constexpr (is_real<T> || is_complex<T>) return a - b;
    else return T(Word<T>(a) - Word<T>(b));
}
template <class T> INLINE T multiply(T a, T b) {
    if constexpr (is_real<T> || is_complex<T>) return a * b;
    else return T(Word<T>(a) * Word<T>(b));
}
template <class T> INLINE T negative(T x) {
    if constexpr (is_complex<T>) return {-x.real, -x.imag};
    else if constexpr (is_real<T>) return -x;
    else return T(0 - Word<T>(x));
}
template <class T> INLINE T positive(T x) { return x; }
template <class T> INLINE T divide(T a, T b) { return a / b; }

// It has the divisor's sign.
template <class T> INLINE T remainder(T a, T b) {
    if constexpr (is_real<T>) {
        T rest = ::fmod(a, b);
        return rest == 0 ? ::copysign(T(0), b) : (rest < 0) != (b < 0) ? rest + b : rest;
    } else {
        T rest = b == 0 || (is_signed<T> && b == T(-1)) ? 0 : a % b;
        return is_signed<T> && rest != 0 && (rest ^ b) < 0 ? rest + b : rest;
    }
}
template <class T> INLINE T floor_divide(T a, T b) {
    if constexpr (is_real<T>) {
        if (b == 0) return a / b;
        T rest = ::fmod(a, b), quotient = (a - rest) / b - (rest != 0 && (rest < 0) != (b < 0));
        T whole = ::floor(quotient);
        return quotient == 0 ? ::copysign(T(0), a / b) : whole + (quotient - whole > T(0.5f));
    } else {
        if (b == 0) return 0;
        if (is_signed<T> && b == T(-1)) return negative(a);
        return a / b - (is_signed<T> && a % b != 0 && (a ^ b) < 0);
    }
}
template <class T> INLINE T fmod(T a, T b) {
    if constexpr (is_real<T>) return ::fmod(a, b);
    else return b == 0 || (is_signed<T> && b == T(-1)) ? 0 : a % b;
}
template <class T> INLINE T power(T base, T exponent) {
    if constexpr (is_real<T>) return ::pow(base, exponent);
    else {
        Word<T> result = 1, square = base;
        for (; exponent > 0; exponent >>= 1, square *= square)
            if (exponent & 1) result *= square;
        return T(result);
    }
}

template <class T> INLINE T left_shift(T a, T by) { return Word<T>(by) < 8 * sizeof(T) ? T(Word<T>(a) << by) : 0; }
template <class T> INLINE T right_shift(T a, T by) { return Word<T>(by) < 8 * sizeof(T) ? a >> by : is_signed<T> && a < T(0) ? -1 : 0; }
template <class T> INLINE T bitwise_and(T a, T b) { return a & b; }
template <class T> INLINE T bitwise_or(T a, T b) { return a | b; }
template <class T> INLINE T bitwise_xor(T a, T b) { return a ^ b; }
template <class T> INLINE T invert(T x) { return ~x; }
INLINE bool invert(bool x) { return !x; }

template <class T> INLINE bool equal(T a, T b) { return a == b; }
template <class T> INLINE bool not_equal(T a, T b) { return a != b; }
template <class T> INLINE bool less(T a, T b) { return a < b; }
template <class T> INLINE bool less_equal(T a, T b) { return a < b || a == b; }
template <class T> INLINE bool greater(T a, T b) { return b < a; }
template <class T> INLINE bool greater_equal(T a, T b) { return b < a || a == b; }

// A NaN wins.
template <class T> INLINE T minimum(T a, T b) { return a != a || (b == b && a < b) ? a : b; }
template <class T> INLINE T maximum(T a, T b) { return a != a || (b == b && b < a) ? a : b; }
template <class T> INLINE T clip(T x, T low, T high) { return minimum(maximum(x, low), high); }

template <class T> INLINE auto abs(T x) {
    if constexpr (is_complex<T>) return ::hypot(x.real, x.imag);
    else if constexpr (is_real<T>) return ::fabs(x);
    else if constexpr (is_signed<T>) return x < 0 ? negative(x) : x;
    else return x;
}
template <class T> INLINE T sign(T x) { return x != x ? x : T(T(0) < x) - T(x < T(0)); }
template <class T> INLINE bool isnan(T x) { return x != x; }
template <class T> INLINE bool isfinite(T x) { return subtract(x, x) == subtract(x, x); }
template <class T> INLINE bool isinf(T x) {
    if constexpr (is_complex<T>) return isinf(x.real) || isinf(x.imag);
    else return x == x && !isfinite(x);
}
template <class T> INLINE bool signbit(T x) { return ::copysign(T(1), x) < 0; }

template <class T> INLINE T real(T x) { return x; }
template <class T> INLINE T imag(T) { return 0; }
template <class T> INLINE T conj(T x) { return x; }
template <class T> INLINE T angle(T x) { return ::atan2(T(0), x); }
template <class T> INLINE Complex<T> complex(T real, T imag) { return {real, imag}; }

}  // namespace np
