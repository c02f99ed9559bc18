"""ldv watch, and the pipeline that it prints."""

import csv
import http.server
import io
import itertools
import json
import random
import re
import shlex
import signal
import subprocess
import sys
import threading
import time
import urllib.request

import launch
import pytest
from receivers import Broker, Receiver
from launch import free_port, wait_for
from test_dashboard import find, shows, texts
from test_history import export
from test_past import lines_of_chart
from watch_command import WATCH, history, printed, watching

QUICK = ["--interval", "0.2", "--timeout", "100", "--for", "1", "--clear-for", "1"]
AWKWARD = """Tom's "big" $HOME `a`! \\ road"""


@pytest.fixture(autouse=True)
def own_home(monkeypatch, tmp_path):
    monkeypatch.setitem(launch.ENVIRONMENT, "XDG_STATE_HOME", str(tmp_path / "home"))


@pytest.fixture
def road(stills):
    """Serves a camera that shows `scene`, and at /list a catalogue of it."""
    turns = itertools.count()

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            if server.scene == "dead" and self.path != "/list":
                return self.send_error(404)
            self.send_response(200)
            self.end_headers()
            if self.path == "/list":
                self.wfile.write(f"id,name,url\na,A road,{server.site}/camera\n".encode())
            else:
                self.wfile.write(stills[server.scene][next(turns) % 150])

        def log_message(self, *_):
            pass

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.scene, server.site = "clear", f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.mark.patience(60)
def test_a_jam_is_told_and_logged_once_across_a_kill(browser, road, stills, tmp_path):
    database = tmp_path / "history.db"
    with Receiver() as receiver, Broker(tmp_path) as broker, broker.start().subscribed() as topics:
        job = [f"{road.site}/list", *QUICK, "--port", free_port(), "--history", database,
               "--webhook", receiver.start().uri, "--mqtt", broker.uri]
        with watching(*job) as process:
            topics.until_shown("A road", Jammed="OFF")
            wait_for(lambda: len(history(database)) > 25)
            road.scene = "jam"
            topics.until_shown("A road", Jammed="ON")
            alert = wait_for(receiver.json)[0]
            assert alert["picture"].startswith(process.dashboard)
            with urllib.request.urlopen(alert["picture"]) as answer:
                assert answer.read().startswith(b"\xff\xd8")
            wait_for(lambda: export(database, "--jams"))
            killed_at = time.time()
        topics.until_shown("A road", Jammed="unavailable")
        before = history(database)
        assert killed_at - before[-1][0] < 60

        with watching(*job) as process:
            topics.until(lambda: topics.entity("A road", "Jammed") != "unavailable")
            assert topics.entity("A road", "Jammed") == "ON"
            after = wait_for(lambda: history(database)[len(before):][15:] and history(database))
            road.scene = "clear"
            topics.until_shown("A road", Jammed="OFF")
            process.send_signal(signal.SIGTERM)
            assert process.wait() == 0

        with watching(*job) as process:
            [jam] = export(database, "--jams")
            assert float(jam["duration"]) == pytest.approx(receiver.json()[-1]["duration"])
            with urllib.request.urlopen(alert["picture"]) as answer:
                assert answer.read() in stills["jam"]
            browser.get(f"{process.dashboard}#/history")
            shows(browser, ".jams .name", ["A road"])
            assert re.fullmatch(r"\d+ (s|min)", *texts(browser, ".jams .length"))
            wait_for(lambda: find(browser, ".jams img").get_property("naturalWidth") == 320)
            find(browser, ".jams .name").click()
            assert max(filter(None, lines_of_chart(browser)["a"])) > 0.65
    # An alert that the kill kept from being marked as sent comes again, with its id.
    told = {alert["id"]: (alert["source"], alert["state"]) for alert in receiver.json()}
    assert list(told.values()) == [("a", "raised"), ("a", "cleared")]
    assert "learning" in {status for _, _, status in before}
    assert all(status == "ok" and value > 0.5 for _, value, status in after[len(before):])


