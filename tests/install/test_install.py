"""Installs the checkout in each way that a user can, and runs the examples from outside it.

These need the toolchain and a package index. Only committed files reach the git URL and the tarball.
"""

import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from installing import BARE, BUILDING, CHECKOUT, GSTCUDA, HAS_GPU, QUICKLY, STAND_IN, assert_it_scales, needs_git, run


def install(prefix, *what):
    run(prefix / "bin/python", "-m", "pip", "install", *what, env=BUILDING)
    return prefix


def new_environment(folder):
    run(sys.executable, "-m", "venv", folder)
    return folder


def assert_it_works(prefix):
    environment = BARE | {"HOME": str(prefix / "home")}
    assert_it_scales(prefix / "bin/python", shutil.copy(CHECKOUT / "examples/scale.py", prefix), env=environment)
    info = dict(line.split(":", 1) for line in run(prefix / "bin/cudagst-info").splitlines() if ":" in line)
    assert str(prefix) in info["NVRTC"] and str(prefix) in info["Typelib"]


@pytest.fixture(scope="module")
def python(tmp_path_factory, wheel):
    return install(new_environment(tmp_path_factory.mktemp("environment")), f"{wheel}[cu13]", "mypy") / "bin/python"


def test_the_wheel_is_abi3_and_keeps_to_itself(wheel):
    names = zipfile.ZipFile(wheel).namelist()
    assert "-abi3-manylinux_" in wheel.name and all(name.startswith("cudagst") for name in names)
    libraries = {Path(name).name for name in names if ".so" in name}
    assert libraries == {"_cudagst.abi3.so", "libcudagst.so.1.0.0", "libcudagst-video.so.1.0.0"}


@pytest.mark.parametrize(("abi", "is_taken"), [("cp313", True), ("cp313t", False)])
def test_free_threaded_python_does_not_take_the_wheel(python, wheel, tmp_path, abi, is_taken):
    run(python, "-m", "pip", "install", "--target", tmp_path / "new", "pip>=24.2", env=BUILDING)
    options = "--no-deps", "--no-index", "--only-binary=:all:", "--python-version=3.13", f"--abi={abi}"
    pip = BARE | {"PYTHONPATH": str(tmp_path / "new")}
    output = run(python, "-m", "pip", "download", *options, wheel, env=pip, cwd=tmp_path, succeeds=is_taken)
    assert is_taken or "not a supported wheel" in output


def test_the_wheel(python):
    assert_it_works(python.parents[1])
    script = "from cudagst import CudaGstVideo\nfrom gi.repository import Gst\nGst.init([])\n"
    script += "print(CudaGstVideo.register_elements(None), Gst.ElementFactory.make('cudagstkernel').name)"
    assert run(python, "-c", script, env=BARE | {"HOME": str(python.parent)}) == "True cudagstkernel0\n"


@pytest.mark.parametrize("extra", ["cu13", "cu12"])
def test_an_extra_compiles_mma_and_links(tmp_path, wheel, extra):
    script = """
from cudagst import CudaGst
source = "#include <mma.h>\\n#include <stdint.h>\\n__global__ void c(uint8_t) {}"
source += " __global__ void k() { c<<<1, 1>>>(1); }"
print(CudaGst.Program.link([CudaGst.Program.compile(source, "sm_80", None)], None).list_kernels())
print(CudaGst.get_nvrtc_version() // 1000)
"""
    python = install(new_environment(tmp_path), f"{wheel}[{extra}]") / "bin/python"
    assert run(python, "-c", script, env=BARE | {"HOME": str(tmp_path)}) == f"['c', 'k']\n{extra[2:]}\n"


def test_the_wheel_has_types(python, tmp_path):
    check = [python, "-m", "mypy", "--strict", "--cache-dir", tmp_path]
    run(*check, CHECKOUT / "examples/scale.py")
    wrong = "from cudagst import CudaGst\nCudaGst.Stream.new(CudaGst.Device.new(0)).sinchronize()"
    report = subprocess.run(
        [*check, "-c", wrong], env=BARE, cwd="/", capture_output=True, text=True, check=False
    ).stdout
    assert 'expected "Context"' in report and 'no attribute "sinchronize"' in report


def test_the_wheel_and_gstcuda(python):
    # The distribution's PyGObject, as an environment with the system's packages has it.
    with_gi = BARE | {"PYTHONPATH": run(sys.executable, "-c", "import gi; print(gi.__path__[0])").rpartition("/")[0]}
    report = "import sys\nprint(gi.Repository.get_default().get_typelib_path('CudaGst'))\n"
    report += "print([name for name in sys.modules if 'cudagst' in name.lower()])"
    assert run(python, "-c", GSTCUDA + report, env=with_gi) == run(sys.executable, "-c", GSTCUDA + report)
    refusal = run(python, "-c", GSTCUDA + "from cudagst import CudaGst", env=with_gi, succeeds=False)
    assert "ImportError: GStreamer's CudaGst typelib" in refusal and "before GstCuda" in refusal
    both = (
        f"from cudagst import CudaGst\n{GSTCUDA}print(+GstCuda.CudaGraphicsResource().flags, CudaGst.Kernel.__name__)"
    )
    assert run(python, "-c", both) == "0 Kernel\n"


