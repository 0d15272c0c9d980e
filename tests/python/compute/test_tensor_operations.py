"""What a tensor computes by itself is what NumPy does."""

import itertools
import math
import operator

import numpy as np
import pytest
from support import fails, needs_gpu
from support.computing import (
    DTYPES,
    FLOATS,
    DataType,
    Tensor,
    assert_same,
    checks_values,
    data_type,
    draw,
    runs_kernels,
    upload,
)

SHAPES = [
    ([1], 0),
    ([5, 7, 3], 1),
    ([40, 300], -1),
    ([2, 9000], 1),
    ([5, 1000], 1),
    ([700, 2, 2], 0),
    ([70_001], 0),
    ([3, 0], 1),
]


def into(stream, name, x, *arguments, random):
    """The result of the `_into` form, in a tensor with odd strides."""
    like = getattr(x, name)(stream, *arguments)
    out = upload(stream, np.zeros(like.get_shape(), like.get_dtype().value_nick), random)
    getattr(x, f"{name}_into")(stream, *arguments, out)
    return out


@checks_values
def test_filled_tensors_and_ranges(stream):
    for dtype, value in [("?", True), ("u8", 2**64 - 1), ("i1", -3.0), ("f2", 0.1), ("c16", 1 - 2j)]:
        assert_same(stream, Tensor.new_full(stream, data_type(dtype), [3, 7], value), np.full((3, 7), value, dtype))
    for dtype, *limits in [
        ("i4", 0, 1000, 1),
        ("u1", 255, 0, -7),
        ("i8", -(2**52), 2**52, 2**50),
        ("f8", 0, 1, 0.125),
        ("f4", 3, 1, 1),
    ]:
        assert_same(stream, Tensor.new_range(stream, data_type(dtype), *limits), np.arange(*limits).astype(dtype))
    (x := Tensor.new_full(stream, DataType.INT16, [2, 3], 9))[:, ::-2].fill_range(stream, 1, 1)
    assert_same(stream, x, np.int16([[2, 9, 1], [4, 9, 3]]))


@pytest.mark.parametrize(
    ("name", "arguments", "words"),
    [
        ("new_full", ([1], 256), "does not fit in uint8"),
        ("new_full", ([1], 0.5), "not a whole number"),
        ("new_full", ([1.5], 0), "not a whole number"),
        ("new_full", ([1], None), "pass a number"),
        ("new_range", (0, 257, 1), "do not all fit"),
        ("new_range", (0, 1, 0), "no range"),
        ("new_range", (0, 2, 0.5), "not a whole number"),
        ("new_uniform", ([1], 1, 1, 0), "empty"),
        ("new_uniform", ([1], 0, 257, 0), "do not all fit"),
        ("new_normal", ([1], 0, 1, 0), "real floats"),
    ],
)
def test_constructors_refuse_what_the_type_cannot_hold(stream, name, arguments, words):
    with fails("INVALID_VALUE", words):
        getattr(Tensor, name)(stream, DataType.UINT8, *arguments)


@needs_gpu
@pytest.mark.parametrize("dtype", FLOATS)
def test_random_numbers_have_their_distribution(stream, dtype):
    count = 200_000
    uniform, normal = (
        make(stream, data_type(dtype), [count], 2, 5, 7).numpy(stream).astype("f8")
        for make in (Tensor.new_uniform, Tensor.new_normal)
    )
    assert (uniform.min() >= 2, uniform.max() < 5) == (True, True)
    for values, share_below in [
        (uniform, lambda x: (x - 2) / 3),
        (normal, lambda x: (1 + math.erf((x - 2) / 5 / 2**0.5)) / 2),
    ]:
        for point in np.quantile(values, np.linspace(0.001, 0.999, 21)):
            assert abs((values < point).mean() - share_below(point)) < 0.005
        assert abs(np.corrcoef(values[1:], values[:-1])[0, 1]) < 0.01


