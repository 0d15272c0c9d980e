"""Whatever is missing or broken in the driver or the compiler, the error says so."""

import os
from pathlib import Path

import pytest
from support import ON_STAND_IN, CudaGst, isolated, needs, on_stand_in, run, run_python

IMPORT = 'import gi; gi.require_version("CudaGst", "1.0"); from gi.repository import CudaGst, GLib\n'


def failure_of(expression, **variables):
    script = f"try:\n    {expression}\nexcept GLib.Error as error:\n    print(error.code, error.message)"
    code, message = run_python(IMPORT + script, **variables).split(" ", 1)
    return int(code), message


def test_importing_touches_no_driver():
    script = IMPORT + 'CudaGst.get_version(); CudaGst.result.SUCCESS; print(open("/proc/self/maps").read())'
    maps = run_python(script)
    assert "libcudagst" in maps and "libcuda.so" not in maps and "nvrtc" not in maps and "numpy" not in maps


def test_no_driver():
    absent = {"CUDAGST_DRIVER_LIBRARY": "/absent/libcuda.so.1"}
    code, message = failure_of("CudaGst.Context.get_default()", **absent)
    assert code == CudaGst.Error.NO_DRIVER and "/absent/libcuda.so.1" in message
    compiling = (
        'print(CudaGst.is_available(), CudaGst.Program.compile("__global__ void k() {}", "sm_90", None).list_kernels())'
    )
    assert run_python(IMPORT + compiling, **absent) == "False ['k']\n"


def test_no_device():
    code, message = failure_of("CudaGst.Device.list()", CUDA_VISIBLE_DEVICES="", STAND_IN_INIT_RESULT=100)
    assert code == CudaGst.Error.NO_DEVICE and "CUDA_VISIBLE_DEVICES" in message


def test_the_toolkits_stub():
    stub = Path("/usr/local/cuda/lib64/stubs/libcuda.so")
    if not (ON_STAND_IN or stub.exists()):
        pytest.skip("there is no toolkit")
    variables = {"STAND_IN_INIT_RESULT": 34} if ON_STAND_IN else {"CUDAGST_DRIVER_LIBRARY": stub}
    code, message = failure_of("CudaGst.Context.get_default()", **variables)
    assert code == CudaGst.Error.STUB_LIBRARY and "LD_LIBRARY_PATH" in message


def test_a_driver_before_cuda_12():
    script = 'with fails("CALL_REQUIRES_NEWER_DRIVER", "only CUDA 11.8"): CudaGst.Context.get_default()'
    assert on_stand_in(script, STAND_IN_VERSION=11080) == ""


def test_a_driver_that_lacks_a_call_does_all_that_it_can():
    script = """
        context = CudaGst.Context.get_default()
        program = CudaGst.Program.compile('struct S { int a[3]; }; __global__ void k(S s) {}', "sm_90", None)
        CudaGst.Module.new(context, program).get_kernel("k").launch(CudaGst.Stream.new(context), ONE, [bytes(12)])
        with fails("CALL_REQUIRES_NEWER_DRIVER", "lacks cuModuleGetFunctionCount"):
            CudaGst.Module.new_from_bytes(context, program.get_image())
        print(last_launch().size)
    """
    variables = {"STAND_IN_VERSION": 12000, "PYTHONPATH": f"{needs('CUDAGST_TEST_CUDA_12')}:{os.environ['PYTHONPATH']}"}
    assert on_stand_in(script, "libcuda-old.so.1", **variables) == "12\n"


def test_a_code_from_a_newer_driver():
    script = """
        stream = CudaGst.Stream.new(CudaGst.Context.get_default())
        driver.standInFail(b"cuStreamSynchronize", 917)
        with pytest.raises(GLib.Error, match="cuStreamSynchronize failed with the unknown code 917") as caught:
            stream.synchronize()
        print(caught.value.code, stream.synchronize())
    """
    assert on_stand_in(script) == "917 True\n"


def test_a_gpu_newer_than_nvrtc_gets_ptx():
    script = 'print(kernel_from(CudaGst.Context.get_default(), "__global__ void k(int) {}", "k").get_signature())'
    assert on_stand_in(script, STAND_IN_MAJOR=30) == "['int']\n"


def test_after_a_device_fault_every_call_says_that_the_context_is_lost():
    script = """
        context = CudaGst.Context.get_default()
        stream, event = CudaGst.Stream.new(context), CudaGst.Event.new(context, 0)
        module = CudaGst.Module.new_from_source(context, "__global__ void k(int *x) { *x = 1; }", None)
        kernel, buffer = module.get_kernel("k"), CudaGst.Buffer.new(stream, 4)
        kernel.launch(stream, ONE, [None])
        if ON_STAND_IN:
            driver.standInFault(c_void_p(context.get_handle()), 700)
        for action, *arguments in [
            (stream.synchronize,), (stream.is_done,), (event.record, stream), (buffer.fill, stream, 0),
            (buffer.read, stream, 0, 0), (CudaGst.Buffer.new, stream, 0), (kernel.launch, stream, ONE, [buffer]),
            (module.get_kernel, "k"), (CudaGst.Stream.new, context), (context.trim,), (CudaGst.Context.get_default,),
            (buffer.slice, 0, 1), (context.synchronize,),
        ]:
            with fails("ILLEGAL_ADDRESS", "context is lost"):
                action(*arguments)
        for each in (buffer, kernel, module, event, stream):
            each.close()
    """
    assert isolated(script) == ""


