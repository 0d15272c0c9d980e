"""first_result.py WAY KERNEL_FILE: uploads, launches and downloads once. Each way imports only what it needs."""

import sys

N = 256
VALUES = [float(index) for index in range(N)]


def cudagst(source: str, with_numpy: bool) -> list[float]:
    import gi

    gi.require_version("CudaGst", "1.0")
    from gi.repository import CudaGst

    if with_numpy:
        import numpy

        data: object = numpy.array(VALUES, numpy.float32)
    else:
        import array

        data = array.array("f", VALUES)
    context = CudaGst.Context.get_default()
    stream = CudaGst.Stream.new(context)
    kernel = CudaGst.Module.new_from_source(context, source, None).get_kernel("axpy")
    x = CudaGst.Tensor.new_from_bytes(stream, CudaGst.DataType.FLOAT32, [N], data)
    kernel.launch(stream, CudaGst.LaunchConfig.for_elements(N), [2, x, x, x, N])
    return list(memoryview(x.read(stream).get_data()).cast("f"))


def cupy(source: str) -> list[float]:
    import cupy
    import numpy

    x = cupy.asarray(numpy.array(VALUES, numpy.float32))
    cupy.RawKernel(source, "axpy")((1,), (N,), (numpy.float32(2), x, x, x, numpy.int32(N)))
    return list(x.get())


def floor(with_numpy: bool) -> None:
    """What any library pays: the driver's start, with no result."""
    import ctypes

    if with_numpy:
        __import__("numpy")
    driver = ctypes.CDLL("libcuda.so.1")
    if driver.cuInit(0) or driver.cuDevicePrimaryCtxRetain(ctypes.byref(ctypes.c_void_p()), 0):
        sys.exit("the driver did not start")


def main() -> None:
    way = sys.argv[1]
    with open(sys.argv[2]) as file:
        source = file.read()
    if way.startswith("floor"):
        floor(way == "floor-numpy")
    elif (cupy(source) if way == "cupy" else cudagst(source, way == "numpy")) != [3 * value for value in VALUES]:
        sys.exit("wrong result")
    print("done", flush=True)


if __name__ == "__main__":
    main()
