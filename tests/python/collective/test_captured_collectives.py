"""Collectives in a graph have the checks and the watch of any others."""

from support.ranks import on_two_ranks

CAPTURE = """
        x, y = (CudaGst.Tensor.from_numpy(stream, np.int32([rank + 1] * 4)) for _ in range(2))
        stream.begin_capture()
"""


def test_each_launch_runs_them_and_the_graph_keeps_the_communicator(tmp_path):
    script = """
        ranks.all_reduce(stream, x, x, Op.SUM)
        ranks.begin_group()
        ranks.send(stream, x, 1 - rank)
        ranks.receive(stream, y, 1 - rank)
        ranks.end_group()
        stream.begin_if(x[0])
        with fails("NOT_SUPPORTED", "cannot hold a collective"):
            ranks.all_reduce(stream, x, x, Op.SUM)
        stream.end_if()
        ranks.all_reduce(stream, y, y, Op.SUM)
        graph = stream.end_capture()
        print(y.numpy(stream)[0])
        graph.launch(stream)
        ranks.all_reduce(stream, x, x, Op.SUM)
        print(x.numpy(stream)[0], y.numpy(stream)[0])
        ranks.close()
        stream.get_context().trim()
        graph.launch(stream), graph.launch(stream)
        print(x.numpy(stream)[0], y.numpy(stream)[0])
        graph.close()
        stream.get_context().trim()
    """
    assert on_two_ranks(tmp_path, CAPTURE + script) == [f"{first}\n6 6\n24 48\n" for first in (1, 2)]


def test_ranks_that_disagree_are_told_at_the_launch(tmp_path):
    script = """
        ranks.all_reduce(stream, x, x, [Op.SUM, Op.MAX][rank])
        graph = stream.end_capture()
        with fails("INVALID_VALUE", "disagree on the reduction"):
            graph.launch(stream)
            stream.synchronize()
        meet("told")
        with fails("INVALID_VALUE", "aborted"):
            graph.launch(stream)
        graph.close()
        CudaGst.Stream.new(stream.get_context())
    """
    on_two_ranks(tmp_path, CAPTURE + script)


def test_a_launch_that_no_peer_joins_times_out(tmp_path):
    script = """
        ranks.all_reduce(stream, x, x, Op.SUM)
        graph = stream.end_capture()
        graph.launch(stream), stream.synchronize()
        if rank == 0:
            ranks.set_timeout_ms(300)
            with fails("TIMEOUT", "another rank"):
                graph.launch(stream)
                stream.synchronize()
        meet("over")
    """
    on_two_ranks(tmp_path, CAPTURE + script)


def test_more_copies_of_a_graph_than_the_watch_has_room_for(tmp_path):
    script = """
        ranks.all_reduce(stream, x, x, Op.MAX)
        step = stream.end_capture()
        stream.begin_capture()
        for _ in range(70):
            step.launch(stream)
        stream.end_capture().launch(stream)
        print(x.numpy(stream)[0])
    """
    assert on_two_ranks(tmp_path, CAPTURE + script) == ["2\n"] * 2