def test_a_wrong_nvrtc_setting(tmp_path):
    (tmp_path / "text").write_text("no library")
    other = next(line.split()[-1] for line in Path("/proc/self/maps").read_text().splitlines() if "libglib" in line)
    for path, words in [
        ("/absent", "is no file"),
        (tmp_path / "text", "cannot be loaded"),
        (other, "lacks nvrtcVersion"),
    ]:
        code, message = failure_of('CudaGst.Program.compile("", "sm_90", None)', CUDAGST_NVRTC_LIBRARY=path)
        assert code == CudaGst.Error.NO_LIBRARY and words in message


@pytest.mark.parametrize(
    ("variable", "folder"),
    [
        ("CUDA_HOME", "lib64"),
        ("CONDA_PREFIX", "lib"),
        ("VIRTUAL_ENV", "lib/python3.12/site-packages/nvidia/cu13/lib"),
        ("VIRTUAL_ENV", "lib/python3.12/site-packages/nvidia/cuda_nvrtc/lib"),
        ("LD_LIBRARY_PATH", ""),
    ],
)
def test_nvrtc_is_found(tmp_path, variable, folder):
    prefix = tmp_path / "odd [name]"
    (prefix / folder).mkdir(parents=True)
    library = prefix / folder / "libnvrtc.so.12"
    library.touch()
    variables = dict.fromkeys(["CUDAGST_NVRTC_LIBRARY", "CUDA_HOME", "CUDA_PATH", "CONDA_PREFIX", "VIRTUAL_ENV"])
    variables[variable] = f"{prefix}:{os.environ.get(variable, '')}" if variable == "LD_LIBRARY_PATH" else prefix
    assert str(library) in run(["cudagst-info"], **variables).stdout


def test_nvrtc_is_found_on_pythons_path_and_suits_the_driver():
    wheels = [needs("CUDAGST_TEST_CUDA_13"), needs("CUDAGST_TEST_CUDA_12")]
    script = f"import sys; sys.path[:0] = {wheels!r}\n{IMPORT}print(CudaGst.get_nvrtc_version())"
    stand_in = Path(needs("CUDAGST_TEST_STAND_INS"), "libcuda.so.1")
    for version in (13000, 12000):
        variables = {"CUDAGST_NVRTC_LIBRARY": None, "CUDAGST_DRIVER_LIBRARY": stand_in, "STAND_IN_VERSION": version}
        assert run_python(script, **variables) == f"{version}\n"


def test_info_shows_what_there_is(context):
    result = run(["cudagst-info"])
    assert result.returncode == 0 and "MISSING" not in result.stdout
    for words in (context.get_device().get_name(), CudaGst.get_version(), "libnvrtc", "CudaGst-1.0.typelib"):
        assert words in result.stdout


def test_info_says_what_to_do(tmp_path):
    (tmp_path / "CudaGst-1.0.typelib").write_text("one with no library")
    broken = {"CUDAGST_DRIVER_LIBRARY": "/absent", "CUDAGST_NVRTC_LIBRARY": "/absent", "GI_TYPELIB_PATH": tmp_path}
    result = run(["cudagst-info"], **broken)
    assert result.returncode == 1
    for words in ("unset CUDAGST_DRIVER_LIBRARY", "CUDAGST_NVRTC_LIBRARY", "GStreamer's", "first on GI_TYPELIB_PATH"):
        assert words in result.stdout


def test_a_decoders_surface_is_wrapped_and_checked():
    on_stand_in("""
        context = CudaGst.Context.get_default()
        surface = CudaGst.Buffer.new_shareable(context, 2 * MIB)
        address = c_void_p.in_dll(driver, "standInSurface").value = surface.get_address()
        assert CudaGst.Buffer.new_wrapped(context, address + 4, 2 * MIB - 4).get_address() == address + 4
        with fails("INVALID_VALUE", "do not fit in the surface"):
            CudaGst.Buffer.new_wrapped(context, address + 4, 2 * MIB)
    """)


RARE_CALLS = {
    "cuIpcOpenMemHandle_v2": "CudaGst.Buffer.new_from_ipc(context, memory)",
    "cuIpcOpenEventHandle": "CudaGst.Event.new_from_ipc(context, event)",
    "cuGraphKernelNodeSetAttribute": "graph.add_kernel([], kernel, ONE.with_cooperative(True), [])",
    "cuMemcpyHtoDAsync_v2": "small.write(other, 0, b'abc')",
    "cuMemcpyDtoHAsync_v2": "read(small, other)",
}


def test_calls_that_need_a_second_process_an_attribute_or_full_staging_may_fail():
    """driver_failures.py does not come to these."""
    script = f"""
        import os, pickle
        reader, writer = os.pipe()
        is_exporter = os.fork() != 0
        context = CudaGst.Context.get_default()
        if is_exporter:
            shared = CudaGst.Buffer.new_shareable(context, 64), CudaGst.Event.new(context, 6)
            os.write(writer, pickle.dumps([each.export_ipc().get_data() for each in shared]))
            sys.exit(os.waitstatus_to_exitcode(os.wait()[1]))
        os.close(writer)
        memory, event = pickle.loads(os.read(reader, 4096))
        stream, other, graph = CudaGst.Stream.new(context), CudaGst.Stream.new(context), CudaGst.Graph.new(context)
        large, small = CudaGst.Buffer.new(stream, 56 * MIB), CudaGst.Buffer.new(other, 3)
        kernel = kernel_from(context, "__global__ void k() {{}}", "k")
        with held(stream):
            large.write(stream, 0, bytes(56 * MIB))
            for name, use in {RARE_CALLS!r}.items():
                driver.standInFail(name.encode(), int(CudaGst.Error.OPERATING_SYSTEM))
                with fails("OPERATING_SYSTEM", name):
                    eval(use)
                assert eval(use)
            print(len(graph.list_nodes()), read(small, other))
    """
    assert on_stand_in(script) == "1 b'abc'\n"
