"""ldvalert and ldvwebhooksink, with a real HTTP receiver."""

import subprocess

import launch
import pytest
from receivers import Receiver, feeding, make_certificate, without_repeats
from launch import wait_for

ALERTS = "ldvwindow ! ldvf1 op=current ! ldvalert for=0 clear-for=0"
FIVE = "ldvtestsrc sources=1 rate=1 duration=5"


@pytest.fixture
def receiver():
    with Receiver() as stopped:
        yield stopped


def test_a_recorded_jam_and_a_camera_that_dies(receiver, tmp_path):
    rows = [f"jam,{t},{0.9 if 60 <= t < 600 else 0.2},A road\n"
            f"dies,{t},{0.8 if t <= 450 else ''},\n" for t in range(0, 900, 30)]
    (tmp_path / "day.csv").write_text("source,time,value,name\n" + "".join(rows))
    launch.output("filesrc location=day.csv ! ldvparse ! ldvwindow ! ldvf1 op=current ! ldvalert"
                  f" ! ldvwebhooksink uri={receiver.start().uri}", cwd=tmp_path)
    fields = ("source", "state", "time", "since", "value")
    assert [tuple(alert[name] for name in fields) for alert in receiver.json()] == [
        ("dies", "raised", 300, 0, 0.8), ("jam", "raised", 360, 60, 0.9),
        ("dies", "no-data", 570, 570, None), ("jam", "cleared", 720, 600, 0.2)]
    assert (receiver.json()[1]["topic"], receiver.json()[1]["name"]) == ("alert", "A road")
    assert receiver.attempts[0].headers["Content-Type"] == "application/json"


def test_a_view_is_posted_as_ldvnotifysink_writes_it(receiver):
    view = "ldvtestsrc sources=5 rate=1 duration=20 ! ldvwindow ! ldvf1 ! ldvf2 op=top:2"
    launch.output(f"{view} ! ldvwebhooksink uri={receiver.start().uri} max-queued=2")
    assert receiver.json() == launch.json_lines(f"{view} ! ldvnotifysink attributes=*")


def test_failures_are_retried_in_order_and_retry_after_is_obeyed():
    with Receiver([(429, {"Retry-After": "2"}), (200, {}), (500, {}), (503, {})]) as receiver:
        launch.output(f"{FIVE} ! ldvwebhooksink uri={receiver.start().uri}")
    assert receiver.json() == launch.json_lines(f"{FIVE} ! ldvenc ! fdsink")
    assert receiver.attempts[1].time - receiver.attempts[0].time >= 2


def test_a_refused_message_does_not_hold_up_the_rest():
    with Receiver([(400, {}, "invalid_payload\n at /secret-path for secret-key")]) as receiver:
        result = launch.run(f"{FIVE} ! ldvwebhooksink uri={receiver.start().uri}"
                            " headers=X-Key:secret-key")
    assert (result.returncode, len(receiver.accepted)) == (0, 4)
    assert "HTTP 400 (it says: invalid_payload at *** for ***)" in result.stderr


def test_see_other_means_that_a_message_was_taken():
    with Receiver([(303, {"Location": "/thanks"})]) as receiver:
        result = launch.run(f"{FIVE} ! ldvwebhooksink uri={receiver.start().uri}")
    assert (result.returncode, result.stderr, len(receiver.attempts)) == (0, "", 5)


def test_a_recording_that_cannot_be_delivered_is_an_error(receiver):
    message = launch.error(f"{FIVE} ! ldvwebhooksink uri={receiver.uri} drain-timeout=0.5")
    assert "5 messages were not delivered" in message and "secret-path" not in message
    receiver.answers = [(404, {})] * 5
    assert "HTTP 404" in launch.error(f"{FIVE} ! ldvwebhooksink uri={receiver.start().uri}")


def test_a_receiver_that_was_away_ends_with_the_true_state(receiver):
    with feeding(f"ldvwebhooksink uri={receiver.start().uri} max-queued=10") as feed:
        feed.send("a", 0)
        wait_for(lambda: receiver.accepted)
        receiver.stop()
        feed.send("once", 1)
        feed.warning("cannot post")
        for number in range(3000):
            feed.send("abc"[number % 3], number)
        feed.warning("too far behind")
        receiver.start()
        feed.end()
    assert {reading["source"]: reading["value"] for reading in receiver.json()} == {
        "once": 1, "a": 2997, "b": 2998, "c": 2999}
    assert len(receiver.accepted) < 1500


