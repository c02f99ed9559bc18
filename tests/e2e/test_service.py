"""ldv watch when it is killed, and when its outputs, its disk, its clock or its catalogue fail."""

import fcntl
import itertools
import json
import os
import random
import signal
import socket
import subprocess
import time
import urllib.request
from pathlib import Path

import launch
import pytest
from camera_server import Server, status
from launch import wait_for
from receivers import Broker, Receiver, without_repeats
from test_history import export
from watch_command import WATCH, history, watching

pytestmark = pytest.mark.patience(60)

KILLS = int(os.environ.get("LDV_KILLS", 6))  # scripts/bench kills sets more.
AT_ONCE = ["--f1", "current", "--for", 0, "--clear-for", 0]


class City(Server):
    """Its cameras are jammed for four pictures in every eight. /list is their catalogue."""

    def __init__(self, stills, folder):
        super().__init__({"/camera": self.picture, "/list": self.catalogue})
        self.stills, self.state = stills, folder / "state"
        self.ids = lambda _: ["a"]
        self.turns = {}
        self.job = [f"{self.url}/list", "--interval", 0.2, "--timeout", 100, "--port", 0,
                    "--state-dir", self.state]

    def picture(self, handler):
        turn = next(self.turns.setdefault(handler.path, itertools.count()))
        scene = "jam" if turn > 8 and turn % 8 < 4 else "clear"
        handler.answer(200, self.stills[scene][turn % 150])

    def catalogue(self, handler):
        rows = (f"{name},{self.url}/camera?{name}\n" for name in self.ids(handler.count))
        handler.answer(200, f"id,url\n{''.join(rows)}".encode())

    def let_poll(self, count):
        wanted = len(self.requests["/camera"]) + count
        wait_for(lambda: len(self.requests["/camera"]) >= wanted)


@pytest.fixture
def city(stills, tmp_path):
    with City(stills, tmp_path) as server:
        yield server


def get(process, route):
    with urllib.request.urlopen(process.dashboard + route) as answer:
        return json.load(answer)


def preloading(library, **variables):
    earlier = launch.ENVIRONMENT.get("LD_PRELOAD", "")
    return launch.ENVIRONMENT | variables | {"LD_PRELOAD": f"{earlier} {library}"}


def stop(process):
    process.send_signal(signal.SIGTERM)
    assert process.wait() == 0


@pytest.mark.patience(60 + 10 * KILLS)
def test_however_often_it_is_killed_each_receiver_gets_each_alert_in_order(city, tmp_path):
    dice, printed = random.Random(1), []
    city.ids = lambda _: "abc"
    with (Receiver(delay=0.25) as receiver, Broker(tmp_path) as broker,
          broker.start().recording("ldv/alert/#") as published):
        job = [*city.job, "--f1", "current", "--for", 0.1, "--clear-for", 0.1, "--alerts",
               "--history", tmp_path / "h.db", "--webhook", receiver.start().uri,
               "--mqtt", broker.uri]
        with watching(*job) as process:  # The cameras are learned.
            printed.append(process.stdout.readline())
            stop(process)
            printed += process.stdout
        for _ in range(KILLS):
            with launch.running([*WATCH, *job], stderr=subprocess.DEVNULL) as process:
                city.let_poll(max(0, dice.randrange(-6, 24)))
                time.sleep(dice.random() * 0.3)
                process.kill()
                printed += process.stdout
        receiver.delay = 0
        with watching(*job) as process:
            printed.append(process.stdout.readline())
            stop(process)
            printed += process.stdout
        posted = without_repeats(receiver.accepted)
        wait_for(lambda: len(without_repeats(published)) >= len(posted))

    ids = [alert["id"] for alert in posted]
    assert ids == [alert["id"] for alert in without_repeats(published)]
    # Standard output misses what a kill cuts off, and has nothing twice.
    shown = [json.loads(line)["id"] for line in printed]
    assert shown == [each for each in ids if each in shown]
    for camera in "abc":
        own = [alert for alert in posted if alert["source"] == camera]
        assert {alert["state"] for alert in own[::2]} == {"raised"}
        assert [(alert["state"], alert["began"]) for alert in own[1::2]] == [
            ("cleared", alert["since"]) for alert in own[:-1:2]]
    assert {jam["id"]: bool(jam["ended"]) for jam in export(tmp_path / "h.db", "--jams")} == {
        alert["id"]: any(other.get("began") == alert["since"] and other["source"] == alert["source"]
                         for other in posted) for alert in posted if alert["state"] == "raised"}
    assert len(ids) > KILLS and history(tmp_path / "h.db")
    print(f"\n{KILLS} kills and {len(ids)} alerts, with {len(receiver.accepted) - len(ids)} repeats"
          f" to the webhook and {len(published) - len(ids)} to the broker")


