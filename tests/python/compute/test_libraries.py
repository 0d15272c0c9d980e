"""Matrix products and Fourier transforms. The stand-in computes them too, from what the libraries are told."""

import ctypes

import numpy as np
import pytest
from support import CudaGst, driver, fails, isolated, needs_gpu, needs_stand_in, rest_needs_stand_in
from support.computing import DataType, Tensor, assert_same, checks_values, data_type, draw, upload

PAIRS = [
    ([5, 7], [7, 3]), ([7], [7, 3]), ([5, 7], [7]), ([7], [7]), ([1, 1], [1, 4]), ([4, 5, 7], [7, 3]),
    ([5, 7], [4, 7, 3]), ([2, 1, 5, 7], [3, 7, 2]),
    ([2, 3, 16, 8], [2, 3, 8, 24]), ([7], [2, 7, 3]), ([0, 7], [7, 3]),
]  # fmt: skip


def assert_near(stream, tensor, expected, dtype):
    found = tensor.numpy(stream)
    assert (found.dtype, found.shape) == (np.dtype(dtype), expected.shape)
    np.testing.assert_allclose(found, expected, 0, 20 * np.finfo(dtype).eps * (1 + np.abs(expected).max(initial=0)))


@pytest.mark.parametrize("dtype", ["f4", "f8", "c8", "c16", pytest.param("f2", marks=needs_gpu)])
def test_products_of_any_layout(stream, dtype):
    random = np.random.default_rng(0)
    for shapes in PAIRS * 2:
        a, b = (draw(random, dtype, shape) for shape in shapes)
        expected, x, y = (
            np.asarray(a.astype(np.promote_types(dtype, "f8")) @ b),
            upload(stream, a, random),
            upload(stream, b, random),
        )
        assert_near(stream, x.matmul(stream, y), expected, dtype)
        x.matmul_into(stream, y, out := upload(stream, np.zeros(expected.shape, dtype), random))
        assert_near(stream, out, expected, dtype)


@checks_values
def test_products_of_other_types(stream):
    random = np.random.default_rng(1)
    for dtypes, shapes in [
        (["i1", "i1"], PAIRS[7]),
        (["?", "?"], PAIRS[2]),
        (["f4", "i2"], PAIRS[0]),
        (["f4", "f4"], ([2, 0], [0, 3])),
    ]:
        a, b = (draw(random, dtype, shape) for dtype, shape in zip(dtypes, shapes, strict=True))
        assert_same(stream, upload(stream, a).matmul(stream, upload(stream, b)), a @ b, 200)
    halves = upload(stream, np.ones((64, 1000), "f4")).astype(stream, DataType.BFLOAT16)
    assert_same(
        stream,
        halves.matmul(stream, halves.transpose(None)).astype(stream, DataType.FLOAT32),
        np.full((64, 64), 1000, "f4"),
    )


def test_a_product_in_place_and_in_a_graph(stream):
    values = np.float32([[1, 1], [1, 0]])
    x, step = upload(stream, values), upload(stream, values)
    stream.begin_capture()
    x.matmul_into(stream, step.transpose(None), x)
    graph = stream.end_capture()
    for _ in range(9):
        graph.launch(stream)
    assert x.numpy(stream).tolist() == [[89, 55], [55, 34]]
    for other in (Tensor.new(stream, DataType.FLOAT32, [3, 2]), x[0, 0]):
        with fails("INVALID_VALUE", "cannot be multiplied"):
            x.matmul(stream, other)


@needs_stand_in
def test_a_transposed_view_is_not_copied(stream):
    x = Tensor.new(stream, DataType.FLOAT32, [4, 6, 6])
    stream.begin_capture()
    x.transpose([0, 2, 1]).matmul(stream, x[0, :, :3])
    assert len(stream.end_capture().list_nodes()) == 1


@needs_gpu
def test_tf32_only_when_asked(stream):
    values = np.eye(512, dtype="f4") * np.float32(1 + 2**-20)
    x, one = upload(stream, values), upload(stream, np.eye(512, dtype="f4"))
    assert np.array_equal(x.matmul(stream, one).numpy(stream), values)
    rounded = x.matmul_full(stream, one, CudaGst.MatmulFlags.TF32).numpy(stream)
    assert rounded[0, 0] == 1 or int(stream.get_context().get_device().get_arch()[3:]) < 80


