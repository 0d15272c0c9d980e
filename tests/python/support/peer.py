"""A second process to share with, which is written in JavaScript."""

import base64
import contextlib
import json
import subprocess

import pytest

from support import ROOT, CudaGst, GLib


def encode(value):
    return base64.b64encode(value.get_data() if isinstance(value, GLib.Bytes) else value).decode()


@contextlib.contextmanager
def gjs_peer(*fds):
    """Gives a function that runs a command of peer.js. That must exit in silence, with its objects alive."""

    def ask(*command):
        print(json.dumps(command, default=encode), file=process.stdin, flush=True)
        answer = json.loads(process.stdout.readline() or pytest.fail(process.stderr.read()))
        if "message" in answer:
            raise GLib.Error.new_literal(CudaGst.Error.quark(), answer["message"], answer.get("code", 0))
        return base64.b64decode(answer["result"]) if isinstance(answer["result"], str) else answer["result"]

    def kill():
        process.kill()
        process.wait()

    ask.kill = kill
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    with subprocess.Popen(["gjs", "-m", ROOT / "tests/gjs/peer.js"], pass_fds=fds, text=True, **pipes) as process:
        try:
            yield ask
            assert process.poll() == -9 or (process.communicate(timeout=60), process.returncode) == (("", ""), 0)
        finally:
            process.kill()
