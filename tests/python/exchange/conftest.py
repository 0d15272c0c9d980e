import pytest
from support import CudaGst, kernel_from
from support.dlpack import VALUES


@pytest.fixture
def tensor(stream):
    return CudaGst.Tensor.from_numpy(stream, VALUES)


@pytest.fixture
def kernel(context):
    return kernel_from(context, "__global__ void f(const float *in, float *out) { if (in && out) *out = *in; }", "f")
