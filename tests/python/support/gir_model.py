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