@needs_gpu
def test_random_numbers_depend_on_the_seed_and_the_index_alone(stream):
    first, again, other = (
        Tensor.new_uniform(stream, DataType.INT8, [60, 50], -3, 4, seed).numpy(stream) for seed in (1, 1, 2)
    )
    (turned := Tensor.new(stream, DataType.INT8, [50, 60]).transpose(None)).fill_uniform(stream, -3, 4, 1)
    assert (first == again).all() and (first == turned.numpy(stream)).all() and (first == other).mean() < 0.2
    assert np.unique(first).tolist() == list(range(-3, 4))
    # Philox's published first block for a counter and a key of 0.
    assert Tensor.new_uniform(stream, DataType.UINT64, [], 0, 2**32, 0).numpy(stream) == 0xE169C58D


@pytest.mark.parametrize("source", ["?", "i2", "u8", "f4", "f8", "c8"])
@checks_values
def test_astype(stream, source):
    random = np.random.default_rng(0)
    values = draw(random, source, [6, 50], source in ("i2", "u8")) * np.array((source != "?" and 17) or 1, source)
    for dtype in ["?", "u1", "i8", "f2", "f4", "c16"]:
        assert_same(stream, upload(stream, values, random).astype(stream, data_type(dtype)), values.astype(dtype))


@pytest.mark.parametrize("name", ["bfloat16", "float8_e4m3fn", "float8_e5m2", "float8_e8m0fnu"])
@checks_values
def test_the_narrow_floats_convert_as_in_ml_dtypes(stream, name):
    narrow = getattr(pytest.importorskip("ml_dtypes"), name)
    every = np.arange(256 ** np.dtype(narrow).itemsize).astype(f"u{np.dtype(narrow).itemsize}").view(narrow)
    assert_same(stream, Tensor.from_numpy(stream, every).astype(stream, DataType.FLOAT32), every.astype("f4"))
    values = np.concatenate(
        [np.arange(2**16, dtype="u2").view("f2").astype("f4") * factor for factor in (1, 1.0001, 1e30)]
    )
    rounded = upload(stream, values).astype(stream, getattr(DataType, name.upper()))
    assert_same(stream, rounded.astype(stream, DataType.FLOAT32), values.astype(narrow).astype("f4"))


@pytest.mark.parametrize("dtype", ["?", "u1", "f2", "f4", "c8"])
@checks_values
def test_argmax_and_argmin(stream, dtype):
    random = np.random.default_rng(1)
    for shape, axis in [([70_001], 0), ([40, 300], -1), ([700, 8], 0)]:
        values = draw(random, dtype, shape, dtype == "f4")
        for name in ("argmax", "argmin"):
            assert_same(stream, getattr(upload(stream, values), name)(stream, axis), getattr(values, name)(axis))
    assert_same(stream, into(stream, "argmax", upload(stream, values, random), 1, random=random), values.argmax(1))


@pytest.mark.parametrize("dtype", ["?", "i1", "u4", "f4", "f8", "c16"])
@checks_values
def test_cumsum(stream, dtype):
    random = np.random.default_rng(2)
    for shape, axis in [*SHAPES, ([300, 9000], 0), ([700_000], 0)]:
        # Whole numbers, which sum exactly in any order.
        values = draw(random, "i1", shape).astype(dtype)
        assert_same(stream, upload(stream, values).cumsum(stream, axis), values.cumsum(axis), note=str(shape))
    assert_same(stream, into(stream, "cumsum", upload(stream, values, random), 0, random=random), values.cumsum(0))


@needs_gpu
def test_a_long_cumsum_is_repeatable_and_accurate(stream):
    values = np.random.default_rng(3).random(17_000_001, "f4")
    first, again = (upload(stream, values).cumsum(stream, 0).numpy(stream) for _ in range(2))
    assert np.array_equal(first, again) and np.allclose(first, values.cumsum(dtype="f8"), 1e-6, 0)


@pytest.mark.parametrize("dtype", DTYPES)
@checks_values
def test_sort_and_argsort_are_stable(stream, dtype):
    random = np.random.default_rng(4)
    for shape, axis in SHAPES:
        x = upload(stream, values := draw(random, dtype, shape, True), random)
        order = np.argsort(values, axis, "stable")
        assert_same(stream, x.argsort(stream, axis), order, note=str(shape))
        result = x.sort(stream, axis)
        assert not runs_kernels() or result.numpy(stream).tobytes() == np.take_along_axis(values, order, axis).tobytes()


