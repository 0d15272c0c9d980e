"""What sharing tensors with PyTorch costs, and an all-reduce, beside CuPy."""

from collections.abc import Iterator

from contest import KERNEL, Contenders, Row, print_rates, print_table, python_command
from readings import Reading, Skipped
from targets import Target

CALLS = 200
TABLES = {
    "torch.from_dlpack on the default stream": [
        Row("of a CuPy array", "python", "take-cupy", column="cupy"),
        Row("of a Tensor", "python", "take", Target.FROM_DLPACK),
    ],
    "torch.from_dlpack on another stream": [
        Row("of a CuPy array", "python", "take-cupy-side", column="cupy"),
        Row("of a Tensor", "python", "take-side", Target.FROM_DLPACK_SIDE),
    ],
    "A launch with three PyTorch tensors": [
        Row("CuPy, with data_ptr()", "python", "cupy-pointers", column="cupy"),
        Row("CudaGst, on PyTorch's stream", "python", "tensors", Target.LAUNCH_TORCH),
        Row("CudaGst, on its own stream", "python", "tensors-own-stream", Target.LAUNCH_TORCH_OWN_STREAM),
        Row("CuPy, with views made before", "python", "cupy-views"),
        Row("CudaGst, with views made before", "python", "views"),
    ],
}


def measure_exchange(rounds: int, peers: list[str]) -> Iterator[Reading]:
    if not {"cupy", "torch"} <= set(peers):
        raise Skipped("needs CuPy and PyTorch")
    with Contenders({"python": python_command("exchange/exchange.py", KERNEL)}) as contenders:
        for title, rows in TABLES.items():
            print(f"\n{title}, over {rounds} rounds of {CALLS}")
            yield from print_table(rows, contenders.take_turns(rows, rounds, CALLS), "µs")


def measure_all_reduce(rounds: int, peers: list[str]) -> Iterator[Reading]:
    if "cupy" not in peers:
        raise Skipped("needs CuPy")
    rows = [
        Row("CuPy's NCCL binding", "ranks", "cupy", column="cupy"),
        Row("CudaGst", "ranks", "cudagst", Target.ALL_REDUCE),
    ]
    with Contenders({"ranks": python_command("exchange/all_reduce.py")}) as contenders:
        print(f"\nAn all-reduce of 64 MiB between two ranks on one GPU, over {rounds} rounds of 4")
        yield from print_rates(rows, contenders.take_turns(rows, rounds, 4))
