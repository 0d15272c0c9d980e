"""A batcher's sources whose bytes come slowly or never end: web servers and pipes."""

import contextlib
import http.server
import io
import os
import threading
import time

import pytest
from support import fails
from support.gstreamer import CudaGstVideo, all_frames, eventually, need_elements
from support.waiting import Call

Image = pytest.importorskip("PIL.Image")
Image.new("RGB", (64, 32)).save(file := io.BytesIO(), "JPEG", comment=bytes(5000))
PICTURE, MOST_OPEN = file.getvalue(), 64


def part(picture=PICTURE, kind=b"image/jpeg"):
    return b"--part\r\nContent-Type: %b\r\nContent-Length: %d\r\n\r\n%b\r\n" % (kind, len(picture), picture)


TEXT, END = part(b"motion", b"text/plain"), b"--part--\r\n"


@pytest.fixture
def batcher(context):
    with CudaGstVideo.Batcher.new(context, 1, 0) as batcher:
        yield batcher


@pytest.fixture
def serve():
    """Gives the URI of a multipart body that stays open unless it has its end. For None, there is no answer."""
    need_elements("souphttpsrc", "multipartdemux")
    bodies, over = {}, threading.Event()

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            body, length, kind = bodies[self.path]
            with contextlib.suppress(ConnectionError):
                if body is not None:
                    self.send_response(200)
                    self.send_header("Content-Type", f"{kind}; boundary=part")
                    if length:
                        self.send_header("Content-Length", length)
                    self.end_headers(), self.wfile.write(body)
            if not (body or b"").endswith(END):
                over.wait()

    class Server(http.server.ThreadingHTTPServer):
        request_queue_size = 4 * MOST_OPEN

    def serve(body, length=None, kind="multipart/x-mixed-replace"):
        bodies[path := f"/{len(bodies)}.jpg"] = body, length, kind
        return f"http://127.0.0.1:{server.server_port}{path}"

    with Server(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield serve
        over.set(), server.shutdown()


def next_source(batcher, stream):
    return Call(batcher, "pull", stream).wait()[0].get_source()


@pytest.mark.parametrize(
    "parts",
    [part(), part(kind=b"image/jpg"), TEXT + part(), part() + TEXT, part() + part(bytes(800), b"audio/basic")],
    ids=["pictures", "misspelt", "text first", "text", "sound"],
)
def test_a_web_camera_starts_at_once_and_is_live(batcher, stream, serve, parts):
    camera = batcher.add_uri(serve(30 * parts))
    eventually(lambda: batcher.get_dropped_count(camera) > 20)
    assert next_source(batcher, stream) == camera


def test_a_cameras_recording_loses_no_frame(batcher, stream, serve, tmp_path):
    (path := tmp_path / "recording").write_bytes(body := 30 * (part() + TEXT) + END)
    for uri in (serve(body, len(body)), serve(body, kind="application/octet-stream"), str(path)):
        source = batcher.add_uri(uri)
        time.sleep(0.2)  # a slow reader
        assert len(all_frames(batcher, stream)) == 30 and batcher.get_dropped_count(source) == 0


def test_a_download_that_breaks_off_is_named(batcher, stream, serve):
    batcher.add_uri(serve(PICTURE[:-40] + END, 10**6, "image/jpeg"))
    with fails("ILLEGAL_STATE", "download stopped"):
        next_source(batcher, stream)


def test_parts_with_no_picture_are_no_video(batcher, stream, serve):
    batcher.add_uri(serve(body := 30 * TEXT + END, len(body)))
    with fails("NOT_SUPPORTED", "no video"):
        next_source(batcher, stream)


def test_a_camera_whose_pictures_are_all_damaged_fails(batcher, stream, serve):
    batcher.add_uri(serve(60 * part(PICTURE[:-40])))
    with fails("ILLEGAL_STATE", "cut short"):
        next_source(batcher, stream)


def test_cameras_with_a_photographs_name_all_start(batcher, stream, serve):
    uri = serve(5 * part())
    cameras, seen = {batcher.add_uri(uri) for _ in range(MOST_OPEN + 1)}, set()
    while len(seen) < len(cameras):
        seen.add(next_source(batcher, stream))
    assert seen == cameras


def test_silent_servers_hold_up_no_file(batcher, stream, serve, tmp_path):
    uri = serve(None)
    silent = [batcher.add_uri(uri) for _ in range(MOST_OPEN + 1)]
    (path := tmp_path / "local.jpg").write_bytes(PICTURE)
    assert batcher.add_uri(str(path)) == next_source(batcher, stream)
    for source in silent:
        batcher.remove_source(source)
    assert batcher.pull(stream) == []


def test_a_pipe_is_read_once_it_has_a_writer(batcher, stream, tmp_path):
    os.mkfifo(path := tmp_path / "pipe")
    batcher.add_uri(str(path))
    (writer := threading.Thread(target=path.write_bytes, args=[100 * PICTURE])).start()
    assert len(all_frames(batcher, stream)) == 100
    writer.join()


def test_a_pipe_that_stalls_can_be_removed(batcher, stream, tmp_path):
    os.mkfifo(path := tmp_path / "pipe")
    batcher.remove_source(batcher.add_uri(str(path)))
    source = batcher.add_uri(str(path))
    with path.open("wb", buffering=0) as writer:
        writer.write(5 * PICTURE)
        assert next_source(batcher, stream) == source
        batcher.remove_source(source)
    assert batcher.pull(stream) == []
