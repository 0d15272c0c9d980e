"""generate.py GIR OUTPUT: writes the type stub for a GIR. What its additions declare takes the place of the GIR's."""

import ast
import keyword
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from xml.etree.ElementTree import Element, parse

PLAIN = {
    "none": "None",
    "gboolean": "bool",
    "gfloat": "float",
    "gdouble": "float",
    "utf8": "str",
    "filename": "str",
    "gpointer": "Any",
    "GLib.Quark": "int",
    "Gst.ClockTime": "int",
    "GObject.Value": "object",
    "Gio.AsyncReadyCallback": "Callable[..., object]",
    "ReleaseFunc": "Callable[..., object]",
}
ADDITIONS = {"CudaGst": "additions.pyi", "CudaGstVideo": "video_additions.pyi"}
CALLABLES = ("constructor", "function", "method")
CLASSES = {"class": "_Object", "record": "", "enumeration": "_Enum", "bitfield": "_Flags"}


def children(node: Element, *tags: str) -> list[Element]:
    return [child for child in node if child.tag.rpartition("}")[2] in tags and child.get("introspectable") != "0"]


def identifier(node: Element) -> str:
    name = node.attrib["name"]
    return name + "_" * keyword.iskeyword(name)


def documented(declaration: str, node: Element) -> ast.stmt:
    text = "".join(doc.text or "" for doc in children(node, "doc"))
    return ast.parse(f"{declaration}: {repr(text) if text else '...'}").body[0]


class Stub:
    def __init__(self, namespace: Element) -> None:
        self.namespace = namespace
        self.classes = {identifier(node) for node in children(namespace, *CLASSES)}

    def type_of(self, holder: Element, is_input: bool = False) -> str:
        for node in children(holder, "type", "array"):
            name = node.get("name", "")
            if children(node, "type", "array"):
                item = self.type_of(node)
                # The native module takes a kernel's arguments only as these.
                found = "_Arguments" if item == "object" else f"{'Sequence' if is_input else 'builtins.list'}[{item}]"
            elif re.fullmatch(r"gu?(int\d*|intptr|size|short|char)", name):
                found = "int"
            elif name == "filename" and is_input:
                found = "str | os.PathLike[str]"
            else:
                found = PLAIN.get(name, name if name in self.classes or "." in name else "Any")
            return found + " | None" * (holder.get("nullable") == "1")
        return "Any"

    def parameters(self, node: Element) -> list[str]:
        every = [each for holder in children(node, "parameters") for each in children(holder, "parameter")]
        arrays = [array for holder in [*every, *children(node, "return-value")] for array in children(holder, "array")]
        lengths = {int(array.attrib["length"]) for array in arrays if "length" in array.attrib}
        closures = {int(each.attrib["closure"]) for each in every if "closure" in each.attrib}
        written: list[str] = []
        # Those at the end that can be None can be left out.
        is_optional = True
        for index, each in reversed(list(enumerate(every))):
            if index in closures:
                written.insert(0, "*user_data: object")
            elif index not in lengths:
                is_optional &= each.get("nullable") == "1"
                written.insert(0, f"{identifier(each)}: {self.type_of(each, True)}{' = None' * is_optional}")
        return written

    def function(self, node: Element, is_member: bool) -> ast.stmt:
        is_method, name = node.tag.endswith("method"), identifier(node)
        # Newer PyGObjects return an awaitable.
        result = "Any" if name.endswith("_async") else self.type_of(children(node, "return-value")[0])
        parameters = ", ".join(["self"] * is_method + self.parameters(node))
        decorator = "@staticmethod\n" * (is_member and not is_method)
        return documented(f"{decorator}def {name}({parameters}) -> {result}", node)

    def members(self, node: Element) -> Iterator[ast.stmt]:
        for member in children(node, "member"):
            # The others, such as `2D`, need getattr().
            if (name := member.attrib["name"].upper()).isidentifier():
                yield ast.parse(f"{name}: {identifier(node)}").body[0]
        for field in children(node, "field"):
            yield ast.parse(f"{identifier(field)}: {self.type_of(field)}").body[0]
        yield from (self.function(each, True) for each in children(node, *CALLABLES))

    def declarations(self, additions: dict[str, list[ast.stmt]]) -> Iterator[ast.stmt]:
        for node in children(self.namespace, "constant"):
            yield ast.parse(f"{identifier(node)}: {self.type_of(node)}").body[0]
        yield from (self.function(node, False) for node in children(self.namespace, "function"))
        for node in children(self.namespace, *CLASSES):
            name, parent = identifier(node), node.get("parent", "")
            is_typed = parent in self.classes or parent.startswith("CudaGst.")
            declared = documented(f"class {name}({parent if is_typed else CLASSES[node.tag.rpartition('}')[2]]})", node)
            assert isinstance(declared, ast.ClassDef)
            declared.body += merged(list(self.members(node)), additions.get(name, []))
            yield declared


def merged(introspected: list[ast.stmt], added: list[ast.stmt]) -> list[ast.stmt]:
    """An addition that replaces a method keeps its documentation."""
    replacements = {each.name: each for each in added if isinstance(each, ast.FunctionDef)}
    kept = []
    for each in introspected:
        if isinstance(each, ast.FunctionDef) and each.name in replacements:
            replacements[each.name].body = each.body
        else:
            kept.append(each)
    return kept + added


def main(gir: Path, output: Path) -> None:
    stub = Stub(children(parse(gir).getroot(), "namespace")[0])
    module = ast.parse(Path(__file__).with_name(ADDITIONS[stub.namespace.attrib["name"]]).read_text())
    extended = [each for each in module.body if isinstance(each, ast.ClassDef) and each.name in stub.classes]
    module.body = [each for each in module.body if each not in extended]
    module.body += stub.declarations({each.name: each.body for each in extended})
    for node in ast.walk(module):
        # Another library's stream serves too.
        if isinstance(node, ast.arg) and node.annotation and (kind := ast.unparse(node.annotation)).endswith("Stream"):
            node.annotation = ast.Name(kind.replace("Stream", "_AnyStream"))
    output.write_text(f'# mypy: disable-error-code="import-not-found, import-untyped"\n{ast.unparse(module)}\n')


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
