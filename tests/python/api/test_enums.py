"""What the enums do to the calls that take or give them, where no other Python test shows it."""

import pytest
from support import CudaGst, GLib, fails, on_stand_in, read
from support.images import new_mipmap

Buffer, MemOp = CudaGst.Buffer, CudaGst.MemOp


def test_the_code_of_an_error_is_a_result():
    with pytest.raises(GLib.Error) as caught:
        CudaGst.Device.new(-1)
    assert caught.value.code == CudaGst.result.ERROR_INVALID_DEVICE


def test_only_a_blocking_stream_waits_for_the_legacy_one():
    script = """
        context, Flags = CudaGst.Context.get_default(), CudaGst.stream_flags
        blocking, apart = (CudaGst.Stream.new_full(context, flags, 0) for flags in (Flags.DEFAULT, Flags.NON_BLOCKING))
        legacy, buffer = CudaGst.Stream.new_wrapped(context, 0), CudaGst.Buffer.new_pinned(context, 2)
        buffer.fill(apart, 0), apart.synchronize()
        with held(legacy):
            buffer.slice(0, 1).fill(blocking, 1), buffer.slice(1, 1).fill(apart, 2), apart.synchronize()
            print(blocking.is_done(), list(bytes(buffer.view_unordered())))
        print(blocking.synchronize(), list(bytes(buffer)))
    """
    assert on_stand_in(script) == "False [0, 2]\nTrue [1, 2]\n"


def test_an_export_is_opened_with_lazy_peer_access(context, stream):
    with Buffer.new_shareable(context, 4) as exported:
        exported.write(stream, 0, b"mine")
        imported = Buffer.new_from_ipc_full(
            context, exported.export_ipc(), CudaGst.ipcMem_flags.LAZY_ENABLE_PEER_ACCESS
        )
        assert read(imported, stream) == b"mine"


def test_only_lazy_peer_access_opens_the_export_of_another_device():
    script = """
        from support.peer import gjs_peer
        Buffer, far = CudaGst.Buffer, CudaGst.Device.new(1).get_context()
        with gjs_peer() as peer:
            there = peer("new_shareable", 4)
            peer("write", there, b"peer"), peer("synchronize")
            descriptor = peer("export", there)
            with fails("PEER_ACCESS_NOT_ENABLED", "on device 0"):
                Buffer.new_from_ipc_full(far, descriptor, 0)
            with Buffer.new_from_ipc_full(far, descriptor, CudaGst.ipcMem_flags.LAZY_ENABLE_PEER_ACCESS) as imported:
                print(read(imported, CudaGst.Stream.new(far)))
            far.synchronize()
    """
    assert on_stand_in(script) == "b'peer'\n"


@pytest.mark.parametrize(
    "flags", [CudaGst.streamWriteValue_flags.DEFAULT, CudaGst.streamWriteValue_flags.NO_MEMORY_BARRIER]
)
def test_a_value_is_written_with_or_without_a_barrier(context, stream, flags):
    word = Buffer.new_pinned(context, 4)
    word.fill(stream, 0)
    write = MemOp.new_write_value32(word, 0, 0x61616161, flags)
    assert write.get_flags() == flags and stream.batch_mem_op([write]) and read(word, stream) == b"aaaa"


def test_the_format_of_a_view_must_fit_the_texels(context):
    mipmap = new_mipmap(context, 2, extent=(4, 2, 0))
    view = CudaGst.ResourceViewDesc.new(CudaGst.resourceViewFormat.FLOAT_1X32)
    texture = CudaGst.Texture.new_from_mipmapped_array(mipmap, None, view)
    assert texture.get_resource_type() == CudaGst.resourcetype.MIPMAPPED_ARRAY
    view.set_format(CudaGst.resourceViewFormat.FLOAT_4X32)
    with fails("INVALID_VALUE", "takes 16 bytes at a time"):
        CudaGst.Texture.new_from_mipmapped_array(mipmap, None, view)
