"""Video through the scripts and the example programs."""

import csv
import json
import sys

import pytest

import launch
from launch import ROOT


@pytest.fixture(scope="module")
def jam(tmp_path_factory):
    file = tmp_path_factory.mktemp("video") / "a jam.avi"
    launch.output("ldvroadsrc density=0.9 speed=6 num-buffers=30"
                  " ! video/x-raw,width=320,height=240,framerate=10/1"
                  f" ! jpegenc ! avimux ! filesink 'location={file}'")
    return file


@pytest.fixture
def no_window(monkeypatch):
    sinks = ["dfbvideosink", "glimagesink", "kmssink", "waylandsink", "ximagesink", "xvimagesink"]
    monkeypatch.setitem(launch.ENVIRONMENT, "GST_PLUGIN_FEATURE_RANK",
                        ",".join(f"{sink}:NONE" for sink in sinks))


def test_the_script_for_a_video_file(jam):
    [reading] = launch.json_lines([ROOT / "pipelines/video-file", jam, "high-threshold=1"])
    assert reading.pop("value") >= 0.65
    assert reading.pop("occupancy") > reading.pop("motion") > 0
    assert reading.pop("carriageway") in ("up", "down")
    assert reading.pop("vehicles") > 20 and reading.pop("flow") > 0
    assert reading == {"source": "a jam.avi", "seq": 1, "time": 2.9, "topic": "traffic",
                       "level": "medium", "status": "ok", "speed": None, "stopped": 0}


@pytest.mark.parametrize("coding", ["identity", "jpegenc"])
def test_each_vehicle_is_a_region_of_interest(coding):
    decoding = "jpegdec" if coding == "jpegenc" else "identity"
    line = ("ldvroadsrc num-buffers=50 ! video/x-raw,width=640,height=480,framerate=10/1"
            f" ! {coding} ! ldvcongestion name=c attach-regions={{}} ! {decoding}"
            " ! ldvregions type=vehicle name=regions ! ldvenc ! fdsink"
            " c.readings ! ldvenc ! fdsink")
    found = {one["source"]: one for one in launch.json_lines(line.format("true"))}
    assert found["regions"]["value"] == pytest.approx(found["c"]["vehicles"], rel=0.3)
    found = {one["source"]: one for one in launch.json_lines(line.format("false"))}
    assert found["regions"]["value"] == 0 < found["c"]["vehicles"]


@pytest.mark.parametrize("zones, distances, cause", [
    ("auto", "up:7,50,7,50", "names no zone"),
    ("a:0,0,1,0,1,1", "a:7,50,7,50", "four corners"),
    ("a:0,0,1,1,1,0,0,1", "a:7,50,7,50", "four corners"),
    ("a:0,0,1,0,1,1,0,1", "a:7,50,7", "four lengths"),
    ("a:0,0,1,0,1,1,0,1", "a:7,50m,7,50", "no number"),
    ("a:0,0,1,0,1,1,0,1", "a:7,50,7,7", "longer than the other three")])
def test_distances_that_cannot_be_are_refused(zones, distances, cause):
    assert cause in launch.error(f"ldvroadsrc ! ldvcongestion zones={zones} distances={distances}"
                                 " ! fakesink")


def test_a_camera_has_its_own_distances_and_keeps_its_own_speed(jam, tmp_path):
    zone = '"out:0.479,0.656,0.746,0.666,0.639,0.400,0.515,0.398"'
    (tmp_path / "cameras.csv").write_text(
        "id,url,zones,distances,speed\n"
        f'a,{jam},{zone},"out:10.8,50,10.8,50",80\nb,{jam},{zone},,80\nc,{jam},{zone},out:1,80\n')
    (tmp_path / "o.json").write_text('{"b": {"distances": "out:21.6,100,21.6,100"}}')
    run = launch.run("ldvcamsrc catalog=cameras.csv overrides=o.json ! ldvcongestion ! ldvenc"
                     " ! filesink location=out.jsonl", cwd=tmp_path)
    assert run.returncode == 0
    found = {one["source"]: one for one in map(json.loads, open(tmp_path / "out.jsonl"))}
    assert found["a/out"]["speed"] == 80
    assert found["a/out"]["ldv.speed"] == pytest.approx(6, abs=1.5)
    assert found["b/out"]["ldv.speed"] == pytest.approx(2 * found["a/out"]["ldv.speed"], abs=0.2)
    assert found["c/out"]["ldv.speed"] is None


def test_the_script_for_a_webcam(monkeypatch):
    monkeypatch.setitem(launch.ENVIRONMENT, "LDV_VIDEO_SINK", "fakesink")
    monkeypatch.setitem(launch.ENVIRONMENT, "LDV_VIDEO_SOURCE",
                        "ldvroadsrc is-live=true ! video/x-raw,framerate=5/1 ! jpegenc")
    with launch.running([ROOT / "pipelines/webcam"]) as webcam:
        reading = json.loads(webcam.stdout.readline())
    assert (reading["source"], reading["level"]) == ("webcam", "low")
    assert reading["time"] > 1e9


def test_the_c_example(jam, no_window):
    player = launch.BUILD / "docs/examples/player"
    assert launch.output([player, jam]).startswith("2.9 s: high (0.")
    assert launch.error([player, "missing.avi"])


def test_the_python_example(jam, no_window):
    lines = launch.output([sys.executable, ROOT / "docs/examples/player.py", jam]).splitlines()
    assert lines == ["0.0 s: learning", "1.9 s: high"]


@pytest.mark.patience(60)
def test_real_clips_get_their_labelled_levels(data):
    with open(data / "seattle-i5/labels.csv", newline="") as file:
        labels = list(csv.DictReader(file))[100::4]
    right = 0
    for row in labels:
        clip = data / "seattle-i5/clips" / f"{row['name']}.avi"
        level = launch.json_lines([ROOT / "pipelines/video-file", clip])[-1]["level"]
        assert {level, row["level"]} != {"low", "high"}
        right += level == row["level"]
    assert right >= 0.85 * len(labels)


@pytest.mark.parametrize("source", ["ldvcamsrc uri=.",
                                    "multifilesrc location=%d.jpg caps=image/jpeg"])
def test_jpeg_of_no_stated_size_passes_on_to_a_decoder(source, tmp_path):
    launch.output("ldvroadsrc num-buffers=2 ! video/x-raw,width=320,height=240,framerate=1/30"
                  " ! jpegenc ! multifilesink location=%d.jpg", cwd=tmp_path)
    launch.output(f"{source} ! ldvcongestion ! jpegdec ! ldvoverlay ! filesink location=raw",
                  cwd=tmp_path)
    assert (tmp_path / "raw").stat().st_size == 2 * 320 * 240 * 3 // 2
