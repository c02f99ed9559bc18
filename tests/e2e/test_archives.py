"""Video files, with the times at which they were recorded."""

import contextlib
import json
import os
import pty
import re
import subprocess
from datetime import datetime

import launch
import pytest
from camera_server import picture
from watch_command import WATCH, history, printed

EIGHT = datetime.fromisoformat("2026-03-02T08:00:00+00:00").timestamp()


@pytest.fixture(scope="module")
def film(tmp_path_factory):
    """Writes two seconds at five frames a second, so a reading is 1.8 s after their start."""
    folder = tmp_path_factory.mktemp("film")
    for number in range(10):
        (folder / f"{number}.jpg").write_bytes(picture(number))
    ffmpeg = ["ffmpeg", "-nostdin", "-v", "error"]
    subprocess.run([*ffmpeg, "-r", "5", "-i", "%d.jpg", "-pix_fmt", "yuv420p", "-preset",
                    "ultrafast", "a.mp4"], cwd=folder, check=True)

    def write(path, made=None):
        path.parent.mkdir(exist_ok=True)
        date = ["-metadata", f"creation_time={made}"] if made else []
        subprocess.run([*ffmpeg, "-i", folder / "a.mp4", "-c", "copy", *date, path], check=True)
        return path
    return write


def analysed(source):
    """Each reading's source, seconds after EIGHT and whether it is corrupt; and the warnings."""
    result = launch.run(f"ldvcamsrc {source} ! ldvcongestion model=none ! ldvenc ! fdsink")
    assert result.returncode == 0, result.stderr
    return [(reading["source"], round(reading["time"] - EIGHT, 3), reading["status"] == "corrupt")
            for reading in map(json.loads, result.stdout.splitlines())], result.stderr


@pytest.mark.parametrize("name, options, start", [
    ("2026-03-02_08-00-00.mp4", "", -EIGHT),
    ("2026-03-02_08-00-00.mp4", "start-time=auto", 0),
    ("2026-03-02_08-00-00.mp4", "start-time=auto timezone=America/New_York", 5 * 3600),
    ("2026-03-02_08-00-00.mp4", "start-time=2026-03-02T10:00 timezone=Europe/Paris", 3600),
    ("road.mp4", "start-time=auto timezone=America/New_York", 60),
    ("road.mkv", "start-time=auto", 60),
])
def test_a_video_is_dated(film, tmp_path, name, options, start):
    path = film(tmp_path / name, made="2026-03-02T08:01:00Z")
    assert analysed(f"uri={path} {options}")[0] == [(path.stem, round(start + 1.8, 3), False)]


def test_a_folder_of_videos_is_one_camera(film, tmp_path):
    folder = tmp_path / "bridge"
    film(folder / "a.mp4", made="2026-03-02T08:10:00Z")
    film(folder / "b.mp4")
    film(folder / "c_20260302_080000.mkv")
    film(folder / "d_20260302_080001.mp4")
    (folder / "e_20260302_080500.mp4").write_bytes((folder / "a.mp4").read_bytes()[:999])
    (folder / "notes.txt").touch()
    readings, warnings = analysed(f"uri={folder} start-time=auto")
    assert readings == [("bridge", time, time == 300) for time in (1.8, 2.8, 300, 601.8, 603.8)]
    assert 'b.mp4" has no time' in warnings and "e_20260302_080500.mp4: " in warnings
    assert analysed(f"catalog={tmp_path} start-time=auto")[0] == readings
    readings, _ = analysed(f"uri={folder} start-time=2026-03-02T08:00Z")
    assert [time for _, time, _ in readings] == [1.8, 3.8, 5.8, 7.8, 8]


def test_the_hour_that_comes_twice_is_told_apart(film, tmp_path):
    for name in ("01-59-00", "02-30-00", "02-30-00 (2)", "03-00-00"):
        film(tmp_path / f"2026-10-25_{name}.mp4")
    readings, _ = analysed(f"uri={tmp_path} start-time=auto timezone=Europe/Berlin")
    midnight = datetime.fromisoformat("2026-10-25T00:00:00+00:00").timestamp() - EIGHT
    assert [(time - midnight) // 60 for _, time, _ in readings] == [-1, 30, 90, 120]


def test_ldv_watch_stores_an_archive_once(film, tmp_path):
    folder, database = tmp_path / "bridge", tmp_path / "h.db"
    job = [*WATCH, folder, "--history", database, "--port", 0, "--timezone", "Europe/Paris",
           "--state-dir", tmp_path / "state", "--model", "none"]
    film(folder / "2026-03-02_09-01-00.mp4")
    assert "already has" not in launch.run(job).stderr
    first = history(database)
    film(folder / "2026-03-02_09-00-00.mp4")
    assert "already has" in launch.run(job).stderr
    assert [round(time - EIGHT, 3) for time, _, _ in history(database)] == [1.8, 61.8]
    assert history(database)[1:] == first
    film(folder / "north_2026-03-02_09-00-00.mp4")
    assert " catalog=" in printed(folder)


@pytest.mark.patience(60)
def test_a_second_analysis_doubles_no_jam(stills, tmp_path):
    folder, database = tmp_path / "bridge", tmp_path / "h.db"
    folder.mkdir()
    day = stills["clear"][:10] + stills["jam"][:12] + stills["clear"][10:20] + stills["jam"][12:24]
    for minute, still in enumerate(day):
        (folder / f"2026-03-02_08-{minute:02}.jpg").write_bytes(still)

    def analyse(state):
        launch.output([*WATCH, folder, "--history", database, "--port", 0, "--timezone", "UTC",
                       "--state-dir", tmp_path / state])
        return history(database), launch.output([WATCH[0], "export", database, "--jams"])

    readings, jams = analyse("state")
    assert len(readings) == len(day) and len(jams.splitlines()) == 3
    for state in ("state", "fresh"):
        readings_now, jams_now = analyse(state)
        assert readings_now == readings and len(jams_now.splitlines()) == 3, jams_now


def test_ldv_watch_shows_its_progress_on_a_terminal(film, tmp_path):
    """A still that is a pipe holds the archive up, after the first of three cameras."""
    for name in ("a", "b", "c"):
        (tmp_path / name).mkdir()
    for number in range(64):
        (tmp_path / f"a/2026-03-02_08-00-00.{number:03}.jpg").write_bytes(picture())
    os.mkfifo(tmp_path / "b/2026-03-02_09-00-00.jpg")
    film(tmp_path / "c/2026-03-02_10-00-00.mp4")
    terminal, theirs = pty.openpty()
    job = [*WATCH, tmp_path, "--port", 0, "--state-dir", tmp_path / ".state", "--model", "none"]
    with launch.running(job, stderr=theirs) as process, open(terminal, "rb", 0) as screen:
        os.close(theirs)
        shown = b""
        while not re.search(rb"\[#+ +\]  33%", shown):
            shown += screen.read(999)
        (tmp_path / "b/2026-03-02_09-00-00.jpg").write_bytes(picture())
        with contextlib.suppress(OSError):
            while more := screen.read(999):
                shown += more
        assert process.wait() == 0
    assert shown.endswith(b"\r\x1b[K")
