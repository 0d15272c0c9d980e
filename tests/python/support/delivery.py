"""The ways in which a file's bytes reach a batcher. Each gives what to pass to `add_uri`."""

import contextlib
import http.server
import os
import threading

from support.gstreamer import need_elements


@contextlib.contextmanager
def as_file(contents, path):
    path.write_bytes(contents)
    yield str(path)


@contextlib.contextmanager
def as_pipe(contents, path):
    def write():
        with contextlib.suppress(BrokenPipeError):
            path.write_bytes(contents)

    os.mkfifo(path)
    (writer := threading.Thread(target=write)).start()
    yield str(path)
    writer.join(), path.unlink()


@contextlib.contextmanager
def as_download(contents, _):
    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            start = int(self.headers.get("Range", "bytes=0-")[6:].split("-")[0])
            with contextlib.suppress(ConnectionError):
                self.send_response(206 if start else 200)
                self.send_header("Content-Length", len(contents) - start)
                self.send_header("Content-Range", f"bytes {start}-{len(contents) - 1}/{len(contents)}")
                self.end_headers(), self.wfile.write(contents[start:])

    need_elements("souphttpsrc")
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/file"
        finally:
            server.shutdown()


WAYS = [as_file, as_pipe, as_download]
