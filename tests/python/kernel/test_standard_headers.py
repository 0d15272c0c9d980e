"""The standard C and C++ headers compile with no option."""

import math
import sys

import pytest
from support import CudaGst, fails

USES = {
    "stdint.h": "uint8_t a = UINT8_MAX; int64_t b = INT64_C(1) << 40; *x = a + b + uintptr_t(x);",
    "cstdint": "*x = std::uint32_t(INT32_MAX);",
    "stddef.h": "struct S { int a, b; }; *x = size_t(offsetof(S, b)) + ptrdiff_t(1);",
    "stdio.h": 'printf("%f", *x);',
    "cstdio": 'std::printf("%f", *x);',
    "stdlib.h": "free(malloc(abs(-4)));",
    "string.h": "memcpy(x, x + 1, 4);",
    "cstring": "std::memset(x, 0, 4);",
    "stdbool.h": "*x = true;",
    "math.h": "constexpr float low = -INFINITY; *x = fmaxf(low, sinf(M_PI)) + isnan(NAN) + HUGE_VAL;",
    "cmath": "*x = std::sqrt(*x) + std::isinf(*x) + std::abs(*x);",
    "float.h": "*x = FLT_MAX * DBL_EPSILON;",
    "limits.h": "*x = INT_MAX + CHAR_BIT * 0;",
    "assert.h": "assert(*x > 0);",
    "limits": "*x = std::numeric_limits<float>::infinity();",
    "type_traits": 'static_assert(std::is_same<std::remove_const_t<const int>, int>::value, "");',
    "utility": "auto pair = std::make_pair(std::move(x[0]), x[1]); std::swap(pair.first, *x);",
    "tuple": "*x = std::get<1>(std::make_tuple(1, 2.f));",
    "array": "std::array<float, 2> all{1, 2}; *x = all[1];",
    "complex": "std::complex<float> z(3, 4); *x = std::abs(z) + std::real(std::pow(z, 2.f) * std::pow(2.f, z));",
    "initializer_list": "for (float each : std::initializer_list<float>{1, 2}) *x += each;",
}
REST = "atomic bit cassert cfloat climits cstddef cstdlib functional iterator numeric optional ratio span variant"


def compiled(headers, body, before=""):
    source = (
        "".join(f"#include <{header}>\n" for header in headers) + f"{before}\n__global__ void k(float *x) {{ {body} }}"
    )
    program = CudaGst.Program.compile(source, "sm_90", None)
    return program.get_signature("k"), program.get_log()


CLEANLY = ["float*"], ""


@pytest.mark.parametrize("header", USES)
def test_each_by_itself(header):
    assert compiled([header], USES[header]) == CLEANLY


@pytest.mark.parametrize("order", [1, -1])
def test_all_together_and_beside_cudas_own(order):
    headers = [*USES, *REST.split(), "cuda_fp16.h", "cooperative_groups.h"][::order]
    assert compiled(headers, "".join(f"{{ {body} }}" for body in USES.values())) == CLEANLY


def test_using_namespace_std():
    headers = ["cmath", "cstdint", "cstdio", "cstdlib", "limits"]
    body = "*x = sqrt(*x) + exp(1.0) + abs(*x) + uint32_t(1) + numeric_limits<float>::max();"
    assert compiled(headers, body, "using namespace std;") == CLEANLY


def test_the_constants_are_exact():
    wide = sys.float_info
    values = {"DBL_MAX": wide.max, "DBL_MIN": wide.min, "DBL_EPSILON": wide.epsilon, "DBL_MIN_EXP": wide.min_exp}
    values |= {"FLT_MAX": (2 - 2.0**-23) * 2.0**127, "FLT_MIN": 2.0**-126, "FLT_EPSILON": 2.0**-23}
    values |= {"M_PI": math.pi, "M_PI_2": math.pi / 2, "M_E": math.e, "M_SQRT2": math.sqrt(2), "M_LN2": math.log(2)}
    body = "".join(f'static_assert({name} == {value!r}, "{name}");' for name, value in values.items())
    assert compiled(["float.h", "math.h"], body + 'static_assert(INFINITY > DBL_MAX, "INFINITY");') == CLEANLY


def test_a_header_of_the_users_comes_first(tmp_path):
    (tmp_path / "stdint.h").write_text("typedef double uint8_t;")
    source = "#include <stdint.h>\n__global__ void k(uint8_t) {}"
    assert CudaGst.Program.compile(source, "sm_90", [f"-I{tmp_path}"]).get_signature("k") == ["double"]


@pytest.mark.parametrize(
    ("header", "advice"),
    [("iostream", "nvcc -fatbin"), ("curand_absent.h", "nvidia-curand"), ("crt/absent.h", "nvidia-cuda-crt")],
)
def test_a_missing_header_comes_with_advice(header, advice):
    with fails("COMPILE", header, advice):
        compiled([header], "")
