"""`Expression` gives NumPy's results, for random formulas, types, shapes and strides."""

import math

import numpy as np
import pytest
from support import CudaGst, fails, held, needs_gpu, rest_needs_gpu
from support.computing import (
    DTYPES,
    FLOATS,
    DataType,
    Op,
    Tensor,
    assert_same,
    checks_values,
    data_type,
    draw,
    needs_numpy_2,
    runs_kernels,
    upload,
)
from support.waiting import spin

Expression = CudaGst.Expression
OPERATORS = ["+", "-", "*", "/", "//", "%", "<", "<=", "==", "!=", ">", ">=", "&", "|", "^", "<<", ">>"]
EXACT = [
    "abs",
    "sign",
    "floor",
    "ceil",
    "trunc",
    "rint",
    "isnan",
    "isinf",
    "isfinite",
    "real",
    "imag",
    "conj",
    "float32",
    "float64",
]
ROUNDED = "sqrt exp exp2 expm1 log log2 log10 log1p sin cos tan sinh cosh tanh"
ROUNDED += " arcsin arccos arctan arcsinh arccosh arctanh angle"
NAMES = {name: getattr(np, name) for name in dir(np) if not name.startswith("_")}
NAMES |= {name: lambda x, name=name: np.asarray(x).astype(name) for name in ("float32", "float64")}


def random_formula(random, depth):
    """Of steps that are rounded exactly, so that the result must be NumPy's to the bit."""
    part, kind = (lambda: random_formula(random, depth - 1)), random.random()
    if depth == 0:
        return random.choice(["x", "y"])
    if kind < 0.45:
        return f"({part()} {random.choice(OPERATORS)} {part()})"
    if kind < 0.65:
        pair = [part(), random.choice(["n", "2", "0.5", "3"])]
        return f"({f' {random.choice(OPERATORS)} '.join(pair[:: random.choice([1, -1])])})"
    if kind < 0.8:
        return f"{random.choice([*EXACT, '-', '~'])}({part()})"
    name = random.choice(["where", "minimum", "maximum", "clip"])
    return f"{name}({', '.join(part() for _ in range(2 if 'mum' in name else 3))})"


def random_shapes(random):
    shape = [int(random.choice([1, 2, 3, 4, 8, 17, 36])) for _ in range(random.integers(0, 5))]
    while math.prod(shape) > 20000:
        shape.pop(0)
    other = [length if random.random() < 0.7 else 1 for length in shape[random.integers(0, 2) :]]
    return (shape, other)[:: random.choice([1, -1])]


def check(stream, text, arrays, steps=0, random=None):
    """Returns whether NumPy takes it. If not, it must be refused."""
    args = [upload(stream, each, random) if isinstance(each, np.ndarray) else each for each in arrays.values()]
    note = (
        f"{text} of {[(each.dtype, each.shape) if isinstance(each, np.ndarray) else each for each in arrays.values()]}"
    )
    try:
        expected = eval(text, NAMES, arrays)
    except (TypeError, OverflowError):
        with fails("INVALID_VALUE"):
            print(note)
            Expression.new(text, list(arrays)).map(stream, args)
        return False
    shape = np.broadcast_shapes(*map(np.shape, arrays.values()))
    assert_same(
        stream, Expression.new(text, list(arrays)).map(stream, args), np.broadcast_to(expected, shape), steps, note
    )
    return True


@needs_numpy_2
@pytest.mark.parametrize("seed", range(8))
@checks_values
def test_random_formulas(stream, seed):
    random, taken = np.random.default_rng(seed), 0
    while taken < 12:
        shapes, dtypes = random_shapes(random), random.choice(DTYPES[:-2], 2)
        x, y = (draw(random, dtype, shape, True) for dtype, shape in zip(dtypes, shapes, strict=True))
        text = random_formula(random, random.integers(1, 4))
        # The sign of a zero that these choose is open, and a division would show it.
        if not (("mum" in text or "clip" in text) and "/" in text):
            taken += check(stream, text, {"x": x, "y": y, "n": [3, -2, 1.5, True][seed % 4]}, random=random)


