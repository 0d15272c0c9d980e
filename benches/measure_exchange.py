"""What sharing tensors with PyTorch costs, and an all-reduce, beside CuPy."""

from contest import KERNEL, Contenders, Row, print_rates, print_table, python_command

CALLS = 200
TABLES = {
    "torch.from_dlpack on the default stream": [
        Row("of a CuPy array", "python", "take-cupy"),
        Row("of a Tensor", "python", "take", 1),
    ],
    "torch.from_dlpack on another stream": [
        Row("of a CuPy array", "python", "take-cupy-side"),
        Row("of a Tensor", "python", "take-side", 1),
    ],
    "A launch with three PyTorch tensors": [
        Row("CuPy, with data_ptr()", "python", "cupy-pointers"),
        Row("CudaGst, on PyTorch's stream", "python", "tensors", 1),
        Row("CudaGst, on its own stream", "python", "tensors-own-stream"),
        Row("CudaGst, parts of a 128 MiB tensor", "python", "parts"),
        Row("CuPy, with views made before", "python", "cupy-views"),
        Row("CudaGst, with views made before", "python", "views"),
    ],
}


def measure_exchange(rounds: int, peers: list[str]) -> None:
    if not {"cupy", "torch"} <= set(peers):
        print("\nSkipped the exchange of tensors, which needs CuPy and PyTorch.")
        return
    with Contenders({"python": python_command("exchange.py", KERNEL)}) as contenders:
        for title, rows in TABLES.items():
            print(f"\n{title}, over {rounds} rounds of {CALLS}")
            print_table(rows, contenders.take_turns(rows, rounds, CALLS), "µs")


def measure_all_reduce(rounds: int, peers: list[str]) -> None:
    if "cupy" not in peers:
        print("\nSkipped the all-reduce, which needs CuPy.")
        return
    rows = [Row("CuPy's NCCL binding", "ranks", "cupy"), Row("CudaGst", "ranks", "cudagst", 0.97)]
    with Contenders({"ranks": python_command("all_reduce.py")}) as contenders:
        print(f"\nAn all-reduce of 64 MiB between two ranks on one GPU, over {rounds} rounds of 4")
        print_rates(rows, contenders.take_turns(rows, rounds, 4))
