"""What has been released goes on working: its public names, and what users have stored with it."""

import gzip
import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

import launch
import pytest
from channel_service import LDV, Broker, fetch, service, sql
from launch import wait_for
from mail_people import local_mail, text
from view_server import serving

PROMISES = launch.ROOT / "tests/promises"
PRINT = "ldvenc ! fdsink sync=false"
READINGS = [{"source": "007", "seq": 3, "time": 1767225600.5, "value": 0.75, "name": "Zürich",
             "open": True}, {"source": "b", "time": 1767225660, "value": None}]


def interface(form):
    return launch.output([sys.executable, PROMISES / "interface.py", form])


def test_no_public_name_has_gone_or_changed_and_none_is_unlisted():
    promised = set((PROMISES / "promises.txt").read_text().splitlines())
    present = set(interface("promises").splitlines())
    assert not promised - present, "A promise is broken."
    assert not present - promised, "If these are to be kept for ever, run scripts/reference."


def test_the_reference_is_up_to_date():
    assert (launch.ROOT / "docs/reference.md").read_text() == interface("reference")


def test_no_gstreamer_function_is_newer_than_1_20():
    newer = set()
    for page in Path("/usr/share/gir-1.0").glob("Gst*.gir"):
        since = re.findall(r'c:identifier="(\w+)"[^>]*? version="1\.(\d+)', page.read_text())
        newer |= {name for name, minor in since if int(minor) > 20}
    if not newer:
        pytest.skip("this GStreamer has no newer function")
    binaries = [LDV, *launch.BUILD.glob("plugins/*.so"),
                launch.BUILD / "elements/base/libgstldv-1.0.so"]
    used = set(subprocess.check_output(["nm", "-Du", *binaries], text=True).split())
    assert "gst_pad_push" in used and not used & newer


@pytest.fixture
def samples(tmp_path):
    """Each is named after its format's version. Add to them, and never replace one."""
    folder = shutil.copytree(PROMISES / "samples", tmp_path / "samples")
    for packed in folder.rglob("*.gz"):
        packed.with_suffix("").write_bytes(gzip.decompress(packed.read_bytes()))
    return folder


def quietly(samples, pipeline, stdin=None):
    result = launch.run(pipeline, cwd=samples, stdin=stdin)
    assert (result.returncode, result.stderr) == (0, "")
    return [json.loads(line) for line in result.stdout.splitlines()]


def test_binary_frames(samples):
    assert quietly(samples, f"filesrc location=readings-1.ldv ! ldvparse ! {PRINT}") == READINGS
    [change] = quietly(samples,
                       "filesrc location=view-1.ldv ! ldvparse ! ldvnotifysink attributes=name")
    assert change["set"] == [{"source": "007", "value": 0.75, "name": "Zürich"}]


def test_a_recording_with_overrides_and_what_was_learned(samples):
    line = "ldvcamsrc catalog=recording-1 overrides=overrides-1.json ! ldvcongestion {} ! " + PRINT
    fresh = quietly(samples, line.format(""))
    assert [(r["time"], r["name"]) for r in fresh] == [(30 * n, "Harbour Bridge") for n in range(6)]
    assert (fresh[0]["status"], fresh[-1]["level"]) == ("learning", "high")
    assert quietly(samples, line.format("state-dir=state-1"))[0]["status"] == "ok"


def test_the_carriageways_that_were_found(samples):
    line = ("ldvroadsrc density=0 num-buffers=15 ! video/x-raw,width=320,height=240,framerate=5/1"
            f" ! ldvcongestion source=video zones=auto state-dir=state-1 ! {PRINT}")
    assert {reading["source"] for reading in quietly(samples, line)} == {"video/up", "video/down"}


def test_the_sources_that_were_failing(samples):
    quietly(samples, "fdsrc ! ldvparse ! ldvserversink port=0 state-dir=state-1",
            stdin='{"source":"a","value":1}')
    assert not list(samples.glob("state-1/*.bad"))


def test_an_open_alert_and_a_baseline(samples):
    week = 7 * 86400
    (samples / "later.csv").write_text("source,time,value\n" + "".join(
        f"a,{1767225600 + week + second},0.1\n" for second in (0, 60, 180)))
    [alert] = quietly(samples,
                      "filesrc location=later.csv ! ldvparse ! ldvbaseline state-dir=state-1"
                      f" ! ldvwindow ! ldvf1 ! ldvalert state-dir=state-1 ! {PRINT}")
    assert (alert["state"], alert["usual"]) == ("cleared", pytest.approx(0.8, abs=0.01))