@needs_numpy_2
@pytest.mark.parametrize("dtype", ["i1", "u1", "i4", "i8", "u8", "f2", "f4", "f8"])
@checks_values
def test_the_edges_of_division_shifts_and_comparisons(stream, dtype):
    values = np.unique(draw(np.random.default_rng(0), dtype, [300], True))
    arrays = {"x": values[:, None], "y": values, "n": -1, "s": np.int64([-1, 0, 2**63 - 1])[:, None, None]}
    for text in ["x // y", "x % y", "fmod(x, y)", "(x < n) * 2 + (x == s) * 4 + (x > s)", "(x << y) ^ (x >> y)"]:
        check(stream, text, arrays)


@pytest.mark.parametrize("dtype", [*FLOATS, "c8", "c16"])
@checks_values
def test_the_mathematical_functions(stream, dtype):
    random, is_real = np.random.default_rng(1), dtype in FLOATS
    x, y = (draw(random, dtype, [500], is_real) / np.array(3, dtype) for _ in range(2))
    if not is_real:
        x[:6] = [2, -2, complex(-2, -0.0), 2j, 0.5, complex(-0.0, -2)]
    texts = [f"{name}(x)" for name in ROUNDED.split()] + [
        "x ** y",
        "x ** 2",
        "x ** 3",
        "x ** 0.5",
        "abs(x)",
        "x / y",
        "x * y",
    ]
    texts += ["cbrt(x)", "arctan2(x, y)", "hypot(x, y)", "copysign(x, y)"] if is_real else ["maximum(x, y)", "conj(x)"]
    # One kernel for them all, which compiles much sooner.
    joined = (
        "".join(f"where(index(0) == {index}, {text}, " for index, text in enumerate(texts)) + "x" + ")" * len(texts)
    )
    out = Tensor.new(stream, data_type(dtype), [len(texts), 500])
    Expression.new(joined, ["x", "y"]).map_into(stream, [upload(stream, x), upload(stream, y)], out)
    for index, text in enumerate(texts):
        assert_same(stream, out[index], eval(text, NAMES, {"x": x, "y": y}).astype(dtype), 4 if is_real else 40, text)


@checks_values
def test_powers_of_integers(stream):
    x, y = np.int32([-3, 0, 1, 7, 2]), np.int32([3, 0, 40, 12, 31])
    assert_same(
        stream,
        (power := Expression.new("x ** y", ["x", "y"])).map(stream, [upload(stream, x), upload(stream, y)]),
        x**y,
    )
    power.map(stream, [upload(stream, x), -2])
    if runs_kernels():
        with fails("INVALID_VALUE", "the power [-2]"):
            stream.synchronize()


@checks_values
def test_an_elements_index(stream):
    out = upload(stream, np.zeros((3, 4, 5), "i8"), np.random.default_rng(2))
    Expression.new("index() * 1000 + index(0) * 10 + index(-1)", None).map_into(stream, [], out)
    first, _, last = np.indices((3, 4, 5))
    assert_same(stream, out, np.arange(60).reshape(3, 4, 5) * 1000 + first * 10 + last)


@pytest.mark.parametrize("key", [np.s_[:], np.s_[::-1], np.s_[:, ::-1], np.s_[:1], np.s_[:, 3:4]])
@checks_values
def test_an_output_that_overlaps_an_input(stream, key):
    values = np.arange(300 * 300, dtype="f4").reshape(300, 300)
    x = upload(stream, values)
    Expression.new("x + y", ["x", "y"]).map_into(stream, [x.transpose(None), x[key]], x)
    assert_same(stream, x, values := values.T + values[key])
    Expression.new("x", ["x"]).reduce_into(stream, Op.MAX, [0], [x], x[5])
    assert_same(stream, x[5], values.max(0))


