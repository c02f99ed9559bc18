"""sample=0 and sample-above: one key frame of a video, as a still."""

import io
import random
import subprocess

import numpy
import pytest
from camera_server import (DIRECT, Server, camera, hang, picture, status, watching,
                           write_catalog)
from launch import running
from PIL import Image
from test_camera_streams import DECODED, PARTS, encode, endless, mjpeg, rtsp_server
from watch_command import printed

FFMPEG = ["ffmpeg", "-nostdin", "-v", "error"]
HLS = ["-hls_time", "2", "-hls_list_size", "0"]


def ranged(read, sent=None):
    """Serves what `read()` gives, and appends the size of each answer to `sent`."""
    def serve(handler):
        body, code = read(), 200
        if handler.headers["Range"]:
            first, last = map(int, handler.headers["Range"].removeprefix("bytes=").split("-"))
            body, code = body[first:last + 1], 206
        if sent is not None:
            sent.append(len(body))
        handler.answer(code, body)
    return serve


@pytest.fixture(scope="module")
def noise(tmp_path_factory):
    """Four seconds in two groups, with sound first. No frame is like another, or compresses."""
    path = tmp_path_factory.mktemp("noise") / "noise.mkv"
    subprocess.run([*FFMPEG, "-f", "lavfi", "-i", "sine=d=4", "-f", "rawvideo", "-pix_fmt", "gray",
                    "-s", "400x300", "-r", "5", "-i", "-", "-map", "0", "-map", "1", "-c:a", "aac",
                    "-pix_fmt", "yuv420p", "-preset", "ultrafast", "-qp", "10", "-g", "10", path],
                   input=random.Random(0).randbytes(400 * 300 * 20), check=True)
    return path


def jpegs(uri, count, folder):
    with running(f"ldvcamsrc uri={uri} sample=0 interval=0.1 timeout=100 num-buffers={count} "
                 f"! image/jpeg ! multifilesink location={folder}/%d.jpg", env=DIRECT) as process:
        assert process.wait() == 0
    return [(folder / f"{number}.jpg").read_bytes() for number in range(count)]


def number_of_frame(jpeg):
    """In `noise`."""
    frames = numpy.frombuffer(random.Random(0).randbytes(400 * 300 * 20), "u1").reshape(20, -1)
    pixels = numpy.asarray(Image.open(io.BytesIO(jpeg)).convert("L")).ravel()
    likeness = [numpy.corrcoef(frame, pixels)[0, 1] for frame in frames]
    assert max(likeness) > 0.99
    return numpy.argmax(likeness)


@pytest.mark.parametrize("options", [
    [], ["-hls_segment_type", "fmp4"], ["-hls_flags", "single_file"],
    ["-hls_enc", "1", "-hls_enc_key", "0123456789abcdef", "-hls_enc_iv", "fedcba9876543210"],
], ids=["ts", "fmp4", "ranges", "aes"])
def test_of_hls_little_more_than_the_newest_key_frame_is_fetched(noise, tmp_path, options):
    subprocess.run([*FFMPEG, "-i", noise, "-c", "copy", *HLS, *options, "live.m3u8"], cwd=tmp_path,
                   check=True)
    sent = []
    routes = {f"/{path.name}": ranged(path.read_bytes, sent) for path in tmp_path.iterdir()}
    with Server(routes) as server:
        assert number_of_frame(jpegs(f"{server.url}/live.m3u8", 1, tmp_path)[0]) == 10
    assert max(sent) < noise.stat().st_size / 2 * 0.4


@pytest.mark.parametrize("name, options", [
    ("index-last.mp4", []), ("index-first.mp4", ["-movflags", "faststart"]), ("a.flv", []),
    ("a.mkv", []), ("a.ts", []), ("mpeg4.avi", ["-c:v", "mpeg4", "-q:v", "1"]),
])
def test_a_replaced_clip_is_asked_for_by_the_size_of_its_last_key_frame(noise, tmp_path, name,
                                                                        options):
    clips, sent = [], []
    for start in ("0", "2.1"):
        subprocess.run([*FFMPEG, "-y", "-ss", start, "-i", noise, "-map", "0", "-c", "copy",
                        *options, tmp_path / name], check=True)
        clips.append((tmp_path / name).read_bytes())
    whole = len(clips[0])

    def serve(handler):
        starts_poll = (handler.headers["Range"] or "bytes=0-").startswith("bytes=0-")
        if len(clips) == 2 and starts_poll and (tmp_path / "0.jpg").exists():
            sent.clear()
            del clips[0]
        ranged(lambda: clips[0], sent)(handler)

    with Server({"/": serve}) as server:
        first, second = map(number_of_frame, jpegs(server.url, 2, tmp_path))
    assert first == 0 and second >= 10
    assert max(sent) < whole / 4