@checks_values
def test_sorting_in_place_and_top_k(stream):
    values = draw(np.random.default_rng(5), "i4", [3, 8000])
    x = upload(stream, values)
    for k, axis in [(5, 1), (2, 0), (0, 1)]:
        order = np.argsort(-values, axis, "stable").take(range(k), axis)
        top, indices = x.top_k(stream, k, axis)
        assert_same(stream, indices, order)
        assert_same(stream, top, np.take_along_axis(values, order, axis))
    with fails("INVALID_VALUE", "k is 4, and axis 0 has 3"):
        x.top_k(stream, 4, 0)
    with fails("INVALID_VALUE", "the result is int64 of shape [3, 8000], and the output int32"):
        x.argsort_into(stream, 1, x)
    x.sort_into(stream, 1, x)
    assert_same(stream, x, np.sort(values))


@needs_gpu
def test_a_long_sort(stream):
    values = np.random.default_rng(6).normal(size=5_000_003).astype("f4")
    assert_same(stream, upload(stream, values).sort(stream, 0), np.sort(values))
    assert_same(stream, upload(stream, values).argsort(stream, 0), np.argsort(values, kind="stable"))


@checks_values
def test_take(stream):
    random = np.random.default_rng(7)
    for dtype, of_index, shape, axis in [
        ("f4", "i8", [5], 0),
        ("u1", "i1", [2, 3], 1),
        ("c16", "u2", [], -1),
        ("i2", "i4", [0], 0),
    ]:
        values = draw(random, dtype, [4, 6, 8])
        indices = np.array(random.integers(-4 * ("i" in of_index), 4, shape), of_index)
        assert_same(
            stream,
            into(stream, "take", upload(stream, values, random), upload(stream, indices, random), axis, random=random),
            values.take(indices, axis),
        )
    x = upload(stream, values := np.arange(5000))
    x.take_into(stream, x[::-1], 0, x)
    assert_same(stream, x, values[::-1])
    with fails("INVALID_VALUE", "must be integers"):
        x.take(stream, upload(stream, np.float32([0])), 0)
    for bad in (np.int64([0, 5000]), np.int16([-5001]), np.uint64([2**64 - 1]))[: 3 * runs_kernels()]:
        with fails("OUT_OF_BOUNDS", "Tensor.take got the index", "length [5000]"):
            x.take(stream, upload(stream, bad), 0).numpy(stream)


@pytest.mark.parametrize(
    ("dtype", "bins", "low", "high"),
    [("u1", 256, 0, 256), ("i8", 7, -15, 15), ("f4", 100, -5, 5), ("f8", 20_000, -0.3, 9)],
)
@checks_values
def test_histogram(stream, dtype, bins, low, high):
    random, edges = np.random.default_rng(8), np.linspace(low, high, bins + 1).astype(dtype if "f" in dtype else "f8")
    near = [edges, np.nextafter(edges, edges.dtype.type(99)), np.nextafter(edges, edges.dtype.type(-99))]
    values = np.concatenate([draw(random, dtype, [100_003], True), *near * ("f" in dtype)])
    expected = np.histogram(values[values == values], edges)[0]
    assert_same(stream, upload(stream, values).histogram(stream, bins, low, high), expected)
    assert_same(
        stream, into(stream, "histogram", upload(stream, values, random), bins, low, high, random=random), expected
    )
    assert_same(stream, upload(stream, values[:0]).histogram(stream, bins, low, high), 0 * expected)


def test_a_histogram_that_makes_no_sense(stream):
    for arguments, words in [
        ((0, 0, 1), "bins"),
        ((2, 1, 1), "empty"),
        ((2, 0, math.inf), "not finite"),
        ((99, 1e9, 1e9 + 1), "too narrow"),
    ]:
        with fails("INVALID_VALUE", words):
            Tensor.new(stream, DataType.FLOAT32, [1]).histogram(stream, *arguments)


