"""The installed GIR and headers: against the committed ones, GStreamer's namespace, and NVIDIA's headers."""

import os
import re
import shutil
from pathlib import Path

import gi
import pytest
from gi.repository import GObject
from support import ROOT, CudaGst, need_tools, needs, run, run_python
from support.gir_model import C, namespace_of, tag

TYPELIB = Path(gi.Repository.get_default().get_typelib_path("CudaGst"))
PREFIX = Path(shutil.which("cudagst-info")).parents[1]
HEADER = PREFIX / "include/cudagst-1.0/cudagst/cudagst.h"
# Newer scanners add attributes of their own.
MEANINGFUL = {
    "name",
    "value",
    "type",
    "identifier",
    "transfer-ownership",
    "nullable",
    "direction",
    "length",
    "throws",
    "scope",
}


def outline(node):
    attributes = sorted((name, value) for name, value in node.items() if name.split("}")[-1] in MEANINGFUL)
    children = [outline(child) for child in node if tag(child) not in ("source-position", "attribute")]
    return repr((tag(node), attributes, (node.text or "").strip())) + "".join(sorted(children))


@pytest.fixture(scope="module")
def namespace():
    return namespace_of(next(PREFIX.glob("share/**/gir-1.0/CudaGst-1.0.gir")))


def enums(namespace):
    return [node for node in namespace if tag(node) == "enumeration"]


def cuda_include(version):
    wheels = needs(f"CUDAGST_TEST_CUDA_{version}")
    return Path(wheels, "nvidia", "cu13" if version == 13 else "cuda_runtime", "include")


def compile_and_run(tmp_path, source, *flags, compiler="cc"):
    need_tools(compiler, "pkg-config")
    package = run(["pkg-config", "--cflags", "--libs", "cudagst-1.0"])
    if package.returncode != 0:
        pytest.skip("pkg-config does not find cudagst-1.0 and GLib")
    path = tmp_path / ("main.c" if compiler == "cc" else "main.cpp")
    path.write_text(source)
    built = run([compiler, "-Wall", "-Wextra", "-Werror", path, *flags, *package.stdout.split()], cwd=tmp_path)
    assert built.returncode == 0, built.stderr
    return run([tmp_path / "a.out"]).stdout


@pytest.mark.parametrize("name", ["CudaGst-1.0.gir", "CudaGstVideo-1.0.gir"])
def test_the_committed_gir_is_current(name):
    paths = next(PREFIX.glob(f"share/**/gir-1.0/{name}")), ROOT / "gir" / name
    built, committed = ({outline(node) for node in namespace_of(path)} for path in paths)
    assert not [text[:100] for text in built ^ committed], "run scripts/regenerate"


def functions_in(header):
    return set(re.findall(r"^\w.*?\b(cuda_gst_\w+) \(", header.read_text(), re.MULTILINE))


def test_the_scanner_dropped_no_function(namespace):
    declared = functions_in(HEADER) | functions_in(HEADER.with_stem("cudagst-video"))
    nodes = [*namespace.iter(), *namespace_of(ROOT / "gir/CudaGstVideo-1.0.gir").iter()]
    found = {value for node in nodes for name, value in node.items() if name.endswith(("identifier", "get-type"))}
    assert len(declared) > 100 and declared <= found
    hidden = {
        node.get(C + "identifier")
        for node in nodes
        if node.get("introspectable") == "0" and tag(node) != "function-macro"
    }
    for_c_alone = ["array_read_into", "buffer_read_into", "tensor_read_into", "buffer_new_on_loan", "resource_open"]
    for_c_alone += ["set_interrupt_func"]
    freeing = {name for name in declared if name.endswith("_free")}
    assert len(freeing) > 10 and hidden == {f"cuda_gst_{name}" for name in for_c_alone} | freeing


def test_the_install_is_whole():
    for pattern in ["libcudagst.so.1", "cudagst-1.0.pc", "cudagst-1.0.vapi", "cudagst-1.0.deps", "cudagst-cuda.h"]:
        assert list(PREFIX.rglob(pattern)), pattern
    assert not list(PREFIX.glob("lib*/**/libcuda.so*"))


