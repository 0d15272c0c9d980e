"""Which tests `tests/run --quick` runs. Most of a full run on a GPU goes to starting CUDA in other processes."""

import inspect
import re
from collections import Counter

STARTS_A_PROCESS = re.compile(
    r"\b(isolated|run|run_python|run_ranks|on_two_ranks|on_stand_in|gjs_peer|sharing|unshared|succeed|with_torch|in_gjs"
    r"|bench|measured)\b"
)
TAKES_LONG = re.compile(
    r"hundred|torchvision|a_load_behind_a_hold|soak|test_benchmarks|test_stubs|_jax|jax_peer|nothing_leaks"
    r"|test_random_|billion|test_analytics_page|other_gpus|test_a_long_|nsight"
)
CASES = 2


def choose(items):
    """The first cases of each test, and in each file one test that starts a process."""
    seen = Counter()
    for item in items:
        if not TAKES_LONG.search(item.nodeid):
            is_costly = STARTS_A_PROCESS.search(inspect.getsource(item.function))
            seen[key := item.path if is_costly else item.function] += 1
            if seen[key] <= (1 if is_costly else CASES):
                yield item
