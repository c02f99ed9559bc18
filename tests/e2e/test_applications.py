"""The elements inside a media application: stock analysers, the examples, pictures and the log."""

import io
import itertools
import re
import resource
import shlex
import subprocess
import sys

import psutil
import pytest
from PIL import Image, ImageStat

import launch
from camera_server import DIRECT, Server, status
from launch import ROOT, wait_for
from view_server import serving

LDV = launch.BUILD / "tools/ldv"
SMALL = "video/x-raw,width=160,height=120,framerate=5/1"


def ranking(pipeline, op="average"):
    view = f"ldvwindow ! ldvf1 op={op} ! ldvnotifysink full=true"
    return [row["source"] for row in launch.json_lines(f"{pipeline} ! {view}")[-1]["rows"]]


def test_level_is_ranked():
    rooms = "".join(f"audiotestsrc num-buffers=20 volume={volume} ! level name={name} ! fakesink "
                    for name, volume in {"study": 0.01, "hall": 0.9, "yard": 0.1}.items())
    assert ranking(rooms + "ldvbussrc message=level value-field=rms.0") == ["hall", "yard", "study"]


def test_motioncells_is_ranked():
    doors = "".join(f"videotestsrc pattern={pattern} num-buffers={frames} ! {SMALL} ! videoconvert"
                    f" ! motioncells name={name} postallmotion=true ! fakesink "
                    for name, pattern, frames in [("back", "ball", 6), ("front", "ball", 20),
                                                  ("cellar", "black", 20)])
    assert ranking(doors + "ldvbussrc message=motion", "count") == ["front", "back"]


def test_the_regions_of_a_stock_tracker_are_ranked():
    video = f"videotestsrc pattern=checkers-8 num-buffers=4 ! {SMALL} ! videoconvert"
    assert ranking(f"{video} ! cvtracker ! ldvregions name=followed type=object ! fakesink"
                   f" {video} ! ldvregions name=empty ! fakesink"
                   " followed.readings ! m. empty.readings ! m. ldvmerge name=m"
                   ) == ["followed", "empty"]


@pytest.mark.parametrize("program", [[launch.BUILD / "docs/examples/readings"],
                                     [sys.executable, ROOT / "docs/examples/readings.py"]],
                         ids=["c", "python"])
def test_a_program_pushes_readings_and_gets_views_and_alerts(program):
    assert sorted(launch.output(program).splitlines()) == [
        "raised: attic, since 30 s", "warmest: attic, 35", "warmest: porch, 21.5"]


def road(frames, traffic=""):
    return f"ldvroadsrc num-buffers={frames} {traffic} ! {SMALL}"


def test_the_mosaic(tmp_path, monkeypatch):
    traffic = {"a": "", "jam": "density=0.9 speed=6", "c": "seed=1", "d": "seed=2"}
    launch.output(" ".join(f"{road(22, kind)} ! jpegenc ! avimux ! filesink location={name}"
                           for name, kind in traffic.items()), cwd=tmp_path)
    monkeypatch.setitem(launch.ENVIRONMENT, "LDV_VIDEO_SINK",
                        "jpegenc ! multifilesink location=mosaic.jpg")
    rows = launch.json_lines([ROOT / "pipelines/mosaic", *traffic], cwd=tmp_path)[-1]["rows"]
    assert (len(rows), rows[0]["source"]) == (4, "jam")
    mosaic = Image.open(tmp_path / "mosaic.jpg")
    labels = [mosaic.getpixel((x + 9, y + 340)) for y in (0, 360) for x in (0, 640)]
    assert [red > green for red, green, _ in labels] == [False, True, False, False]