def test_a_reader_that_stops_holds_up_neither_the_rest_nor_a_signal(city):
    reading, writing = os.pipe()
    os.write(writing, bytes(fcntl.fcntl(writing, fcntl.F_SETPIPE_SZ, 4096)))
    with (open(reading), open(writing, "w") as full, Receiver() as receiver,
          launch.running([*WATCH, *city.job, *AT_ONCE, "--alerts", "--webhook",
                          receiver.start().uri], stdout=full, stderr=full) as process):
        wait_for(lambda: len(receiver.accepted) > 4)
        stop(process)


def test_a_disk_that_hangs_under_the_history_stops_nothing_and_loses_nothing(city, tmp_path):
    stuck_disk = launch.BUILD / "tests/support/libstuck-disk.so"
    flag, database = tmp_path / "stuck", tmp_path / "h.db"
    with watching(*city.job, *AT_ONCE, "--alerts", "--history", database,
                  env=preloading(stuck_disk, STUCK_DISK=str(flag))) as process:
        flag.write_text("h.db")
        process.told("has not finished a commit")
        warned_at = time.time()
        while json.loads(process.stdout.readline())["time"] < warned_at:
            pass
        wait_for(lambda: get(process, "api/sources/a")["time"] > warned_at)
        flag.unlink()
        stop(process)
    assert len(history(database)) >= len(city.requests["/camera"]) - 2


def test_it_starts_on_a_full_disk_and_catches_up_once_there_is_room(city, tmp_path):
    if launch.run(["unshare", "-rm", "mount", "-t", "tmpfs", "none", tmp_path]).returncode:
        pytest.skip("this user cannot mount a small disk")
    city.state.mkdir()
    fill = 'mount -t tmpfs -o size=4m none "$0"; cat /dev/zero >"$0/fill"; exec "$@"'
    with watching(*city.job, *AT_ONCE, "--alerts", "--history", city.state / "h.db",
                  before=["unshare", "-rm", "sh", "-c", fill, city.state]) as process:
        process.told("Readings are held")
        raised = json.loads(process.stdout.readline())
        assert get(process, "healthz") == {"status": "ok"}
        disk = Path(f"/proc/{process.pid}/root{city.state}")
        (disk / "fill").unlink()
        wait_for(lambda: (disk / "ldvalert.default.state").exists())
        # The camera was learned while the disk was full.
        wait_for(lambda: any(b"learning" in path.read_bytes() for path in disk.glob("h.db-wal")))
    assert raised["state"] == "raised"


def test_the_watchdog_is_fed(city):
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as systemd:
        systemd.bind("")
        variables = {"NOTIFY_SOCKET": "@" + systemd.getsockname()[1:].decode(),
                     "WATCHDOG_USEC": "400000"}
        with watching(*city.job, env=launch.ENVIRONMENT | variables):
            assert [systemd.recv(99) for _ in range(3)] == [b"WATCHDOG=1"] * 3


