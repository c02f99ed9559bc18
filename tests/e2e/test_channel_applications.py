"""The two applications in pipelines/: what they mail, and how they stop and start again."""

import contextlib
import re
import shutil
import subprocess
import time
import urllib.parse
from pathlib import Path

import launch
import pytest
from channel_service import fetch, sql, started
from launch import wait_for

pytestmark = pytest.mark.patience(120)

JAMS = launch.ROOT / "pipelines/jams-near-me"
VACCINE = launch.ROOT / "pipelines/vaccine-appointments"
NO_SERVER = 'AT "smtp://127.0.0.1:1" WITH {"from": "a@example.org", "site": "http://127.0.0.1:0"}'


def variables(database, **more):
    return launch.ENVIRONMENT | {"LDV_DATABASE": str(database), "LDV_BUILD": str(launch.BUILD),
                                 **more}


def processes_of(database):
    """Each program that an application starts inherits the variable."""
    found = []
    for process in Path("/proc").glob("[0-9]*"):
        with contextlib.suppress(OSError):
            if f"LDV_DATABASE={database}\0".encode() in (process / "environ").read_bytes():
                found.append((process / "comm").read_text().strip())
    return found


@contextlib.contextmanager
def application(script, database):
    """On leaving it gets SIGTERM, and none of its programs may stay."""
    with started([script], env=variables(database)) as running:
        yield running
    wait_for(lambda: not processes_of(database))


def ask_on_the_site(running, path, **fields):
    site = running.says(r"its pages are at (\S+)")[1]
    earlier = len(re.findall("/confirm/", running.said))
    data = urllib.parse.urlencode(fields | {"e-mail": "user@example.org"}).encode()
    assert fetch(site + path, data)[0] == 200
    links = wait_for(lambda: re.findall(r"http\S+/confirm/\w+", running.said)[earlier:])
    assert "carried out" in fetch(links[0], b"")[1]


def test_the_jams_application(tmp_path):
    with application(JAMS, tmp_path / "db") as running:
        ask_on_the_site(running, "channels/JamsNearMe", latitude=29.97, longitude=-39.33, km=1)
        running.says(r"road: Harbour Bridge\ntraffic: jammed\nkm_away: 0")
        assert "Ring Road" not in running.said


def test_the_jams_application_ends_a_jam_that_was_open_when_it_stopped(tmp_path):
    def film(hour, *densities):
        """Replaces the camera's recording with ten minutes of stills for each density."""
        shutil.rmtree(tmp_path / "road", ignore_errors=True)
        (tmp_path / "road").mkdir()
        for tens, density in enumerate(densities):
            launch.output(f"ldvroadsrc num-buffers=10 density={density} speed={110 * (1 - density)}"
                          " ! video/x-raw,width=320,height=240,framerate=1/7 ! jpegenc"
                          f" ! multifilesink location=road/2026-01-01T{hour}-{tens}%d-00Z.jpg",
                          cwd=tmp_path)

    def state_after_a_run():
        with started([JAMS, tmp_path / "cameras.csv"],
                     env=variables(tmp_path / "db", LDV_MAIL_BROKER=NO_SERVER)) as running:
            running.process.wait()
        return sql(tmp_path / "db", "SELECT state FROM Alerts")

    (tmp_path / "cameras.csv").write_text("id,url,lat,lon\nbridge,road,50,10\n")
    film(10, 0.1, 0.95)
    assert state_after_a_run() == [{"state": "raised"}]
    film(11, 0.1, 0.1)
    assert state_after_a_run() == [{"state": "cleared"}]


def test_the_vaccine_application_and_its_second_start(tmp_path):
    with application(VACCINE, tmp_path / "db") as running:
        ask_on_the_site(running, "datasets/Patients", id=222, latitude=50, longitude=10)
        ask_on_the_site(running, "channels/StationsForMe", patient=222, eligibility="everyone")
        ask_on_the_site(running, "channels/AllStationsNearAddress", latitude=50, longitude=10, km=7)
        running.says(r"Example Street\nplaces: \d+\nkm_away: ")
        running.says(r"Example Street\neligible: .*\nplaces: ")

    # The mail server and the pages are on other ports this time.
    with application(VACCINE, tmp_path / "db") as running:
        site = running.says(r"its pages are at (\S+)")[1]
        assert fetch(site + "publish", b"e-mail=manager@example.org")[0] == 200
        assert "Add to Openings" in fetch(running.says(r"http\S+/publish/\w+")[0])[1]
        assert len(sql(tmp_path / "db", "SELECT id FROM ldv_subscriptions")) == 2


@pytest.mark.parametrize("broker, moment", [
    ("", "Mail is printed"), (NO_SERVER, "The database is"), (NO_SERVER, "its pages are at")],
    ids=["before-the-script", "while-it-starts", "while-it-runs"])
def test_signals_at_an_awkward_moment_leave_nothing_running(tmp_path, broker, moment):
    with launch.running([VACCINE], stderr=subprocess.STDOUT,
                        env=variables(tmp_path / "db", LDV_MAIL_BROKER=broker)) as process:
        assert any(moment in line for line in process.stdout)
        while process.poll() is None:
            process.terminate()
            time.sleep(0.0005)
        wait_for(lambda: not processes_of(tmp_path / "db"))
