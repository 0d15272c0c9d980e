"""No call hangs in silence behind a held stream, Ctrl-C ends any wait, and compiling crashes nothing."""

import shutil
import sys
import textwrap
import threading

import numpy as np
import pytest
from support import MIB, PROLOGUE, ROOT, CudaGst, fails, held, holding, isolated, on_stand_in, read, run
from support.waiting import Call, our_threads, spin, spin_for

Buffer, Module, Stream, Tensor = CudaGst.Buffer, CudaGst.Module, CudaGst.Stream, CudaGst.Tensor
TEMPLATE = "template <class T> __global__ void f(T *x) { *x = 1; }"


def test_a_first_strided_copy_returns_behind_a_held_stream_and_is_one_node():
    script = """
        import numpy
        stream = CudaGst.Stream.new(CudaGst.Context.get_default())
        values = numpy.arange(512 * 512, dtype="f4").reshape(512, 512)
        x, y = (CudaGst.Tensor.from_numpy(stream, values) for _ in "xy")
        with held(stream):
            stream.begin_capture()
            y.copy_from(stream, x.transpose(None))
            nodes = stream.end_capture().list_nodes()
            y.copy_from(stream, x.transpose(None))
        print(len(nodes), (y.numpy(stream) == values.T).all())
    """
    assert isolated(script) == "1 True\n"


@pytest.mark.parametrize("hold", [held, holding])
def test_uploads_of_any_size_return_behind_a_held_stream(stream, hold):
    data = [np.random.default_rng(seed).bytes(size) for seed, size in enumerate([150 * MIB + 3, 70 * MIB, 5])]
    buffers = [Buffer.new(stream, len(each)) for each in data]
    with hold(stream):
        assert all(buffer.write(stream, 0, each) for buffer, each in zip(buffers, data, strict=True))
    assert all(read(buffer, stream) == each for buffer, each in zip(buffers, data, strict=True))


def test_an_upload_returns_behind_a_held_stream_when_the_gpu_is_full():
    script = """
        stream = CudaGst.Stream.new(context := CudaGst.Context.get_default())
        buffer, data = CudaGst.Buffer.new(stream, context.get_free_memory() - 100 * MIB), os.urandom(MIB) * 180
        with holding(stream):
            buffer.write(stream, 0, data)
        print(buffer.read(stream, 0, len(data)).get_data() == data)
    """
    assert on_stand_in(script) == "True\n"


def test_a_load_behind_a_hold_fails_and_names_the_stream(context, stream):
    module, name = Module.new_from_source(context, TEMPLATE, None), f"{stream.get_handle():#x}"
    with holding(stream, watchdog=40):
        compiling = Call(Module, "compile", context, TEMPLATE, None)
        with fails("TIMEOUT", name, "wait-value"):
            module.get_kernel("f<float>")
        with fails("TIMEOUT", name):
            compiling.wait()
    assert module.get_kernel("f<float>")


def test_a_load_waits_for_a_hold_that_ends(context, stream):
    with holding(stream, seconds=0.5):
        assert Module.new_from_source(context, TEMPLATE, None) and stream.is_done()


def test_work_ahead_of_a_hold_does_not_count_against_a_load():
    script = """
        stream = CudaGst.Stream.new(context := CudaGst.Context.get_default())
        (slow := held(stream)).__enter__()
        CudaGst.Buffer.new(stream, 1).fill(stream, 0)
        threading.Timer(11, slow.__exit__, (None, None, None)).start()
        with holding(stream, seconds=0):
            print(kernel_from(context, "__global__ void k() {}", "k").get_name())
    """
    assert on_stand_in(script) == "k\n"


WAITS = {
    "stream": "stream.synchronize()",
    "event": "event.synchronize()",
    "blocking event": "blocking.synchronize()",
    "context": "context.synchronize()",
    "read": "buffer.read(stream, 0, 4)",
    "read on another stream": "buffer.read(other, 0, 20 * MIB)",
    "read into pinned memory": "buffer.read_into(stream, 0, memoryview(pinned))",
    "load": "CudaGst.Module.new(context, program)",
    "out of memory": "[buffer.close(), CudaGst.Buffer.new(other, context.get_free_memory() + 10 * MIB)]",
    "compile": "CudaGst.Program.compile(slow, 'sm_90', None)",
    "join": "CudaGst.Communicator.new(context, CudaGst.Communicator.create_id(), 0, 2)",
}


def test_ctrl_c_ends_each_wait_and_the_program_goes_on(tmp_path):
    script = f"""
        import signal, time
        from support import ranks
        context = CudaGst.Context.get_default()
        stream, other = CudaGst.Stream.new(context), CudaGst.Stream.new(context)
        event, blocking = CudaGst.Event.new(context, 0), CudaGst.Event.new(context, 1)
        program = CudaGst.Program.compile({TEMPLATE!r}, "compute_75", None)
        pinned = CudaGst.Buffer.new_pinned(context, 4)
        slow = "".join("__global__ void k%d(double *x) {{ *x = tgamma(pow(*x, %d.5)); }}" % (n, n) for n in range(150))
        for name, wait in {WAITS!r}.items():
            buffer = None
            free_memory(context)
            buffer = CudaGst.Buffer.new(stream, 20 * MIB)
            with held(stream):
                buffer.fill(stream, 1), event.record(stream), blocking.record(stream)
                memoryview(pinned)[:] = bytes(4)
                threading.Timer(0.15, os.kill, (os.getpid(), signal.SIGINT)).start()
                try:
                    # An interruption in `eval` of a string would make Python exit by SIGINT in the end.
                    sys.exit(f"{{name}} returned {{eval(compile(wait, name, 'eval'))}}")
                except KeyboardInterrupt:
                    pass
                except GLib.Error as error:
                    assert name == "join" and error.code == CudaGst.Error.NO_LIBRARY, error
                    with pytest.raises(KeyboardInterrupt):
                        time.sleep(5)
            assert stream.synchronize() and bytes(memoryview(pinned)) == bytes(4)
            assert buffer.is_closed() or buffer.read(other, 0, 1).get_data() == b"\\1"
    """
    assert isolated(script, XDG_CACHE_HOME=tmp_path) == ""


