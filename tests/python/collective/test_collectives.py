"""NCCL: real results between two processes, the checks that come first, and ranks that fail."""

import sys
import time

import numpy as np
import pytest
from support import PROLOGUE, ROOT, CudaGst, capturing, fails, held, isolated, needs, needs_gpu, on_stand_in, run_python
from support.ranks import Communicator, Op, need_nccl, need_two_ranks, on_two_ranks, run_ranks

Tensor, DataType = CudaGst.Tensor, CudaGst.DataType
RANKS = {
    "C": [ROOT / "programs/rank-c"],
    "Vala": [ROOT / "programs/rank-vala"],
    "GJS": ["gjs", "-m", ROOT / "tests/gjs/rank.js"],
    "Python": [sys.executable, "-c", f"{PROLOGUE}from support.ranks import main; main()"],
}


@pytest.fixture(scope="module")
def alone(context):
    need_nccl()
    with Communicator.new(context, Communicator.create_id(), 0, 1) as communicator:
        yield communicator
        # A refusal leaves it working.
        assert communicator.check()
    context.synchronize()


def floats(stream, *shape):
    return Tensor.from_numpy(stream, np.arange(np.prod(shape), dtype="f4").reshape(shape))


@pytest.mark.parametrize("languages", [("C", "Vala"), ("Vala", "GJS"), ("GJS", "Python"), ("Python", "C")], ids=str)
def test_every_collective_in_every_language(tmp_path, languages):
    outputs = run_ranks(tmp_path, *(RANKS[language] for language in languages))
    first, second = ([line.strip() for line in output.splitlines()] for output in outputs)
    assert first == ["12 14", "11 12", "11 24", "1 2 11 12", "11", "11 12"]
    assert second == ["12 14", "11 12", "11 12", "1 2 11 12", "12", "1 2"]


def test_every_type_and_reduction(tmp_path):
    on_two_ranks(
        tmp_path,
        """
        numbers = ["uint8", "int32", "float32", "float64"]
        if not ON_STAND_IN:
            numbers += ["int8", "uint32", "int64", "uint64", "float16"]
            with contextlib.suppress(ImportError):
                import ml_dtypes
                numbers += [ml_dtypes.bfloat16]
        ways = {Op.SUM: np.add, Op.PROD: np.multiply, Op.MAX: np.maximum, Op.MIN: np.minimum}
        ways[Op.AVG] = lambda first, second: (first + second) / 2
        cases = [(dtype, op, [[2, -4, 6], [8, 2, 6]]) for dtype in numbers for op in ways]
        cases += [(dtype, op, [[1 + 2j], [3 - 6j]]) for dtype in ("c8", "c16") for op in (Op.SUM, Op.AVG)]
        cases += [("bool", op, [[0, 0, 1, 1], [0, 1, 0, 1]]) for op in (Op.PROD, Op.MAX, Op.MIN)]
        for dtype, op, values in cases:
            both = (np.abs(values) if np.dtype(dtype).kind == "u" else np.array(values)).astype(dtype)
            tensor = CudaGst.Tensor.from_numpy(stream, both[rank])
            ranks.all_reduce(stream, tensor, tensor, op)
            assert (tensor.numpy(stream) == ways[op](*both)).all(), (dtype, op)

        # What NCCL has no type for is still carried. Here, each rank's part is in its place already.
        whole = CudaGst.Tensor.from_numpy(stream, np.full((2, 300_001), -1 - rank, "i2"))
        ranks.all_gather(stream, whole[rank], whole)
        assert (whole.numpy(stream) == [[-1], [-2]]).all()
        with fails("INVALID_VALUE", "overlap"):
            ranks.all_gather(stream, whole[1 - rank], whole)
        with fails("INVALID_VALUE", "2 parts of shape [2, 300001] make [2, 2, 300001] or [4, 300001]"):
            ranks.all_gather(stream, whole, whole.pack(stream))
        """,
    )


def test_stream_order_and_closed_tensors(tmp_path):
    on_two_ranks(
        tmp_path,
        """
        source, result = (CudaGst.Tensor.from_numpy(stream, np.zeros(4, "i4")) for _ in range(2))
        # The first call connects, which waits for every stream.
        ranks.all_reduce(stream, source, result, Op.SUM)
        stream.synchronize()
        # Time spent behind other work does not count.
        ranks.set_timeout_ms(700)
        with held(stream):
            source.get_buffer().fill32(stream, rank + 1)
            ranks.all_reduce(stream, source, result, Op.SUM)
            source.close()
            ranks.close()
            time.sleep(1)
            assert not stream.is_done()
        assert result.numpy(stream).tolist() == [3] * 4
        stream.get_context().synchronize()
        """,
    )


