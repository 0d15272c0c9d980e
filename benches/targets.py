"""Every target for speed and memory, in the order of the table."""

import operator
import os
from enum import Enum, unique

# By module name.
PEERS = {"cupy": "CuPy", "cuda.core": "cuda.core", "torch": "PyTorch"}
RELATIONS = {"<": operator.lt, "<=": operator.le, ">=": operator.ge}
CORES = len(os.sched_getaffinity(0))


@unique
class Target(Enum):
    """The part that measures it, what the figure is, the limit, and the peers without which it cannot be judged."""

    LAUNCH_C = "launch", "C, time / raw", "<=", 1.08
    LAUNCH_VALA = "launch", "Vala, time / raw", "<=", 1.08
    LAUNCH_PYTHON = "launch", "Python, time / raw", "<=", 1.15
    LAUNCH_GJS_BOUND = "launch", "GJS, a bound Launch, time / raw", "<=", 1.3
    LAUNCH_GJS = "launch", "GJS, time / raw", "<=", 2.6
    LAUNCH_GJS_MODULE = "launch", "GJS with cudagst.js, time / raw", "<=", 1.9
    LAUNCH_HEAP = "heap", "allocations in a launch from C", "<=", 0

    VIEW_COPY = "views", "a copy, time / raw pointers", "<=", 1.1
    VIEW_STENCIL = "views", "a stencil, time / raw pointers", "<=", 1.4
    VIEW_LAUNCH = "views", "launch, two views / two pointers", "<=", 1.1

    COLD_COMPILE = "compiling", "cold, time / plain NVRTC", "<=", 1.25
    CACHE_MISS = "compiling", "a miss, 50,000 entries / none", "<=", 1.2
    MACRO_KERNELS = "compiling", "200 kernels of a macro / plain NVRTC", "<=", 1.25
    LATE_INSTANCE = "compiling", "an instance, beside 100 kernels / alone", "<=", 1.5
    SECOND_WITH_CUB = "compiling", "with CUB, another / the first", "<=", 0.3

    SUM = "computing", "sum, rate / faster peer", ">=", 0.95, "cupy", "torch"
    SUM_COLUMNS = "computing", "sums of columns, rate / faster peer", ">=", 0.95, "cupy", "torch"
    SUM_ROWS = "computing", "sums of rows, rate / faster peer", ">=", 0.95, "cupy", "torch"
    CUMSUM = "computing", "cumulative sum, rate / faster peer", ">=", 0.95, "cupy", "torch"
    HISTOGRAM = "computing", "histogram, rate / faster peer", ">=", 2, "cupy", "torch"
    SORT = "computing", "sort, rate / CuPy", ">=", 0.8, "cupy", "torch"
    SHORT_SORT = "computing", "sort of 2^20, rate / CuPy", ">=", 0.8, "cupy", "torch"
    MATMUL = "computing", "4096² product, rate / faster peer", ">=", 0.97, "cupy", "torch"
    FFT = "computing", "a batch of FFTs, rate / faster peer", ">=", 0.97, "cupy", "torch"
    TRANSPOSE = "computing", "transposing, rate / PyTorch", ">=", 2.5, "cupy", "torch"
    OTHER_LAYOUTS = "computing", "the worst other layout, rate / PyTorch", ">=", 0.95, "cupy", "torch"
    FORMULA = "computing", "a formula, rate / a device copy", ">=", 0.95, "cupy", "torch"
    FUSED_SUM = "computing", "sum((x - y) ** 2), rate / faster peer", ">=", 2.5, "cupy", "torch"

    MAP_INTO_C = "mapping", "map_into, C, time / a launch", "<=", 1.2
    MAP_INTO_GJS = "mapping", "map_into, GJS, time / a launch", "<=", 1.2
    MAP_INTO_PYTHON = "mapping", "map_into, Python, time / a launch", "<=", 1.2
    MAP = "mapping", "map, time / CuPy's x + y", "<=", 0.75, "cupy"
    COLD_FORMULA = "mapping", "a new formula, time / cupy.fuse", "<=", 0.5, "cupy"

    SOLVER_PLAIN = "solver", "plain launches, time / raw", "<=", 1.12
    SOLVER_GRAPH = "solver", "as a graph, time / faster peer", "<=", 1, "cupy", "cuda.core"

    DEPENDENT_PEERS = "loops", "dependent launch, time / peers' graphs", "<=", 0.8, "cupy", "cuda.core"
    DEPENDENT_RAW = "loops", "dependent launch, time / raw", "<=", 1.03, "cupy", "cuda.core"
    WHILE_HOST = "loops", "a while node, time / the host's loop", "<=", 0.45, "cupy", "cuda.core"
    WHILE_PEER = "loops", "a while node, time / cuda.core's", "<=", 1.03, "cupy", "cuda.core"
    GREEN_LATENCY = "loops", "a green part beside a full one / idle", "<=", 1.5, "cupy", "cuda.core"
    CONJUGATE_GRADIENTS = "loops", "conjugate gradients, rate / CuPy", ">=", 5, "cupy", "cuda.core"

    START_UP = "start-up", "first result, time / the driver's start", "<=", 1.25
    START_UP_NUMPY = "start-up", "the same, with NumPy in both", "<=", 1.25
    IMPORT_SIZE = "import", "resident MB added to GIO", "<=", 3.5
    IMPORT_DRIVERS = "import", "drivers loaded", "<=", 0

    ALLOCATE_C = "allocation", "C, time / raw", "<=", 2
    ALLOCATE_PYTHON = "allocation", "Python, time / an empty GObject", "<=", 1.5

    UPLOAD = "transfers", "upload, rate / faster peer", ">=", 4, "cupy", "torch"
    DOWNLOAD_INTO = "transfers", "into an array, rate / faster peer", ">=", 2.5, "cupy", "torch"
    DOWNLOAD_NEW = "transfers", "to a new array, rate / faster peer", ">=", 3, "cupy", "torch"
    PINNED_UP_C = "transfers", "pinned upload, C, rate / raw", ">=", 0.97
    PINNED_UP_PYTHON = "transfers", "pinned upload, Python, rate / raw", ">=", 0.97
    PINNED_DOWN_C = "transfers", "pinned download, C, rate / raw", ">=", 0.97
    PINNED_DOWN_PYTHON = "transfers", "pinned download, Python, rate / raw", ">=", 0.97
    WORST_UPLOAD = "transfers", "upload, worst size, rate / CuPy", ">=", 1, "cupy"
    WORST_DOWNLOAD_INTO = "transfers", "into an array, worst size, rate / CuPy", ">=", 1, "cupy"
    WORST_DOWNLOAD_NEW = "transfers", "to a new array, worst size, rate / CuPy", ">=", 1, "cupy"
    STAGING_MEMORY = "staging", "resident MiB added", "<=", 64
    STAGING_THREADS = "staging", "threads, with the caller", "<=", CORES

    CALLBACK_C = "ordering", "callback, C, time / raw wait", "<=", 3
    CALLBACK_PYTHON = "ordering", "callback, Python, time / raw wait", "<=", 3
    CALLBACK_GJS = "ordering", "callback, GJS, time / raw wait", "<=", 3
    GRAPH_PYTHON = "ordering", "graph, Python, time / one raw launch", "<=", 1
    GRAPH_GJS = "ordering", "graph, GJS, time / one raw launch", "<=", 1
    MEMORY_OPERATIONS = "ordering", "64 memory operations, time / raw", "<=", 1.2
    WAITING_PROCESSOR = "ordering", "percent of a core while waiting", "<=", 2
    WAITING_THREADS = "ordering", "threads for 10,000 waits", "<=", 1
    TIMER_LATENESS = "ordering", "most ms that a 60 Hz timer is late", "<=", 4

    DOUBLE_BUFFERING = "streams", "upload and compute, rate / by hand", ">=", 0.97
    ALTERNATE_C = "streams", "two streams in turn, C, time / by hand", "<=", 1
    ALTERNATE_PYTHON = "streams", "the same from Python, time / by hand", "<=", 1
    NEW_BESIDE_BUSY = "streams", "Tensor.new, 1,000 busy streams / none", "<=", 2
    PINNED_MISS = "streams", "pinned miss, 50,000 blocks / none", "<=", 1.2
    THREADS_FOR_STREAMS = "streams", "threads for a wait on 1,000 streams", "<=", 4
    INTERRUPTION = "streams", "most ms that Ctrl-C takes", "<=", 200
    FIRST_RELEASE_C = "first-release", "launch, C, time / 0.1.0", "<=", 1.02
    FIRST_RELEASE_PYTHON = "first-release", "launch, Python, time / 0.1.0", "<=", 1.02

    VULKAN_FRAME = "interop", "a 4K frame, Python, rate / raw", ">=", 0.95
    VULKAN_HOST_GROWTH = "interop", "growth in host MiB", "<", 1
    VULKAN_GPU_GROWTH = "interop", "growth in GPU MiB", "<=", 0
    VULKAN_FILE_GROWTH = "interop", "growth in open files", "<=", 0

    FROM_DLPACK = "exchange", "torch.from_dlpack, time / CuPy", "<=", 1, "cupy", "torch"
    FROM_DLPACK_SIDE = "exchange", "the same on a side stream, time / CuPy", "<=", 1, "cupy", "torch"
    LAUNCH_TORCH = "exchange", "launch on PyTorch tensors, time / CuPy", "<=", 0.95, "cupy", "torch"
    LAUNCH_TORCH_OWN_STREAM = "exchange", "the same on a stream of ours, time / CuPy", "<=", 1.15, "cupy", "torch"
    ALL_REDUCE = "all-reduce", "64 MiB, rate / CuPy", ">=", 0.97, "cupy"

    DECODE_1080P = "video", "1080p into PyTorch, rate / decoding", ">=", 0.97, "torch"
    ELEMENT_1080P = "video", "1080p with the element, rate / without", ">=", 0.97, "torch"
    ELEMENT_4K = "video", "4K with the element, rate / without", ">=", 0.97, "torch"

    PREPARE_TORCH = "analytics", "preprocessing, rate / PyTorch", ">=", 10, "torch"
    PREPARE_TORCH_BILINEAR = "analytics", "the same, bilinear in both", ">=", 10, "torch"
    PREPARE_GSTREAMER = "analytics", "preprocessing, rate / cudaconvertscale", ">=", 4, "torch"
    BATCH_8 = "analytics", "8 streams, rate / their decoders", ">=", 0.97, "torch"
    BATCH_32 = "analytics", "32 streams, rate / their decoders", ">=", 0.97, "torch"
    WHOLE_JOB = "analytics", "the whole job, rate / the model", ">=", 0.93, "torch"

    # These vary with the decoders that are alive at the moment, by about one decoder's share.
    BATCH_HOST_GROWTH = "long-batching", "growth in host MiB", "<=", 16
    BATCH_GPU_GROWTH = "long-batching", "growth in GPU MiB", "<=", 64
    BATCH_THREAD_GROWTH = "long-batching", "growth in threads", "<=", 2
    BATCH_FILE_GROWTH = "long-batching", "growth in open files", "<=", 4

    # A leak of one byte a round would be 9 MiB. The GPU's pool grows by 32 MiB at a time.
    ENDURANCE_HOST_GROWTH = "endurance", "growth in host MiB", "<=", 4
    ENDURANCE_GPU_GROWTH = "endurance", "growth in GPU MiB", "<=", 32
    ENDURANCE_FILE_GROWTH = "endurance", "growth in open files", "<=", 0

    def __init__(self, part: str, label: str, relation: str, limit: float, *peers: str) -> None:
        self.part, self.label, self.relation, self.limit, self.peers = part, label, relation, limit, peers

    def is_met_by(self, figure: float) -> bool:
        return bool(RELATIONS[self.relation](figure, self.limit))
