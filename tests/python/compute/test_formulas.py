"""The parser, which needs no GPU, and the rules for types and numbers."""

import numpy as np
import pytest
from support import CudaGst, fails, needs, on_stand_in
from support.computing import DTYPES, DataType, Tensor, assert_same, checks_values, data_type

Expression = CudaGst.Expression


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("", ["column 1", "its end", "expected a number, a name"]),
        ("x +", ["column 4", "expected a number"]),
        ("x y", ["column 3", "expected an operator"]),
        ("(x", ["column 3", '")"']),
        ("x + z", ["column 5", 'z is not among the names ["x", "y"]']),
        ("é + sqr(x)", ["column 1", "é is not among"]),
        ("x +\n  sqr(x)", ["line 2, column 3", "no function sqr()", "sqrt"]),
        ("clip(x, 1)", ["got 2 arguments, and takes 3"]),
        ("0 < x < 1", ["column 7", "do not chain"]),
        ("x and y", ["column 3", "write & for and"]),
        ("x > 0 && x < 1", ["column 7", "write & for and"]),
        ("x if x > 0 else 0", ["column 3", "where(test, yes, no)"]),
        ("x * 0.5f", ["leave the f out"]),
        ("x<(" * 64 + "x", ["column 194"]),
        ("not x", ["write ~ for not"]),
        ("1.2.3", ["is no number"]),
        ("2x", ["is no number"]),
        ("1" * 40, ["more than 127 bits"]),
        ("index(x)", ["number of an axis"]),
        ("x; }\n#include <stdio.h>", ["column 2"]),
        ("x /* */", ["column 4"]),
        ("x[0]", ["column 2"]),
        ("(" * 65 + "x" + ")" * 65, ["column 65", "more than 64 deep"]),
        ("x+" * 10**6 + "x", ["the limit is 4096"]),
    ],
    ids=lambda it: it[:16] if isinstance(it, str) else "",
)
def test_an_error_says_where_it_is(text, words):
    with fails("INVALID_VALUE", *words):
        Expression.new(text, ["x", "y"])


@pytest.mark.parametrize(
    ("names", "words"), [(["x", "x"], "twice"), (["a b"], "no name"), ([""], "no name"), (["x"] * 33, "more than 32")]
)
def test_bad_names(names, words):
    with fails("INVALID_VALUE", words):
        Expression.new("1", names)


def test_what_is_within_the_limits_parses():
    for text in [
        "(" * 64 + "x" + ")" * 64,
        "-" * 4095 + "x",
        "x**" * 1300 + "x",
        "sin(" * 64 + "x" + ")" * 64,
        "\t x\r\n",
    ]:
        assert (Expression.new(text, ["x"]).get_text(), Expression.new(text, ["x"]).get_names()) == (text, ["x"])


@pytest.mark.parametrize(
    "text",
    [
        "-2 ** 2 + 2 ** -1 + 2 ** 3 ** 2 - 1e-1 + .5",
        "7 // -2 + 7 % -2 * 10 + (1 | 6 & 3 ^ 8 << 1 + 1) + ~5 + (-9 >> 1) + 0x1E-1 + 0b11 + 1_000",
        "-7.5 // 2 + -7.5 % 2 + (1 < 2) + (2 <= 1) + (1 != 1.0) + abs(-3) + round(2.5) + 1 / 4",
        "(1 + 2j) ** 2 / 2j",
        "(3 > 2) & (1 == 1)",
    ],
)
@checks_values
def test_numbers_alone_are_pythons(stream, text):
    assert_same(stream, Expression.new(text, None).map(stream, []), eval(text), 2)


# NumPy 2's, written out, since the machine may have NumPy 1.
@pytest.mark.parametrize(
    ("text", "dtypes", "result"),
    [
        ("x * 0.1 + sqrt(2) * pi - y", ["f4", 1e-3], "f4"),
        ("x * y", ["f2", 2**70], "f2"),
        ("x + y", ["u1", 3], "u1"),
        ("x + y", ["u1", 3.0], "f8"),
        ("x + y", ["?", 1], "i8"),
        ("x & y", ["?", True], "?"),
        ("x * y", ["f4", 1j], "c8"),
        ("x * y", ["i2", 1j], "c16"),
        ("x / y", ["i1", "i1"], "f8"),
        ("x // y", ["?", "?"], "i1"),
        ("round(x) + y", ["?", 0], "f2"),
        ("angle(x) + y", ["?", 0], "f8"),
        ("sqrt(x) + y", ["u1", 0], "f2"),
        ("arctan2(x, y)", ["i1", "u1"], "f2"),
        ("abs(x) + imag(y)", ["c8", "c8"], "f4"),
        ("where(x, y, 0.5)", ["f8", "f4"], "f4"),
        ("where(x, y, 0.5)", ["f4", 1], "f8"),
        ("x * where(y, 1, 0.5)", ["u1", True], "f8"),
        ("+".join(["x * y"] * 300), ["f4", 2], "f4"),
        ("x + float64(y)", ["f4", 1], "f8"),
        ("x + index() + y", ["i4", 0], "i8"),
        ("(x < y) | (x == -1)", ["u1", 300], "?"),
    ],
)
def test_result_types(stream, text, dtypes, result):
    args = [Tensor.new(stream, data_type(each), [0]) if isinstance(each, str) else each for each in dtypes]
    assert Expression.new(text, ["x", "y"]).map(stream, args).get_dtype() == data_type(result)


