"""The manual's code runs. Each test gives a block what its page takes for granted, and looks at what it did."""

import importlib.util
import os
import shlex
import shutil
import sys
from pathlib import Path

import numpy as np
import pytest
from support import (
    ON_STAND_IN,
    PROLOGUE,
    ROOT,
    CudaGst,
    GLib,
    isolated,
    need_tools,
    needs_gpu,
    read,
    rest_needs_gpu,
    run,
    succeed,
)
from support.gstreamer import CUDA, SINK, CudaGstVideo, Frame, Gst, clip, need_elements, new_caps, playing, pull
from support.images import GL_TEXTURE_2D
from support.manual import assert_ran, block, blocks_with_tests, package
from support.pages import PAGES, block_with, blocks_of
from support.ranks import run_ranks
from support.waiting import needs_await, spin

Tensor = CudaGst.Tensor
VALUES, FOUR = np.float32([1, 2, 3, 4]), CudaGst.LaunchConfig.new([1], [4])
CLIP = "322x242-yuv420p-30.h264"
SOURCE = """
extern "C" __global__ void scale(float a, const float *x, float *out, int n) { out[threadIdx.x] = a * x[threadIdx.x]; }
__global__ void twice(float *x) { x[threadIdx.x] *= 2; }
__global__ void step(float *x, int n) { if (threadIdx.x < n) x[threadIdx.x] += 1; }
__global__ void add(float a, const float *x, float *total) { atomicAdd(total, a * x[threadIdx.x]); }
__global__ void sample(cudaTextureObject_t image, float *out) { *out = tex2D<float4>(image, 1, 0.5f).x; }
__global__ void paint(cudaSurfaceObject_t image) { surf2Dwrite(0x04030201, image, 4 * threadIdx.x, 0); }
"""
needs_torch = pytest.mark.skipif(not importlib.util.find_spec("torch"), reason="this needs PyTorch")


@pytest.fixture(scope="module")
def kernel(context):
    return CudaGst.Module.new_from_source(context, SOURCE, None).get_kernel


@pytest.fixture
def prefix():
    return Path(shutil.which("cudagst-info")).parents[1]


def test_every_block_has_a_test():
    tested = [block_with(*each) for each in [*blocks_with_tests(), *NOT_RUN_HERE]]
    # One test runs all of these in a row.
    tested += [each for each in blocks_of("tutorial.md") if each.language == "python"]
    assert [each for page in PAGES for each in blocks_of(page) if each not in tested] == []


@block("README.md", "import numpy")
@block("README.md", "Kernel.launch: argument", "sequel")
def test_the_first_program_and_its_refusal(code, sequel):
    output = succeed([sys.executable, "-c", code])
    assert sequel.strip() in run([sys.executable, "-c", code.replace("numpy.float32", "numpy.float64")]).stderr
    rest_needs_gpu()
    assert code.endswith(f"  # {output}")


@block("kernels.md", "for_elements(1000)")
def test_a_launch(code, execute, stream):
    names = execute(code)
    assert_ran(stream, names["out"], 2 * np.arange(1000), "fQQi", 2, names["x"], names["out"], 1000)


@block("kernels.md", "instantiate")
def test_instances_and_variables(code, execute, stream):
    source = "__device__ float weights[4]; template <class T, int N> __global__ void sum(T *out) { *out = *weights; }"
    module = execute(code, SOURCE=source, weights=VALUES)["module"]
    assert module.list_kernels() == ["sum<float, 256>"]
    assert read(module.get_global("weights"), stream) == VALUES.tobytes()


@block("arguments.md", "set_signature")
def test_precompiled_code(code, execute, context, stream):
    image = CudaGst.Program.compile(SOURCE, context.get_device().get_arch(), None).get_image()
    scale, x = CudaGst.Module.new_from_bytes(context, image).get_kernel("scale"), Tensor.from_numpy(stream, VALUES)
    execute(code, kernel=scale)
    scale.launch(stream, FOUR, [2, x, x, 4])
    assert_ran(stream, x, 2 * VALUES, "fQQi", 2, x, x, 4)


