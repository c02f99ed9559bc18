"""Streams as a real media server gives them."""

import contextlib
import json
import shutil
import socket
import subprocess

import pytest

from camera_server import DIRECT, watching, write_catalog
from launch import BUILD, ROOT, free_ports, is_free, running, wait_for
from test_camera_streams import DECODED, assert_video, encode

PROGRAM = shutil.which("mediamtx", path=ROOT / "build-mediamtx/bin") or shutil.which("mediamtx")
pytestmark = pytest.mark.skipif(not PROGRAM, reason="no MediaMTX: run scripts/install-mediamtx")


def free_udp_pair():
    """An even port for RTP, and the next for RTCP."""
    while True:
        port = free_ports(1)[0] // 2 * 2
        with contextlib.ExitStack() as sockets, contextlib.suppress(OSError):
            for number in (port, port + 1):
                udp = sockets.enter_context(socket.socket(type=socket.SOCK_DGRAM))
                udp.bind(("127.0.0.1", number))
            return port, port + 1


@pytest.fixture(scope="module")
def ports(tmp_path_factory):
    """Of a server that has no RTSP over TCP, and makes HLS on demand, for `cam` and `live/cam`."""
    folder = tmp_path_factory.mktemp("mediamtx")
    encode(folder, "-an", "-g", "10", "clip.flv")
    ports = dict(zip(("rtsp", "rtmp", "hls", "rtp", "rtcp"), [*free_ports(3), *free_udp_pair()]))
    settings = {f"{name}Address": f"127.0.0.1:{port}" for name, port in ports.items()} | {
        "rtspTransports": ["udp"], "webrtc": False, "srt": False, "hlsMuxerCloseAfter": "2s",
        "paths": {"all_others": {}}}
    (folder / "mediamtx.yml").write_text(json.dumps(settings))
    with contextlib.ExitStack() as processes:
        log = processes.enter_context(open(folder / "log", "w"))
        processes.enter_context(running([PROGRAM], cwd=folder, env={}, stdout=log))
        wait_for(lambda: "[HLS] listener opened" in (folder / "log").read_text()
                 and not is_free(ports["rtmp"]))
        for path in ("cam", "live/cam"):
            processes.enter_context(running(
                ["ffmpeg", "-nostdin", "-v", "error", "-re", "-stream_loop", "-1", "-i", "clip.flv",
                 "-c", "copy", "-f", "flv", f"rtmp://127.0.0.1:{ports['rtmp']}/{path}"],
                cwd=folder, env=None))
        wait_for(lambda: (folder / "log").read_text().count("is publishing") == 2)
        yield ports | {"log": folder / "log"}


def test_rtsp_over_udp_and_rtmp_are_sampled(ports, tmp_path):
    urls = {"udp": f"rtsp://127.0.0.1:{ports['rtsp']}/cam",
            "short": f"rtmp://127.0.0.1:{ports['rtmp']}/cam",
            "long": f"rtmp://127.0.0.1:{ports['rtmp']}/live/cam"}
    absent = {"absent": f"rtmp://127.0.0.1:{ports['rtmp']}/live/absent"}
    with watching(f"catalog={write_catalog(tmp_path, urls | absent)} sample=2") as readings:
        for name in urls:
            assert_video(readings.next(name))
        assert readings.next("absent")["status"] == "unreachable"


def test_rtmp_gives_a_key_frame_as_a_still(ports):
    with watching(f"uri=rtmp://127.0.0.1:{ports['rtmp']}/cam sample=0") as readings:
        reading = readings.next("127.0.0.1-cam")
        assert reading["status"] in DECODED and reading["motion"] is None, reading


@pytest.mark.patience(60)
def test_hls_on_demand_gives_video_at_every_poll_and_to_check(ports, tmp_path):
    def muxers(news):
        return ports["log"].read_text().count(f"[muxer cam] {news}")

    catalog = write_catalog(tmp_path, {"a": f"http://127.0.0.1:{ports['hls']}/cam/index.m3u8"})
    with watching(f"catalog={catalog} interval=9 sample=3") as readings:
        assert_video(readings.next("a"))
        assert_video(readings.next("a"))
    wait_for(lambda: muxers("destroyed") == muxers("created"))
    with running([BUILD / "tools/ldv", "cameras", "check", catalog, "--timeout", "100"], env=DIRECT,
                 stderr=subprocess.DEVNULL) as check:
        assert json.loads(check.stdout.readline())["status"] == "ok"
