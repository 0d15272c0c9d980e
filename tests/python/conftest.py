import importlib

import pytest

pytest.register_assert_rewrite("support")
from support import CudaGst, kernel_from, new_raw_context, new_raw_stream, quick


def pytest_configure(config):
    config.addinivalue_line("markers", "quick: part of tests/run --quick")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in quick.choose(items):
        item.add_marker("quick")
    # The tests share one process and one GPU, so moving a file to another folder must not change their order.
    items.sort(key=lambda item: item.path.name)
    # PyTorch, CuPy and JAX leave a context current, and keep threads and memory until the process ends.
    items.sort(key=lambda item: item.path.name.startswith("test_ecosystem"))
    # Other tests fault on purpose, after which Vulkan may not draw.
    items.sort(key=lambda item: item.name != "test_the_glow")


@pytest.fixture(scope="session")
def context():
    return CudaGst.Context.get_default()


# With 32 connections each, a GPU has room for few contexts, those of other processes included.
@pytest.fixture(scope="session")
def other_context(context):
    return CudaGst.Context.new_wrapped(new_raw_context())


@pytest.fixture
def stream(context):
    with CudaGst.Stream.new(context) as stream:
        yield stream
        # Whatever a test did, the stream must still work.
        assert stream.is_closed() or stream.synchronize()


@pytest.fixture(params=["ordinary", "green"])
def either_stream(request, context):
    """The driver takes some calls only on one of the two kinds."""
    is_green = request.param == "green"
    with CudaGst.Stream.new_green(context.split(2)[0], 0) if is_green else CudaGst.Stream.new(context) as stream:
        yield stream
        assert stream.synchronize()


@pytest.fixture
def raw_stream(context):
    return new_raw_stream(context)


@pytest.fixture(scope="module")
def put(context):
    return kernel_from(context, "__global__ void put(unsigned char *x, int value) { *x = value; }", "put")


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    return tmp_path / "cache/cudagst/kernels"


@pytest.fixture
def exporter():
    """It is imported late, so that the other tests can run against a wheel, which has no Vulkan side."""
    return importlib.import_module("support.exporter")


@pytest.fixture
def gl(exporter, context):
    with exporter.opengl(context) as headless:
        yield headless


@pytest.fixture
def row_pool(context):
    """GStreamer's. It has one buffer, of one row of 256 bytes."""
    gst = importlib.import_module("support.gstreamer")
    with gst.Pool(gst.shared(context), gst.new_caps("RGBA", 64, 1, gst.CUDA), 1) as pool:
        yield pool


@pytest.fixture(params=["system", "CUDA"])
def new_sample(request, row_pool):
    gst = importlib.import_module("support.gstreamer")
    caps = gst.new_caps("RGBA", 64, 1)
    return row_pool.sample if request.param == "CUDA" else lambda it: gst.sample_of(gst.system_buffer(caps, it), caps)