@pytest.mark.skipif(launch.SANITIZED, reason="libfaketime and a sanitizer hook the same calls")
@pytest.mark.parametrize("hold, states", [(0, ["raised"]), (300, [])])
def test_a_wall_clock_that_jumps_moves_the_stamps_and_nothing_else(city, tmp_path, hold, states):
    clock, database = tmp_path / "clock", tmp_path / "h.db"

    def set_clock(offset):
        (tmp_path / "draft").write_text(f"{offset:+}\n")
        (tmp_path / "draft").replace(clock)

    def is_off_by(offset):
        times = [get(process, "api/sources/a")["time"], get(process, "api/view")["time"],
                 get(process, "api/sources/a")["picture"]]
        return all(abs(each - time.time() - offset) < 100 for each in times)

    set_clock(0)
    variables = preloading(next(Path("/usr/lib").glob("*/faketime/libfaketimeMT.so.1")),
                           FAKETIME_TIMESTAMP_FILE=str(clock), FAKETIME_NO_CACHE="1",
                           FAKETIME_DONT_FAKE_MONOTONIC="1", NO_FAKE_STAT="1")
    with watching(*city.job, "--alerts", "--above", -1, "--clear-below", -1, "--for", hold,
                  "--history", database, "--retention", "30d", env=variables) as process:
        wait_for(lambda: get(process, "api/view")["rows"])
        first = wait_for(lambda: history(database))[0]
        for offset in (40 * 86_400, 0, -3 * 3600):
            set_clock(offset)
            wait_for(lambda: is_off_by(offset))
            since = time.time() + offset
            wait_for(lambda: any(since < row[0] < time.time() + offset + 100
                                 for row in history(database)))
        stop(process)
        assert [json.loads(line)["state"] for line in process.stdout] == states
    assert first in history(database)


def test_what_is_left_of_cameras_that_are_long_gone_is_removed(city, tmp_path):
    city.ids = lambda count: [f"{count}-{n}" for n in range(30)]
    city.routes["/camera"] = status(404)
    with (Broker(tmp_path) as broker, broker.start().subscribed() as topics,
          watching(*city.job, "--mqtt", broker.uri)):
        topics.until(lambda: any(topic.endswith("/config") for topic in topics))
        device = next(topic for topic in topics if topic.startswith("ldv/traffic/")).split("/")[2]
        own = {f"ldv/traffic/{device}", f"ldv-status/ldv/{device}/status",
               f"homeassistant/binary_sensor/ldv_{device}_jammed/config"}
        topics.until(lambda: all(topics.get(topic) == "" for topic in own))


def test_an_address_that_is_away_at_the_start_becomes_a_catalogue_and_stays_one(city):
    city.routes["/list"] = status(503)
    with watching(*city.job) as process:
        city.routes["/list"] = city.catalogue
        city.let_poll(1)
        wait_for((city.state / "ldvcamsrc.default.state").exists)
    city.routes["/list"] = status(503)
    with launch.running([*WATCH, *city.job], stderr=subprocess.PIPE) as process:
        assert "HTTP 503" in next(line for line in process.stderr if "last good" in line)
        city.let_poll(2)


@pytest.mark.parametrize("body", [b"", b"<!DOCTYPE html><html>Starting</html>"])
def test_an_empty_answer_or_a_web_page_does_not_tell_what_an_address_is(city, body):
    city.routes["/list"] = status(200, body)
    with watching(city.job[0], "--interval", 100, *city.job[3:]) as process:
        wait_for(lambda: len(city.requests["/list"]) >= 3)
        city.routes["/list"] = city.catalogue
        process.told("it is a catalogue")
        wait_for(lambda: city.requests["/camera"])


def test_a_catalogue_that_has_never_answered_is_waited_for(city):
    city.routes["/list"] = status(503)
    with launch.running(f"ldvcamsrc catalog={city.url}/list ! fakesink",
                        stderr=subprocess.PIPE) as process:
        assert "no cameras yet" in process.stderr.readline()
        city.routes["/list"] = city.catalogue
        city.let_poll(1)