def test_servers_that_ignore_or_refuse_a_range_still_give_the_key_frame(noise, tmp_path):
    subprocess.run([*FFMPEG, "-i", noise, "-c", "copy", tmp_path / "a.mp4"], check=True)
    clip, stream = (tmp_path / "a.mp4").read_bytes(), noise.read_bytes()

    def refusing(handler):
        handler.answer(*((416,) if handler.headers["Range"] else (200, stream)))

    def never_ends(handler):
        handler.answer(200, stream[:len(stream) // 2], {"Content-Length": len(stream)})
        hang(handler)

    routes = {"/ignores": status(200, clip), "/refuses": refusing, "/is-cut-off": never_ends}
    with Server(routes) as server:
        for path in routes:
            assert number_of_frame(jpegs(server.url + path, 1, tmp_path)[0]) == 0, path


@pytest.mark.patience(60)
def test_every_kind_of_stream_gives_stills(tmp_path):
    encode(tmp_path, "-t", "4", "a.flv")
    clip = (tmp_path / "a.flv").read_bytes()
    routes = {"/mjpeg": mjpeg(PARTS["proper"], 1, then=hang), "/endless": endless(clip),
              "/clip": status(200, clip), "/still": camera, "/cut": status(200, clip[:999])}
    with Server(routes) as server, rtsp_server() as port:
        urls = {name: server.url + name for name in routes}
        urls |= {"rtsp": f"rtsp://127.0.0.1:{port}/video", "file": tmp_path / "a.flv"}
        with watching(f"catalog={write_catalog(tmp_path, urls)} sample=0") as readings:
            assert readings.next("/cut")["status"] == "corrupt"
            for name in urls.keys() - {"/cut"}:
                reading = readings.next(name)
                assert reading["status"] in DECODED - {"ok"} and reading["motion"] is None, reading
            # The same address may turn into a camera of another kind.
            server.routes["/clip"] = lambda handler: handler.answer(200, picture(handler.count))
            assert readings.next("/clip")["status"] in DECODED


@pytest.fixture(scope="module")
def segments(tmp_path_factory):
    """Of one view: while it is clear, in a jam, and after that."""
    def film(traffic, count):
        folder = tmp_path_factory.mktemp("segments")
        with running(f"ldvroadsrc {traffic} num-buffers={count * 20} "
                     "! video/x-raw,format=I420,width=320,height=240,framerate=5/1 ! fdsink",
                     text=False) as road:
            subprocess.run([*FFMPEG, "-f", "rawvideo", "-s", "320x240", "-r", "5", "-i", "-",
                            "-preset", "ultrafast", "-g", "20", "-f", "segment", "-segment_time",
                            "4", "%02d.ts"], stdin=road.stdout, cwd=folder, check=True)
        return [path.read_bytes() for path in sorted(folder.iterdir())]
    clear = film("density=0.1", 8)
    return {"clear": clear[:6], "jam": film("density=0.9 speed=3", 2), "after": clear[6:]}


@pytest.mark.patience(60)
def test_video_is_read_only_while_the_value_is_high(segments):
    scene = "clear"

    def playlist(handler):
        handler.answer(200, f"#EXTM3U\n#EXT-X-MEDIA-SEQUENCE:{handler.count + 9}\n#EXTINF:4,\n"
                       f"segment?{scene}-{handler.count}\n".encode())

    def segment(handler):
        name, number = handler.path.partition("?")[2].split("-")
        ranged(lambda: segments[name][int(number) % len(segments[name])])(handler)

    def until(holds):
        while not holds(reading := readings.next("127.0.0.1", {"ok"})):
            pass
        return reading

    with Server({"/live": playlist, "/segment": segment}) as server:
        with watching(f"uri={server.url}/live sample=4 sample-above=0.4") as readings:
            assert until(bool)["motion"] is None
            assert all(request.headers["Range"] for request in server.requests["/segment"])
            learned = len(readings.seen)
            scene = "jam"
            assert until(lambda reading: reading["value"] > 0.4)["motion"] is None
            assert until(lambda reading: reading["motion"] is not None)["level"] == "high"
            scene = "after"
            assert until(lambda reading: reading["value"] <= 0.4)["motion"] is not None
            until(lambda reading: reading["motion"] is None)
    assert {reading["status"] for reading in readings.seen[learned:]} == {"ok"}


def test_ldv_watch_takes_both_settings():
    line = printed("--uri=a", "--sample=0", "--sample-above=0.3")
    assert " sample=0 sample-above=0.3 " in line
    usa = printed("usa")
    assert " sample-above=0." in usa
    assert " sample-above=-1 " in printed("usa", "--sample-above=-1")
