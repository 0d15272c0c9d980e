"""What a newcomer from NumPy or CuPy tries first either works, or says what to write instead."""

import numpy as np
import pytest
from support import CudaGst

Tensor, Module, Program = CudaGst.Tensor, CudaGst.Module, CudaGst.Program
SOURCE = "__global__ void k() {}"


@pytest.mark.parametrize("dtype", [np.float32, "float32", CudaGst.ReduceOp.MAX])
def test_a_type_is_a_data_type(stream, dtype):
    for make in lambda: Tensor.new(stream, dtype, [1]), lambda: Tensor.new_from_bytes(stream, dtype, [1], b"00"):
        with pytest.raises(TypeError, match=r"argument dtype: expected CudaGst\.DataType"):
            make()


def test_any_other_integer_serves_as_a_type(stream):
    assert Tensor.new(stream, np.int32(CudaGst.DataType.INT16), [1]).get_dtype() == CudaGst.DataType.INT16


def test_a_class_with_arguments_points_to_its_functions(context):
    for kind, argument in (CudaGst.Device, 0), (CudaGst.Stream, context), (CudaGst.Expression, "x"):
        with pytest.raises(TypeError, match=rf"such as {kind.__name__}\.new"):
            kind(argument)


def test_indices_point_to_take(stream):
    tensor = Tensor.new(stream, CudaGst.DataType.INT32, [5])
    for key in None, (slice(None), None), [0, 1], tensor:
        with pytest.raises(TypeError, match=r"take\(\) takes indices, and reshape\(\) adds axes"):
            tensor[key]


def test_options_are_a_list(context):
    for make in (
        lambda: Module.new_from_source(context, SOURCE, "-DA -DB"),
        lambda: Program.compile(SOURCE, "sm_90", options="-DA -DB"),
        lambda: Program.link([], "-DA -DB"),
    ):
        with pytest.raises(TypeError, match=r"as in \['-DA', '-DB'\]"):
            make()


def test_a_path_names_a_file(context, tmp_path):
    (path := tmp_path / "k.cu").write_text(SOURCE)
    assert Module.new_from_file(context, path, None).list_kernels() == ["k"]
    assert Program.compile_file(path=path, arch="sm_90", options=None).list_kernels() == ["k"]
