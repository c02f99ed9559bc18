"""MJPEG, HLS, RTSP and clips, from real servers."""

import contextlib
import os
import signal
import socket
import subprocess
import sys

import pytest

from camera_server import DIRECT, WORKING, Server, hang, picture, status, watching, write_catalog
from launch import ROOT, running

# The sensor has its own opinion of a test pattern. These tests are about getting it there.
DECODED = WORKING | {"placeholder", "obscured", "moved"}
PARTS = {
    "proper": b"--frame\r\nContent-Type: image/jpeg\r\nContent-Length: %d\r\n\r\n%s\r\n",
    "wrong length": b"--frame\r\nContent-Length: 1%d\r\n\r\n%s\r\n",
    "other boundary": b"\r\n----other\nX-Size: %d\n\n%s",
    "no boundary": b"%.0a%s",
}


def mjpeg(part, count=10**9, step=0.1, then=lambda handler: None):
    def serve(handler):
        handler.begin("multipart/x-mixed-replace; boundary=--frame")
        for number in range(count):
            still = picture(handler.count * 1000 + number)
            handler.wfile.write(part % (len(still), still))
            handler.server.closing.wait(step)
        then(handler)
    return serve


def encode(folder, *output):
    """Twelve seconds of a box that crosses a view, with the sound first."""
    (folder / "view.png").write_bytes(picture(kind="PNG"))
    subprocess.run(["ffmpeg", "-nostdin", "-v", "error", "-f", "lavfi", "-i", "sine=d=12",
                    "-f", "lavfi", "-i", "movie=view.png,loop=120:1,setpts=N/10/TB[view];"
                    "color=white:30x20:r=10[car];[view][car]overlay=t*24:110:shortest=1,fps=10",
                    "-map", "0", "-map", "1", "-pix_fmt", "yuv420p",
                    "-c:v", "libx264", "-preset", "ultrafast", "-g", "20", *output],
                   cwd=folder, check=True)


def file_route(path):
    def serve(handler):
        body = path.read_bytes()
        if not handler.headers["Range"]:
            return handler.answer(200, body)
        first, last = map(int, handler.headers["Range"].removeprefix("bytes=").split("-"))
        handler.answer(206, body[first:last + 1])
    return serve


def assert_video(reading):
    assert reading["status"] in WORKING and reading["motion"] is not None, reading


@contextlib.contextmanager
def rtsp_server(port=0):
    command = [sys.executable, ROOT / "tests/support/rtsp_server.py", port]
    with running(command, env=os.environ, stderr=subprocess.DEVNULL) as process:
        yield int(process.stdout.readline())


@pytest.mark.parametrize("part", PARTS.values(), ids=PARTS)
def test_mjpeg_is_sampled_as_video_however_sloppy(tmp_path, part):
    with Server({"/": mjpeg(part)}) as server:
        with watching(f"catalog={write_catalog(tmp_path, {'a': server.url})} sample=2") as readings:
            while readings.next("a", WORKING)["motion"] is None or len(server.requests["/"]) < 2:
                pass


def test_continuous_mjpeg_keeps_its_connection(tmp_path):
    with Server({"/": mjpeg(PARTS["proper"])}) as server:
        with running(f"ldvcamsrc uri={server.url} continuous=true sample=0.1 interval=0.1 "
                     "timeout=100 "
                     "num-buffers=12 ! jpegdec ! fakesink", env=DIRECT) as process:
            assert process.wait() == 0
        assert len(server.requests["/"]) == 1


def test_mjpeg_that_ends_stalls_or_is_empty(tmp_path):
    routes = {"/one": mjpeg(PARTS["proper"], 1), "/stalls": mjpeg(PARTS["proper"], 5, then=hang),
              "/empty": mjpeg(b"", 0)}
    with Server(routes) as server:
        catalog = write_catalog(tmp_path, {name: server.url + name for name in routes})
        with watching(f"catalog={catalog} timeout=2") as readings:
            assert readings.next("/one", WORKING)["motion"] is None
            assert "empty answer" in readings.next("/empty", {"corrupt"})["detail"]
            assert "timed out" in readings.next("/stalls", {"unreachable"})["detail"]
            readings.next("/stalls")
            assert len(server.requests["/stalls"]) > 1


@pytest.mark.parametrize("options", [
    [], ["-hls_segment_type", "fmp4"], ["-hls_flags", "single_file"],
    ["-hls_enc", "1", "-hls_enc_key", "0123456789abcdef", "-hls_enc_iv", "fedcba9876543210"],
], ids=["ts", "fmp4", "ranges", "aes"])
def test_hls_is_sampled_from_its_newest_segments(tmp_path, options):
    encode(tmp_path, "-hls_time", "2", "-hls_list_size", "0", *options, "live.m3u8")
    routes = {f"/video/{path.name}": file_route(path) for path in tmp_path.iterdir()}
    routes["/master"] = status(200, b'#EXTM3U\n#EXT-X-STREAM-INF:BANDWIDTH=1,CODECS="mp4a.40.2"\n'
                               b"sound.m3u8\n#EXT-X-STREAM-INF:BANDWIDTH=9,RESOLUTION=320x240\n"
                               b"video/live.m3u8\n")
    with Server(routes) as server:
        with watching(f"uri={server.url}/master") as readings:
            assert_video(readings.next("127.0.0.1"))
        assert not {"/sound.m3u8", "/video/live0.ts", "/video/live0.m4s"} & set(server.requests)