def test_every_name_of_gstreamers_is_here(namespace):
    entries = {node.get("name"): node for node in namespace}
    for kind, name, c_type, *parts in map(
        str.split, Path(__file__).with_name("gstreamer-namespace.txt").read_text().splitlines()[1:]
    ):
        entry = entries[name]
        assert (tag(entry), entry.get(C + "type")) == (kind, c_type)
        assert set(parts) <= {"=".join(filter(None, (node.get("name"), node.get("value")))) for node in entry}


def test_enums_are_registered(namespace):
    assert len(enums(namespace)) >= 33
    for node in enums(namespace):
        enum = getattr(CudaGst, node.get("name"))
        assert enum.__gtype__.is_a(GObject.TYPE_ENUM) and enum.__gtype__.name == node.get(C + "type")
        for member in (member for member in node if tag(member) == "member"):
            assert getattr(enum, member.get("name").upper()) == int(member.get("value"))


def test_the_channel_kinds_and_array_flags_are_those_of_cudas_runtime(namespace):
    text = (cuda_include(13) / "driver_types.h").read_text()
    for c_type, pattern, absent in [
        ("ChannelFormatKind", r"cudaChannelFormatKind(\w+) += +(\d+)", set()),
        ("ArrayFlags", r"#define cudaArray(\w+) +(0x[0-3]\w) ", {"default", "sparsepropertiessinglemiptail"}),
    ]:
        [node] = [node for node in namespace if node.get("name") == c_type]
        ours = {(it.get("name").replace("_", ""), int(it.get("value"))) for it in node if tag(it) == "member"}
        theirs = {(name.lower(), int(value, 0)) for name, value in re.findall(pattern, text)}
        assert {name for name, _ in theirs - ours} <= absent and ours - theirs <= {("none", 0)}
    assert CudaGst.ArrayFlags.__gtype__.is_a(GObject.TYPE_FLAGS)


def test_the_error_domain_has_every_result():
    for name in (name for name in dir(CudaGst.result) if name.startswith("ERROR_")):
        assert getattr(CudaGst.Error, name.removeprefix("ERROR_")) == int(getattr(CudaGst.result, name))
    own = ["NO_DRIVER", "NO_LIBRARY", "COMPILE", "CLOSED", "FORKED", "INTERNAL", "PEER_LOST"]
    assert [getattr(CudaGst.Error, name) for name in own] == list(range(10000, 10007))


def test_enums_are_those_of_cuda_13(namespace, tmp_path):
    include = cuda_include(13)
    text = re.sub(
        r"/\*.*?\*/", "", (include / "cuda.h").read_text() + (include / "cudaGL.h").read_text(), flags=re.DOTALL
    )
    bodies = {name: body for body, name in re.findall(r"typedef enum\s*\w*\s*\{([^}]*)\}\s*(\w+);", text)}
    ours = {}
    for node in (node for node in enums(namespace) if node.get(C + "type").startswith("CU")):
        members = {member.get(C + "identifier"): member.get("value") for member in node if tag(member) == "member"}
        missing = set(re.findall(r"^\s*(CU\w+)", bodies[node.get(C + "type")], re.MULTILINE)) - set(members)
        # These count the members, and grow with each release.
        assert missing <= {"CU_DEVICE_ATTRIBUTE_MAX", "CU_FUNC_ATTRIBUTE_MAX", "CU_LIMIT_MAX"}
        ours |= members
    prints = "".join(f'printf("%d\\n", {name});' for name in ours)
    source = f"#include <stdio.h>\n#include <cudaGL.h>\nint main(void) {{ {prints} }}"
    assert compile_and_run(tmp_path, source, "-isystem", include).split() == list(ours.values())