def test_every_pair_of_types_promotes_as_in_numpy(stream):
    add, empty = Expression.new("x + y", ["x", "y"]), lambda dtype: Tensor.new(stream, dtype, [0])
    for a in DTYPES:
        for b in DTYPES:
            found = add.map(stream, [empty(data_type(a)), empty(data_type(b))]).get_dtype()
            assert found == data_type(np.promote_types(a, b)), (a, b)
    for a, b, result in [
        ("BFLOAT16", "BFLOAT16", "BFLOAT16"),
        ("BFLOAT16", "UINT8", "BFLOAT16"),
        ("BFLOAT16", "FLOAT16", "FLOAT32"),
        ("BFLOAT16", "INT16", "FLOAT32"),
        ("FLOAT8_E4M3FN", "BOOL", "FLOAT8_E4M3FN"),
        ("FLOAT8_E4M3FN", "FLOAT8_E5M2", "FLOAT16"),
        ("FLOAT8_E8M0FNU", "FLOAT16", "FLOAT32"),
    ]:
        assert add.map(stream, [empty(getattr(DataType, name)) for name in (a, b)]).get_dtype() == getattr(
            DataType, result
        )


@pytest.mark.parametrize(
    ("text", "dtype", "number", "words"),
    [
        ("x + y", "u1", 256, "256 does not fit in uint8"),
        ("x + y", "u8", -1, "-1 does not fit in uint64"),
        ("x + 300 + y", "i1", 0, "column 3"),
        ("x - x + y", "?", 0, "subtract does not take bool"),
        ("x & y", "f4", 1, "bitwise_and does not take float32"),
        ("x // y", "c8", 1, "does not take complex64"),
        ("x ** -1 + y", "i4", 0, "no negative powers"),
        ("x + y ** 200", "f4", 10, "no integer of 127 bits"),
        ("x + y", "f4", "1", "y got a Python-str"),
        ("x + y", "f4", [1, 2], "y got a Python-list"),
        ("x + y", "f4", np.ones(2), "upload host memory"),
        ("x + y", "f4", np.ones(2), "y got a Python-ndarray"),
        ("clip(x, y, 400)", "u1", 300, "300 does not fit in uint8"),
        ("x ^ y", "f4", 2, "write ** for a power"),
        ("x + y", "f4", None, "y got null"),
        ("x + y", "f4", np.zeros(9), "upload host memory"),
        ("x + y + index(1)", "f4", 0, "has no axis 1"),
    ],
)
def test_what_numpy_refuses_is_refused(stream, text, dtype, number, words):
    with fails("INVALID_VALUE", words):
        Expression.new(text, ["x", "y"]).map(stream, [Tensor.new(stream, data_type(dtype), [0]), number])


EVERY_KERNEL = """
from support.computing import *
stream = CudaGst.Stream.new(CudaGst.Context.get_default())
formula = CudaGst.Expression.new("where(x < y, x * y, -x) + x ** y + abs(x) + sqrt(x) + index()", ["x", "y"])
for dtype in ("INT16", "BFLOAT16", "FLOAT8_E4M3FN", "FLOAT32", "COMPLEX128"):
    x = Tensor.new(stream, getattr(DataType, dtype), [8, 400])
    formula.map(stream, [x, x[0]]), formula.reduce(stream, Op.MEAN, [0], [x, 2]), x.argmin(stream, 1)
    x.cumsum(stream, 1), x.top_k(stream, 1, 1), x.take(stream, Tensor.new(stream, DataType.UINT8, []), 0)
    if dtype != "COMPLEX128":
        x.histogram(stream, 2, 0, 1), x.fill_uniform(stream, 0, 2, 0)
Tensor.new_normal(stream, DataType.FLOAT64, [1], 0, 1, 0)
"""


@pytest.mark.parametrize(("major", "minor", "is_oldest"), [(7, 5, False), (9, 0, False), (5, 0, True)])
def test_the_code_compiles_for_other_gpus(major, minor, is_oldest):
    library = f"{needs('CUDAGST_TEST_CUDA_12')}/nvidia/cuda_nvrtc/lib/libnvrtc.so.12" if is_oldest else None
    assert on_stand_in(EVERY_KERNEL, STAND_IN_MAJOR=major, STAND_IN_MINOR=minor, CUDAGST_NVRTC_LIBRARY=library) == ""


def test_code_is_for_types_and_layouts_and_never_for_numbers_or_sizes(stream, cache):
    formula = Expression.new("x * y + 0.123456 / sqrt(x + 3) - sin(y)", ["x", "y"])
    for length, number in [(1, 1.5), (1000, 2), (1001, -0.25), (1 << 20, True)]:
        formula.map(stream, [Tensor.new(stream, DataType.FLOAT32, [length]), number])
    Expression.new(formula.get_text().replace("x", "other"), ["other", "y"]).map(
        stream, [Tensor.new(stream, DataType.FLOAT32, [2, 3]), 1]
    )
    assert len(list(cache.iterdir())) == 1