def test_a_camera_that_dies_during_a_jam_is_not_cleared(road):
    with watching(f"{road.site}/camera", *QUICK, "--port", 0, "--ttl", 4, "--alerts",
                  "--above", -1, "--clear-below", -1) as process:
        assert json.loads(process.stdout.readline())["state"] == "raised"
        road.scene = "dead"
        assert json.loads(process.stdout.readline())["state"] == "no-data"


def test_a_camera_muted_on_the_dashboard_is_silent_until_then(road):
    road.scene = "dead"
    with watching(f"{road.site}/list", *QUICK, "--port", 0, "--alerts", "--above", -1) as process:
        def mute(until):
            urllib.request.urlopen(urllib.request.Request(
                f"{process.dashboard}api/cameras/a/overrides", method="PUT",
                data=json.dumps({"mute-until": until}).encode(),
                headers={"Content-Type": "application/json"})).close()

        def get(route):
            with urllib.request.urlopen(f"{process.dashboard}api/{route}") as answer:
                return answer.read().decode()

        wait_for(lambda: '"a"' in get("sources"))
        mute("2999-01-01T00:00Z")
        wait_for(lambda: "mute-until" in get("sources/a"))
        road.scene = "clear"
        wait_for(lambda: any(row["value"] > 15 for row in json.loads(get("view?f1=count"))["rows"]))
        lifted_at = time.time()
        mute("2000-01-01T00:00Z")
        alert = json.loads(process.stdout.readline())
    assert alert["state"] == "raised" and alert["time"] > lifted_at - 0.1 > alert["since"] + 1


def test_sigterm_saves_everything_even_with_the_receivers_away(road, tmp_path):
    with watching(f"{road.site}/camera", *QUICK, "--port", 0, "--alerts", "--above", -1,
                  "--webhook", Receiver().uri, "--mqtt", Broker(tmp_path).uri,
                  "--history", tmp_path / "h.db", "--state-dir", tmp_path) as process:
        raised = json.loads(process.stdout.readline())
        process.send_signal(signal.SIGTERM)
        assert process.wait() == 0
    assert history(tmp_path / "h.db")[-1][0] >= raised["since"]
    with Receiver() as receiver, watching(f"{road.site}/camera", "--port", 0, "--state-dir",
                                          tmp_path, "--webhook", receiver.start().uri):
        assert wait_for(receiver.json)[0]["id"] == raised["id"]


def test_the_printed_pipeline_does_the_same_in_a_shell(stills, tmp_path):
    folder = tmp_path / AWKWARD
    (folder / "a").mkdir(parents=True)
    for number, picture in enumerate(stills["clear"][:20] + stills["jam"][:20]
                                     + stills["clear"][20:40]):
        (folder / f"a/{number}.jpg").write_bytes(picture)
    with open(folder / "my cameras.csv", "w") as catalogue:
        csv.writer(catalogue).writerows([["id", "url", "name"], ["a", "a", AWKWARD],
                                         ["b", "a", "Left out"]])
    results = []
    for way in ("itself", "printed"):
        database = folder / f"{way}.db"
        with Receiver() as receiver, Broker(tmp_path) as broker:
            job = [folder / "my cameras.csv", "--port", 0, "--alerts", "--history", database,
                   "--where", "name = '{}'".format(AWKWARD.replace("'", "''")),
                   "--state-dir", folder / way, "--mqtt", broker.start().uri,
                   "--webhook", receiver.start().uri, "--template", '{"text": "{name}\\n{state}"}']
            alerts = launch.json_lines(["sh", "-c", printed(*job)] if way == "printed"
                                       else [*WATCH, *job])
            with broker.subscribed() as topics:
                topics.until(lambda: "ldv/alert/a" in topics)
        assert json.loads(topics["ldv/alert/a"]) == alerts[-1]
        assert receiver.json() == [{"text": f"{AWKWARD}\n{state}"}
                                   for state in ("raised", "cleared")]
        results.append((alerts, launch.output([WATCH[0], "export", database])))
    assert results[0] == results[1]
    assert [row["name"] for row in csv.DictReader(io.StringIO(results[0][1]))] == [AWKWARD] * 60


