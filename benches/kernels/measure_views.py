"""Kernels on checked views beside the same on raw pointers, and what a view adds to a launch."""

from collections.abc import Callable, Iterator

from contest import HERE, Row, print_table, take_turns_here
from readings import Reading
from targets import Target

SIDE = 8192


def measure_views(rounds: int) -> Iterator[Reading]:
    from cudagst import CudaGst

    stream = CudaGst.Stream.new(context := CudaGst.Context.get_default())
    kernel = CudaGst.Module.new_from_file(context, str(HERE / "kernels/views.cu"), None).get_kernel
    x, out = (CudaGst.Tensor.new(stream, CudaGst.DataType.FLOAT32, [SIDE, SIDE]) for _ in range(2))
    whole, one = CudaGst.LaunchConfig.new([SIDE // 256, SIDE], [256]), CudaGst.LaunchConfig.new([1], [1])

    def launcher(name: str, config: CudaGst.LaunchConfig, *sizes: int) -> Callable[[], object]:
        launch = kernel(name).launch
        return lambda: launch(stream, config, [x, out, *sizes])

    for name, target in [("copy", Target.VIEW_COPY), ("stencil", Target.VIEW_STENCIL)]:
        print(f"\nA {name} of {SIDE}² floats, until done")
        ways = [launcher(f"{name}_pointers", whole, SIDE, SIDE), launcher(f"{name}_views", whole)]
        rows = [Row("pointers", "", "", column="raw"), Row("checked views", "", "", target)]
        yield from print_table(rows, take_turns_here(ways, max(2, rounds // 8), 10, stream.synchronize), "µs")
    print("\nThe host's time for a launch")
    ways = [launcher("two_pointers", one), launcher("two_views", one)]
    rows = [Row("two pointers", "", "", column="raw"), Row("two views", "", "", Target.VIEW_LAUNCH)]
    yield from print_table(rows, take_turns_here(ways, rounds, 400, stream.synchronize, is_host_time=True), "µs")