@block("languages.md", "except GLib.Error")
def test_catching_an_error(code, execute, capsys):
    execute(code)
    assert "bytes were asked for" in capsys.readouterr().out


@block("lifetimes.md", "closed early")
def test_closing_early(code, execute, stream):
    names = execute(code, values=VALUES)
    assert names["x"].is_closed()
    rest_needs_gpu()
    assert names["doubled"].numpy(stream).tolist() == [2, 4, 6, 8]


@block("memory.md", "a view, with no copy")
def test_a_view_of_a_column(code, execute, stream):
    assert execute(code)["matrix"].numpy(stream).tolist() == [[0, 2, 2], [3, 5, 5]]


@block("memory.md", "new_pinned")
def test_pinned_memory_in_numpy(code, execute):
    frame = execute(code)["frame"]
    frame[:] = 1
    assert frame.sum() == 1920 * 1080 and not frame.flags.owndata


@block("memory.md", "memPoolProps")
def test_a_pool(code, execute):
    names = execute(code)
    assert names["pool"].get_attribute(CudaGst.memPool_attribute.USED_MEM_CURRENT) == 4096


@block("memory.md", "Reservation.new")
def test_the_ring(code, execute, context, stream):
    size = context.get_granularity(CudaGst.memAllocationGranularity_flags.MINIMUM)
    ring = execute(code, size=size)["ring"]
    ring.write(stream, size - 2, b"wrap")
    assert ring.read(stream, 0, 2).get_data() == b"ap"


@block("ordering.md", "waits for the upload")
def test_ordering(code, execute, context, stream, kernel):
    streams = {"first": CudaGst.Stream.new(context), "second": stream}
    x = execute(code, values=VALUES, kernel=kernel("twice"), config=FOUR, **streams)["x"]
    assert_ran(stream, x, 2 * VALUES, "Q", x)


@block("ordering.md", "view_unordered")
def test_sharing_on_purpose(code, execute, context, stream, kernel):
    x, total = Tensor.from_numpy(stream, VALUES), Tensor.from_numpy(stream, np.float32([0]))
    execute(code, x=x, total=total, add=kernel("add"), config=FOUR, first=CudaGst.Stream.new(context), second=stream)
    assert_ran(stream, total, [30], "fQQ", 2, x, total)


@block("sharing.md", "export_ipc")
def test_sharing(code, execute, stream):
    (exporter, importer), sent = code.split("# Another"), []
    with execute(exporter, send=sent.append)["buffer"] as buffer:
        buffer.fill(stream, 0), stream.synchronize()
        start_up = "context = CudaGst.Context.get_default()\nstream = CudaGst.Stream.new(context)\n"
        isolated(f"{start_up}receive = lambda: {sent[0]!r}{importer}")
        assert read(buffer, stream) == bytes(1024) + b"\1" * 16 + bytes(3056)


@block("async.md", "lambda stream")
def test_a_callback(code, execute):
    printed = []
    execute(code.split("\n\n")[0], print=printed.append)
    spin(lambda: printed)
    assert printed == [True]


@needs_await
@block("async.md", "await tensor.read_async")
def test_await(code):
    body = code.split("\n\n", 1)[1].replace("\n", "\n            ")
    script = f"""
        import numpy, warnings
        from gi.events import GLibEventLoopPolicy
        warnings.simplefilter("ignore", DeprecationWarning)
        async def main():
            stream = CudaGst.Stream.new(CudaGst.Context.get_default())
            tensor = CudaGst.Tensor.from_numpy(stream, numpy.uint8([1, 2]))
            {body}print(pixels)
        GLibEventLoopPolicy().get_event_loop().run_until_complete(main())
    """
    assert isolated(script) == "[1 2]\n"


@block("graphs.md", "range(100)")
def test_capturing(code, execute, stream, kernel):
    x = Tensor.from_numpy(stream, VALUES)
    assert len(execute(code, step=kernel("step"), config=FOUR, x=x, n=4)["graph"].list_nodes()) == 100
    assert_ran(stream, x, VALUES + 100, "Qi", x, 4)