@pytest.mark.patience(60)
def test_the_recorder_keeps_a_jam_from_ten_seconds_before(tmp_path):
    parts = [road(100), road(100, "density=0.9 speed=6"), road(150)]
    launch.output("concat name=c ! identity single-segment=true ! jpegenc ! matroskamux"
                  " ! filesink location=day.mkv " + " ".join(f"{part} ! c." for part in parts),
                  cwd=tmp_path)
    recorder = [sys.executable, ROOT / "docs/examples/recorder.py", "day.mkv"]
    assert launch.output(recorder, cwd=tmp_path) == "jam-1.mkv\n"
    readings = launch.json_lines([ROOT / "pipelines/video-file", "jam-1.mkv", "interval=2"],
                                 cwd=tmp_path)
    began = next(reading["time"] for reading in readings if reading.get("level") == "high")
    assert 8 <= began <= 12 and 35 < readings[-1]["time"] < 55


def colour_of(server, source):
    def fetch():
        with server.send("GET", f"/api/sources/{source}/picture", None) as response:
            return response.status == 200 and response.read()

    picture = Image.open(io.BytesIO(wait_for(fetch)))
    return picture.size, [round(mean / 255) for mean in ImageStat.Stat(picture).mean]


def test_ordinary_videos_have_their_pictures_on_the_dashboard():
    videos = {"red": "video/x-raw,format=BGRx,width=1280,height=720,framerate=5/1",
              "green": "video/x-raw,width=161,height=121,framerate=5/1,interlace-mode=interleaved",
              "blue": f"{SMALL} ! jpegenc"}
    sensors = "".join(f"videotestsrc is-live=true pattern={name} ! {caps} ! ldvcongestion"
                      f" name={name} interval=0.4 ! s.frames_{number} {name}.readings ! m. "
                      for number, (name, caps) in enumerate(videos.items()))
    with serving(upstream=sensors + "ldvmerge name=m") as server:
        assert [colour_of(server, name) for name in videos] == [
            ((640, 360), [1, 0, 0]), ((160, 120), [0, 1, 0]), ((160, 120), [0, 0, 1])]


def test_a_camera_s_video_is_shown_in_colour(tmp_path):
    launch.output(f"videotestsrc pattern=red num-buffers=9 ! {SMALL} ! jpegenc ! qtmux"
                  " ! filesink location=clip.mp4", cwd=tmp_path)
    with Server({"/clip.mp4": status(200, (tmp_path / "clip.mp4").read_bytes())}) as camera:
        (tmp_path / "cameras.csv").write_text(f"id,url\nred,{camera.url}/clip.mp4\n")
        with serving(upstream=f"ldvcamsrc catalog={tmp_path}/cameras.csv ! ldvcongestion name=c"
                     " ! s.frames c.readings", env=DIRECT) as server:
            assert colour_of(server, "red") == ((160, 120), [1, 0, 0])


def test_the_server_leaves_its_host_s_limit_on_descriptors_alone():
    limits = (1024, resource.getrlimit(resource.RLIMIT_NOFILE)[1])
    with serving(preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, limits)) as server:
        server.sources()
        assert psutil.Process(server.process.pid).rlimit(psutil.RLIMIT_NOFILE) == limits


def test_event_streams_leave_descriptors_for_other_requests():
    limits = (400, resource.getrlimit(resource.RLIMIT_NOFILE)[1])
    with serving(preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, limits)) as server:
        streams = [server.events() for _ in range(200 - 64)]
        assert "ulimit -n" in server.ask("/api/view/events").body["error"]
        assert server.ask("/healthz").status == 200
        for stream in streams:
            stream.close()


def log_until(pipeline, *wanted, level="ldv*:5"):
    """All that is logged until each of the patterns has been."""
    log = ""
    with launch.running(pipeline, env=DIRECT | {"GST_DEBUG": level, "GST_DEBUG_NO_COLOR": "1"},
                        stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) as process:
        for line in process.stderr:
            log += line
            if all(re.search(pattern, log) for pattern in wanted):
                return log
    pytest.fail(log)


