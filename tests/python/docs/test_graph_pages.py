"""The code on loops, branches and tuned launches runs."""

import numpy as np
from support import ONE, CudaGst, filled, kernel_from, read, rest_needs_gpu
from support.manual import assert_ran, block

Tensor = CudaGst.Tensor


@block("graphs.md", "begin_while")
def test_a_loop(code, execute, stream, monkeypatch):
    monkeypatch.setenv("STAND_IN_SKIPS_LOOPS", "1")
    execute(code, x=(x := Tensor.from_numpy(stream, np.float32([24, 4]))))
    found = x.numpy(stream)
    rest_needs_gpu()
    assert list(found) == [0.75, 0.125]


@block("graphs.md", "add_if")
def test_a_built_branch(code, execute, context, stream):
    graph, counter = CudaGst.Graph.new(context), filled(stream, 1, 1)
    execute(code, graph=graph, add=graph.add_empty([]), flag=Tensor.from_numpy(stream, np.int8([1])), counter=counter)
    assert graph.launch(stream) and read(counter, stream) == b"\0"


@block("launches.md", "allow_next")
@block("launches.md", "with_dependent_launch", "sequel")
def test_dependent_launch(code, sequel, execute, context, stream):
    x = Tensor.from_numpy(stream, np.float32([1]))
    execute(sequel, step=kernel_from(context, code, "step"), config=ONE, x=x)
    assert_ran(stream, x, [51], "Q", x)


@block("launches.md", "context.split")
def test_green_contexts(code, execute, context):
    has_few = context.get_device().get_attribute(CudaGst.device_attribute.MULTIPROCESSOR_COUNT) <= 16
    names = execute(code.replace("16", "2") if has_few else code)
    assert read(filled(names["urgent"], 3, 1), names["bulk"]) == b"\3"


@block("launches.md", "TensorMap.new")
def test_a_tensor_map(code, execute, context, stream):
    source = "#include <cuda.h>\n"
    source += "__global__ void load(const __grid_constant__ CUtensorMap, int a, int b, int *out) { *out = a + b; }"
    matrix, out = Tensor.from_numpy(stream, np.zeros((8, 8), "f4")), Tensor.from_numpy(stream, np.int32([0]))
    execute(code, matrix=matrix, load=kernel_from(context, source, "load"), config=ONE, row=1, column=2, out=out)
    assert_ran(stream, out, [3], "128xiiQ", 1, 2, out)