def test_any_text_reaches_its_property_through_a_shell():
    read_back = """if True:
        import gi, json, sys
        gi.require_version("Gst", "1.0")
        from gi.repository import Gst
        Gst.init(None)
        source = Gst.parse_launchv(sys.argv[5:]).get_by_name("ldvcamsrc0")
        print(json.dumps([source.get_property(name) for name in NAMES]))"""
    names = ["where", "id-field", "url-field", "name-field", "lat-field", "lon-field", "user",
             "url-template", "password", "headers", "trusted-hosts"]
    dice = random.Random(3)
    pieces = [*"\"'\\ !$`\n\t;,.(){}=#*é", "a", "NULL", '"', "\\"]
    for _ in range(8):
        texts = ["".join(dice.choices(pieces, k=dice.randint(1, 6))) for _ in names[1:]] + ["NULL"]
        line = printed("--uri", "a", *(f"--{name}={text}" for name, text in zip(names, texts)))
        program = shlex.join([sys.executable, "-c", read_back.replace("NAMES", repr(names))])
        assert launch.json_lines(["sh", "-c", f"{program} {line}"]) == [texts]


def test_what_is_given_is_told_by_what_it_holds(road, stills, tmp_path):
    (tmp_path / "list").write_text("id,url\n", encoding="utf-16")
    (tmp_path / "still").write_bytes(stills["clear"][0])
    (tmp_path / "city/a").mkdir(parents=True)
    (tmp_path / "city/a/1.jpg").touch()
    for target, wanted in [(f"{road.site}/list", "catalog"), (f"{road.site}/camera", "uri"),
                           (tmp_path / "list", "catalog"), (tmp_path / "still", "uri"),
                           (tmp_path / "city", "catalog"), (tmp_path / "city/a", "uri"),
                           (f"rtsp://127.0.0.1:{free_port()}/a", "uri")]:
        assert f" ldvcamsrc {wanted}={target} " in printed(target)
    road.scene = "dead"
    assert " catalog=" in printed(f"{road.site}/a.GeoJSON?b")
    assert "--catalog" in launch.run([*WATCH, f"{road.site}/b", "--print-pipeline"]).stderr


def test_only_what_is_asked_for_is_in_the_pipeline():
    line = printed("--uri", "a")
    assert "ldvserversink" in line and "state-dir=" + launch.ENVIRONMENT["XDG_STATE_HOME"] in line
    assert not any(word in line for word in ("ldvalert", "mqtt", "ldvstoresink", "tls-verify"))
    for address, preset in [("hooks.slack.com/services/a", "slack"), ("ntfy.sh/a", "ntfy"),
                            ("canary.discord.com/api/webhooks/1/a", "discord"),
                            ("api.telegram.org/bot1/sendMessage", "telegram"),
                            ("a.webhook.office.com/b", "teams")]:
        assert f"preset={preset}" in printed("--uri=a", f"--webhook=https://{address}")
    assert "preset=" not in printed("--uri=a", "--webhook=https://ntfy.sh/a", "--template=a")
    assert "without history" in launch.run([*WATCH, "--uri=a", "--retention=1d",
                                            "--print-pipeline"]).stderr


def test_a_toml_file_is_the_flags(tmp_path):
    (tmp_path / "w.toml").write_text(
        '\ufeffcatalog = "a b.csv"\r\nhistory = "h.db"\nretention = "90d"\nport = 9000\nfor = 0\n'
        'above = 0.7\nalerts = true\ntls-verify = false\nwhere = "lat > 1"\n')
    flags = ["--catalog", "a b.csv", "--history=h.db", "--retention=7776000", "--port=9000",
             "--for=0", "--above=0.7", "--alerts", "--no-tls-verify", "--where=lat > 1"]
    assert printed(tmp_path / "w.toml") == printed(*flags, cwd=tmp_path)
    changed = printed(tmp_path / "w.toml", "--port=1", "--tls-verify")
    assert " port=1 " in changed and " tls-verify=true " in changed