def test_peers_may_group_their_calls_differently(tmp_path):
    on_two_ranks(
        tmp_path,
        """
        first, second = (CudaGst.Tensor.from_numpy(stream, np.full(3, n * (1 - rank), "i4")) for n in (1, 2))
        call = [ranks.send, ranks.receive][rank]
        assert rank or ranks.begin_group()
        call(stream, first, 1 - rank), call(stream, second, 1 - rank)
        assert rank or ranks.end_group()
        assert (first.numpy(stream)[0], second.numpy(stream)[0]) == (1, 2)
        """,
    )


def test_a_disagreement_that_no_call_reports_is_printed_at_the_exit(tmp_path):
    script = """
        x = CudaGst.Tensor.from_numpy(stream, np.ones(4, ["i4", "f4"][rank]))
        assert ranks.all_reduce(stream, y := CudaGst.Tensor.new(stream, CudaGst.DataType.INT32, [4]), y, Op.SUM)
        assert stream.synchronize() and ranks.all_reduce(stream, x, x, Op.SUM)
        with current(stream.get_context()):
            call("cuCtxSynchronize")
        meet("done")
        os.dup2(1, 2)
    """
    assert all("no call has reported it" in it and "the type" in it for it in on_two_ranks(tmp_path, script))


def test_ranks_that_disagree_get_an_error(tmp_path):
    on_two_ranks(
        tmp_path,
        """
        context, path = stream.get_context(), sys.argv[2]
        def new(dtype="f4", count=4):
            return CudaGst.Tensor.from_numpy(stream, np.ones(count, dtype))
        def add(x):
            return ranks.all_reduce(stream, x, x, Op.SUM)
        cases = {
            "the type": lambda: add(new(["i4", "f4"][rank])),
            "the count": lambda: add(new(count=4 + 100_000 * rank)),
            "the reduction": lambda: ranks.all_reduce(stream, x := new(), x, [Op.SUM, Op.MAX][rank]),
            "the operation": lambda: ranks.all_gather(stream, new(), new(count=8)) if rank else add(new()),
            "called receive": lambda: [ranks.send, ranks.receive][rank](stream, new(["i4", "f4"][rank]), 1 - rank),
        }
        for number, (words, case) in enumerate(cases.items()):
            assert ranks.all_reduce(stream, x := new(), x, Op.SUM) and x.numpy(stream)[0] == 2
            with contextlib.suppress(GLib.Error) if "receive" in words and not rank else fails("INVALID_VALUE", words):
                case(), stream.synchronize()
            meet(f"failed{number}")
            ranks.close()
            with contextlib.suppress(*[GLib.Error] * ("receive" in words and not rank)):
                context.synchronize()
            sys.argv[2] = f"{path}{number}"
            ranks, _ = join()
        assert ranks.props.check_ranks and ranks.set_check_ranks(False)
        ranks.broadcast(stream, x := new(["i4", "f4"][rank]), x, 0)
        assert x.read(stream).get_data() == np.ones(4, "i4").tobytes()
        """,
    )


DIES, IDLES = "os._exit(0)", "meet('failed')"


@pytest.mark.parametrize(
    ("ending", "rounds", "wait"),
    [
        (DIES, 0, "stream.synchronize()"),
        (DIES, 1, "Call(stream, 'synchronize').wait()"),
        (IDLES, 1, "tensor.numpy(stream)"),
        (IDLES, 1, "event.record(stream), event.synchronize()"),
        (IDLES, 1, "event.record(stream), other.wait_event(event), other.synchronize()"),
        (IDLES, 1, "stream.close(), time.sleep(1.5), context.trim(), context.synchronize()"),
        (IDLES, 1, "[again() for _ in range(5000)]"),
        (IDLES, 1, "[again() and [fill(stream, 0) for _ in range(60)] for _ in range(100)]"),
    ],
    ids=["dies at once", "dies", "download", "event", "other stream", "closed stream", "many", "full stream"],
)
def test_a_rank_that_drops_out_is_an_error(tmp_path, ending, rounds, wait):
    first, _ = on_two_ranks(
        tmp_path,
        f"""
        from support.waiting import Call
        context, tensor = stream.get_context(), CudaGst.Tensor.from_numpy(stream, np.ones(4, "f4"))
        other, event = CudaGst.Stream.new(context), CudaGst.Event.new(context, 0)
        again = lambda: ranks.all_reduce(stream, tensor, tensor, Op.SUM)
        fill = CudaGst.Buffer.new(stream, 4).fill
        for _ in range({rounds}):
            again(), stream.synchronize()
        meet("ready")
        if rank == 1:
            {ending}
            os._exit(0)
        ranks.set_timeout_ms(1000)
        for attempt in (lambda: again() and ({wait}), ranks.check, lambda: ranks.send(other, tensor, 1)):
            with pytest.raises(GLib.Error, match="aborted") as caught:
                attempt()
            codes = [CudaGst.Error.TIMEOUT] * {ending == IDLES} or [CudaGst.Error.PEER_LOST]
            assert caught.value.code in codes + [CudaGst.Error.TIMEOUT] * (not ON_STAND_IN), caught.value
        assert ranks.get_handle() == 0
        if {rounds and ending == IDLES and "context" not in wait}:
            for poll in (other.is_done, event.synchronize, lambda: tensor.numpy(other)):
                with fails("TIMEOUT", "until Context.synchronize()"):
                    poll()
        with contextlib.suppress(GLib.Error):
            context.synchronize()
        print(CudaGst.Tensor.from_numpy(other, [1, 2]).numpy(other))
        if {ending == IDLES}:
            meet("failed")
        """,
    )
    assert first == "[1 2]\n"


