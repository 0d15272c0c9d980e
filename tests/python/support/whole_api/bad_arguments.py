"""As a program: gives each exported function each kind of bad argument in turn, and prints what went wrong."""

import math
import os
import sys
import tempfile

from gi.repository import GObject

from support import CudaGst, new_raw_context
from support.gir_model import CLASSES, ENUMS, FUNCTIONS, RESOURCES, SETTINGS, chosen_parameters
from support.specimens import CALLABLE, GRANULE, Specimens, program
from support.whole_api.c_calls import NUMBERS, call_c, in_child, releases

# What must be refused, and what may be, but must do no harm.
REFUSED, HARMLESS = True, False
EXTREMES = {
    "gint": [-1, 2**31 - 1, -(2**31)],
    "guint": [0, 2**31, 2**32 - 1],
    "gint64": [0, -1, 2**63 - 1, -(2**63)],
    "guint64": [0, 1, 2**40, 2**63, 2**64 - GRANULE, 2**64 - 1],
    "gdouble": [math.nan, math.inf, -1e300],
}
# Nothing can check a raw handle, so the caller vouches for any but 0.
RAW = {"handle", "managed", "address", "stream"}


def closed(it, good):
    if isinstance(good, CudaGst.Context):
        good = CudaGst.Context.new_wrapped(new_raw_context())
    good.close()
    return good


def spoilers(parameter):
    """Each has a name, a verdict, and a function that makes the bad value from the specimens and a good one."""
    kind = parameter.type
    if kind in (*ENUMS, "GstVideo.VideoOrientationMethod"):
        return [(value, REFUSED, lambda it, good, value=value: value) for value in (-1, 2**31 - 2)]
    if kind in NUMBERS:
        values = [0] if parameter.name in RAW else EXTREMES.get(kind, [])
        return [(value, HARMLESS, lambda it, good, value=value: value) for value in values]
    # In an array, NULL ends the strings, and stands for an unset value, which is a null pointer.
    may_be_null = kind in ("utf8", "GObject.Value") if parameter.is_array else parameter.is_nullable
    found = [("NULL", not may_be_null, lambda it, good: None)]
    if kind in ("utf8", "filename"):
        found += [(text, HARMLESS, lambda it, good, text=text: text) for text in (b"", b"\xff(<")]
    if kind in CLASSES or kind in ("Gst.Element", "Gst.Plugin"):
        other = CudaGst.Event if kind != "Event" else CudaGst.Stream
        found += [("a plain GObject", REFUSED, lambda it, good: GObject.Object())]
        found += [("another class", REFUSED, lambda it, good: GObject.new(other))] * (kind != "Resource")
    # A Resource's own methods are for empty and closed objects too.
    if kind in CLASSES:
        found += [
            ("an empty object", kind not in ("Resource", *SETTINGS), lambda it, good: GObject.new(good.__gtype__))
        ]
    if kind in ("Resource", *RESOURCES):
        found += [("a closed object", kind != "Resource", closed)]
    return found


def cases(function):
    for parameter in chosen_parameters(function):
        for name, verdict, spoil in spoilers(parameter):
            if parameter.is_array:
                yield parameter.name, f"[{name}]", verdict, lambda it, good, spoil=spoil: spoil_first(it, good, spoil)
            else:
                yield parameter.name, name, verdict, spoil
        if parameter.is_array:
            yield parameter.name, "NULL", not parameter.is_nullable, lambda it, good: None


def spoil_first(it, good, spoil):
    first, *rest = good or [None]
    return [it.keep(spoil(it, first)), *rest]


def try_once(function, folder, name=None, spoil=None):
    it = Specimens(folder)
    values = {each.name: it.for_parameter(function, each) for each in chosen_parameters(function)}
    if spoil:
        values[name] = it.keep(spoil(it, values[name]))
    releases.clear()
    outcome = call_c(function, values)
    del values
    it.close()
    CudaGst.Context.get_default().synchronize()
    if outcome.code is not None and any(each.name == "release" for each in function.parameters):
        assert releases, "the release callback was not called"
    return outcome


def check(function, folder, log):
    """Returns how many bad calls it made."""
    is_finish, can_fail = function.name.endswith("_finish"), function.throws or function.name.endswith("_async")
    good = try_once(function, folder)
    # The others are called through their _async functions, and here with no result.
    assert (good.code is not None) == is_finish, f"with good arguments: {good}"
    for name, how, must_refuse, spoil in (all_cases := list(cases(function))):
        os.pwrite(log, f"{name} = {how}".ljust(80).encode(), 0)
        outcome = try_once(function, folder, name, spoil)
        assert outcome.code != CudaGst.Error.INTERNAL, outcome
        assert outcome.code is None or function.node.get("name").removesuffix("_async") in outcome.message, outcome
        assert not (must_refuse and can_fail) or outcome.code is not None, "it was not refused"
        assert outcome.code is None or outcome.result in (None, 0, -1), outcome
    return len(all_cases)


def main(names):
    program()
    count = 0
    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryFile() as log:
        for function in (FUNCTIONS[name] for name in names or CALLABLE):
            try:
                log.truncate(0)
                count += in_child(check, function, folder, log.fileno())
            except AssertionError as failure:
                print(f"{function.name} with {os.pread(log.fileno(), 80, 0).decode().strip()}: {failure}")
    print(count)


if __name__ == "__main__":
    main(sys.argv[1:])
