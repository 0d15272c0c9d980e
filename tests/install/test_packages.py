"""Installs what scripts/dist builds in a bare Debian 12 with no compiler, and runs the examples there."""

import os
import re
import shlex
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from installing import BARE, BUILDING, CHECKOUT, GSTCUDA, STAND_IN, run

MIRROR = os.environ.get("CUDAGST_TEST_DEBIAN_MIRROR", "http://deb.debian.org/debian")
APT = "DEBIAN_FRONTEND=noninteractive apt-get -qq -y --no-install-recommends"
THEIRS = "/usr/bin/python3 -c " + shlex.quote(
    GSTCUDA
    + "from gi.repository import CudaGst\nprint(+GstCuda.CudaGraphicsResource().flags, hasattr(CudaGst, 'Kernel'))"
)


@pytest.fixture(scope="module")
def bootstrapped(tmp_path_factory):
    if os.geteuid() != 0 or subprocess.run(["unshare", "--mount", "true"], check=False).returncode != 0:
        pytest.skip("a chroot needs root, and a mount namespace")
    root = tmp_path_factory.mktemp("debian") / "root"
    run("debootstrap", "--variant=minbase", "bookworm", root, MIRROR, env=BUILDING)
    shutil.copy("/etc/hosts", root / "etc")
    shutil.copytree(CHECKOUT / "examples", root / "examples")
    # The GPU's driver is the host's business, so the stand-in serves on any machine.
    shutil.copy(STAND_IN, root / "usr/lib")
    yield root
    shutil.rmtree(root)


@pytest.fixture
def debian(bootstrapped, dist, tmp_path):
    """Runs a shell command in a fresh copy, which has the packages in /dist."""
    run("cp", "-a", bootstrapped, root := tmp_path / "root")
    shutil.copytree(dist, root / "dist")

    def shell(command):
        namespaces = "--mount", "--pid", "--fork", "--mount-proc", f"--root={root}", "--wd=/examples"
        environment = {"PATH": "/usr/sbin:/usr/bin:/sbin:/bin", "HOME": "/root", "G_DEBUG": "fatal-criticals"}
        return run("unshare", *namespaces, "sh", "-ec", command, env=environment)

    shell.root = root
    shell("apt-get -qq update")
    yield shell
    shutil.rmtree(root)


def assert_has_no_compiler(debian):
    assert debian("command -v cc gcc clang rustc valac || true") == ""


def test_the_wheel_carries_the_licences(wheel):
    with zipfile.ZipFile(wheel) as archive:
        [text] = [archive.read(name).decode() for name in archive.namelist() if name.endswith("dist-info/LICENSE")]
    assert text.startswith((CHECKOUT / "LICENSE").read_text()) and " glib " in text and " encoding_rs " in text


def test_the_wheel_with_and_without_gstreamer(debian, wheel):
    wanted = f"{wheel}[cu13]"
    run(sys.executable, "-m", "pip", "download", "-q", "-d", debian.root / "wheels", wanted, env=BUILDING)
    debian(f"{APT} install python3-gi python3-venv && python3 -m venv /env")
    debian("/env/bin/pip install -q --no-index --find-links /wheels 'cudagst[cu13]'")
    assert_has_no_compiler(debian)
    assert len(debian("/env/bin/python scale.py").split()) == 4 and "/env/" in debian("/env/bin/cudagst-info")
    video = (
        "/env/bin/python -c 'from cudagst import CudaGstVideo; print(CudaGstVideo.Preprocessor.new(8, 4).props.width)'"
    )
    assert "needs GStreamer 1.22" in debian(f"! {video} 2>&1")
    debian(f"{APT} install gir1.2-gst-plugins-base-1.0")
    assert debian(video) == "8\n"


@pytest.mark.parametrize("first", ["theirs", "ours"])
def test_the_debian_packages_beside_gstreamers_typelib(debian, first):
    installs = ["python3-gi gir1.2-gst-plugins-bad-1.0", "$(ls /dist/*.deb | grep -v -- -dev_) gjs gstreamer1.0-tools"]
    for packages in installs if first == "theirs" else reversed(installs):
        debian(f"{APT} install {packages}")
    # NVRTC is NVIDIA's to distribute. This is where a toolkit has it.
    shutil.copytree(Path(os.environ["CUDAGST_TEST_CUDA_13"]) / "nvidia/cu13", debian.root / "usr/local/cuda")
    assert_has_no_compiler(debian)
    module = (
        "echo \"import C from 'file:///usr/share/cudagst/gjs/cudagst.js'; print(C.get_version())\" >m.js; gjs -m m.js"
    )
    assert debian(module).strip() == debian("cudagst-info").split()[1]
    assert [len(debian(command).split()) for command in ("python3 scale.py", "gjs -m scale.js")] == [4, 4]
    assert "cudagstkernel" in debian("gst-inspect-1.0 cudagstkernel") and debian(THEIRS) == "0 True\n"
    video = "from cudagst import CudaGstVideo; print(CudaGstVideo.Preprocessor.new(8, 4).props.width)"
    assert debian(f"python3 -c '{video}'") == "8\n"
    if first == "theirs":
        debian(f"{APT} install /dist/*-dev_*.deb gcc libc6-dev pkg-config valac")
        for build in (
            "cc scale.c -o scale $(pkg-config --cflags --libs cudagst-1.0)",
            "valac --pkg cudagst-1.0 scale.vala",
        ):
            assert len(debian(f"rm -f scale; {build} >&2; ./scale").split()) == 4
    debian(f"{APT} remove libcudagst1 cudagst-tools")
    assert (
        debian(THEIRS) == "0 False\n"
        and debian("dpkg --verify gir1.2-gst-plugins-bad-1.0; dpkg-divert --list '*Cuda*'") == ""
    )


def test_the_types_check_a_program(dist, tmp_path):
    manual = (CHECKOUT / "docs/installing.md").read_text()
    (tmp_path / "dist").symlink_to(dist)
    # Without its "./", npm would take the path for the name of a repository.
    [package] = re.findall(r"`npm install (\./.*?)`", manual)
    run("npm", "install", "--silent", "--prefix", tmp_path, package, env=BUILDING, cwd=tmp_path)
    (tmp_path / "main.ts").write_text("""
        import CudaGst, {tensorFromArray, tensorToArray} from './node_modules/cudagst/cudagst.js';
        const stream = CudaGst.Stream.new(CudaGst.Context.get_default());
        print(tensorToArray(stream, tensorFromArray(stream, new Float32Array(4)).sort(stream, 0)).length);
        tensorFromArray(stream, [1, 2]).sorted();
    """)
    (tmp_path / "tsconfig.json").write_text(manual.partition("```json")[2].partition("```")[0])
    command = [CHECKOUT / ".tools/node/node_modules/.bin/tsc"]
    path = BARE | {"PATH": BUILDING["PATH"]}
    errors = subprocess.run(command, cwd=tmp_path, env=path, capture_output=True, text=True, check=False).stdout
    lines = [line for line in errors.splitlines() if "error TS" in line]
    assert [line[:10] for line in lines] == ["main.ts(5,"] * 2, errors
    assert "'TypedArray'" in lines[0] and "'sorted' does not exist on type 'Tensor'" in lines[1]
    (tmp_path / "main.js").write_text((tmp_path / "main.js").read_text().rpartition("tensorFromArray")[0])
    assert run("gjs", "-m", tmp_path / "main.js", env=os.environ | BARE) == "4\n"
