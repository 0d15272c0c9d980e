"""What programs can rely on, a line for each fact. As a program, it adds the new ones to the record in tests/api."""

import ast
import re
import tomllib
from pathlib import Path

import cudagst
import gi
from gi.repository import GObject

from support import ROOT, CudaGst
from support.gir_model import GLIB, NAMESPACES, C, Value, children, committed, functions_of, tag
from support.gstreamer import Gst

RECORD = ROOT / "tests/api"
STATIC_STRINGS, NOT_IN_EVERY_GSTREAMER = 0xE0, {"GBR_16LE"}
ANNOTATIONS = ["direction", "caller-allocates", "transfer-ownership", "nullable", "scope", "closure", "destroy"]


def spelled(node):
    if tag(node) == "array":
        sizes = [f"{name}={node.get(name)}" for name in ("length", "fixed-size") if node.get(name)]
        return f"{spelled(node[0])}[{','.join(sizes)}]"
    return node.get("name") + "".join(f"<{spelled(inner)}>" for inner in node)


def described(value):
    notes = [f"{name}={given}" for name in ANNOTATIONS if (given := value.node.get(name)) not in (None, "none")]
    c_type = [f"({value.c_type})"] if value.c_type not in (None, value.type) else []
    return " ".join([spelled(value.type_node), *c_type, *notes])


def members_of(owner):
    name = owner.get("name")
    for member in children(owner, "member"):
        c_name, nick = member.get(C + "identifier"), member.get(GLIB + "nick")
        yield f"member {name}.{member.get('name')} = {member.get('value')} {c_name} {nick}"
    for each in map(Value, children(owner, "field", "property")):
        yield f"{tag(each.node)} {name}.{each.name}: {described(each)}"


def introspected(name):
    namespace = committed(name)
    yield f"namespace {name}-{namespace.get('version')} in {namespace.get('shared-library')}"
    for function in functions_of(namespace):
        parameters = ", ".join(f"{each.name}: {described(each)}" for each in function.parameters)
        yield (
            f"{tag(function.node)} {function.name} = {function.symbol or function.node.get(C + 'type')}({parameters})"
            f" -> {described(function.result)}{', throws' * function.throws}"
            f"{', C only' * (function.node.get('introspectable') == '0')}"
        )
    for node in children(namespace, "class", "record", "enumeration", "bitfield", "alias", "constant"):
        names = [C + "type", GLIB + "type-name", GLIB + "get-type", GLIB + "error-domain", "parent", "value"]
        facts = [f"{name.split('}')[-1]}={node.get(name)}" for name in names if node.get(name)]
        yield " ".join([tag(node), node.get("name"), *facts, *map(spelled, children(node, "type"))])
        yield from members_of(node)
    for node in children(namespace, "function-macro"):
        yield f"macro {node.get(C + 'identifier')}"


def macros():
    """The GIRs have only those that take arguments."""
    for header in (ROOT / "include/cudagst").glob("*.h"):
        yield from re.findall(r"^#define (CUDA_GST_\w+ .+)$", header.read_text(), re.MULTILINE)


def layouts():
    """On a 64-bit processor. Other tests show that the header and cuda.h agree with the typelib."""
    for node in children(committed("CudaGst"), "record"):
        info = gi.Repository.get_default().find_by_name("CudaGst", name := node.get("name"))
        if info.get_fields():
            yield f"{name}: {info.get_size()} bytes, aligned to {info.get_alignment()}"
        yield from (f"{name}.{field.get_name()} at {field.get_offset()}" for field in info.get_fields())
    # Other libraries extend it.
    ours, base = (GObject.type_query(each) for each in (CudaGst.Resource, GObject.Object))
    yield f"Resource adds {ours.instance_size - base.instance_size} bytes to GObject"
    yield f"Resource's class adds {ours.class_size - base.class_size} bytes to GObjectClass"


def python():
    """From the type stubs, which another test compares with what is there."""
    yield from (
        f"from cudagst import {name}" for name in NAMESPACES if Path(cudagst.__path__[0], f"{name}.py").exists()
    )
    stub = ast.parse((ROOT / "bindings/python/stubs/additions.pyi").read_text())
    for owner in (stub, *(node for node in stub.body if isinstance(node, ast.ClassDef) and node.name[0] != "_")):
        for node in (node for node in owner.body if isinstance(node, ast.FunctionDef)):
            name, marks = f"{getattr(owner, 'name', 'CudaGst')}.{node.name}", map(ast.unparse, node.decorator_list)
            yield " ".join([f"{name}({ast.unparse(node.args)}) -> {ast.unparse(node.returns)}", *marks])


def gjs():
    yield from re.findall(r"^export (.*?)(?: \{|;)$", (ROOT / "bindings/gjs/cudagst.js").read_text(), re.MULTILINE)


def element():
    factory = Gst.ElementFactory.find("cudagstkernel")
    made = factory.create(None)
    for spec in (spec for spec in made.list_properties() if spec.owner_type == made.__gtype__):
        default = getattr(value := made.get_property(spec.name), "value_nick", value)
        flags = int(spec.flags) & ~STATIC_STRINGS
        yield f"property {spec.name}: {spec.value_type.name} = {default!r}, flags {flags:#x}"
    for template in factory.get_static_pad_templates():
        caps = template.get_caps().to_string()
        for kind, formats in re.findall(r"(video/x-raw[^,]*), format=\(string\)\{([^}]*)\}", caps):
            names = {name.strip() for name in formats.split(",")} - NOT_IN_EVERY_GSTREAMER
            yield from (f"pad {template.name_template} takes {kind} {name}" for name in names)


def settings():
    library = next(
        line.split()[-1] for line in Path("/proc/self/maps").read_text().splitlines() if "libcudagst.so" in line
    )
    built = Path(library).read_bytes()
    for name in re.findall(r"^\| `([A-Z_]+)` \|", (ROOT / "docs/installing.md").read_text(), re.MULTILINE):
        yield from [f"environment variable {name}"] * (name.encode() in built)
    for name, kind in re.findall(r"option\('(\w+)', type: '(\w+)'", (ROOT / "meson_options.txt").read_text()):
        yield f"Meson option {name}: {kind}"
    for name in tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["optional-dependencies"]:
        yield f"pip extra {name}"


PARTS = {name: lambda name=name: introspected(name) for name in NAMESPACES}
PARTS |= {part.__name__: part for part in (macros, layouts, python, gjs, element, settings)}


def recorded(part):
    path = RECORD / f"{part}.txt"
    return set(path.read_text().splitlines()) if path.exists() else set()


if __name__ == "__main__":
    for part, facts in PARTS.items():
        (RECORD / f"{part}.txt").write_text("".join(f"{line}\n" for line in sorted(recorded(part) | set(facts()))))
