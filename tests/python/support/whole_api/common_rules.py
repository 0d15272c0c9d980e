"""As a program: checks what all objects have in common on each class of the GIRs, and prints what went wrong."""

import tempfile

from gi.repository import GObject

from support import CudaGst
from support.gir_model import CLASSES, RESOURCES, SETTINGS
from support.specimens import Specimens, program
from support.whole_api.c_calls import in_child


def is_blank(thing):
    # Some enums have no member that is 0.
    specs = [spec for spec in thing.props if spec.name != "closed" and not spec.value_type.is_a(GObject.TYPE_ENUM)]
    # A frame with no source has -1.
    return all(thing.get_property(spec.name) in (None, False, "", -(spec.name == "source")) for spec in specs)


def check(name, folder):
    it = Specimens(folder)
    # Nobody can close the primary context.
    thing = CudaGst.Context.new_wrapped(it.context.get_handle()) if name == "Context" else it.of_type(name)
    for each in (spec.name.replace("-", "_") for spec in thing.props):
        getter = getattr(thing, f"get_{each}", None) or getattr(thing, f"is_{each}")
        assert thing.get_property(each) == getter(), f"{each} is not what its getter gives"
    assert f".{name} " in repr(thing)
    empty = GObject.new(type(thing))
    assert repr(empty) and is_blank(empty), "an object that no constructor made is not blank"
    if name in RESOURCES:
        notified = []
        thing.connect("notify::closed", lambda *_: notified.append(1))
        with thing as same:
            assert same is thing and not thing.is_closed() and thing.get_context() is not None
        thing.close()
        assert thing.is_closed() and notified == [1]
        assert repr(thing).endswith(" closed>")
        assert is_blank(thing), "a closed object is not blank"
    it.close()


def main():
    program()
    names = [name for name in CLASSES if name not in ("Resource", *SETTINGS)]
    with tempfile.TemporaryDirectory() as folder:
        for name in names:
            try:
                in_child(check, name, folder)
            except AssertionError as failure:
                print(f"{name}: {failure}", flush=True)
    print(len(names))


if __name__ == "__main__":
    main()
