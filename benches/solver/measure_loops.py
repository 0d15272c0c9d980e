"""Graphs with dependent launch and with a while node, beside the peers' and the raw driver's."""

import ctypes
import importlib
import runpy
import sys
import time
from collections.abc import Callable, Iterator
from typing import Any

import numpy
from contest import HERE, PROGRAMS, Row, print_rates, print_table, take_turns_here
from readings import Reading, Skipped
from targets import Target

from solver.solver import BLOCK, GRID, GUESS, LOAD, SPACING_SQUARED, SWEEPS, N, with_numpy

SOURCE = (HERE / "solver/loops.cu").read_text()
TOLERANCE = 2.0**-12
START = numpy.array([1, 0], numpy.int32)
Way = Callable[[], object]


class Problem:
    """Every library works on the same memory, since where that lies moves a graph's time by a few percent."""

    def __init__(self) -> None:
        from cudagst import CudaGst

        self.ours, self.cupy, self.core = CudaGst, *map(importlib.import_module, ("cupy", "cuda.core"))
        self.context, self.device = CudaGst.Context.get_default(), self.core.Device()
        self.device.set_current()
        self.stream = CudaGst.Stream.new(self.context)
        self.cupy_stream, self.core_stream = self.cupy.cuda.Stream(non_blocking=True), self.device.create_stream()
        values = LOAD, GUESS, GUESS, START
        self.tensors = self.load, self.field, self.spare, self.state = [
            CudaGst.Tensor.from_numpy(self.stream, each) for each in values
        ]
        self.wait = self.device.sync
        # What the peers' graphs use, and do not keep themselves.
        self.kept: list[object] = []

    def reset(self) -> None:
        self.field.write(self.stream, GUESS)
        self.state.write(self.stream, START)
        self.wait()

    def steps(self, is_ours: bool) -> list[tuple[object, ...]]:
        """The arguments of two sweeps and a test."""
        load, field, spare, state = (it if is_ours else numpy.uint64(it.get_address()) for it in self.tensors)
        spacing, n = numpy.float32(SPACING_SQUARED), numpy.int32(N)
        test = field, spare, n, numpy.float32(TOLERANCE), state
        return [(spacing, load, field, spare, n), (spacing, load, spare, field, n), test]

    def our_kernels(self) -> Any:
        return self.ours.Module.new_from_source(self.context, SOURCE, ["-DDEPENDENT=1"]).get_kernel

    def our_graph(self, converges: bool) -> Way:
        kernel, stream, (*sweeps, test) = self.our_kernels(), self.stream, self.steps(True)
        wide, narrow = (
            self.ours.LaunchConfig.new(*it).with_dependent_launch(True) for it in [(GRID, BLOCK), ([1], [N])]
        )
        stream.begin_capture()
        if converges:
            stream.begin_while(self.state[0])
        for arguments in sweeps * (1 if converges else SWEEPS // 2):
            kernel("sweep").launch(stream, wide, arguments)
        if converges:
            kernel("test").launch(stream, narrow, test)
            stream.end_while()
        graph = stream.end_capture()
        return lambda: graph.launch(stream)

    def raw_graph(self) -> Way:
        raw, self.sweep = ctypes.CDLL(str(PROGRAMS / "libbench-raw.so")), self.our_kernels()("sweep")
        raw.raw_dependent_graph.restype = ctypes.c_void_p
        stream, function = (ctypes.c_void_p(it) for it in (self.cupy_stream.ptr, self.sweep.get_handle()))
        load, *fields = (tensor.get_address() for tensor in self.tensors[:3])
        geometry = [(ctypes.c_uint * 2)(*sizes) for sizes in (GRID, BLOCK)]
        arguments = ctypes.c_float(SPACING_SQUARED), ctypes.c_uint64(load), (ctypes.c_uint64 * 2)(*fields), N
        graph = ctypes.c_void_p(raw.raw_dependent_graph(function, stream, *geometry, *arguments, SWEEPS))
        launch = ctypes.CDLL("libcuda.so.1").cuGraphLaunch
        return lambda: launch(graph, stream)

    def cupy_graph(self, converges: bool) -> Way:
        """It has no while node, so the host reads the test's verdict after each launch."""
        kernel, stream = self.cupy.RawModule(code=SOURCE, options=("-DDEPENDENT=0",)).get_function, self.cupy_stream
        (*sweeps, test), sweep, check = self.steps(False), kernel("sweep"), kernel("test")
        pinned = self.cupy.cuda.alloc_pinned_memory(4)
        verdict = numpy.frombuffer(pinned, numpy.int32, 1)
        with stream:
            stream.begin_capture()
            for arguments in sweeps * (1 if converges else SWEEPS // 2):
                sweep(GRID, BLOCK, arguments)
            if converges:
                check((1,), (N,), test)
                self.cupy.cuda.runtime.memcpyAsync(pinned.ptr, self.state.get_address(), 4, 2, stream.ptr)
            graph = stream.end_capture()

        self.kept += pinned, sweep

        def loop() -> None:
            verdict[0] = 1
            while verdict[0]:
                graph.launch(stream)
                stream.synchronize()

        return loop if converges else lambda: graph.launch(stream)

    def core_graph(self, converges: bool, is_dependent: bool) -> Way:
        core, (*sweeps, test) = self.core, self.steps(False)
        source = f"#define HANDLE\n#define DEPENDENT {is_dependent:d}\n{SOURCE}"
        code = core.Program(source, "c++", core.ProgramOptions(arch=f"sm_{self.device.arch}")).compile("cubin")
        more = {"programmatic_stream_serialization": True} if is_dependent else {}
        wide, narrow = core.LaunchConfig(grid=GRID, block=BLOCK, **more), core.LaunchConfig(grid=1, block=N, **more)
        body = whole = self.device.create_graph_builder().begin_building()
        if converges:
            body = whole.while_loop(condition := whole.create_condition(default_value=1)).begin_building()
        for arguments in sweeps * (1 if converges else SWEEPS // 2):
            core.launch(body, wide, code.get_kernel("sweep"), *arguments)
        if converges:
            core.launch(body, narrow, code.get_kernel("test"), *test, condition)
            body.end_building()
        graph = whole.end_building().complete()
        self.kept += code, whole, body
        return lambda: graph.launch(self.core_stream)

    def solve(self, way: Way) -> tuple[float, int, Any]:
        """The µs from the first launch to the end, the count of tests, and the field."""
        self.reset()
        start = time.perf_counter()
        way()
        self.wait()
        return (time.perf_counter() - start) * 1e6, self.state.numpy(self.stream)[1], self.field.numpy(self.stream)


def against(rows: list[Row], times: list[list[float]], baseline: int, target: Target) -> Iterator[Reading]:
    """The last row is ours."""
    order = [baseline, *(index for index in range(len(rows)) if index != baseline)]
    rows = [*rows[:-1], rows[-1]._replace(target=target)]
    yield from print_table([rows[it] for it in order], [[each[it] for it in order] for each in times], "µs")


def fastest(times: list[list[float]], columns: list[int]) -> int:
    return min(columns, key=lambda column: numpy.median([each[column] for each in times]))


def race_dependent_launch(problem: Problem, rounds: int) -> Iterator[Reading]:
    ways = {
        Row("CuPy", "", "", column="cupy"): problem.cupy_graph(False),
        Row("cuda.core", "", "", column="cuda.core"): problem.core_graph(False, False),
        Row("cuda.core, with dependent launch", "", ""): problem.core_graph(False, True),
        Row("raw C, with dependent launch", "", "", column="raw"): problem.raw_graph(),
        Row("CudaGst, with dependent launch", "", ""): problem.our_graph(False),
    }
    for row, way in ways.items():
        if not numpy.array_equal(problem.solve(way)[2], with_numpy(1)):
            sys.exit(f"the result of {row.label} is not NumPy's")
    times = take_turns_here(list(ways.values()), rounds, 20, problem.wait)
    for baseline, target in [(fastest(times, [0, 1]), Target.DEPENDENT_PEERS), (3, Target.DEPENDENT_RAW)]:
        print(f"\nA graph of {SWEEPS} sweeps")
        yield from against(list(ways), times, baseline, target)


def race_to_convergence(problem: Problem, rounds: int) -> Iterator[Reading]:
    ways = {
        Row("CuPy's graph, looped by the host", "", "", column="cupy"): problem.cupy_graph(True),
        Row("cuda.core's while node", "", "", column="cuda.core"): problem.core_graph(True, False),
        Row("the same, with dependent launch", "", ""): problem.core_graph(True, True),
        Row("CudaGst's while node", "", ""): problem.our_graph(True),
    }
    (_, count, expected), *others = map(problem.solve, ways.values())
    if any(tests != count or not numpy.array_equal(field, expected) for _, tests, field in others):
        sys.exit("the loops do not all end with one result")
    times = [[problem.solve(way)[0] / count for way in ways.values()] for _ in range(rounds)]
    for baseline, target in [(0, Target.WHILE_HOST), (fastest(times, [1, 2]), Target.WHILE_PEER)]:
        print(f"\nTwo sweeps and a test, in a solve that takes {count} tests")
        yield from against(list(ways), times, baseline, target)


def solve_with_cupy(cupy: Any, load: Any, tolerance: float) -> Any:
    """The steps of examples/conjugate_gradients.py."""
    padded, x, r = cupy.zeros([length + 2 for length in load.shape]), cupy.zeros_like(load), load.copy()
    p = padded[1:-1, 1:-1]
    p[...] = r
    limit = (squares := cupy.vdot(r, r)).item() * tolerance**2
    while squares.item() > limit:
        q = 4 * p - padded[:-2, 1:-1] - padded[2:, 1:-1] - padded[1:-1, :-2] - padded[1:-1, 2:]
        step = squares / (p * q).sum()
        x += step * p
        r -= step * q
        before, squares = squares, (r * r).sum()
        p[...] = r + squares / before * p
    return x


def race_conjugate_gradients(problem: Problem, rounds: int) -> Iterator[Reading]:
    example, stream = runpy.run_path(str(HERE.parent / "examples/conjugate_gradients.py")), problem.stream
    load = numpy.ones((256, 256))
    graph, x, _ = example["make_solver"](stream, problem.ours.Tensor.from_numpy(stream, load))
    theirs = problem.cupy.asarray(load)
    ways: list[Way] = [
        lambda: solve_with_cupy(problem.cupy, theirs, example["TOLERANCE"]),
        lambda: graph.launch(stream),
    ]
    times = take_turns_here(ways, max(2, rounds // 5), 1, problem.wait)
    if not numpy.allclose(x.numpy(stream), problem.cupy.asnumpy(ways[0]()), rtol=1e-5):
        sys.exit("conjugate gradients do not give CuPy's result")
    print("\nConjugate gradients on 256²")
    yield from print_rates(
        [Row("CuPy", "", "", column="cupy"), Row("CudaGst", "", "", Target.CONJUGATE_GRADIENTS)], times
    )


def race_beside_a_full_gpu(problem: Problem, rounds: int) -> Iterator[Reading]:
    ours, context = problem.ours, problem.context
    source = (
        "__global__ void spin(long long cycles) { for (long long start = clock64(); clock64() - start < cycles;) {} }"
    )
    spin, parts = ours.Module.new_from_source(context, source, None).get_kernel("spin"), context.split(8)
    one, all_of_it = ours.LaunchConfig.new([1], [1]), ours.LaunchConfig.new([4096], [1024])
    green, plain = [ours.Stream.new_green(part, 0) for part in parts], [ours.Stream.new(context) for _ in parts]

    def latency(quiet: Any, crowded: Any = None) -> float:
        if crowded:
            spin.launch(crowded, all_of_it, [500_000])
        time.sleep(0.0002)
        start = time.perf_counter()
        spin.launch(quiet, one, [1])
        quiet.synchronize()
        elapsed = time.perf_counter() - start
        problem.wait()
        return elapsed * 1e6

    print("\nA short kernel's launch and wait")
    rows = [Row("on an idle GPU", "", "", column="raw"), Row("beside a long one", "", "")]
    rows.append(Row("the same, in two green contexts", "", "", Target.GREEN_LATENCY))
    yield from print_table(
        rows, [[latency(green[0]), latency(*plain), latency(*green)] for _ in range(2 * rounds)], "µs"
    )


def measure_loops(rounds: int, peers: list[str]) -> Iterator[Reading]:
    if not {"cupy", "cuda.core"} <= set(peers):
        raise Skipped("needs CuPy and cuda.core")
    problem = Problem()
    for race in (race_conjugate_gradients, race_dependent_launch, race_to_convergence, race_beside_a_full_gpu):
        yield from race(problem, rounds)