def test_hls_asks_for_its_ranges_after_a_redirect_too(tmp_path):
    encode(tmp_path, "-hls_time", "2", "-hls_flags", "single_file", "live.m3u8")
    with Server({"/live.ts": file_route(tmp_path / "live.ts")}) as store:
        with Server({"/live.m3u8": file_route(tmp_path / "live.m3u8"),
                     "/live.ts": status(302, b"", {"Location": store.url + "/live.ts"})}) as server:
            with watching(f"uri={server.url}/live.m3u8") as readings:
                assert_video(readings.next("127.0.0.1"))
    assert all(request.headers["Range"] for request in store.requests["/live.ts"])


def test_hls_that_rotates_its_session_reboots_stalls_and_fails(tmp_path):
    encode(tmp_path, "-f", "segment", "-segment_time", "4", "%d.ts")
    now = {"sequence": 500, "segment": 0}

    def master(handler):
        session = f"/s{handler.count}"
        handler.server.routes = {"/master": master, session: playlist} | segments
        handler.answer(200, f"#EXTM3U\n#EXT-X-STREAM-INF:BANDWIDTH=1\n{session}\n".encode(),
                       {"Set-Cookie": f"session={handler.count}"})

    def playlist(handler):
        text = "#EXTM3U\n#EXT-X-MEDIA-SEQUENCE:{sequence}\n#EXTINF:4,\n{segment}.ts\n".format(**now)
        known = handler.headers["Cookie"] == f"session={handler.path[2:]}"
        handler.answer(200 if known else 403, text.encode())

    segments = {f"/{path.name}": file_route(path) for path in tmp_path.iterdir()}
    with Server({"/master": master}) as server:
        catalog = write_catalog(tmp_path, {"a": server.url + "/master"})
        with watching(f"catalog={catalog}") as readings:
            assert_video(readings.next("a"))
            now = {"sequence": 501, "segment": "gone"}
            assert "404" in readings.next("a")["detail"]
            now = {"sequence": 0, "segment": 1}
            assert_video(readings.next("a", WORKING))
        with running(f"ldvcamsrc catalog={catalog} interval=0.2 timeout=100 ! ldvcongestion "
                     "frozen-after=1 ! ldvenc ! fdsink", env=DIRECT) as process:
            assert any('"frozen"' in line for line in process.stdout)


@pytest.mark.patience(60)
def test_a_clip_is_read_again_when_it_is_replaced(tmp_path):
    encode(tmp_path, "first.mp4")
    encode(tmp_path, "-ss", "3", "second.mp4")
    with Server({"/a.mp4": file_route(tmp_path / "first.mp4")}) as server:
        with watching(f"uri={server.url}/a.mp4") as readings:
            first = readings.next("127.0.0.1-a")
            assert_video(first)
            server.routes["/a.mp4"] = status(200, (tmp_path / "first.mp4").read_bytes()[:9999])
            assert readings.next("127.0.0.1-a")["status"] == "corrupt"
            server.routes["/a.mp4"] = file_route(tmp_path / "second.mp4")
            second = readings.next("127.0.0.1-a", WORKING)
            assert second["time"] > first["time"]


def test_a_clip_that_is_cut_short_is_corrupt_every_time(tmp_path):
    encode(tmp_path, "whole.mp4")
    with Server({"/": status(200, (tmp_path / "whole.mp4").read_bytes()[:9999])}) as server:
        catalog = write_catalog(tmp_path, {n: server.url for n in range(60)})
        with watching(f"catalog={catalog}") as readings:
            assert {readings.next(str(n))["status"] for n in range(60)} == {"corrupt"}


def test_rtsp_cameras_of_every_temper(tmp_path):
    with rtsp_server() as port:
        urls = {name: f"rtsp://127.0.0.1:{port}/{name}"
                for name in ("video", "audio-first", "ends", "locked", "absent")}
        urls["login"] = f"rtsp://admin:s3cr@t/p#ss%@127.0.0.1:{port}/locked"
        with watching(f"catalog={write_catalog(tmp_path, urls)} sample=1.5") as readings:
            for name in ["video", "audio-first", "ends", "login"] * 2:
                readings.next(name, DECODED)
            assert readings.next("locked")["status"] == "denied"
            assert readings.next("absent")["status"] == "unreachable"


@pytest.mark.patience(60)
def test_rtsp_that_stalls_or_reboots(tmp_path):
    with contextlib.ExitStack() as first_life:
        port = first_life.enter_context(rtsp_server())
        with watching(f"uri=rtsp://127.0.0.1:{port}/stalls timeout=1") as readings:
            readings.next("127.0.0.1-stalls", {"unreachable"})
        catalog = write_catalog(tmp_path, {"a": f"rtsp://127.0.0.1:{port}/video"})
        with watching(f"catalog={catalog} sample=1.5") as readings:
            readings.next("a", DECODED)
            first_life.close()
            readings.next("a", {"unreachable"})
            with rtsp_server(port):
                readings.next("a", DECODED)


