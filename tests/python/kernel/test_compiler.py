"""Programs and their signatures, from the real NVRTC."""

import codecs
import os
from pathlib import Path

import pytest
from support import MIB, CudaGst, fails, isolated, needs

Program = CudaGst.Program
CLEAN = '// café\n#define TYPE \\\n  float\nextern "C" __global__ void k(TYPE *x) { *x = 1; }\n'
SAVED_AS = {
    "bom": CLEAN.encode("utf-8-sig"),
    "crlf": CLEAN.replace("\n", "\r\n").encode(),
    "cr": CLEAN.replace("\n", "\r").encode(),
    "latin-1": CLEAN.encode("latin-1"),
    "utf-16": CLEAN.replace("\n", "\r\n").encode("utf-16"),
    "utf-16-be": codecs.BOM_UTF16_BE + CLEAN.encode("utf-16-be"),
    "latin-1 in a spliced comment": ("// \\\n é\n" + CLEAN).encode("latin-1"),
    "latin-1 behind a quote": CLEAN.replace("*x = 1;", "*x = '\"' - 33; /* é\n é */").encode("latin-1"),
}
SIGNATURES = """
#define T nonsense
#define type nonsense
typedef unsigned long long Index;
enum class Mode : short { A };
template<class A, int N> struct Array { A items[N]; };
namespace { struct Hidden { int a; }; }
extern "C" __global__ void plain(const float *__restrict__ x, Index n, const int c, char **p, Mode m,
                                 Array<float, 3> a) {}
extern "C" __global__ void f() {}
namespace outer { namespace inner { extern "C" __global__ void nested(double (*rows)[3]) {} }
                  __global__ void k(Mode) {} }
__global__ void twice(float) {}
__global__ void twice(const Mode *) {}
struct Incomplete;
extern "C" __global__ void opaque(Incomplete *, const void *, void (*)(int)) {}
__global__ void hidden(Hidden) {}
#define OPEN(name) namespace name {
OPEN(secret) extern "C" __global__ void unnameable(int) {} }
"""


def compile_text(source, options=None):
    return Program.compile(source, "sm_90", options)


def test_signatures():
    program = compile_text(SIGNATURES)
    assert {name: program.get_signature(name) for name in program.list_kernels()} == {
        "plain": ["const float*", "unsigned long long", "int", "char**", "Mode", "Array<float, 3>"],
        "f": [],
        "nested": ["double (*) [3]"],
        "outer::k": ["Mode"],
        "twice(float)": ["float"],
        "twice(const Mode*)": ["const Mode*"],
        "opaque": ["Incomplete*", "const void*", "void (*)(int)"],
        "hidden": ["Hidden"],
        "unnameable": ["int"],
    }
    with fails("NOT_FOUND", "overloaded", "twice(const Mode*), twice(float)"):
        program.get_signature("twice")
    with fails("NOT_FOUND", "set_signature"):
        CudaGst.Program.new_from_bytes(program.get_image()).get_signature("unnameable")


def test_the_oldest_nvrtc_gives_the_same():
    library = Path(needs("CUDAGST_TEST_CUDA_12"), "nvidia/cuda_nvrtc/lib/libnvrtc.so.12")
    source = "#include <cuda_fp16.h>" + SIGNATURES
    script = f"""
        program = CudaGst.Program.compile({source!r}, "sm_70", None)
        print(CudaGst.get_nvrtc_version(), *program.get_signature("plain"), *program.get_signature("outer::k"))
    """
    expected = "12000 const float* unsigned long long int char** Mode Array<float, 3> Mode\n"
    assert isolated(script, CUDAGST_NVRTC_LIBRARY=library) == expected


def test_a_compile_error_has_the_users_line_numbers(tmp_path):
    (tmp_path / "part.h").write_text("\n\n\nbroken;\n")
    (tmp_path / "main.cu").write_text('\n#include "part.h"\n')
    with fails("COMPILE", "source.cu(3)", '"missing" is undefined'):
        compile_text("#include <cuda_fp16.h>\n__global__ void k() {\n  missing();\n}")
    with fails("COMPILE", "part.h(4)"):
        Program.compile_file(str(tmp_path / "main.cu"), "sm_90", None)


def test_warnings_are_in_the_log():
    assert "unused" in compile_text("__global__ void k() { int unused; }").get_log()
    assert compile_text("__global__ void k() {}").props.log == ""


def test_options_and_architectures():
    source = "__global__ void k(TYPE) {}"
    assert compile_text(source, ["-DTYPE=short", "--use_fast_math"]).get_signature("k") == ["short"]
    assert b".target sm_80" in compile_text(source, ["-DTYPE=int", "-arch", "compute_80"]).get_image().get_data()
    assert Program.compile(source, "sm_90a", ["-DTYPE=int"]).get_image().get_data().startswith(b"\x7fELF")
    with fails("COMPILE", "--nonsense"):
        compile_text(source, ["--nonsense"])
    with fails("INVALID_VALUE", "needs a value"):
        compile_text(source, ["-I"])
    with fails("INVALID_VALUE", '"90" is no architecture'):
        Program.compile(source, "90", None)
    with fails("INVALID_VALUE", "sm_91", "only for"):
        Program.compile(source, "sm_91", None)