@checks_values
def test_concatenate(stream):
    random = np.random.default_rng(9)
    parts = [draw(random, dtype, [2, length, 3]) for dtype, length in [("i2", 4), ("f4", 0), ("f4", 5), ("u1", 1)]]
    tensors = [upload(stream, part, random) for part in parts]
    assert_same(stream, Tensor.concatenate(stream, tensors, -2), np.concatenate(parts, 1))
    mixed = [np.ones(1, dtype) for dtype in ("i1", "u1", "f2")]
    assert_same(stream, Tensor.concatenate(stream, [upload(stream, each) for each in mixed], 0), np.ones(3, "f2"))
    x = upload(stream, np.arange(6))
    Tensor.concatenate_into(stream, [x[4:], x[:4]], 0, x)
    assert_same(stream, x, np.roll(np.arange(6), 2))
    for given, words in [([], "no tensors"), (tensors[::2], "differs from [2, 4, 3] in more than axis 0")]:
        with fails("INVALID_VALUE", words):
            Tensor.concatenate(stream, given, 0)


def test_a_tensor_prints_and_is_an_array(stream):
    x = upload(stream, np.arange(-2, 28, dtype="i2").reshape(3, 10))
    assert (
        x[1:].describe(stream)
        == "int16 [2, 10] [[8, 9, 10, 11, 12, 13, 14, 15, …], [18, 19, 20, 21, 22, 23, 24, 25, …]]"
    )
    for values, text in [
        (np.complex64(1 - 0.5j), "complex64 [] 1.0-0.5j"),
        (np.float16([0.5, np.nan]), "float16 [2] [0.5, NaN]"),
        (np.zeros((0, 2), "?"), "bool [0, 2] []"),
    ]:
        assert str(upload(stream, values)) == text
    assert len(Tensor.new(stream, DataType.UINT8, [9] * 6).describe(None)) < 500
    assert (np.asarray(x[0, :3]).tolist(), np.asarray(x, "f4").dtype) == ([-2, -1, 0], "f4")
    assert (float(x[0, 0]), int(x[2, 9:]), complex(x[0, 1]), bool(x[0, 2]), bool(x[0, 3])) == (-2, 27, -1, False, True)
    for ambiguous in x, x[:0]:
        with pytest.raises(ValueError, match="neither true nor false"):
            bool(ambiguous)
    with pytest.raises(TypeError, match="one element"):
        float(x)
    with fails("INVALID_VALUE", "records are no numbers"):
        upload(stream, np.zeros(2, "f4,i4")).sort(stream, 0)
    x.close()
    assert "closed" in str(x)
    for convert in np.asarray, bool:
        with fails("CLOSED"):
            convert(x)


@pytest.mark.parametrize("dtype", ["u1", "i2", "f4", "f8", "c16"])
def test_strided_copies_of_every_shape(stream, dtype):
    random = np.random.default_rng(10)
    for shape in [[70, 130], [3, 40, 50, 3], [16, 17, 2], [2, 1000], [1000, 2], [5, 9, 33], [2] * 9]:
        values = draw(random, dtype, shape)
        for _ in range(4):
            out = upload(stream, np.zeros_like(values), random)
            out.copy_from(stream, upload(stream, values, random))
            assert np.array_equal(out.numpy(stream), values)
        assert np.array_equal(upload(stream, values).transpose(None).numpy(stream), values.T)


def test_a_tensor_is_not_compared_with_a_number_or_another(stream):
    x, y = (Tensor.from_numpy(stream, np.zeros(1, "i4")) for _ in range(2))
    for compare in (lambda: x == 0, lambda: x != 0.5, lambda: operator.eq(1, x), lambda: x == np.float32(0)):
        with pytest.raises(TypeError, match=r"compare int\(\) or float\(\)"):
            compare()
    for compare, other in itertools.product([operator.eq, operator.ne, operator.lt, operator.ge], [y, 1]):
        with pytest.raises(TypeError, match="or another tensor"):
            compare(x, other)
    assert [None, x].index(x) == 1 and len({x, x, y}) == 2
