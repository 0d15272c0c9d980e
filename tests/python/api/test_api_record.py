"""Nothing that a program can rely on is removed or changed."""

import pytest
from support import api_record
from support.api_record import PARTS, recorded
from support.gir_model import children, committed, tag


@pytest.mark.parametrize("part", PARTS)
def test_the_record_holds(part):
    present = set(PARTS[part]())
    assert present
    assert sorted(recorded(part) - present) == [], "programs rely on these, so they cannot be removed or changed"
    assert sorted(present - recorded(part)) == [], "these are new; run scripts/record-api"


def named(node, name):
    return next(each for each in node.iter() if each.get("name") == name and tag(each) != "type")


def swap_parameters(namespace):
    [parameters] = children(named(named(namespace, "Buffer"), "slice"), "parameters")
    parameters[1:] = parameters[:0:-1]


@pytest.mark.parametrize(
    ("change", "broken"),
    [
        (lambda it: named(it, "Stream").remove(named(named(it, "Stream"), "is_done")), "method Stream.is_done"),
        (swap_parameters, "method Buffer.slice"),
        (lambda it: named(named(it, "Module"), "options").attrib.pop("nullable"), "Module.new_from_file"),
        (lambda it: named(named(it, "DataType"), "int8").set("value", "99"), "member DataType.int8"),
        (lambda it: named(it, "Kernel").set("parent", "GObject.Object"), "class Kernel"),
    ],
)
def test_a_change_would_be_seen(monkeypatch, change, broken):
    change(namespace := committed("CudaGst"))
    monkeypatch.setattr(api_record, "committed", lambda name: namespace)
    [lost] = recorded("CudaGst") - set(PARTS["CudaGst"]())
    assert broken in lost
