"""Everything in the GIRs is documented, including the members and fields that `gi-docgen check` passes over."""

import pytest
from support.gir_model import NAMESPACES, committed, tag

# The macros are GObject's usual casts and checks, which the reference leaves out.
WITHOUT_TEXT = {"array", "attribute", "doc", "function-macro", "source-position", "type"}
ADVICE = "parameters and results are described in their function's comment, and enums and records in src/types"


def needs_text(node):
    return tag(node) != "parameters" and not (tag(node) == "return-value" and node[-1].get("name") == "none")


def undocumented(parent, path=""):
    for node in (node for node in parent if tag(node) not in WITHOUT_TEXT):
        name = path if tag(node) == "parameters" else f"{path}.{node.get('name', tag(node))}"
        if needs_text(node) and not node.findtext("{*}doc", "").strip():
            yield name
        yield from undocumented(node, name)


@pytest.mark.parametrize("name", NAMESPACES)
def test_nothing_is_undocumented(name):
    assert list(undocumented(committed(name), name)) == [], ADVICE


@pytest.mark.parametrize(
    ("path", "name"),
    [
        ("class[@name='Buffer']", "Buffer"),
        ("class[@name='Buffer']/property[@name='size']", "Buffer.size"),
        ("class[@name='Buffer']/method[@name='fill']/parameters/parameter[@name='byte']", "Buffer.fill.byte"),
        ("class[@name='Buffer']/method[@name='fill']/return-value", "Buffer.fill.return-value"),
        ("enumeration[@name='Error']/member[@name='closed']", "Error.closed"),
        ("record[@name='memPoolProps']/field[@name='maxSize']", "memPoolProps.maxSize"),
    ],
)
def test_a_gap_is_found(path, name):
    namespace = committed("CudaGst")
    namespace.find("{*}" + f"{path}/doc".replace("/", "/{*}")).text = " "
    assert f".{name}" in undocumented(namespace)


@pytest.mark.parametrize(
    ("call", "users"),
    [("cuMemPoolCreate", ["cuda_gst_memory_pool_new"]), ("cuMemsetD16Async", ["cuda_gst_buffer_fill16"])],
)
def test_a_search_for_a_driver_call_finds_its_function(call, users):
    found = (node for node in committed("CudaGst").iter() if f"`{call}`" in node.findtext("{*}doc", ""))
    assert [node.get("{http://www.gtk.org/introspection/c/1.0}identifier") for node in found] == users