def test_compiling_leaves_the_programs_signal_handlers_alone(tmp_path):
    script = """
        import signal, time
        heard, is_compiling = [], True
        signal.signal(signal.SIGTERM, lambda *_: heard.append(True))
        def pester():
            while is_compiling:
                os.kill(os.getpid(), signal.SIGTERM), time.sleep(0.001)
        (thread := threading.Thread(target=pester)).start()
        try:
            print(CudaGst.Program.compile("__global__ void k() {}", "sm_90", None).list_kernels(), bool(heard))
        finally:
            is_compiling = False
            thread.join()
        threading.Timer(0.1, os.kill, (os.getpid(), signal.SIGINT)).start()
        # A handler that was put back to restart calls would leave this read waiting.
        with pytest.raises(KeyboardInterrupt):
            os.read(os.pipe()[0], 1)
    """
    assert isolated(script, XDG_CACHE_HOME=tmp_path) == "['k'] True\n"


def test_a_handler_that_raises_nothing_lets_the_wait_go_on():
    script = """
        import signal
        stream, heard = CudaGst.Stream.new(CudaGst.Context.get_default()), threading.Event()
        signal.signal(signal.SIGUSR1, lambda *_: heard.set())
        (hold := held(stream)).__enter__()
        def signal_and_release():
            os.kill(os.getpid(), signal.SIGUSR1)
            assert heard.wait(10)
            hold.__exit__(None, None, None)
        threading.Timer(0.2, signal_and_release).start()
        print(stream.synchronize(), stream.is_done())
    """
    assert isolated(script) == "True True\n"


def test_waits_on_many_streams_share_a_thread(context):
    spin(lambda: not our_threads())
    first, event = Stream.new(context), CudaGst.Event.new(context, 2)
    streams = [Stream.new(context) for _ in range(200)]
    with holding(first):
        event.record(first)
        calls = [stream.wait_event(event) and Call(stream, "synchronize") for stream in streams]
        spin_for(0.05)
        assert our_threads() == ["cudagst-wait"] and not any(call.results for call in calls)
    assert all(call.wait() for call in calls)


EXITING = {
    "python": """
        import time
        for n in range(30):
            source = "__global__ void k(float *x) { *x = %d; }" % n
            CudaGst.Module.compile_async(CudaGst.Context.get_default(), source, None, None, lambda *_: None)
        time.sleep(float(sys.argv[1]))
    """,
    "gjs": f"""
        import CudaGst from 'file://{ROOT}/bindings/gjs/cudagst.js';
        import GLib from 'gi://GLib';
        const context = CudaGst.Context.get_default();
        for (let n = 0; n < 30; n++)
            CudaGst.Module.compile_async(context, `__global__ void k(float *x) {{ *x = ${{n}}; }}`, null);
        GLib.usleep(1e6 * ARGV[0]);
    """,
}


@pytest.mark.parametrize("language", EXITING)
def test_exit_during_a_compilation(tmp_path, language):
    if language == "gjs" and not shutil.which("gjs"):
        pytest.skip("there is no gjs")
    (script := tmp_path / "script").write_text(PROLOGUE * (language == "python") + textwrap.dedent(EXITING[language]))
    command = [sys.executable, script] if language == "python" else ["gjs", "-m", script]
    results = [run([*command, str(delay)], CUDAGST_CACHE_MAX_SIZE=0) for delay in (0, 0.02, 0.05, 0.1, 0.2, 0.3)]
    assert [(result.returncode, result.stderr) for result in results] == [(0, "")] * 6


def test_a_deep_source_compiles_on_any_thread(context, cache):
    def deep(depth):
        return (
            "__global__ void k(float *x) { float v = *x; *x = " + "(1.5f + v * " * depth + "1.f" + ")" * depth + "; }"
        )

    assert Call(Module, "compile", context, deep(400), None).wait().list_kernels() == ["k"]
    compiled, before = [], threading.stack_size(256 << 10)
    thread = threading.Thread(target=lambda: compiled.append(CudaGst.Program.compile(deep(401), "sm_90", None)))
    thread.start()
    threading.stack_size(before)
    thread.join()
    assert compiled[0].list_kernels() == ["k"]


def test_compiling_works_in_a_child_of_a_process_that_has_compiled(tmp_path):
    script = """
        import warnings
        warnings.simplefilter("ignore", DeprecationWarning)
        CudaGst.Program.compile("__global__ void parent() {}", "sm_90", None)
        if os.fork() == 0:
            for index in range(4):
                CudaGst.Program.compile(f"__global__ void k{index}() {{}}", "sm_90", None)
            print(CudaGst.Program.compile("__global__ void child() {}", "sm_90", None).list_kernels())
        else:
            sys.exit(os.wait()[1])
    """
    assert isolated(script, XDG_CACHE_HOME=tmp_path) == "['child']\n"