@checks_values
def test_elements_that_are_not_aligned(stream):
    room = CudaGst.Buffer.new(stream, 99)
    x, out = (Tensor.new_from_buffer(room, DataType.FLOAT32, [3], [7], offset) for offset in (1, 50))
    x.write(stream, np.float32([1, 2, 3]))
    Expression.new("x * 2", ["x"]).map_into(stream, [x], out)
    assert_same(stream, out, np.float32([2, 4, 6]))
    assert_same(stream, x.reduce(stream, Op.SUM, None), np.float32(6))


def test_an_output_that_will_not_do(stream):
    double, x = Expression.new("x * 2", ["x"]), Tensor.new(stream, DataType.FLOAT32, [2, 3])
    for out, words in [
        (Tensor.new(stream, DataType.INT32, [2, 3]), "put int32(…) around the formula"),
        (x[0], "[2, 3] does not broadcast to the output's, [3]"),
        (x.view_read_only(), "read-only"),
        (Tensor.new_from_buffer(x.get_buffer(), DataType.FLOAT32, [2, 3], [0, 4], 0), "overlap"),
    ]:
        with fails("INVALID_VALUE", words):
            double.map_into(stream, [x], out)
    with fails("INVALID_VALUE", 'takes the 1 arguments ["x"], not 2'):
        double.map(stream, [x, x])
    with fails("INVALID_VALUE", "[2, 3] and [2] do not broadcast"):
        Expression.new("x + y", ["x", "y"]).map(stream, [x, x[:, 0]])
    assert double.map_into(stream, [x], Tensor.new(stream, DataType.FLOAT16, [4, 2, 3]))
    assert double.map(stream, [x[:0]]).get_shape() == [0, 3]


@pytest.mark.parametrize("seed", range(6))
@checks_values
def test_random_reductions(stream, seed):
    random = np.random.default_rng(seed)
    for _ in range(8):
        shape = [int(random.choice([1, 3, 4, 16, 33, 260, 5000])) for _ in range(random.integers(1, 5))]
        while math.prod(shape) > 300_000:
            shape.pop()
        dtype, name = random.choice(DTYPES), random.choice(["sum", "sum", "prod", "max", "min", "mean"])
        x, y = draw(random, dtype, shape, name in ("max", "min") and "c" not in dtype), draw(random, dtype, shape[-1:])
        axes = [int(axis) for axis in random.permutation(len(shape))[: random.integers(0, len(shape) + 1)]]
        text = (
            "maximum(x, y)" if name != "prod" or dtype not in [*FLOATS, "c8", "c16"] else "where(x < y, -1, 1 + 0 * x)"
        )
        values = eval(text, NAMES, {"x": x, "y": y}).astype(dtype)
        found = Expression.new(text, ["x", "y"]).reduce(
            stream, getattr(Op, name.upper()), axes, [upload(stream, each, random) for each in (x, y)]
        )
        wide = values.astype(np.promote_types(dtype, "f8")) if values.dtype.kind in "fc" else values
        expected = getattr(np, name)(wide, tuple(axes) or None).astype(getattr(np, name)(values[..., :1]).dtype)
        assert_same(stream, found, expected, 16, f"{name} of {dtype} {shape} along {axes}")


@checks_values
def test_reductions_of_nothing(stream):
    x = Tensor.new(stream, DataType.FLOAT32, [3, 0])
    for op, value in [(Op.SUM, 0), (Op.PROD, 1), (Op.MEAN, np.nan)]:
        assert_same(stream, x.reduce(stream, op, [-1]), np.full(3, value, "f4"))
    assert_same(stream, x.reduce(stream, Op.MAX, [0]), np.zeros(0, "f4"))
    for axes, words in [([1], "none is the least"), ([2], "no axis 2"), ([0, -2], "twice")]:
        with fails("INVALID_VALUE", words):
            x.reduce(stream, Op.MAX, axes)


