"""From cameras to a ranking: the line on the README's first screen."""

import collections
import csv
import http.server
import json
import signal
import threading
from pathlib import Path

import launch
import pytest

CAMERAS = ["a", "b", "jammed", "d", "e"]
CLEAR_PICTURES = 20


def replay(notifications):
    """The client's copy after each notification."""
    copy = {}
    for notification in notifications:
        copy |= {row["source"]: row["value"] for row in notification["set"]}
        for source in notification["removed"]:
            del copy[source]
        yield dict(copy)


def test_the_camera_that_jams_is_named(data, tmp_path):
    stills = collections.defaultdict(list)
    with open(data / "seattle-i5/labels.csv") as labels:
        for row in csv.DictReader(labels):
            stills[row["level"]].append(data / "seattle-i5/stills" / f"{row['name']}.jpg")
    served = collections.Counter()

    class Cameras(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            camera = self.path[1:]
            served[camera] += 1
            jam = camera == "jammed" and served[camera] > CLEAR_PICTURES
            pictures = stills["high" if jam else "low"]
            turn = served[camera] + (0 if jam else 10 * CAMERAS.index(camera))
            self.send_response(200)
            self.end_headers()
            self.wfile.write(pictures[turn % len(pictures)].read_bytes())

        def log_message(self, *_):
            pass

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Cameras) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        catalogue = tmp_path / "cameras.csv"
        catalogue.write_text("id,url\n" + "".join(
            f"{camera},http://127.0.0.1:{server.server_port}/{camera}\n" for camera in CAMERAS))
        line = (f"ldvcamsrc catalog={catalogue} interval=0.2 ! ldvcongestion ! ldvwindow ttl=1.5"
                " ! ldvf1 op=average ! ldvf2 op=top:20% ! ldvnotifysink delta=0.05")
        with launch.running(line) as process:
            copies = replay(map(json.loads, process.stdout))
            first_jam = next(copy for copy in copies if max(copy.values(), default=0) > 0.55)
        server.shutdown()
    assert list(first_jam) == ["jammed"]
    assert served["jammed"] > CLEAR_PICTURES


@pytest.mark.patience(60)
def test_the_jammed_cameras_of_a_real_city_are_named(data, tmp_path):
    """Each camera shows twelve stills from a cold start: a jam if it has one, or a clear road."""
    with open(data / "city-stills/labels.csv") as table:
        labels = {(row["camera"], row["file"]): row["model_label"] for row in csv.DictReader(table)}
    shows, jammed = {}, set()
    for folder in filter(Path.is_dir, (data / "city-stills").iterdir()):
        files = sorted(folder.iterdir())
        for wanted in ("clear", "jam"):
            for first in range(len(files) - 11):
                run = files[first:first + 12]
                if all(labels.get((folder.name, file.name)) == wanted for file in run[4:]):
                    shows[folder.name] = run
                    jammed |= {folder.name} if wanted == "jam" else set()
                    break
    served = collections.Counter()

    class Cameras(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            camera = self.path[1:]
            self.send_response(200)
            self.end_headers()
            self.wfile.write(shows[camera][min(served[camera], 11)].read_bytes())
            served[camera] += 1

        def log_message(self, *_):
            pass

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Cameras) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        (tmp_path / "cameras.csv").write_text("id,url\n" + "".join(
            f"{camera},http://127.0.0.1:{server.server_port}/{camera}\n" for camera in shows))
        line = ("ldvcamsrc catalog=cameras.csv interval=0.4 ! ldvcongestion ! ldvwindow ttl=600"
                " ! ldvf1 op=average ! ldvf2 op=top:20% ! ldvnotifysink delta=0.05 location=out")
        with launch.running(line, cwd=tmp_path) as process:
            launch.wait_for(lambda: min(served[camera] for camera in shows) > 12)
            process.send_signal(signal.SIGINT)
            process.wait()
        server.shutdown()
    *_, worst = replay(map(json.loads, (tmp_path / "out").read_text().splitlines()))
    assert len(worst) >= 7 and worst.keys() <= jammed and len(jammed) < len(shows) / 2


@pytest.fixture(scope="module")
def city(tmp_path_factory):
    """Five folders of simulated stills. In one, the last eight show a jam."""
    folder = tmp_path_factory.mktemp("city")
    for seed, camera in enumerate(CAMERAS):
        (folder / camera).mkdir()
        for first, count, density in [(0, 12, 0.1), (12, 8, 0.9 if camera == "jammed" else 0.1)]:
            launch.output(f"ldvroadsrc seed={seed} density={density} num-buffers={count}"
                          f" ! video/x-raw,framerate=1/{30 + first} ! jpegenc"
                          f" ! multifilesink index={first} location={folder / camera}/%d.jpg")
    catalogue = folder / "cameras.csv"
    catalogue.write_text("id,url,name\n" + "".join(f"{c},{c},Road {c}\n" for c in CAMERAS))
    return catalogue


def test_most_congested(city):
    lines = launch.json_lines([launch.ROOT / "pipelines/most-congested", city])
    assert {row["name"] for line in lines for row in line["set"]} == {"Road jammed"}
    assert lines[0]["time"] >= 12 * 30


def test_building_up(city):
    lines = launch.json_lines([launch.ROOT / "pipelines/building-up", city])
    rise, source = max((row["value"], row["source"]) for line in lines for row in line["set"])
    assert source == "jammed" and rise > 0.3


@pytest.mark.parametrize("text, cause", [(None, "No such file"), ("id,name\n1,North\n", "url")])
def test_a_bad_catalogue_ends_with_its_cause(tmp_path, text, cause):
    catalogue = tmp_path / "cameras.csv"
    if text:
        catalogue.write_text(text)
    message = launch.error([launch.ROOT / "pipelines/most-congested", catalogue])
    assert "cameras.csv" in message and cause.lower() in message.lower()


@pytest.mark.patience(60)
def test_a_tee_prerolls_every_time_behind_decodebin(tmp_path):
    video = tmp_path / "road.avi"
    launch.output("ldvroadsrc num-buffers=22 ! video/x-raw,framerate=5/1 ! jpegenc ! avimux"
                  f" ! filesink location={video}")
    for _ in range(5 if launch.SANITIZED else 30):
        lines = launch.json_lines(
            f"filesrc location={video} ! decodebin ! ldvcongestion ! ldvwindow ! tee name=t"
            " t. ! queue ! ldvf1 op=count ! ldvnotifysink"
            " t. ! queue ! ldvf1 ! ldvf2 op=above:2 ! ldvnotifysink")
        assert [row["value"] for line in lines for row in line["set"]] == [1]