def test_webhook_messages_that_were_waiting(samples):
    with Broker() as receiver:
        quietly(samples, f"fdsrc ! ldvparse ! ldvwebhooksink uri={receiver.http} state-dir=state-1",
                stdin='{"source":"new"}')
        assert receiver.batches == [*READINGS, {"source": "new"}]


def test_alerts_that_were_waiting(samples):
    with Broker() as receiver:
        quietly(samples, "fdsrc ! ldvparse ! ldvwindow ! ldvf1 ! ldvalert state-dir=state-2"
                f" clear-for=0 ! ldvwebhooksink uri={receiver.http}",
                stdin='{"source":"b","value":0}')
        assert [(alert["source"], alert["state"], alert.get("peak"))
                for alert in receiver.batches] == [("b", "raised", None), ("b", "cleared", 0.9)]


def test_the_last_good_list_and_what_a_broker_retains(samples):
    (samples / "cameras.csv").write_text("id,ur")
    (samples / "off.json").write_text('{"remote": {"enabled": false}}')
    with launch.running("ldvcamsrc catalog=cameras.csv overrides=off.json state-dir=state-1"
                        " ! ldvcongestion ! tee name=t ! queue ! ldvmqttsink state-dir=state-1"
                        f" uri=mqtt://127.0.0.1:{launch.free_port()} t. ! queue ! {PRINT}",
                        cwd=samples) as process:
        assert json.loads(process.stdout.readline())["name"] == "Harbour Bridge"
    assert not list(samples.glob("state-1/*.bad"))


def test_a_database_with_history_and_a_channel(samples):
    database = samples / "database-2.db"
    assert "Zürich" in launch.output([LDV, "export", database, "--source", "007"])
    with Broker() as broker:
        sql(database,
            f'DROP BROKER B; CREATE BROKER B AT "{broker.http}"; SUBSCRIBE TO Over(0.5) ON B')
        launch.output([LDV, "channels", database, "--once"])
        wait_for(lambda: broker.batches)
        assert broker.batches[0]["deliveries"][0]["results"] == [{"source": "a"}]


def test_a_database_with_jams(samples):
    with serving(f"history={samples}/database-2.db") as server:
        assert server.get("/api/jams")["jams"] == []
        assert server.get("/api/history", source="007", every="1d")["rows"][0]["value"] == 0.75
    with serving(f"history={samples}/database-4.db") as server:
        [jam] = server.get("/api/jams")["jams"]
        assert (jam["name"], jam["began"], jam["ended"]) == ("Harbour Bridge", 120, None)
        assert server.get(f"/api/jams/{jam['id']}/picture") == (
            samples / "recording-1/road/1970-01-01T00-02-00.000000Z.jpg").read_bytes()


@pytest.mark.patience(60)
@pytest.mark.parametrize("name", ["database-2-mail.db", "database-3.db"])
def test_a_database_with_subscribers_by_mail(samples, name):
    """A patient and a stranger subscribe with the patient's id. Results and a request wait."""
    database, mails = samples / name, []

    def told(person):
        return re.findall(r"name: (\w+)", "".join(
            text(mail) for mail in list(mails) if mail["To"] == f"{person}@example.org"))

    with local_mail.LocalMail(mails.append) as mail:
        [request] = sql(database, f"""
            CREATE OR REPLACE BROKER EmailBroker {mail.broker(datasets="Patients")};
            UPDATE ldv_notices SET time = unixepoch() * 1000000;
            UPDATE ldv_addresses SET results_until = 0;
            UPDATE ldv_requests SET expires = (unixepoch() + 3600) * 1000000 RETURNING token""")
        with service(database) as running:
            running.says("its pages are at")
            assert "carried out" in fetch(f"{mail.site}/confirm/{request['token']}", b"")[1]
            wait_for(lambda: told("patient") and told("neighbour"))
            running.says("does not belong to stranger@")
    assert (told("patient"), told("stranger")) == (["S1", "S2", "S3", "S4", "S5"], [])
    assert set(told("neighbour")) == {"S7"}
    assert [row["arguments"] for row in sql(database, "SELECT * FROM ldv_subscriptions")] == [
        [222, "everyone"], [222, "everyone"], [50.7, 10, 5], [222, "65 and older"]]