@pytest.mark.parametrize("line, cause", [
    ('histroy = "h.db"', 'no key "histroy". Did you mean "history"?'),
    ("clear_below = 0.4", 'Did you mean "clear-below"?'),
    ("colour = 1", "ldv watch --help"),
    ("[mqtt]", "no table [mqtt]"),
    ("port = 70000", "is no port"),
    ('for = "a while"', "is no duration"),
    ("history = true", "is no switch"),
    ('where = ["a"]', "takes one"),
    ('timezone = "Mars/Olympus"', "is unknown"),
    ("port 80", "expected '='"),
])
def test_a_mistake_in_the_file_is_named_with_its_line(tmp_path, line, cause):
    (tmp_path / "w.toml").write_text(f'# Mine\nuri = "a"\n{line}\n')
    message = launch.error([*WATCH, tmp_path / "w.toml"])
    assert 'w.toml", line 3: ' in message and cause in message


def test_what_cannot_run_is_named(road, tmp_path):
    camera = [f"{road.site}/a.jpg", "--port", 0]
    for arguments, cause in [
            ([], "which cameras"), (["nowhere.csv"], "nowhere.csv"), (["no.toml"], "no.toml"),
            ([camera[0], "--port", road.server_port], str(road.server_port)),
            ([*camera, "--mqtt", "127.0.0.1"], "mqtt://"),
            ([*camera, "--webhook", road.site, "--preset", "irc"], "irc"),
            ([*camera, "--webhook", "127.0.0.1/hook"], "--webhook must start with https://"),
            ([*camera, "--alerts", "--above", 65], "as in 0.65"),
            ([*camera, "--alerts", "--field", "exess"], "value, excess"),
            ([*camera, "--history", tmp_path / "h.db", "--retention", 30], "as in 30d"),
            ([*camera, "--alerts", "--f1", "mean"], "unknown operator"),
            ([*camera, "--history", tmp_path / "no/h.db"], "h.db")]:
        assert cause in launch.error([*WATCH, *arguments])


def test_it_finds_the_plugins_of_its_build(road, tmp_path):
    variables = {name: value for name, value in launch.ENVIRONMENT.items()
                 if name != "GST_PLUGIN_PATH"} | {"GST_REGISTRY": str(tmp_path / "registry.bin")}
    with launch.running([*WATCH, f"{road.site}/a.jpg", "--port", 0], env=variables,
                        stderr=subprocess.PIPE) as process:
        assert "dashboard" in process.stderr.readline()


@pytest.mark.patience(60)
def test_a_stopped_vehicle_is_told_in_its_own_words_and_is_no_jam(tmp_path):
    # A car of another moment is pasted onto the hard shoulder.
    shape = "video/x-raw,width=320,height=240,framerate=10/1"
    launch.output(
        f"ldvroadsrc density=0.15 speed=90 num-buffers=120 ! {shape} ! compositor name=both"
        f" sink_1::xpos=214 sink_1::ypos=103 ! {shape} ! jpegenc ! avimux"
        f" ! filesink location={tmp_path}/road.avi"
        f" ldvroadsrc density=0.15 speed=0 num-buffers=120 ! {shape}"
        " ! videocrop left=197 right=101 top=103 bottom=115 ! both.")
    with Receiver() as receiver:
        told = launch.json_lines([*WATCH, tmp_path / "road.avi", "--port", 0, "--stopped", 6,
                                  "--alerts", "--webhook", receiver.start().uri,
                                  "--preset", "slack"])
    assert [(alert["topic"], alert["state"]) for alert in told] == [("stopped", "raised")]
    assert [body["text"] for body in receiver.json()] == [
        "A vehicle has stopped at road, and has stood for 10 s."]
