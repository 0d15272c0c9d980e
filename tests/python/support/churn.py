"""Makes and closes much memory of every sort, for the tests that it comes back."""

from support import MIB, CudaGst
from support.images import new_array, new_mipmap
from support.kinds import KINDS

Buffer, Tensor = CudaGst.Buffer, CudaGst.Tensor
STEPS = 48


def lent(stream, size):
    tensor = Tensor.new(stream, CudaGst.DataType.UINT8, [size])
    assert tensor.__cuda_array_interface__
    return tensor.get_buffer()


def exported(stream, size):
    (buffer := Buffer.new_shareable(stream.get_context(), size)).export_ipc()
    # Calls on the buffer itself would wait for their work.
    return buffer.view_unordered()


def loaded(stream, size):
    source = f"__device__ char table[{32 * MIB}]; __global__ void k() {{ table[0] = 1; }}"
    return CudaGst.Module.new_from_source(stream.get_context(), source, None).get_global("table")


MAKERS = {kind: new for kind, new in KINDS.items() if kind not in ("managed", "wrapped")}
MAKERS |= {"lent": lent, "exported": exported, "module": loaded}
MAKERS["array"] = lambda stream, size: new_array(stream.get_context(), extent=(4096, size // 16384, 0))
MAKERS["mipmap"] = lambda stream, size: new_mipmap(stream.get_context(), 1, extent=(4096, size // 16384, 0))


def use_and_close(kind, stream, other, size):
    with MAKERS[kind](stream, size) as made:
        if isinstance(made, Buffer):
            assert made.slice(0, 1).fill(stream, 0) and made.slice(1, 1).fill(other, 0)


def sizes():
    """No two are alike, so none can be reused."""
    return (32 * MIB + 2 * MIB * step for step in range(STEPS))
