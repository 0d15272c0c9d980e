"""Views of a tensor, against NumPy's views of the same elements."""

import itertools

import numpy as np
import pytest
from support import ONE, CudaGst, fails, kernel_from

Tensor = CudaGst.Tensor
VALUES = np.arange(120, dtype="i2").reshape(4, 5, 6)


def assert_same(view, stream, expected):
    assert view.get_shape() == list(expected.shape)
    assert np.array_equal(view.numpy(stream), expected)
    packed = view.pack(stream)
    assert packed.is_packed() and np.array_equal(packed.numpy(stream), expected)
    assert not expected.size or packed.get_address() != view.get_address()


@pytest.mark.parametrize(
    "key", np.s_[1, -1, 1:3, ::-1, 3:0:-2, 2:2, -100:100:7, ..., ()] + np.s_[(1, 2, 3), (..., 1), (1, ..., 2)], ids=str
)
def test_indexing(stream, key):
    assert_same(Tensor.from_numpy(stream, VALUES)[key], stream, VALUES[key])


def test_random_chains_of_views(stream):
    random, whole = np.random.default_rng(0), Tensor.from_numpy(stream, VALUES)
    for _ in range(150):
        view, expected = whole, VALUES
        for _ in range(2):
            ends = random.choice([None, None, None, None, -9, -2, 0, 1, 3, 9], (3, 2))
            key = tuple(slice(*pair, int(random.choice([1, 1, 2, -1, -3]))) for pair in ends)
            axes = random.permutation(3).tolist()
            view, expected = view[key].transpose(axes), expected[key].transpose(axes)
        assert_same(view, stream, expected)


def test_reshape_is_a_view_exactly_where_numpys_is(stream):
    whole = Tensor.from_numpy(stream, VALUES)
    keys = [np.s_[...], np.s_[::2], np.s_[:, :4], np.s_[..., ::2], np.s_[..., :4], np.s_[::-1, ::-1, ::-1]]
    for key, axes in itertools.product(keys, itertools.permutations(range(3))):
        view, values = whole[key].transpose(axes), VALUES[key].transpose(axes)
        for shape in [(-1,), (2, -1), (-1, 2), (1, -1, 1), (values.shape[0], -1), (2, 1, -1, 2)]:
            expected = values.reshape(shape)
            if np.shares_memory(expected, VALUES):
                assert view.reshape(expected.shape).get_address() == view.get_address()
                assert_same(view.reshape(expected.shape), stream, expected)
            else:
                with fails("INVALID_VALUE", "pack()"):
                    view.reshape(expected.shape)


def test_a_view_shares_the_memory_and_outlives_the_tensor(stream):
    whole, expected = Tensor.from_numpy(stream, VALUES), VALUES.copy()
    flat, column = whole.reshape([120]), whole[::-1, 2, 1]
    whole.close()
    column.write(stream, np.int16([-1, -2, -3, -4]))
    expected[::-1, 2, 1] = [-1, -2, -3, -4]
    assert np.array_equal(flat.numpy(stream), expected.ravel())


def test_a_read_only_view(context, stream):
    view = Tensor.from_numpy(stream, VALUES).view_read_only()[1]
    assert view.is_read_only() and not view.pack(stream).is_read_only()
    with fails("INVALID_VALUE", "read-only"):
        view.write(stream, VALUES[0])
    with fails("INVALID_VALUE", "read-only"):
        view.get_buffer().fill(stream, 0)
    kernel = kernel_from(context, "__global__ void f(const short *in, short *out) {}", "f")
    kernel.launch(stream, ONE, [view, None])
    with fails("INVALID_VALUE", "read-only"):
        kernel.launch(stream, ONE, [None, view])


def test_refusals(stream):
    tensor = Tensor.from_numpy(stream, VALUES)
    for attempt, words in [
        (lambda: tensor.slice(3, 0, 1, 1), "no axis 3"),
        (lambda: tensor.slice(0, 0, 5, 1), "which has 4"),
        (lambda: tensor.slice(0, -1, 2, 1), "which has 4"),
        (lambda: tensor.slice(0, 4, 0, -1), "which has 4"),
        (lambda: tensor.slice(0, 0, 1, 0), "step is 0"),
        (lambda: tensor.select(1, 5), "axis 1 has 5"),
        (lambda: tensor.reshape([7, 17]), "not as many"),
        (lambda: tensor.reshape([1 << 63, 4]), ""),
        (lambda: tensor.transpose([0, 1, 1]), "each axis"),
        (lambda: tensor.transpose([0, 1]), "each axis"),
    ]:
        with fails("INVALID_VALUE", words):
            attempt()
    for key in [4, -5, (0, 0, 0, 0), (..., ...)]:
        with pytest.raises(IndexError):
            tensor[key]
    for key in [True, 1.0, [0, 1], None]:
        with pytest.raises(TypeError):
            tensor[key]
    for step in [2**63 - 1, -(2**63)]:
        assert_same(tensor.slice(0, 2, 3 if step > 0 else -1, step), stream, VALUES[2:3])
