"""As a program: calls each exported function during another library's capture, and prints those that break it."""

import gc
import sys
import tempfile

from support import CudaGst, capturing, current, foreign, make
from support.gir_model import FUNCTIONS, chosen_parameters
from support.specimens import CALLABLE, Specimens, program
from support.whole_api.c_calls import call_c, in_child

# CUDA cannot wait for a whole context during a capture, nor tell of one on a stream that we have never been shown.
CANNOT_KNOW = {"Context.synchronize"}


def try_once(function, folder, whose):
    it = Specimens(folder)
    values = {each.name: it.for_parameter(function, each) for each in chosen_parameters(function)}
    with current(it.context):
        unknown = foreign(it.context, make("cuStreamCreateWithPriority", whose != "a blocking one", 0))
    if whose == "the call's own" and it.stream.is_capturing():
        return
    with capturing(it.stream if whose == "the call's own" else unknown):
        outcome = call_c(function, values)
        assert outcome.code != CudaGst.Error.INTERNAL, outcome
        values.clear()
        it.kept = [each for each in it.kept if each is it.stream]
        gc.collect()
        it.context.trim()


def main(names):
    program()
    gc.freeze()
    names = names or [name for name in CALLABLE if not name.endswith("_finish")]
    with tempfile.TemporaryDirectory() as folder:
        for name in names:
            for whose in ["the call's own"] + ["another", "a blocking one"] * (name not in CANNOT_KNOW):
                try:
                    in_child(try_once, FUNCTIONS[name], folder, whose)
                except AssertionError as failure:
                    print(f"{name}, with a capture of {whose} stream: {str(failure).splitlines()[-1]}", flush=True)
    print(len(names))


if __name__ == "__main__":
    main(sys.argv[1:])