@pytest.mark.parametrize("killed", [True, False])
def test_an_alert_that_waits_survives_a_restart_and_comes_once(receiver, tmp_path, killed):
    line = (f"{ALERTS} state-dir={tmp_path}"
            f" ! ldvwebhooksink uri={receiver.uri} state-dir={tmp_path} drain-timeout=")
    with feeding(line + "0") as feed:
        feed.send("a", 0.9)
        feed.warning("cannot post")
        if not killed:
            feed.end()
    receiver.start()
    for value in (0.9, 0.9, 0.1):
        with feeding(line + "100") as feed:
            feed.send("a", value)
            feed.end()
    assert receiver.states() == [("a", "raised"), ("a", "cleared")]


@pytest.mark.parametrize("keeper", ["ldvalert", "ldvwebhooksink"])
def test_alerts_for_a_slow_receiver_all_arrive_after_a_kill(tmp_path, keeper):
    sources = [f"s{number:03}" for number in range(200)]
    with Receiver(delay=0.3) as receiver:
        line = f"{ALERTS} ! ldvwebhooksink uri={receiver.start().uri} max-queued=5".replace(
            keeper, f"{keeper} state-dir={tmp_path}")
        with feeding(line) as feed:
            for source in sources:
                feed.send(source, 0.9)
            wait_for(lambda: len(receiver.accepted) > 2 and any(
                b"s199" in path.read_bytes() for path in tmp_path.glob("*.state")))
        receiver.delay = 0
        with feeding(line) as feed:
            feed.send("quiet", 0)
            feed.end()
    assert [alert["source"] for alert in without_repeats(receiver.accepted)] == sources
    assert len(receiver.accepted) < 220


def test_sinks_that_differ_only_in_headers_each_keep_their_place(tmp_path):
    with Receiver(answers=[(200, {})] + [(503, {})] * 1000) as receiver:
        sink = f"t. ! queue ! ldvwebhooksink uri={receiver.start().uri} headers=X-Key:hunter"
        line = f"{ALERTS} state-dir={tmp_path} ! tee name=t {sink}1 {sink}2"
        with feeding(line) as feed:
            feed.send("a", 0.9)
            wait_for(lambda: len(receiver.attempts) > 2)
        slower = receiver.attempts[-1].headers["X-Key"]
        assert not any(b"hunter" in path.read_bytes() for path in tmp_path.iterdir())
        receiver.stop()
        receiver.answers.clear()
        receiver.attempts.clear()
        receiver.start()
        with feeding(line) as feed:
            feed.send("quiet", 0)
            feed.end()
    assert slower in [post.headers["X-Key"] for post in receiver.attempts]


def test_a_template_and_headers(receiver):
    name = 'The "High" Road\\\n'
    template = """'template="{\\"text\\":\\"Jam at {name}\\"}"' clear-template='{"ok":{source}}'"""
    with feeding(f"{ALERTS} ! ldvwebhooksink uri={receiver.start().uri} {template}"
                 " headers='Authorization: Bearer abc'") as feed:
        feed.send("a", 0.9, name=name)
        wait_for(lambda: receiver.accepted)
        feed.send("a", 0.1)
        feed.end()
    assert receiver.json() == [{"text": f"Jam at {name}"}, {"ok": "a"}]
    assert receiver.attempts[0].headers["Authorization"] == "Bearer abc"


def test_https_needs_a_trusted_certificate(tmp_path):
    certificate = make_certificate(tmp_path)
    with Receiver(certificate=certificate) as receiver:
        line = f"{FIVE} ! ldvwebhooksink uri={receiver.start().uri}"
        with launch.running(line, stderr=subprocess.PIPE) as process:
            assert "certificate" in process.stderr.readline()
        assert receiver.attempts == []
        launch.output(f"{line} ca-file={certificate}")
    assert [reading["time"] for reading in receiver.json()] == [0, 1, 2, 3, 4]


@pytest.mark.parametrize("settings, cause", [
    ("", "no uri is set"), ("uri=file:///tmp/x", "no HTTP address"),
    ("uri={} headers=oops", "Name: value"),
])
def test_a_bad_setting_is_named(receiver, settings, cause):
    assert cause in launch.error(f"{FIVE} ! ldvwebhooksink {settings.format(receiver.uri)}")
