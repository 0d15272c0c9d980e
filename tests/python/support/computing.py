"""Random tensors beside their NumPy arrays, and the comparison of results."""

import functools
import warnings

import numpy as np
import pytest

from support import ON_STAND_IN, CudaGst, rest_needs_gpu

Tensor, DataType, Op = CudaGst.Tensor, CudaGst.DataType, CudaGst.ReduceOp
INTEGERS = ["i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8"]
FLOATS = ["f2", "f4", "f8"]
DTYPES = ["?", *INTEGERS, *FLOATS, "c8", "c16"]
needs_numpy_2 = pytest.mark.skipif(int(np.__version__.split(".")[0]) < 2, reason="the rules are NumPy 2's")


def data_type(dtype):
    return getattr(DataType, np.dtype(dtype).name.upper())


def draw(random, dtype, shape, with_extremes=False):
    """Mostly small numbers, so that there are equal ones, and that few results overflow."""
    dtype = np.dtype(dtype)
    if dtype.kind == "c":
        parts = draw(random, dtype.char.lower(), (*shape, 2), with_extremes)
        return parts.view(dtype)[..., 0]
    if dtype.kind == "f":
        values, extremes = random.normal(0, 4, shape), [0, -0.0, 1, -1, np.inf, -np.inf, np.nan, 0.5]
    elif dtype.kind == "b":
        values, extremes = random.integers(0, 2, shape), [0]
    else:
        values, extremes = (
            random.integers(-20 * (dtype.kind == "i"), 20, shape),
            [np.iinfo(dtype).min, np.iinfo(dtype).max, 0],
        )
    values = np.array(values, dtype)
    return np.where(random.random(shape) < 0.2 * with_extremes, random.choice(np.array(extremes, dtype), shape), values)


def upload(stream, array, random=None):
    """With `random`, the tensor has some order of axes, steps, directions and offset."""
    if random is None or array.ndim == 0:
        return Tensor.from_numpy(stream, array)
    order = random.permutation(array.ndim) if random.random() < 0.5 else np.arange(array.ndim)
    steps = random.choice([1, 1, 1, 1, 2, -1], array.ndim)
    starts = random.choice([0, 0, 0, 1, 4], array.ndim)
    lengths = np.array(array.shape)[order] * abs(steps)
    room = Tensor.new(stream, data_type(array.dtype), [int(each) for each in lengths + starts])
    view = room[tuple(slice(start, None) for start in starts)][tuple(slice(None, None, step) for step in steps)]
    view = view.transpose([int(axis) for axis in np.argsort(order)])
    view.write(stream, np.ascontiguousarray(array))
    return view


def runs_kernels():
    return not ON_STAND_IN


def assert_same(stream, tensor, expected, steps=0, note=""):
    """The type and the shape, and on a GPU the values, to within so many of the type's own steps."""
    __tracebackhide__ = True
    expected = np.asarray(expected)
    assert (tensor.get_dtype(), tuple(tensor.get_shape())) == (data_type(expected.dtype), expected.shape), note
    if not runs_kernels():
        return
    found = tensor.numpy(stream)
    if steps and expected.dtype.kind in "fc":
        tolerance = steps * np.finfo(expected.dtype).eps
        np.testing.assert_allclose(found, expected, tolerance, tolerance, err_msg=note)
    else:
        np.testing.assert_array_equal(found, expected, note)


def checks_values(test):
    """Without a GPU, the test checks types and shapes and compiles its kernels, and is reported as skipped."""

    @functools.wraps(test)
    def run(*arguments, **keywords):
        with np.errstate(all="ignore"), warnings.catch_warnings():
            warnings.simplefilter("ignore")
            test(*arguments, **keywords)
        rest_needs_gpu()

    return run
