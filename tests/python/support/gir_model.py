"""The committed GIRs' functions, for the tests that go through all of them."""

from dataclasses import dataclass
from xml.etree import ElementTree

from support import ROOT

C = "{http://www.gtk.org/introspection/c/1.0}"
GLIB = "{http://www.gtk.org/introspection/glib/1.0}"
NAMESPACES = ["CudaGst", "CudaGstVideo"]
CALLABLE = ("constructor", "method", "function", "callback")


def tag(node):
    return node.tag.split("}")[1]


def children(node, *tags):
    return [child for child in node if tag(child) in tags]


def namespace_of(path):
    [namespace] = children(ElementTree.parse(path).getroot(), "namespace")
    return namespace


def committed(name):
    return namespace_of(ROOT / f"gir/{name}-1.0.gir")


@dataclass
class Value:
    """A parameter, a result, a field or a property."""

    node: ElementTree.Element

    def __post_init__(self):
        [self.type_node] = children(self.node, "type", "array")
        self.name, self.is_nullable = self.node.get("name"), self.node.get("nullable") == "1"
        self.is_array, self.c_type = tag(self.type_node) == "array", self.type_node.get(C + "type")
        # An array's is that of its elements.
        self.type = (self.type_node[0] if self.is_array else self.type_node).get("name").removeprefix("CudaGst.")


@dataclass
class Function:
    owner: str
    node: ElementTree.Element

    def __post_init__(self):
        self.name, self.symbol = f"{self.owner}.{self.node.get('name')}", self.node.get(C + "identifier")
        self.throws = self.node.get("throws") == "1"
        self.parameters = [Value(each) for group in children(self.node, "parameters") for each in group]
        [self.result] = map(Value, children(self.node, "return-value"))


def functions_of(namespace):
    return [
        Function(owner.get("name"), node)
        for owner in (namespace, *namespace)
        for node in children(owner, *CALLABLE)
        if not node.get("moved-to")
    ]


def constructors_of(name):
    """A plain `new` comes first."""
    found = [each for each in FUNCTIONS.values() if each.owner == name and tag(each.node) == "constructor"]
    return sorted(found, key=lambda each: each.name != f"{name}.new")


TREES = [committed(name) for name in NAMESPACES]
FUNCTIONS = {each.name: each for tree in TREES for each in functions_of(tree) if each.symbol}
# Each with its members' names.
ENUMS = {
    node.get("name"): [member.get("name").upper() for member in children(node, "member")]
    for node in [*children(TREES[0], "enumeration"), *children(TREES[0], "bitfield")]
}
# Each with its parent.
CLASSES = {
    node.get("name"): node.get("parent").removeprefix("CudaGst.") for tree in TREES for node in children(tree, "class")
}
RESOURCES = [name for name, parent in CLASSES.items() if parent == "Resource"]
# These are nothing but writable properties, so `g_object_new` makes a whole one.
SETTINGS = ["Preprocessor"]
BOXED = {node.get("name"): node.get(GLIB + "get-type") for node in children(TREES[0], "record")}
# These are passed as NULL.
POINTERS = ("gpointer", "InterruptFunc")


def chosen_parameters(function):
    """Those whose values a caller chooses. The rest follow from them."""
    lengths = {f"n_{each.name}" for each in function.parameters if each.is_array}
    implied = {"length", "user_data", "callback", "cancellable", "release", "destination_size", "result", *lengths}
    return [each for each in function.parameters if each.name not in implied and each.type not in POINTERS]
