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
    assert reading == {"source": "a jam.avi", "seq": 1, "time": 2.9, "topic": "traffic",
                       "level": "medium", "status": "ok"}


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
