"""The code of the pages on arguments, linking and profiling runs."""

import numpy as np
from support import ONE, CudaGst, fails, kernel_from, need_tools, rest_needs_gpu, succeed
from support.manual import block, package

Tensor = CudaGst.Tensor
PAINT = (
    "struct Settings { float3 colour; int steps; float *out; }; __global__ void paint(Settings s) { *s.out = s.steps; }"
)


@block("arguments.md", "void twice")
@block("arguments.md", "twice gave its argument", "sequel")
def test_a_view_and_its_bad_index(code, sequel, execute, stream):
    out = execute(code)["out"].numpy(stream)
    rest_needs_gpu()
    assert (out == 2).all()
    execute(code.replace("x.transpose(None)", "x"))
    with fails("OUT_OF_BOUNDS", *sequel.strip().split("[4, 0]")):
        stream.synchronize()


@block("arguments.md", "struct Settings")
def test_a_struct(code, execute, stream):
    execute(code, config=ONE, out=(out := Tensor.from_numpy(stream, np.float32(0))))
    rest_needs_gpu()
    assert out.numpy(stream) == 2


@block("arguments.md", "new CudaGst.Aggregate")
def test_a_struct_in_vala(code, tmp_path):
    need_tools("valac")
    package()
    (tmp_path / "main.vala").write_text(f"""void main () {{ try {{
        var context = CudaGst.Context.get_default ();
        var stream = new CudaGst.Stream (context);
        var paint = new CudaGst.Module.from_source (context, "{PAINT}", null).get_kernel ("paint");
        var config = new CudaGst.LaunchConfig ({{ 1 }}, {{ 1 }});
        var output = new CudaGst.Tensor (stream, CudaGst.DataType.FLOAT32, {{ 1 }});
        {code} print ("launched"); }} catch (Error failure) {{ print ("%s", failure.message); }} }}""")
    vapis = f"{package('--variable=prefix')[0]}/share/vala/vapi"
    succeed(["valac", "--vapidir", vapis, "--pkg", "cudagst-1.0", "-X", "-w", "main.vala"], tmp_path)
    assert succeed([tmp_path / "main"]) == "launched"


@block("arguments.md", "particles")
def test_records(code, execute, context):
    source = (
        "struct Particle { float3 position; float mass; }; __global__ void weigh(Particle *all) { all[1].mass = 3; }"
    )
    particles = execute(code, config=ONE, weigh=kernel_from(context, source, "weigh"))["particles"]
    assert (particles.shape, particles.dtype.names) == ((1000,), ("position", "mass"))
    rest_needs_gpu()
    assert list(particles["mass"][:3]) == [0, 3, 0]


@block("kernels.md", "Program.link")
def test_linking(code, execute, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    helpers = CudaGst.Program.compile("__device__ int f() { return 1; }", "compute_75", ["-rdc=true"])
    (tmp_path / "helpers.ptx").write_bytes(helpers.get_image().get_data())
    module = execute(code, CALLER='__device__ int f(); extern "C" __global__ void k(int *x) { *x = f(); }')["module"]
    assert module.get_kernel("k").get_signature() == ["int*"]


@block("profiling.md", "profile_range")
def test_a_range(code, execute, context, stream):
    x = Tensor.from_numpy(stream, np.float32(1))
    execute(code, config=ONE, x=x, kernel=kernel_from(context, "__global__ void k(float *x) { *x = 2; }", "k"))
    rest_needs_gpu()
    assert x.numpy(stream) == 2


@block("profiling.md", "get_elapsed_ms")
def test_timing(code, execute, context):
    kernel = kernel_from(context, "__global__ void k(int us) { while (us--) __nanosleep(1000); }", "k")
    names = execute(code, config=ONE, x=2000, kernel=kernel)
    assert names["end"].is_done()
    rest_needs_gpu()
    assert names["milliseconds"] > 0.1
