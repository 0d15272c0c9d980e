"""As a program: for each kind of object, fails each driver call of its release in turn, and prints what went wrong.

The stand-in aborts if a reservation or an import is freed with a buffer still mapped in it.
"""

import contextlib
import gc
import itertools
import tempfile

from support import CudaGst, GLib, driver, read
from support.gir_model import RESOURCES
from support.kinds import KINDS
from support.specimens import SIZE, Specimens, program
from support.whole_api.c_calls import in_child
from support.whole_api.driver_failures import leftovers

MAKERS = {name: lambda it, name=name: it.of_type(name) for name in RESOURCES}
MAKERS |= {f"a {kind} buffer": lambda it, new=new: new(it.stream, SIZE) for kind, new in KINDS.items()}
MAKERS["a launched graph"] = lambda it: it.of_type("Graph").launch(it.stream)
MAKERS["an imported image"] = lambda it: it.of_type("ExternalMemory").get_mipmapped_array(
    it.of_type("ExternalMemoryMipmappedArrayDesc")
)


def try_once(name, folder, nth):
    """Gives the driver function that failed."""
    it = Specimens(folder)
    it.keep(MAKERS[name](it))
    it.context.synchronize()
    driver.standInFailNth(nth, CudaGst.Error.OPERATING_SYSTEM)
    with contextlib.suppress(GLib.Error):
        it.close()
        gc.collect()
        it.context.synchronize()
        it.context.trim()
    failed = driver.standInFailNth(0, 0)
    leftovers(it)
    with CudaGst.Stream.new(it.context) as stream, CudaGst.Buffer.new(stream, 3) as buffer:
        assert buffer.write(stream, 0, b"abc") and read(buffer, stream) == b"abc"
    return failed


def check(name, folder):
    """Returns how many calls it failed."""
    for nth in itertools.count(1):
        try:
            if not in_child(try_once, name, folder, nth):
                return nth - 1
        except AssertionError as failure:
            print(f"{name}, call {nth}: {failure}", flush=True)
            return nth


def main():
    program()
    gc.freeze()
    with tempfile.TemporaryDirectory() as folder:
        print(sum(check(name, folder) for name in MAKERS))


if __name__ == "__main__":
    main()
