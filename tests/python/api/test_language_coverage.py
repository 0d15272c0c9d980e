"""The tests of each language name a member of every enum, and make each of four structures of CUDA's."""

import ast
import re
from collections import Counter
from pathlib import Path
from xml.etree import ElementTree

import pytest
from support import ROOT

CORE, C = "{http://www.gtk.org/introspection/core/1.0}", "{http://www.gtk.org/introspection/c/1.0}"
NAMESPACE = ElementTree.parse(ROOT / "gir/CudaGst-1.0.gir").find(CORE + "namespace")
ENUMS = [node for node in NAMESPACE if node.tag in (CORE + "enumeration", CORE + "bitfield")]
STRUCTURES = ["ExternalMemoryMipmappedArrayDesc", "ExternalSemaphoreWaitParams", "MemOp", "memPoolProps"]
# These look at the names, and pass them to no call.
ABOUT_NAMES = {"test_namespace.py", "test_stubs.py", Path(__file__).name}
COMMENT_OR_STRING = re.compile(r"""/\*.*?\*/|//[^\n]*|\"{3}.*?\"{3}|(["'`])(?:\\.|[^\\])*?\1""", re.DOTALL)


def members(enum):
    return [member.get("name").upper() for member in enum.iter(CORE + "member")]


def one_of(names):
    return rf"(?:{'|'.join(map(re.escape, names))})\b"


def without_prose(source):
    return COMMENT_OR_STRING.sub(" ", source)


def attributes_in_full(source):
    """Each `a.b` in Python source, with short names such as `Flags = CudaGst.event_flags` spelt out."""
    nodes, meanings = list(ast.walk(ast.parse(source))), {}
    for assignment in (node for node in nodes if isinstance(node, ast.Assign)):
        names, values = (getattr(side, "elts", [side]) for side in (assignment.targets[0], assignment.value))
        for name, value in zip(names, values, strict=False):
            if isinstance(name, ast.Name) and isinstance(value, ast.Attribute):
                meanings.setdefault(name.id, set()).add(ast.unparse(value))
    attributes = {(ast.unparse(node.value), node.attr) for node in nodes if isinstance(node, ast.Attribute)}
    return " ".join(f"{full}.{name}" for owner, name in attributes for full in meanings.get(owner, [owner]))


def member_in_c(enum):
    identifiers = [member.get(C + "identifier") for member in enum.iter(CORE + "member")]
    # What cuda.h lacks has a second name with our prefix.
    return r"\b" + one_of(identifiers + [re.sub("^CU_", "CUDA_GST_", name) for name in identifiers])


def qualified_member(enum):
    return rf"\b{enum.get('name')}\.{one_of(members(enum))}"


def member_in_vala(enum):
    """Vala infers the enum of a bare member, which counts where no other enum has one of that name."""
    owners = Counter(name for each in ENUMS for name in members(each))
    bare = [rf"(?<![.\w]){name}\b" for name in members(enum) if owners[name] == 1]
    return "|".join([qualified_member(enum), *bare])


def constructor_in_c(record):
    return r"\b" + one_of(node.get(C + "identifier") for node in record.iter(CORE + "constructor"))


def constructor_in_vala(record):
    return rf"\bnew CudaGst\.{record.get('name')}\b"


def qualified_type(record):
    return rf"\bCudaGst\.{record.get('name')}\b"


# The files, what of their text counts, and the patterns for an enum and for a structure.
LANGUAGES = {
    "C": ("c/*.c", without_prose, member_in_c, constructor_in_c),
    "Vala": ("vala/*.vala", without_prose, member_in_vala, constructor_in_vala),
    "GJS": ("gjs/*.js", without_prose, qualified_member, qualified_type),
    "Python": ("python/**/*.py", attributes_in_full, qualified_member, qualified_type),
}


def unused(language, sources):
    _, code_of, enum_pattern, structure_pattern = LANGUAGES[language]
    code = code_of("\n".join(sources))
    patterns = {enum.get("name"): enum_pattern(enum) for enum in ENUMS}
    patterns |= {name: structure_pattern(NAMESPACE.find(f"{CORE}record[@name='{name}']")) for name in STRUCTURES}
    return {name for name, pattern in patterns.items() if not re.search(pattern, code)}


@pytest.mark.parametrize("language", LANGUAGES)
def test_every_enum_and_structure_is_used(language):
    paths = sorted((ROOT / "tests").glob(LANGUAGES[language][0]))
    assert unused(language, (path.read_text() for path in paths if path.name not in ABOUT_NAMES)) == set()


@pytest.mark.parametrize(
    ("language", "source"),
    [
        ("C", 'f (CU_LIMIT_STACK_SIZE, "CU_EVENT_DEFAULT"); /* CU_STREAM_DEFAULT */'),
        ("Vala", 'f (STACK_SIZE, DEFAULT, "BLOCKING_SYNC"); // CudaGst.stream_flags.DEFAULT'),
        ("GJS", "f(CudaGst.limit.STACK_SIZE, 'CudaGst.event_flags.DEFAULT'); // CudaGst.MemOp"),
        ("Python", "Limit, Flags = CudaGst.limit, CudaGst.event_flags\nf(Limit.STACK_SIZE)  # Flags.DEFAULT"),
    ],
    ids=LANGUAGES,
)
def test_only_code_counts_as_a_use(language, source):
    assert unused(language, []) - unused(language, [source]) == {"limit"}
