"""The cache of compiled code."""

import os
from concurrent.futures import ThreadPoolExecutor

import pytest
from support import CudaGst, fails, isolated

SOURCE = 'extern "C" __global__ void k(float x) { int unused; }'


def build(source=SOURCE, arch="sm_90", options=None):
    return CudaGst.Program.compile(source, arch, options)


def contents(program):
    return program.get_image().get_data(), program.get_signature("k"), program.get_log()


def test_a_hit_has_everything_and_does_not_load_nvrtc(cache):
    first, second = build(), build()
    assert (first.is_cached(), second.is_cached(), contents(first)) == (False, True, contents(second))
    assert CudaGst.get_cache_path() == str(cache)
    script = f"""
        print(CudaGst.Program.compile({SOURCE!r}, "sm_90", None).is_cached(), "nvrtc" in open("/proc/self/maps").read())
    """
    assert isolated(script) == "True False\n"


def test_the_key_covers_source_arch_and_options(cache):
    build()
    assert not any(each.is_cached() for each in [build(SOURCE + " "), build(arch="sm_80"), build(options=["-DX"])])


def test_the_key_covers_included_files(cache, tmp_path):
    near, far = tmp_path / "near", tmp_path / "far"
    for folder in (near, far):
        folder.mkdir()
    (far / "outer.h").write_text("/* first */ #include <inner.h>\n")

    def signature_after(path, text):
        path.write_text(text)
        os.utime(path, (0, 0))
        programs = [
            build('#include "outer.h"\n__global__ void k(T) {}', options=[f"-I{near}", f"-I{far}"]) for _ in "12"
        ]
        assert [program.is_cached() for program in programs] == [False, True]
        return programs[1].get_signature("k")

    assert signature_after(far / "inner.h", "typedef char T;") == ["char"]
    assert signature_after(far / "inner.h", "typedef long T;") == ["long"]
    assert signature_after(near / "inner.h", "typedef bool T;") == ["bool"]


@pytest.mark.parametrize(
    ("source", "option"),
    [
        ("#include NAME", '-DNAME="{}/real/types.h"'),
        ("", "--pre-include={}/real/types.h"),
        ("# /* why */ include <types.h>", "-I{}/real"),
        ("#\\\ninclude <types.h>", "-I{}/real"),
        ("#include <link.h>", "-I{}"),
        ("#include <real/outer.h>", "-I{}"),
    ],
    ids=["macro", "option", "comment", "splice", "link", "beside-cudas-headers"],
)
def test_no_way_of_including_gives_a_stale_hit(cache, tmp_path, source, option):
    (tmp_path / "real").mkdir()
    (tmp_path / "real/outer.h").write_text('#include "types.h"')
    (tmp_path / "link.h").symlink_to("real/outer.h")
    (tmp_path / "cuda_runtime.h").touch()
    for name in ("char", "long"):
        (tmp_path / "real/types.h").write_text(f"typedef {name} T;")
        assert build(source + "\n__global__ void k(T) {}", options=[option.format(tmp_path)]).get_signature("k") == [
            name
        ]


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: b"",
        lambda data: data[:20],
        lambda data: data[:-1],
        lambda data: data[:900] + bytes([data[900] ^ 1]) + data[901:],
        lambda data: data[:8] + b"\2" + data[9:],
    ],
    ids=["empty", "header-cut", "end-cut", "one-bit", "other-version"],
)
def test_a_damaged_entry_is_rebuilt(cache, damage):
    expected = contents(build())
    [entry] = cache.iterdir()
    assert entry.read_bytes().startswith(b"CUDAGSTK\3\0\0\0")
    entry.write_bytes(damage(entry.read_bytes()))
    rebuilt = build()
    assert (rebuilt.is_cached(), contents(rebuilt), build().is_cached()) == (False, expected, True)


def test_the_least_recently_used_entries_go_first(cache, monkeypatch):
    build(options=["-DA"])
    [entry] = cache.iterdir()
    limit = entry.stat().st_size * 5 // 2
    monkeypatch.setenv("CUDAGST_CACHE_MAX_SIZE", str(limit))
    build(options=["-DB"])
    for each in cache.iterdir():
        os.utime(each, (1, 1))
    build(options=["-DA"])
    build(options=["-DC"])
    assert sum(each.stat().st_size for each in cache.iterdir()) <= limit
    assert [build(options=[f"-D{name}"]).is_cached() for name in "ACB"] == [True, True, False]


def test_the_size_setting(cache, monkeypatch):
    monkeypatch.setenv("CUDAGST_CACHE_MAX_SIZE", "0")
    assert not build().is_cached() and not cache.exists()
    monkeypatch.setenv("CUDAGST_CACHE_MAX_SIZE", "1 GB")
    with fails("INVALID_VALUE", "CUDAGST_CACHE_MAX_SIZE"):
        build()


def test_a_cache_that_cannot_be_written_is_no_error(cache):
    cache.parents[1].write_text("a file where the folder should be")
    assert build().get_signature("k") == ["float"]


def test_concurrent_writers(cache):
    script = """
        for index in list(range(6)) * 3:
            program = CudaGst.Program.compile(f"__global__ void k{index}() {{}}", "sm_90", None)
            assert program.list_kernels() == [f"k{index}"]
    """
    with ThreadPoolExecutor() as pool:
        assert list(pool.map(isolated, [script] * 4)) == [""] * 4
    assert [entry.suffix for entry in cache.iterdir()] == [".kernel"] * 6