def test_structures_are_laid_out_as_in_cuda_13(namespace, tmp_path):
    nested = {
        "CUDA_RESOURCE_DESC": ["res.linear.sizeInBytes", "res.pitch2D.pitchInBytes", "res.pitch2D.numChannels"],
        "CUDA_EXTERNAL_MEMORY_HANDLE_DESC": ["handle.fd", "handle.win32.name"],
        "CUDA_EXTERNAL_SEMAPHORE_WAIT_PARAMS": ["params.nvSciSync.fence", "params.keyedMutex.timeoutMs"],
        "CUDA_EXTERNAL_SEMAPHORE_SIGNAL_PARAMS": ["params.keyedMutex.key"],
        "CUmemAllocationProp": ["allocFlags.gpuDirectRDMACapable", "allocFlags.usage", "allocFlags.reserved"],
    }
    prints = ""
    for node in namespace:
        name = node.get(C + "type", "")
        if tag(node) in ("record", "alias") and name.startswith("CU") and name != "CUmemAllocationPropAllocFlags":
            prints += f'printf("{name} %zu %zu\\n", sizeof({name}), _Alignof({name}));'
            for field in [field.get("name") for field in node if tag(field) == "field"] + nested.get(name, []):
                prints += f'printf("{field} %zu %zu\\n", offsetof({name}, {field}), sizeof((({name} *) 0)->{field}));'
    source = f"#include <stdio.h>\n#include <cudagst/cudagst.h>\nint main(void) {{ {prints} }}"
    theirs = compile_and_run(tmp_path, source, "-isystem", cuda_include(13))
    assert "maxSize 24 8" in theirs
    assert compile_and_run(tmp_path, source, "-DCUDA_GST_NO_CUDA_H") == theirs
    # What the scanner sees in place of the nested parts has the same size and place.
    flat = re.sub(r'printf\("\w+\.[^;]*;', "", source)
    assert compile_and_run(tmp_path, flat, "-D__GI_SCANNER__") == re.sub(r"(?m)^\w+\..*\n", "", theirs)


@pytest.mark.parametrize("compiler", ["cc", "c++"])
@pytest.mark.parametrize(
    ("version", "header", "ours_first"),
    [(None, None, True)] + [(v, h, first) for v in (12, 13) for h in ("cuda.h", "cudaGL.h") for first in (True, False)],
)
def test_the_header_compiles(tmp_path, compiler, version, header, ours_first):
    headers = ["cudagst/cudagst.h", *filter(None, [header])][:: 1 if ours_first else -1]
    source = "".join(f"#include <{name}>\n" for name in headers)
    if version is None:
        source += "#if defined(CUDA_VERSION) != defined(__cuda_cuda_h__)\n#error\n#endif\n"
    source += "gpointer list(void) { return cuda_gst_device_list_for_gl(CUDA_GST_GL_DEVICE_LIST_ALL, NULL); }\n"
    source += 'int main(void) { g_print("%s", g_type_name(cuda_gst_result_get_type())); return CUDA_SUCCESS; }'
    flags = ["-isystem", cuda_include(version)] if version else []
    assert compile_and_run(tmp_path, source, *flags, compiler=compiler) == "CUresult"


@pytest.mark.parametrize("name", ["cudagst", "cudagst-video"])
def test_the_library_exports_only_its_api(name):
    if not shutil.which("nm"):
        pytest.skip("this needs nm")
    listing = run(["nm", "-D", "--defined-only", next(PREFIX.rglob(f"lib{name}.so.1"))]).stdout
    declared = functions_in(HEADER.with_stem(name))
    assert {line.split()[-1] for line in listing.splitlines()} == declared


GSTCUDA = """
import gi
try:
    gi.require_version("GstCuda", "1.0")
except ValueError:
    print("absent")
    raise SystemExit
from gi.repository import GstCuda, CudaGst
print(int(GstCuda.CudaGraphicsResource().flags), int(CudaGst.memorytype.DEVICE))
try:
    CudaGst.Context
except AttributeError as error:
    print(error)
"""


def with_gstcuda(**variables):
    output = run_python(GSTCUDA, **variables)
    return pytest.skip("GstCuda is not installed") if output == "absent\n" else output


def test_gstcuda_works_on_our_typelib():
    assert with_gstcuda() == "0 2\n"


def test_on_gstreamers_typelib_the_override_only_explains():
    others = [folder for folder in os.environ.get("GI_TYPELIB_PATH", "").split(":") if Path(folder) != TYPELIB.parent]
    works, explanation = with_gstcuda(GI_TYPELIB_PATH=":".join(others)).splitlines()
    assert works == "0 2" and "GStreamer's" in explanation and "CudaGst-1.0.typelib" in explanation