@pytest.mark.parametrize("source", ["uri=rtsp://{}:{}/a", "catalog=http://{}:{}/a"])
def test_ctrl_c_does_not_wait_for_a_silent_server(source):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        silent.settimeout(200)
        with watching(source.format(*silent.getsockname()) + " timeout=9999") as readings:
            with silent.accept()[0]:
                readings.process.send_signal(signal.SIGINT)
                assert readings.process.wait() == 0


@pytest.mark.parametrize("header", [b"Content-Length: -1", b"Content-Length: 0", b"no colon"])
def test_mjpeg_under_a_header_that_is_wrong(tmp_path, header):
    def serve(handler):
        def begin(content_type):
            handler.close_connection = True
            handler.wfile.write(b"HTTP/1.1 200 OK\r\n%s\r\nContent-Type: %s\r\n\r\n"
                                % (header, content_type.encode()))
        handler.begin = begin
        mjpeg(PARTS["proper"])(handler)

    with Server({"/": serve}) as server:
        with watching(f"catalog={write_catalog(tmp_path, {'a': server.url})} sample=1") as readings:
            reading = readings.next("a")
    if b":" in header:
        assert reading["status"] in WORKING
    else:
        assert reading["detail"].endswith("one of its header lines has no colon")


def endless(data, seconds=12):
    """Sends in real time, and then neither ends nor sends more."""
    def serve(handler):
        handler.begin("application/octet-stream")
        size = len(data) // (10 * seconds) + 1
        for start in range(0, len(data), size):
            handler.wfile.write(data[start:start + size])
            handler.server.closing.wait(0.1)
        hang(handler)
    return serve


@pytest.mark.patience(40)
def test_endless_video_over_http_is_sampled(tmp_path):
    encode(tmp_path, "a.flv")
    for output in (["a.ts"], ["-movflags", "frag_keyframe+empty_moov", "a.mp4"]):
        subprocess.run(["ffmpeg", "-nostdin", "-v", "error", "-i", "a.flv", "-c", "copy", *output],
                       cwd=tmp_path, check=True)
    routes = {f"/{path.name}": endless(path.read_bytes()) for path in tmp_path.glob("a.*")}
    routes["/between-key-frames"] = endless((tmp_path / "a.ts").read_bytes()[188 * 300:])
    routes["/jpegs"] = endless(b"".join(map(picture, range(120))))
    with Server(routes) as server:
        catalog = write_catalog(tmp_path, {name: server.url + name for name in routes})
        with watching(f"catalog={catalog} sample=2") as readings:
            for name in routes:
                while readings.next(name, WORKING)["motion"] is None:
                    pass
            assert {reading["status"] for reading in readings.seen} <= DECODED
            readings.process.send_signal(signal.SIGINT)
            assert readings.process.wait() == 0


def test_hls_that_starts_with_gaps_is_waited_for(tmp_path):
    encode(tmp_path, "-f", "segment", "-segment_time", "2", "%d.ts")

    def starting(handler):
        handler.answer(200, gaps + b"".join(b"#EXTINF:2,\n%d.ts\n" % n
                                            for n in range(min(handler.count - 1, 6))))

    gaps = b"#EXTM3U\n#EXT-X-MEDIA-SEQUENCE:3\n" + b"#EXT-X-GAP\n#EXTINF:2,\ngap.ts\n" * 4
    routes = {f"/{path.name}": file_route(path) for path in tmp_path.glob("*.ts")}
    with Server(routes | {"/starts": starting, "/never": status(200, gaps)}) as server:
        with watching(f"uri={server.url}/starts sample=3 interval=1000") as readings:
            assert_video(readings.next("127.0.0.1-starts"))
        assert set(server.requests) == {"/starts", "/0.ts", "/1.ts"}
        with watching(f"uri={server.url}/never timeout=1") as readings:
            readings.next("127.0.0.1-never", {"unreachable"})
        assert "/gap.ts" not in server.requests


def test_hls_that_counts_from_zero_in_each_session_gives_a_reading_at_each_poll(tmp_path):
    encode(tmp_path, "-f", "segment", "-segment_time", "2", "%d.ts")

    def master(handler):
        handler.answer(200, b"#EXTM3U\n#EXT-X-STREAM-INF:BANDWIDTH=1\nlist?%d\n" % handler.count)

    def playlist(handler):
        session = handler.path.partition("?")[2]
        handler.answer(200, f"#EXTM3U\n#EXT-X-MEDIA-SEQUENCE:0\n#EXTINF:2,\nsegment?{session}\n"
                       .encode())

    def segment(handler):
        file_route(tmp_path / f"{int(handler.path.partition('?')[2]) % 6}.ts")(handler)

    with Server({"/master": master, "/list": playlist, "/segment": segment}) as server:
        with watching(f"uri={server.url}/master sample=2") as readings:
            for _ in range(3):
                assert_video(readings.next("127.0.0.1"))
