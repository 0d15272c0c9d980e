// The same functions on complex numbers, with NumPy's branch cuts.

#define COMPLEX template <class T> INLINE Complex<T>

COMPLEX operator*(Complex<T> a, Complex<T> b) { return {a.real * b.real - a.imag * b.imag, a.real * b.imag + a.imag * b.real}; }
COMPLEX operator*(Complex<T> a, T b) { return {a.real * b, a.imag * b}; }

// Smith's way, whose steps do not overflow.
COMPLEX operator/(Complex<T> a, Complex<T> b) {
    if (b.real == 0 && b.imag == 0) return {a.real / fabs(b.real), a.imag / fabs(b.real)};
    if (fabs(b.real) < fabs(b.imag)) a = {a.imag, -a.real}, b = {b.imag, -b.real};
    T ratio = b.imag / b.real;
    return Complex<T>{a.real + a.imag * ratio, a.imag - a.real * ratio} * (1 / (b.real + b.imag * ratio));
}

// By the real parts, and then by the imaginary ones.
template <class T> INLINE bool operator<(Complex<T> a, Complex<T> b) {
    return a == a && b == b && (a.real < b.real || (a.real == b.real && a.imag < b.imag));
}

COMPLEX times_i(Complex<T> z) { return {-z.imag, z.real}; }
COMPLEX over_i(Complex<T> z) { return {z.imag, -z.real}; }

COMPLEX sqrt(Complex<T> z) {
    if (z.real == 0 && z.imag == 0) return {0, z.imag};
    if (np::isinf(z.imag)) return {fabs(z.imag), z.imag};
    T large = sqrt(fabs(z.real) / 2 + hypot(z.real / 2, z.imag / 2)), small = fabs(z.imag) / (2 * large);
    return z.real >= 0 ? Complex<T>{large, copysign(small, z.imag)} : Complex<T>{small, copysign(large, z.imag)};
}
COMPLEX exp(Complex<T> z) { return {exp(z.real) * cos(z.imag), z.imag == 0 ? z.imag : exp(z.real) * sin(z.imag)}; }
COMPLEX exp2(Complex<T> z) { return exp(z * log(T(2))); }
COMPLEX expm1(Complex<T> z) {
    T half = sin(z.imag / 2);
    return {expm1(z.real) * cos(z.imag) - 2 * half * half, exp(z.real) * sin(z.imag)};
}
COMPLEX log(Complex<T> z) { return {log(hypot(z.real, z.imag)), atan2(z.imag, z.real)}; }
COMPLEX log2(Complex<T> z) { return log(z) * (1 / log(T(2))); }
COMPLEX log10(Complex<T> z) { return log(z) * (1 / log(T(10))); }
COMPLEX log1p(Complex<T> z) { return log(Complex<T>{1 + z.real, z.imag}); }
COMPLEX sinh(Complex<T> z) { return {sinh(z.real) * cos(z.imag), z.imag == 0 ? z.imag : cosh(z.real) * sin(z.imag)}; }
COMPLEX cosh(Complex<T> z) { return {cosh(z.real) * cos(z.imag), z.imag == 0 ? z.imag : sinh(z.real) * sin(z.imag)}; }
COMPLEX tanh(Complex<T> z) {
    if (fabs(z.real) > 20) return {copysign(T(1), z.real), 2 * sin(2 * z.imag) * exp(-2 * fabs(z.real))};
    T across = sinh(z.real), along = cos(z.imag);
    return Complex<T>{across * cosh(z.real), along * sin(z.imag)} * (1 / (across * across + along * along));
}
COMPLEX sin(Complex<T> z) { return over_i(sinh(times_i(z))); }
COMPLEX cos(Complex<T> z) { return cosh(times_i(z)); }
COMPLEX tan(Complex<T> z) { return over_i(tanh(times_i(z))); }

// Kahan's formulas.
COMPLEX asin(Complex<T> z) {
    Complex<T> a = sqrt(Complex<T>{1 - z.real, -z.imag}), b = sqrt(Complex<T>{1 + z.real, z.imag});
    return {atan2(z.real, a.real * b.real - a.imag * b.imag), asinh(a.real * b.imag - a.imag * b.real)};
}
COMPLEX acos(Complex<T> z) {
    Complex<T> a = sqrt(Complex<T>{1 - z.real, -z.imag}), b = sqrt(Complex<T>{1 + z.real, z.imag});
    return {2 * atan2(a.real, b.real), asinh(b.real * a.imag - b.imag * a.real)};
}
COMPLEX acosh(Complex<T> z) {
    Complex<T> a = sqrt(Complex<T>{z.real - 1, z.imag}), b = sqrt(Complex<T>{z.real + 1, z.imag});
    return {asinh(a.real * b.real + a.imag * b.imag), 2 * atan2(a.imag, b.real)};
}
COMPLEX asinh(Complex<T> z) { return over_i(asin(times_i(z))); }
COMPLEX atanh(Complex<T> z) {
    T x = fabs(z.real), square = z.imag * z.imag;
    T size = log1p(4 * x / ((1 - x) * (1 - x) + square)) / 4;
    return {copysign(size, z.real), atan2(2 * z.imag, (1 - x) * (1 + x) - square) / 2};
}
COMPLEX atan(Complex<T> z) { return over_i(atanh(times_i(z))); }
COMPLEX rint(Complex<T> z) { return {rint(z.real), rint(z.imag)}; }

namespace np {

// A small whole exponent is multiplied out, so that 1j ** 2 is exact.
COMPLEX power(Complex<T> base, Complex<T> exponent) {
    Complex<T> one = {1, 0}, zero = {0, 0}, result = one;
    if (exponent == zero) return one;
    if (base == zero) return exponent.real > 0 ? zero : zero / zero;
    if (exponent.imag != 0 || exponent.real != ::rint(exponent.real) || ::fabs(exponent.real) >= 100)
        return ::exp(exponent * ::log(base));
    for (int left = ::fabs(exponent.real); left > 0; left /= 2, base = base * base)
        if (left & 1) result = result * base;
    return exponent.real < 0 ? one / result : result;
}
COMPLEX sign(Complex<T> z) {
    T size = abs(z);
    return size == 0 ? Complex<T>{0, 0} : Complex<T>{z.real / size, z.imag / size};
}
COMPLEX conj(Complex<T> z) { return {z.real, -z.imag}; }
template <class T> INLINE T real(Complex<T> z) { return z.real; }
template <class T> INLINE T imag(Complex<T> z) { return z.imag; }
template <class T> INLINE T angle(Complex<T> z) { return ::atan2(z.imag, z.real); }

}  // namespace np