@pytest.mark.parametrize(("real", "whole"), [("f4", "c8"), ("f8", "c16")])
@pytest.mark.parametrize(
    ("shape", "axes"), [([16], None), ([3, 10], [-1]), ([7, 4, 5], [2, 0]), ([2, 3, 4, 6], [1, 2, 3])]
)
def test_transforms(stream, real, whole, shape, axes):
    random = np.random.default_rng(2)
    values, samples = draw(random, whole, shape), draw(random, real, shape)
    x = upload(stream, values, random)
    assert_near(stream, x.fft(stream, axes), np.fft.fftn(values, axes=axes), whole)
    half = upload(stream, samples, random).rfft(stream, axes)
    assert_near(stream, half, spectrum := np.fft.rfftn(samples, axes=axes), whole)
    back, inverse = half.irfft(stream, axes, shape[(axes or [-1])[-1]]), x.ifft(stream, axes)
    x.fft_into(stream, axes, x)
    assert_near(stream, half, spectrum, whole)
    assert_near(stream, x, np.fft.fftn(values, axes=axes), whole)
    # Dividing by the count takes a kernel.
    checks_values(assert_same)(stream, back, samples, 50)
    assert_near(stream, inverse, np.fft.ifftn(values, axes=axes), whole)


@pytest.mark.parametrize(("shape", "samples"), [([4097], 8192), ([3, 5], 9), ([6, 8193], 16384)])
@checks_values
def test_irfft_of_what_no_rfft_gives(stream, shape, samples):
    values = draw(np.random.default_rng(3), "c8", shape)
    expected = np.fft.irfftn(values, [*shape[:-1], samples], range(len(shape))).astype("f4")
    assert_same(stream, upload(stream, values).irfft(stream, None, samples), expected, 50)


def test_transforms_that_make_no_sense(stream):
    x = Tensor.new(stream, DataType.COMPLEX64, [2, 0, 2, 5])
    for name, arguments, words in [
        ("fft", [None], "1 to 3 axes, not 4"),
        ("fft", [[1]], "no elements"),
        ("rfft", [[0]], "must be real"),
        ("irfft", [[3], 20], "20 numbers have 11 frequencies, and axis 3 has 5"),
    ]:
        with fails("INVALID_VALUE", words):
            getattr(x, name)(stream, *arguments)
    assert (x.irfft(stream, [3], 0).get_shape(), x.irfft(stream, [3], 9).get_shape()) == ([2, 0, 2, 8], [2, 0, 2, 9])
    assert Tensor.new(stream, DataType.UINT8, [0, 4]).fft(stream, [1]).get_dtype() == data_type("c16")


def test_plans_are_bounded_and_a_graph_keeps_its_own(context, stream):
    x = upload(stream, np.ones(60, "c8"))
    stream.begin_capture()
    first = x[:3].fft(stream, None)
    graph = stream.end_capture()
    for length in range(4, 24):
        x[:length].fft(stream, None)
    context.synchronize()
    graph.launch(stream)
    assert np.allclose(first.numpy(stream), [3, 0, 0], atol=1e-6)
    rest_needs_stand_in()
    assert ctypes.c_int.in_dll(driver, "standInTransforms").value == 17


def test_without_the_libraries_the_errors_say_so():
    script = """
        stream = CudaGst.Stream.new(CudaGst.Context.get_default())
        x = CudaGst.Tensor.new(stream, CudaGst.DataType.COMPLEX64, [2, 2])
        with fails("NO_LIBRARY", "CUDAGST_CUBLASLT_LIBRARY"):
            x.matmul(stream, x)
        with fails("NO_LIBRARY", "CUDAGST_CUFFT_LIBRARY"):
            x.fft(stream, None)
    """
    isolated(script, CUDAGST_CUBLASLT_LIBRARY="/nowhere", CUDAGST_CUFFT_LIBRARY="/nowhere")