def test_the_log_tells_of_a_camera_that_answers_404():
    with Server() as server:
        log_until(f"ldvcamsrc uri={server.url}/gone.jpg interval=0.05 ! ldvcongestion ! ldvwindow"
                  " ! ldvf1 ! ldvnotifysink", "ldvcamsrc .* polling camera",
                  "DEBUG +ldvcamsrc .* unreachable .*404", "ldvcongestion .* is unreachable: .*404",
                  "ldvwindow .* null-value")


@pytest.mark.parametrize("window, wanted", [
    ("where=city='Oslo'", "does not match .*city='Oslo'.* fields are source, value"),
    ("ttl=0.01", "older than ttl=0.01; the window is empty")])
def test_the_log_tells_why_a_window_is_empty(window, wanted):
    log_until(f"ldvtestsrc is-live=true sources=1 ! ldvwindow {shlex.quote(window)} ! ldvf1"
              " ! ldvnotifysink", f"ldvwindow .*{wanted}")


def test_no_secret_is_logged_at_any_level():
    with Server() as server:
        host = server.url.removeprefix("http://")
        uri = f"uri=http://me:hunter2@{host}/a?api_key=hunter2 headers=X-Key:hunter2"
        log = log_until(
            f"ldvcamsrc {uri} interval=0.05 user=me password=hunter2 ! ldvcongestion ! tee name=t"
            f" t. ! queue ! ldvwebhooksink uri=http://{host}/hunter2 headers=X-Key:hunter2"
            f" t. ! queue ! ldvmqttsink uri=mqtt://me:hunter2@{host}"
            " t. ! queue ! ldvserversink port=0 token=hunter2"
            f" ldvpollsrc {uri} interval=0.05 ! fakesink",
            "DEBUG +ldvcamsrc .*404", "DEBUG +ldvpollsrc .*404", "ldvwebhooksink .*501",
            level="ldv*:9")
    assert "hunter2" not in log


def test_each_element_has_a_category_and_its_source_opens_with_a_manual():
    listed = launch.output(["gst-launch-1.0", "--gst-debug-help"])
    promises = (ROOT / "tests/promises/promises.txt").read_text()
    names = set(re.findall(r"(?m)^(ldv\w+) in ", promises))
    assert len(names) > 20 and names <= set(re.findall(r"\bldv\w+|(?<=m)ldv\w+", listed))
    for source in ROOT.glob("elements/*/*.cpp"):
        text = source.read_text()
        if name := re.search(r'register_element<\w+>\(plugin, "(\w+)"', text):
            manual = list(itertools.takewhile(lambda line: line[:2] == "//", text.splitlines()))
            assert manual[0].startswith(f"// {name[1]}") and len(manual) >= 6, source


def test_an_error_names_the_line_that_threw_it():
    message = launch.error("ldvtestsrc ! ldvwindow ! ldvf1 op=nonsense ! fakesink")
    file, line = re.search(r"(\S+\.cpp)\((\d+)\): ", message).groups()
    around = (launch.BUILD / file).read_text().splitlines()[int(line) - 2:int(line) + 1]
    assert "unknown operator" in "".join(around)


@pytest.mark.parametrize("before", [True, False])
def test_the_command_can_be_verbose(before):
    with Server({"/": status(200, b"id,url\na,http://127.0.0.1/a.jpg\n")}) as server:
        words = ["cameras", "list", f"{server.url}/?api_key=hunter2"]
        words.insert(0 if before else len(words), "--verbose")
        result = subprocess.run([LDV, *words], env=DIRECT, text=True, capture_output=True)
    assert re.fullmatch(r"DEBUG: GET from 127.0.0.1:\d+: HTTP 200", result.stderr.splitlines()[0])
    assert "hunter2" not in result.stderr


def test_a_verbose_command_shows_its_elements_log(tmp_path):
    with Server() as server:
        log_until([LDV, "watch", "--verbose", f"{server.url}/a.jpg", "--port", launch.free_port(),
                   "--state-dir", tmp_path], "ldvcamsrc .* polling camera", level="")
