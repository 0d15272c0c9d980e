"""The installed type stub says what is there at run time."""

import ast
import inspect
from pathlib import Path

import cudagst
import pytest
from support import CudaGst

STUB = ast.parse(Path(cudagst.__file__).with_name("CudaGst.pyi").read_text())
CLASSES = {node.name: node for node in STUB.body if isinstance(node, ast.ClassDef) and node.name[0] != "_"}


def methods(node):
    return {each.name: each for each in node.body if isinstance(each, ast.FunctionDef) and each.name != "__buffer__"}


def test_the_package_gives_the_repositorys_module():
    from gi.repository import CudaGst as theirs

    assert cudagst.CudaGst is theirs and len(CLASSES) > 80
    assert all(callable(getattr(theirs, name)) for name in methods(STUB))


@pytest.mark.parametrize("name", [name for name, node in CLASSES.items() if methods(node)])
def test_a_class(name):
    declared, actual = methods(CLASSES[name]), getattr(CudaGst, name)
    assert [method for method in declared if not hasattr(actual, method)] == []
    for method, member in inspect.getmembers(actual, inspect.isfunction):
        if "cudagst" in member.__module__.lower() and member.__qualname__.split(".")[-2:-1] in (
            [name],
            [f"{name}Additions"],
        ):
            arguments = declared[method].args
            parameters = inspect.signature(member).parameters.values()
            named = [each.name for each in parameters if each.kind in (each.POSITIONAL_OR_KEYWORD, each.KEYWORD_ONLY)]
            assert named == [each.arg for each in arguments.args + arguments.kwonlyargs][: len(named)]


def test_the_video_stub():
    from cudagst import CudaGstVideo

    stub = ast.parse(Path(cudagst.__file__).with_name("CudaGstVideo.pyi").read_text())
    [frame] = [node for node in stub.body if isinstance(node, ast.ClassDef) and node.name == "Frame"]
    assert ast.unparse(frame.bases) == "CudaGst.Resource" and "get_plane" in methods(frame)
    assert all(hasattr(CudaGstVideo.Frame, name) for name in methods(frame))
    assert "non_max_suppression" in methods(stub) and all(hasattr(CudaGstVideo, name) for name in methods(stub))


def test_every_enum_member():
    members = [
        (name, each.target.id)
        for name, node in CLASSES.items()
        for each in node.body
        if isinstance(each, ast.AnnAssign) and ast.unparse(each.annotation) == name
    ]
    assert len(members) > 600 and all(
        isinstance(getattr(getattr(CudaGst, name), member), int) for name, member in members
    )