def test_a_root_may_exit_before_its_bytes_arrive(tmp_path):
    on_two_ranks(
        tmp_path,
        """
        tensor = CudaGst.Tensor.from_numpy(stream, np.full(1 << 19, 7 - rank, "i4"))
        ranks.broadcast(stream, tensor[:1], tensor[:1], 0)
        time.sleep(2 * rank)
        ranks.broadcast(stream, tensor, tensor, 0)
        assert (tensor.numpy(stream) == 7).all()
        """,
    )


def test_exit_and_fork_with_a_collective_pending(tmp_path):
    first, second = on_two_ranks(
        tmp_path,
        """
        import warnings
        warnings.simplefilter("ignore")
        tensor = CudaGst.Tensor.from_numpy(stream, np.ones(4, "f4"))
        ranks.all_reduce(stream, tensor, tensor, Op.SUM), stream.synchronize()
        if rank == 0:
            ranks.all_reduce(stream, tensor, tensor, Op.SUM)
            if (child := os.fork()) == 0:
                with fails("FORKED"):
                    ranks.check()
                os._exit(ranks.get_handle() != 0)
            assert os.waitpid(child, 0)[1] == 0
            os.dup2(1, 2)
        meet("done")
        """,
    )
    # If the other rank is gone first, the collective has failed by the exit, which says so.
    assert second == "" and all("no call has reported it: NCCL failed" in line for line in first.splitlines())


def test_a_rank_that_never_arrives_is_an_error():
    need_two_ranks()
    isolated("""
        from support.ranks import *
        context = CudaGst.Context.get_default()
        with fails("TIMEOUT", "not all 2 ranks joined within 1500 ms"):
            Communicator.new_full(context, Communicator.create_id(), 0, 2, 1500)
        assert Communicator.new(context, Communicator.create_id(), 0, 1).get_size() == 1
    """)


def test_joining_is_checked(context, other_context, alone, monkeypatch):
    monkeypatch.setenv("NCCL_COMM_BLOCKING", "1")
    with fails("INVALID_VALUE", "NCCL_COMM_BLOCKING"):
        Communicator.new(context, bytes(128), 0, 1)
    with fails("INVALID_VALUE", "3 bytes", "128"):
        Communicator.new(context, b"abc", 0, 1)
    for rank, size in [(2, 2), (0, 0), (0, 1 << 31)]:
        with fails("INVALID_VALUE", f"no rank {rank} of {size}"):
            Communicator.new(context, bytes(128), rank, size)
    with fails("INVALID_CONTEXT", "primary"):
        Communicator.new(other_context, bytes(128), 0, 1)
    assert (alone.props.rank, alone.props.size, alone.props.timeout_ms) == (0, 1, 300_000)
    assert repr(alone).startswith("<CudaGst.Communicator ") and "rank=0, size=1" in repr(alone)