@block("graphs.md", "Graph.new")
@block("graphs.md", "set_arg", "sequel")
def test_building_and_changing(code, sequel, execute, context, stream, kernel):
    x, total = Tensor.from_numpy(stream, VALUES), CudaGst.Buffer.new(stream, 4)
    pinned = CudaGst.Buffer.new_pinned(context, 4)
    result = Tensor.new_from_buffer(pinned, CudaGst.DataType.FLOAT32, [1], [], 0)
    names = {"x": x, "total": total, "pinned": pinned, "kernel": kernel("add"), "config": FOUR}
    for factor, step in [(2, code), (3, sequel)]:
        names = execute(step, **names)
        names["graph"].launch(stream)
        assert_ran(stream, result, factor * VALUES.sum(), "fQQ", factor, x, total.get_address())


@block("memory-operations.md", "batch_mem_op")
def test_holding_a_stream(code, execute, stream, kernel):
    x, (holding, releasing) = Tensor.from_numpy(stream, VALUES), code.split("# does not run yet")
    names = execute(holding, kernel=kernel("twice"), config=FOUR, args=[x])
    was_held = not stream.is_done()
    execute(releasing, **names)
    assert was_held
    assert_ran(stream, x, 2 * VALUES, "Q", x)


@block("images.md", "TextureDesc")
def test_sampling(code, execute, stream, kernel):
    out, pixels = Tensor.from_numpy(stream, VALUES[:1]), bytes([0] * 4 + [255] * 4)
    one = CudaGst.LaunchConfig.new([1], [1])
    execute(code, width=2, height=1, pixels=pixels, kernel=kernel("sample"), config=one, out=out)
    assert_ran(stream, out, 0.5, "8xQ", out)


@pytest.fixture
def vulkan(exporter):
    exporter.start(exporter.open_vulkan)
    return exporter.Headless


@block("graphics.md", "ExternalMemory.new_from_fd")
def test_external_memory(code, execute, stream, vulkan):
    (importing, buffer_part, image_part), data = code.split("\n\n"), os.urandom(128)

    def imported(theirs, part):
        theirs.write(0, GLib.Bytes(data))
        memory = {"fd": theirs.export_fd(), "size": theirs.get_size(), "offset": theirs.get_offset()}
        return execute(f"{importing}\n{part}", dedicated=False, length=128, width=8, height=4, **memory)

    buffer, image = vulkan.Memory.new_buffer(128, False), vulkan.Memory.new_image(4, 8, 4, 0, 0, 1, False, True)
    assert read(imported(buffer, buffer_part)["vertices"], stream) == data
    assert imported(image, image_part)["image"].read(stream).get_data() == data


@block("graphics.md", "ExternalSemaphore.new_from_fd")
def test_a_semaphore(code, execute, stream, vulkan):
    theirs = vulkan.Semaphore.new(True)
    os.close(execute(code, fd=theirs.export_fd(), frame_number=7)["fd"])
    was_held = not stream.is_done()
    theirs.set(7)
    assert was_held and stream.synchronize()


@block("graphics.md", "new_from_gl_image")
def test_opengl(code, execute, kernel, gl):
    name = gl.gl_new_texture(GL_TEXTURE_2D, 4, 1, 0, 1)
    names = execute(code, name=name, GL_TEXTURE_2D=GL_TEXTURE_2D, kernel=kernel("paint"), config=FOUR)
    with names["resource"] as resource:
        assert not resource.is_mapped()
    rest_needs_gpu()
    assert gl.gl_read_texture(name, 0).get_data() == b"\1\2\3\4" * 4


def with_torch(code, folder=None):
    """PyTorch leaves a context current and threads running, so it gets a process."""
    start_up = "import torch\ncontext = CudaGst.Context.get_default()\nstream = CudaGst.Stream.new(context)\n"
    return succeed([sys.executable, "-c", PROLOGUE + start_up + code], folder)