@pytest.mark.parametrize("form", SAVED_AS)
@pytest.mark.parametrize("included", [False, True], ids=["source", "header"])
def test_however_a_file_was_saved_it_compiles_alike(tmp_path, form, included):
    folder = tmp_path / "Größe 核"
    folder.mkdir()
    (folder / "ü.cu").write_bytes(SAVED_AS[form])
    (folder / "main.cu").write_text('#include "ü.cu"\n')
    program = Program.compile_file(str(folder / ("main.cu" if included else "ü.cu")), "compute_90", None)
    assert program.get_signature("k") == ["float*"]
    assert program.get_image().get_data() == Program.compile(CLEAN, "compute_90", None).get_image().get_data()


def test_a_path_that_is_not_utf_8(tmp_path):
    path = os.fsdecode(bytes(tmp_path) + b"/caf\xe9.cu")
    Path(path).write_text(CLEAN)
    assert Program.compile_file(path, "sm_90", None).list_kernels() == ["k"]


def test_includes_resolve_as_in_a_compiler(tmp_path):
    for name, text in {
        "main.cu": '#include "a/types.h"\n#include "b/../a/types.h"\n# include <b/types.h>\n__global__ void k(A,B) {}',
        "a/types.h": '#pragma once\n#include "base.h"\nstruct Once {};',
        "a/base.h": "typedef int A;",
        "b/types.h": '#if __has_include("base.h")\n#include "base.h"\n#endif\n#if 0\n#include "absent.h"\n#endif',
        "b/base.h": "typedef float B;",
    }.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
    program = Program.compile_file(str(tmp_path / "main.cu"), "sm_90", ["-I", str(tmp_path)])
    assert program.get_signature("k") == ["int", "float"]


def test_files_that_cannot_be_source(context, tmp_path):
    (tmp_path / "binary").write_bytes(b"ab\0\1\2")
    (tmp_path / "cut").write_bytes(SAVED_AS["utf-16"][:-1])
    with (tmp_path / "huge").open("wb") as huge:
        huge.truncate(500 * MIB)
    for path, code, words in [
        (tmp_path / "absent", "FILE_NOT_FOUND", "absent"),
        (tmp_path, "OPERATING_SYSTEM", "directory"),
        (tmp_path / "binary", "INVALID_SOURCE", "not text"),
        (tmp_path / "cut", "INVALID_SOURCE", "cut short"),
        (tmp_path / "huge", "INVALID_VALUE", "limit of 16 MiB"),
        ("/dev/zero", "INVALID_VALUE", "limit of 16 MiB"),
    ]:
        with fails(code, words):
            Program.compile_file(str(path), "sm_90", None)
        with fails(code, words):
            CudaGst.Module.new_from_file(context, str(path), None)
    with fails("INVALID_VALUE", "limit of 16 MiB"):
        compile_text(" " * (16 * MIB + 1))


@pytest.mark.parametrize(
    ("contents", "cause"),
    [
        (CLEAN.encode("utf-16-le"), "UTF-16 with no byte order mark"),
        (CLEAN.encode("utf-16-be"), "UTF-16 with no byte order mark"),
        (CLEAN.encode("utf-32"), "UTF-32"),
        (codecs.BOM_UTF32_BE + CLEAN.encode("utf-32-be"), "UTF-32"),
        ((CLEAN + '__device__ char text[] = "// é";').encode("latin-1"), "line 5 of the source is not UTF-8"),
        ((CLEAN + 'auto text = R"(\n// é)";').encode("latin-1"), "line 6 of the source is not UTF-8"),
        ((CLEAN + "__device__ int é;").encode("latin-1"), "line 5 of the source is not UTF-8"),
    ],
    ids=["utf-16-le", "utf-16-be", "utf-32", "utf-32-be", "latin-1 string", "latin-1 raw string", "latin-1 name"],
)
def test_other_encodings_are_refused_by_name(tmp_path, contents, cause):
    (tmp_path / "k.cu").write_bytes(contents)
    with fails("INVALID_SOURCE", cause):
        Program.compile_file(str(tmp_path / "k.cu"), "sm_90", None)


@pytest.mark.parametrize("home", ["", "relative"])
def test_the_cache_is_never_in_the_working_directory(home):
    path = isolated("print(CudaGst.get_cache_path() or '/')", HOME=home, XDG_CACHE_HOME=None)
    assert path.startswith("/")


def test_an_empty_source_has_no_kernels():
    assert compile_text("").list_kernels() == []