def test_shapes_and_types_are_checked(stream, alone):
    tensor, closed = floats(stream, 2, 3), floats(stream, 2, 3)
    closed.close()
    for destination, code, words in [
        (floats(stream, 3, 2), "INVALID_VALUE", "[2, 3], and the destination [3, 2]"),
        (Tensor.new(stream, DataType.INT32, [2, 3]), "INVALID_VALUE", "float32, and the destination int32"),
        (floats(stream, 3, 2).transpose(None), "INVALID_VALUE", "not packed"),
        (floats(stream, 2, 3).view_read_only(), "INVALID_VALUE", "read-only"),
        (closed, "CLOSED", "destination"),
    ]:
        with fails(code, words):
            alone.all_reduce(stream, tensor, destination, Op.SUM)
    with fails("INVALID_VALUE", "overlap"):
        alone.broadcast(stream, tensor[0, :2], tensor[0, 1:], 0)
    for dtype, op in [(DataType.INT16, Op.SUM), (DataType.COMPLEX64, Op.PROD), (DataType.BOOL, Op.SUM)]:
        with fails("NOT_SUPPORTED", op.value_nick.upper(), dtype.value_nick):
            alone.all_reduce(stream, *[Tensor.new(stream, dtype, [2])] * 2, op)
    with fails("INVALID_VALUE", "the root is 1", "0 to 0"):
        alone.broadcast(stream, tensor, tensor, 1)
    with fails("INVALID_VALUE", "needs a source"):
        alone.broadcast(stream, None, tensor, 0)
    with fails("INVALID_VALUE", "needs a destination"):
        alone.reduce(stream, tensor, None, Op.SUM, 0)
    with fails("INVALID_VALUE", "the peer is 7"):
        alone.send(stream, tensor, 7)
    assert tensor.numpy(stream).tolist() == [[0, 1, 2], [3, 4, 5]]


@pytest.mark.parametrize("shape", [(), (0, 3)])
def test_scalars_and_empty_tensors(stream, alone, shape):
    source, result = Tensor.from_numpy(stream, np.full(shape, 7, "f4")), Tensor.new(stream, DataType.FLOAT32, shape)
    alone.all_reduce(stream, source, result, Op.SUM)
    assert np.array_equal(result.numpy(stream), np.full(shape, 7))


def test_groups(stream, alone):
    source, result = floats(stream, 4), Tensor.from_numpy(stream, np.zeros(4, "f4"))
    with fails("ILLEGAL_STATE", "begin_group"):
        alone.end_group()
    with fails("INVALID_VALUE", "sends to itself"):
        alone.send(stream, source, 0)
    alone.begin_group()
    with fails("ILLEGAL_STATE", "already"):
        alone.begin_group()
    alone.receive(stream, result, 0)
    alone.send(stream, source, 0)
    source.close()
    assert not result.numpy(stream).any()
    alone.end_group()
    assert result.numpy(stream).tolist() == [0, 1, 2, 3]


@needs_gpu
def test_a_group_on_two_streams(context, stream, alone):
    other = CudaGst.Stream.new(context)
    pairs = [(each, floats(each, 4), Tensor.new(each, DataType.FLOAT32, [4])) for each in (stream, other)]
    alone.begin_group()
    for each, source, result in pairs:
        alone.all_reduce(each, source, result, Op.SUM)
    alone.end_group()
    assert [result.numpy(each).tolist() for each, _, result in pairs] == [[0, 1, 2, 3]] * 2


def test_it_does_not_wait_or_break_a_capture(stream, alone):
    source, result = floats(stream, 4), floats(stream, 4)
    alone.all_reduce(stream, source, result, Op.SUM)
    with held(stream):
        alone.all_reduce(stream, source, result, Op.SUM)
        time.sleep(0.05)
    with capturing(stream):
        with fails("STREAM_CAPTURE_UNSUPPORTED"):
            alone.all_reduce(stream, source, result, Op.SUM)
        time.sleep(0.05)


def test_a_missing_or_old_nccl():
    script = "with fails('NO_LIBRARY', {!r}): CudaGst.Communicator.create_id()"
    isolated(script.format("CUDAGST_NCCL_LIBRARY"), CUDAGST_NCCL_LIBRARY="/absent")
    library = f"{needs('CUDAGST_TEST_STAND_INS')}/libcuda.so.1"
    on_stand_in(script.format("2.18 or later"), CUDAGST_NCCL_LIBRARY=library, STAND_IN_NCCL_VERSION=21700)


def test_nccl_is_found_in_a_wheel(tmp_path):
    (tmp_path / "nvidia/nccl/lib").mkdir(parents=True)
    (tmp_path / "nvidia/nccl/lib/libnccl.so.2").symlink_to(f"{needs('CUDAGST_TEST_STAND_INS')}/libcuda.so.1")
    script = f"import sys; sys.path.insert(0, {str(tmp_path)!r})\nfrom cudagst import CudaGst\n"
    found = run_python(
        script + "print(CudaGst.get_nccl_version())", CUDAGST_NCCL_LIBRARY=None, STAND_IN_NCCL_VERSION=29999
    )
    assert found == "29999\n"
