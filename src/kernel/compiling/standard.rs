//! The standard C and C++ headers, which NVRTC lacks. Each is a few lines around libcu++'s, or around NVRTC's built-ins.

/// What libcu++ has under the same name.
const OF_LIBCUDACXX: &str = "array atomic bit cassert climits cstddef cstdint cstdlib cstring functional \
    initializer_list iterator limits numeric optional ratio span tuple type_traits utility variant";

/// libcu++ has a second set of these, which `using namespace std` would make ambiguous, and which takes a second to read.
/// Each also has a form for floats, which ends in f.
const REAL_FUNCTIONS: &str = "atan2 cbrt ceil copysign erf erfc exp2 expm1 fabs fdim floor fma fmax fmin fmod frexp hypot \
    ilogb ldexp lgamma llrint llround log1p log2 logb lrint lround modf nearbyint nextafter remainder remquo rint round \
    scalbn tgamma trunc";
const TESTS: &str = "isfinite isinf isnan signbit";
/// These are for complex numbers too.
const SHARED_FUNCTIONS: &str = "abs acos acosh asin asinh atan atanh cos cosh exp log log10 pow sin sinh sqrt tan tanh";

const FLOAT: [(&str, &str); 15] = [
    ("FLT_RADIX", "2"),
    ("FLT_MANT_DIG", "24"),
    ("FLT_DIG", "6"),
    ("FLT_MIN_EXP", "(-125)"),
    ("FLT_MAX_EXP", "128"),
    ("FLT_MIN", "1.17549435e-38F"),
    ("FLT_MAX", "3.40282347e+38F"),
    ("FLT_EPSILON", "1.19209290e-07F"),
    ("DBL_MANT_DIG", "53"),
    ("DBL_DIG", "15"),
    ("DBL_MIN_EXP", "(-1021)"),
    ("DBL_MAX_EXP", "1024"),
    ("DBL_MIN", "2.2250738585072014e-308"),
    ("DBL_MAX", "1.7976931348623157e+308"),
    ("DBL_EPSILON", "2.2204460492503131e-16"),
];

/// libcu++ defines these two as well, and any other spelling would get a warning when it does.
const NOT_FINITE: &str = "#include <cuda/std/limits>
#if !defined(INFINITY) && defined(_CUDA_VSTD)
#define INFINITY _CUDA_VSTD::numeric_limits<float>::infinity()
#define NAN _CUDA_VSTD::numeric_limits<float>::quiet_NaN()
#elif !defined(INFINITY)
#define INFINITY ::cuda::std::numeric_limits<float>::infinity()
#define NAN ::cuda::std::numeric_limits<float>::quiet_NaN()
#endif
";

const MATH: [(&str, &str); 15] = [
    ("HUGE_VALF", "INFINITY"),
    ("HUGE_VAL", "((double) INFINITY)"),
    ("M_E", "2.718281828459045"),
    ("M_LOG2E", "1.4426950408889634"),
    ("M_LOG10E", "0.4342944819032518"),
    ("M_LN2", "0.6931471805599453"),
    ("M_LN10", "2.302585092994046"),
    ("M_PI", "3.141592653589793"),
    ("M_PI_2", "1.5707963267948966"),
    ("M_PI_4", "0.7853981633974483"),
    ("M_1_PI", "0.3183098861837907"),
    ("M_2_PI", "0.6366197723675814"),
    ("M_2_SQRTPI", "1.1283791670955126"),
    ("M_SQRT2", "1.4142135623730951"),
    ("M_SQRT1_2", "0.7071067811865476"),
];

fn macros(all: &[(&str, &str)]) -> String {
    all.iter().map(|(name, value)| format!("#ifndef {name}\n#define {name} {value}\n#endif\n")).collect()
}

fn in_std(names: &str, declare: fn(&str) -> String) -> String {
    format!("namespace std {{\n{}}}\n", names.split_whitespace().map(declare).collect::<String>())
}

fn built_in(names: &str) -> String {
    in_std(names, |name| format!("using ::{name};\n"))
}

fn of_libcudacxx(name: &str) -> String {
    format!(
        "#include <cuda/std/{name}>\nnamespace cuda {{ namespace std {{}} }}\nnamespace std {{ using namespace ::cuda::std; }}\n"
    )
}

/// A name that `std` declares itself hides libcu++'s, so the complex overloads are declared there too.
fn complex_overloads(name: &str) -> String {
    let overload = |parameters: &str, given: &str| {
        let call = format!("::cuda::std::{name}({given})");
        format!(
            "template <class __T, class... __A> __device__ auto {name}({parameters}) -> decltype({call}) {{ return {call}; }}\n"
        )
    };
    let of_real_base = || overload("const __T &__x, const ::cuda::std::complex<__T> &__z", "__x, __z");
    overload("const ::cuda::std::complex<__T> &__z, const __A &... __a", "__z, __a...")
        + &(name == "pow").then(of_real_base).unwrap_or_default()
}

/// The text of the header, such as "stdint.h" or "cstdint", if it is one of these.
pub(super) fn header(name: &str) -> Option<String> {
    let name = name.strip_suffix(".h").map_or_else(|| name.to_owned(), |stem| format!("c{stem}"));
    let body = match name.as_str() {
        "cstdbool" => String::new(),
        "cstdio" => built_in("printf size_t"),
        "cfloat" => macros(&FLOAT),
        "cmath" => {
            let all = format!("{REAL_FUNCTIONS} {SHARED_FUNCTIONS}");
            let for_floats = in_std(&all.replace(" abs ", " "), |name| format!("using ::{name}f;\n"));
            [NOT_FINITE, &macros(&MATH), &built_in(&all), &for_floats, &built_in(TESTS)].concat()
        }
        "cinttypes" => of_libcudacxx("cstdint"),
        // Its name in libcu++ has changed, and the oldest has it only by way of other headers.
        "algorithm" => format!(
            "#if __has_include(<cuda/std/algorithm>)\n{}#elif __has_include(<cuda/std/__algorithm_>)\n{}#else\n{}#endif\n",
            of_libcudacxx("algorithm"),
            of_libcudacxx("__algorithm_"),
            of_libcudacxx("array")
        ),
        "complex" => of_libcudacxx(&name) + &built_in(SHARED_FUNCTIONS) + &in_std(SHARED_FUNCTIONS, complex_overloads),
        _ if OF_LIBCUDACXX.split_whitespace().any(|known| known == name) => of_libcudacxx(&name),
        _ => return None,
    };
    // The C and the C++ name share one guard.
    Some(format!("#ifndef __CUDAGST_{name}\n#define __CUDAGST_{name}\n{body}#endif\n"))
}