def test_a_folder_of_overrides_is_not_taken_for_pygobject(python, tmp_path):
    (tmp_path / "gi/overrides").mkdir(parents=True)
    assert run(python, "-c", "import cudagst; print(cudagst.CudaGst.Kernel.__name__)", cwd=tmp_path) == "Kernel\n"


def test_without_pygobject_it_says_what_to_install(python):
    script = "import sys; sys.base_prefix = '/absent'; import cudagst"
    assert "CudaGst needs PyGObject" in run(python, "-c", script, succeeds=False)


@pytest.mark.skipif(not shutil.which("micromamba"), reason="this needs micromamba")
def test_the_wheel_on_conda_forges_pygobject(tmp_path, wheel):
    prefix = tmp_path / "conda"
    packages = ["python", "pip", "pygobject", "numpy", "pytest", "gst-plugins-bad", "gst-python"]
    run("micromamba", "create", "-y", "-q", "-p", prefix, "-c", "conda-forge", *packages, env=BUILDING)
    assert_it_works(install(prefix, f"{wheel}[cu13]"))
    names = ["api/test_stubs", "exchange/test_exchange", "kernel/test_arguments", "memory/test_views"]
    names += ["runtime/test_async", "video/test_element", "video/test_frames", "video/test_frames_from_tensors"]
    tests = [CHECKOUT / f"tests/python/{name}.py" for name in names]
    tests.append(f"{CHECKOUT}/tests/python/docs/test_docs.py::test_await")
    # A wheel comes without the tests' OpenGL library.
    tests += ["-k", "not opengls_memory"]
    environment = BARE | {
        "HOME": str(tmp_path),
        "PYTHONDONTWRITEBYTECODE": "1",
        "CUDAGST_TEST_STAND_INS": str(Path(STAND_IN).parent),
        "LD_LIBRARY_PATH": "" if HAS_GPU else str(Path(STAND_IN).parent),
    }
    run(prefix / "bin/python", "-m", "pytest", "-q", "-p", "no:cacheprovider", *tests, env=environment)


@needs_git
def test_a_git_url_without_the_video_library(tmp_path):
    options = QUICKLY, "--config-settings=setup-args=-Dvideo=disabled"
    assert_it_works(install(new_environment(tmp_path), *options, f"cudagst[cu13] @ git+file://localhost{CHECKOUT}"))
    assert "built without GStreamer" in run(
        tmp_path / "bin/python", "-c", "import cudagst.CudaGstVideo", succeeds=False
    )


@needs_git
def test_the_tarball_and_programs_that_build_against_it(tmp_path):
    run("meson", "setup", tmp_path / "dist", CHECKOUT, env=BUILDING)
    run("meson", "dist", "--no-tests", "--allow-dirty", "--formats", "gztar", "-C", tmp_path / "dist", env=BUILDING)
    [tarball] = tmp_path.glob("dist/meson-dist/*.tar.gz")
    run("tar", "xf", tarball, cwd=tmp_path)
    source, prefix = tmp_path / tarball.name.removesuffix(".tar.gz"), tmp_path / "prefix"
    options = [f"--prefix={prefix}", "--libdir=lib", "-Doptimization=0", "-Dpython_override=disabled"]
    run("meson", "setup", "build", *options, env=BUILDING, cwd=source)
    run("meson", "install", "-C", "build", env=BUILDING, cwd=source)
    for name in ("examples/scale.c", "examples/scale.vala", "tests/c/video.c", "tests/vala/video.vala"):
        shutil.copy(source / name, tmp_path)
    shutil.rmtree(source)

    environment = BARE | {
        "HOME": str(tmp_path),
        "PKG_CONFIG_PATH": f"{prefix}/lib/pkgconfig",
        "LD_LIBRARY_PATH": f"{prefix}/lib",
        "XDG_DATA_DIRS": f"{prefix}/share:/usr/share",
        "PYTHONPATH": os.environ.get("PYTHONPATH", ""),
    }
    for command in (
        "cc scale.c -o scale $(pkg-config --cflags --libs cudagst-1.0)",
        "valac --pkg cudagst-1.0 scale.vala",
    ):
        run("sh", "-c", command, env=environment, cwd=tmp_path)
        assert_it_scales(tmp_path / "scale", env=environment)
        (tmp_path / "scale").unlink()
    for command in (
        "cc video.c -o video $(pkg-config --cflags --libs cudagst-video-1.0)",
        "valac --pkg cudagst-video-1.0 video.vala",
    ):
        run("sh", "-c", f"{command} && ./video", env=environment, cwd=tmp_path)