@needs_gpu
@pytest.mark.parametrize("axes", [None, [0], [1]])
def test_sums_are_repeatable_and_as_accurate_as_pairwise_ones(stream, axes):
    values = np.random.default_rng(3).random((1 << 19, 32) if axes == [0] else (32, 1 << 19), "f4") + np.float32(0.1)
    x, exact = upload(stream, values), values.sum(axes and axes[0], "f8")
    sums = [x.reduce(stream, Op.SUM, axes).numpy(stream) for _ in range(5)]
    assert all(np.array_equal(each, sums[0]) for each in sums)
    assert np.abs(sums[0] / exact - 1).max() < 2 * np.finfo("f4").eps


@needs_gpu
def test_more_than_four_billion_elements(context, stream):
    count = 2**32 + 1024
    if context.get_free_memory() < 4 * count:
        pytest.skip("this needs 16 GiB on the GPU")
    with Tensor.new(stream, DataType.UINT8, [count]) as x:
        Expression.new("uint8(index() >= 2**32 - 1)", None).map_into(stream, [], x)
        assert (x.reduce(stream, Op.SUM, None).numpy(stream), x.argmax(stream, 0).numpy(stream)) == (1025, 2**32 - 1)
        assert x.histogram(stream, 2, 0, 2).numpy(stream).tolist() == [2**32 - 1, 1025]
        turned = x.reshape([count // 512, 512]).transpose(None)[::-1]
        for copy in (Expression.new("x", ["x"]).map(stream, [turned]), turned.pack(stream)):
            assert copy.reduce(stream, Op.SUM, [1]).numpy(stream).tolist() == [3] + [2] * 511
            assert copy[:2, -4:].numpy(stream).tolist() == [[0, 1, 1, 1], [0, 0, 1, 1]]
            copy.close()
    context.synchronize()
    context.trim()


def test_the_tracker_orders_them(context, stream):
    double, other = Expression.new("x * 2", ["x"]), CudaGst.Stream.new(context)
    x, out = upload(stream, np.float32([1, 2])), Tensor.new(other, DataType.FLOAT32, [2])
    double.map_into(other, [x], out)
    context.synchronize()
    with held(stream):
        doubled = double.map(stream, [x])
        double.map_into(other, [x], out)
        other.synchronize()
        double.map_into(other, [doubled], out)
        assert not other.is_done()
    rest_needs_gpu()
    assert list(out.numpy(stream)) == [4, 8]


@checks_values
def test_a_capture_takes_new_formulas_and_new_tensors(stream):
    values = np.arange(50_000) % 7
    x, total = upload(stream, values), Tensor.new(stream, DataType.INT64, [])
    stream.begin_capture()
    squares = Expression.new("x * x + 12345", ["x"]).map(stream, [x])
    Expression.new("x - 12345", ["x"]).reduce_into(
        stream, Op.SUM, None, [squares.sort(stream, 0).cumsum(stream, 0)], total
    )
    graph = stream.end_capture()
    del squares
    for _ in range(2):
        x.write(stream, values := values + 1)
        graph.launch(stream)
        assert_same(stream, total, (np.sort(values * values + 12345).cumsum() - 12345).sum())


def test_compiling_ahead(context, stream, cache):
    formula, x, results = Expression.new("x * 54321 - y", ["x", "y"]), Tensor.new(stream, DataType.INT32, [4, 4]), []
    formula.prepare_map_async(
        stream, [x, 1], None, lambda _, result: results.append(formula.prepare_map_finish(result))
    )
    formula.prepare_reduce_async(
        stream, Op.MIN, [0], [x, 1], None, lambda _, result: results.append(formula.prepare_reduce_finish(result))
    )
    spin(lambda: len(results) == 2)
    # Loading would wait for the stream.
    with held(stream):
        formula.map(stream, [x[:2], 2**20])
        formula.reduce(stream, Op.MIN, [0], [x, 0])
    assert (results, len(list(cache.iterdir()))) == ([True, True], 2)