@needs_gpu
@needs_torch
@block("exchange.md", "torch.ones")
@block("exchange.md", "[2, x, x, 256]", "sequel")
def test_pytorchs_tensors_and_stream(code, sequel):
    before = f"scale, config = kernel_from(context, {SOURCE!r}, 'scale'), CudaGst.LaunchConfig.new([1], [256])\n"
    assert with_torch(f"{before}{code}x += 3\n{sequel}print(y.sum().item(), x.sum().item())") == "512.0 1536.0\n"


@needs_gpu
@needs_torch
@block("exchange.md", "custom_op")
def test_a_custom_operator(code):
    before = block_with("kernels.md", "for_elements(1000)").code
    after = """
for mode in (None, "reduce-overhead"):
    torch.compiler.reset()
    compiled = torch.compile(lambda x: (scaled(x * 2, 3.0) ** 2).sum(), fullgraph=True, mode=mode)
    for value in range(1, 6):
        x = torch.full([1000], value * 1.0, device="cuda", requires_grad=True)
        (loss := compiled(x)).backward()
        assert loss.item() == 36_000 * value**2 and (x.grad == 72 * value).all(), (mode, value)
        del loss
print(torch._dynamo.utils.counters["inductor"]["cudagraph_skips"])
"""
    assert with_torch(f"import numpy\n{before}{code}{after}") == "0\n"


@needs_gpu
@needs_torch
@block("gstreamer.md", "nvh264dec")
def test_decoding(code, tmp_path):
    (tmp_path / "in.h264").symlink_to(clip(CLIP))
    after = "print(*luma.shape, luma.is_cuda)\ndel luma\npipeline.set_state(Gst.State.NULL)"
    assert with_torch(code + after, tmp_path) == "242 322 True\n"


@block("gstreamer.md", "new_from_tensor")
def test_a_tensor_into_a_pipeline(code, execute, stream):
    pixels = np.random.default_rng(0).integers(0, 256, (1080, 1920, 3), "u1")
    with playing(f"appsrc name=source format=time ! {SINK}") as pipeline:
        names = {"tensor": Tensor.from_numpy(stream, pixels), "appsrc": pipeline.get_by_name("source")}
        execute(code, CudaGstVideo=CudaGstVideo, Gst=Gst, pts=5, duration=1, **names)
        with Frame.new_from_sample(stream, pull(pipeline), False) as frame:
            assert frame.get_pts() == 5 and np.array_equal(frame.get_plane(0).numpy(stream), pixels)


@block("gstreamer.md", "render.launch")
def test_rendering_into_a_frame(code, execute, context, stream):
    source = "__global__ void render(unsigned char *rows, int pitch) { rows[threadIdx.x * pitch] = 7; }"
    render = CudaGst.Module.new_from_source(context, source, None).get_kernel("render")
    with playing(f"appsrc name=source format=time ! {SINK}") as pipeline:
        names = {"caps": new_caps("RGBA", 8, 4, CUDA), "appsrc": pipeline.get_by_name("source")}
        execute(code, CudaGstVideo=CudaGstVideo, render=render, config=FOUR, **names)
        with Frame.new_from_sample(stream, pull(pipeline), False) as frame:
            assert_ran(stream, frame.get_plane(0)[:, 0, 0], 7, "Q", frame.get_plane(0))


@needs_gpu
@block("element.md", "gst-launch-1.0")
def test_the_element_on_a_command_line(code, tmp_path):
    need_tools("gst-launch-1.0")
    need_elements("cudaconvert")
    (tmp_path / "in.h264").symlink_to(clip(CLIP))
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    succeed(["sh", "-c", code.replace("autovideosink", "video/x-raw,format=RGBA ! filesink location=out")], tmp_path)
    assert (tmp_path / "out").stat().st_size >= 30 * 322 * 242 * 4


