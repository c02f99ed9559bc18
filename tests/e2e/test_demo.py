"""scripts/demo, on the build that is being tested."""

import json
import os
import signal
import subprocess
from urllib.request import urlopen

import pytest

import launch

DEMO = launch.ROOT / "scripts/demo"


@pytest.fixture(autouse=True)
def ready_build(monkeypatch):
    monkeypatch.setitem(launch.ENVIRONMENT, "LDV_BUILD", str(launch.BUILD))


@pytest.mark.patience(120)
def test_the_simulated_city_says_so_and_its_first_jam_is_ranked():
    with launch.running([DEMO], stderr=subprocess.PIPE, start_new_session=True) as demo:
        try:
            assert "SIMULATED" in demo.stderr.readline()
            dashboard = next(line.split()[1] for line in demo.stderr if "Dashboard:" in line)
            rows = (row for line in demo.stdout for row in json.loads(line)["set"])
            jam = next(row for row in rows if row["value"] > 0.8)
            assert jam["name"] in ("Harbour Bridge", "Tunnel Approach", "Ring Road North")
            with urlopen(f"{dashboard}api/sources/{jam['source']}/picture") as picture:
                assert picture.headers["Content-Type"] == "image/jpeg"
        finally:
            os.killpg(demo.pid, signal.SIGINT)
        assert demo.wait() == 0


def test_a_folder_a_video_and_a_catalogue(tmp_path):
    (tmp_path / "my stills").mkdir()
    road = "ldvroadsrc num-buffers=16 ! video/x-raw,width=320,height=240,framerate=5/1 ! jpegenc"
    launch.output(f"{road} ! multifilesink 'location=my stills/%d.jpg'", cwd=tmp_path)
    launch.output(f"{road} ! avimux ! filesink location=road.avi", cwd=tmp_path)
    (tmp_path / "Cameras.CSV").write_text("id,url\na,my stills\nb,road.avi\n")
    for argument, count in (("my stills", 1), ("road.avi", 1), ("Cameras.CSV", 2)):
        changes = launch.json_lines([DEMO, argument], cwd=tmp_path)
        assert len({row["source"] for change in changes for row in change["set"]}) == count


def test_an_argument_that_does_not_exist():
    assert '"nowhere.csv" does not exist' in launch.error([DEMO, "nowhere.csv"])