@block("element.md", "void fade")
@block("element.md", "location=fade.cu", "sequel")
def test_the_elements_kernel_and_parameters(code, sequel, stream, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("fade.cu").write_text(code)
    pixels = Tensor.from_numpy(stream, np.full((17, 33, 4), 100, "u1"))
    with playing(f"appsrc name=source format=time ! {' '.join(shlex.split(sequel))} ! {SINK}") as pipeline:
        Frame.new_from_tensor(stream, pixels, new_caps("RGBA", feature=CUDA)).push(pipeline.get_by_name("source"))
        with Frame.new_from_sample(stream, pull(pipeline), False) as frame:
            assert_ran(stream, frame.get_plane(0), [100, 100, 100, 50], "24xiif", 33, 17, 0.5)


@block("nccl.md", "create_id")
def test_two_ranks(code, tmp_path):
    creating, joining = code.split("\n", 1)
    script = f"""{PROLOGUE}import numpy, time
rank, size, path, context = int(sys.argv[1]), 2, Path(sys.argv[2]), CudaGst.Context.get_default()
stream = CudaGst.Stream.new(context)
gradients = CudaGst.Tensor.from_numpy(stream, numpy.float32([rank + 1]))
if rank == 0:
    {creating}
    GLib.file_set_contents(str(path), id)
while not path.exists():
    time.sleep(0.01)
id = path.read_bytes()
{joining}print(gradients.numpy(stream))"""
    assert run_ranks(tmp_path, *[[sys.executable, "-c", script]] * 2) == ["[3.]\n"] * 2


def in_gjs(folder, script):
    shutil.copy(ROOT / "bindings/gjs/cudagst.js", folder)
    (folder / "main.js").write_text(script)
    return succeed(["gjs", "-m", "main.js"], folder)


@block("languages.md", "import CudaGst, {")
@block("async.md", "const pixels", "sequel")
def test_gjs(code, sequel, tmp_path):
    imports, rest = code.split("\n", 1)
    before = "const stream = CudaGst.Stream.new(CudaGst.Context.get_default());"
    script = f"{imports}\n{before}{rest}const tensor = x;\n{sequel}print(pixels);"
    assert in_gjs(tmp_path, script) == "1,2,3,4\n" * 2


@block("languages.md", "scale.launch (")
@block("async.md", "yield", "sequel")
def test_vala(code, sequel, prefix, tmp_path):
    need_tools("valac")
    package("--exists")
    (tmp_path / "main.vala").write_text(f'''
        async void run () throws GLib.Error {{
            var context = CudaGst.Context.get_default ();
            var stream = new CudaGst.Stream (context);
            var scale = new CudaGst.Module.from_source (context, """{SOURCE}""", null).get_kernel ("scale");
            var config = new CudaGst.LaunchConfig ({{ 1 }}, {{ 1 }});
            float[] values = {{ 3 }};
            var x = new CudaGst.Tensor.from_bytes (stream, FLOAT32, {{ 1 }}, new Bytes ((uint8[]) values));
            CudaGst.Tensor output = x, tensor = x;
            int n = 1;
            {code}{sequel}
            print ("%g", *(float*) data.get_data ());
        }}
        void main () {{
            var loop = new MainLoop ();
            run.begin (() => loop.quit ());
            loop.run ();
        }}''')
    succeed(["valac", "--vapidir", prefix / "share/vala/vapi", "--pkg", "cudagst-1.0", "main.vala"], tmp_path)
    assert succeed([tmp_path / "main"]) == ("3" if ON_STAND_IN else "6")


@block("languages.md", "cuda_gst_kernel_launch")
def test_c(code, tmp_path):
    need_tools("cc")
    (tmp_path / "main.c").write_text(f"""
        #include <cudagst/cudagst.h>
        int main (int argc, char **argv) {{
            float value = 3;
            CudaGstContext *context = cuda_gst_context_get_default (NULL);
            CudaGstStream *stream = cuda_gst_stream_new (context, NULL);
            CudaGstModule *module = cuda_gst_module_new_from_source (context, argv[1], NULL, NULL);
            CudaGstKernel *kernel = cuda_gst_module_get_kernel (module, argv[2], NULL);
            CudaGstLaunchConfig *config = cuda_gst_launch_config_new ((guint[]) {{ 1 }}, 1, (guint[]) {{ 1 }}, 1, NULL);
            CudaGstTensor *tensor = cuda_gst_tensor_new_from_bytes (
                stream, CUDA_GST_DATA_TYPE_FLOAT32, (guint64[]) {{ 1 }}, 1, g_bytes_new (&value, 4), NULL);
            {code}
            cuda_gst_tensor_read_into (tensor, stream, &value, 4, NULL);
            g_print ("%g", value);
        }}""")
    succeed(["cc", "-Wall", "-Werror", "main.c", *package("--cflags", "--libs")], tmp_path)
    fitting, refused = (run([tmp_path / "a.out", SOURCE, name]) for name in ("twice", "scale"))
    assert (fitting.stdout, fitting.stderr) == ("3" if ON_STAND_IN else "6", "")
    assert refused.stdout == "3" and refused.stderr.startswith("Kernel.launch: ")


@block("installing.md", "prefix=$PWD")
def test_using_the_scripts_install(code, prefix, tmp_path):
    if not (prefix / "lib/python/cudagst").exists():
        pytest.skip("the scripts did not install this copy")
    (tmp_path / "build").mkdir()
    (tmp_path / "build/install").symlink_to(prefix)
    uses = "from cudagst import CudaGst, CudaGstVideo; from gi.repository import Gst; Gst.init([]); "
    uses += "print(CudaGst.get_version(), Gst.ElementFactory.find('cudagstkernel').get_name())"
    # What the host itself needs on these paths, such as its PyGObject, stays behind what the block sets.
    names = ["LD_LIBRARY_PATH", "GI_TYPELIB_PATH", "PYTHONPATH", "GST_PLUGIN_PATH"]
    for name in names:
        rest = [each for each in os.getenv(name, "").split(":") if not each.startswith(str(prefix))]
        code += f"{name}=${name}:{shlex.quote(':'.join(rest))}\n"
    command = ["sh", "-ec", code + 'exec "$0" -c "$1"', sys.executable, uses]
    output = succeed(command, tmp_path, GST_REGISTRY=tmp_path / "registry", **dict.fromkeys(names))
    assert output == f"{CudaGst.get_version()} cudagstkernel\n"


@block("installing.md", "--variable=typelibdir")
def test_putting_our_typelib_first(code):
    package("--exists")
    script = code + """gjs -c 'print(imports.gi.CudaGst.get_version())'"""
    assert succeed(["sh", "-ec", script], GI_TYPELIB_PATH=None) == f"{CudaGst.get_version()}\n"


NOT_RUN_HERE = {
    ("README.md", "scripts/demo"): "it would build and test again; test_examples.py runs the demo's program",
    ("tutorial.md", "python3 -m venv"): "it installs; tests/install does that in a bare Debian",
    ("installing.md", "apt install python3-gi"): "it installs; tests/install does that in a bare Debian",
    ("installing.md", "dist/*.deb"): "it installs; tests/install does that in a bare Debian",
    ("installing.md", "pip install '.[cu13]'"): "it installs; tests/install does that with pip",
    ("installing.md", "compilerOptions"): "tests/install checks and runs a program with it",
    ("installing.md", "meson setup"): "it installs as root; tests/install does that in a prefix of its own",
    ("installing.md", "pip install nvidia"): "it installs; scripts/test fetches those wheels",
    ("performance.md", "scripts/bench"): "it would build again; test_benchmarks.py runs the benchmark's program",
    ("nccl.md", "torchrun"): "it needs two GPUs; test_examples.py runs both launchers on one",
}


@pytest.mark.parametrize(("page", "words"), NOT_RUN_HERE)
def test_commands_that_are_only_parsed(page, words):
    succeed(["sh", "-n", "-c", block_with(page, words).code])
    pytest.skip(f"{page} has a block with `{words}` that is not run: {NOT_RUN_HERE[page, words]}")
