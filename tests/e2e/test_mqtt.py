"""ldvmqttsink and ldvmqttsrc, with a real Mosquitto."""

import json
import re
import resource
import subprocess

import launch
import pytest
from receivers import Broker, feeding, make_certificate, without_repeats
from launch import free_port, wait_for

READINGS = "ldvtestsrc sources=3 rate=1 duration=20"
NOBODY = f"mqtt://127.0.0.1:{free_port()}"


@pytest.fixture
def broker(tmp_path):
    with Broker(tmp_path) as stopped:
        yield stopped.start()


def value_on(topics, topic):
    return json.loads(topics.get(topic, "{}")).get("value")


@pytest.mark.parametrize("qos", [0, 1, 2])
def test_a_late_subscriber_gets_each_last_reading(broker, qos):
    launch.output(f"{READINGS} ! ldvmqttsink uri={broker.uri} qos={qos}")
    last = {f"ldv/{reading['source']}": reading
            for reading in launch.json_lines(f"{READINGS} ! ldvenc ! fdsink")}
    with broker.subscribed() as topics:
        topics.until(lambda: len(topics) == 4)
    assert topics.pop("ldv-status/ldv") == "offline"
    assert {topic: json.loads(payload) for topic, payload in topics.items()} == last


def test_a_retained_view_is_whole(broker):
    view = f"{READINGS} ! ldvwindow ! ldvf1 ! ldvf2 op=top:2"
    launch.output(f"{view} ! ldvmqttsink uri={broker.uri} topic=top")
    with broker.subscribed() as topics:
        topics.until(lambda: "top" in topics)
    assert json.loads(topics["top"]) == launch.json_lines(
        f"{view} ! ldvnotifysink full=true attributes=*")[-1]


def test_a_broker_that_restarts_empty_ends_with_the_true_state(broker):
    with feeding(f"ldvmqttsink uri={broker.uri} max-queued=10") as feed:
        with broker.subscribed() as topics:
            feed.send("before/+#", -1)
            topics.until(lambda: "ldv/before%2F%2B%23" in topics)
        broker.stop()
        feed.warning("no connection")
        for number in range(3000):
            feed.send("abc"[number % 3], number)
        feed.warning("too far behind")
        with broker.start().subscribed() as topics:
            wanted = {"before%2F%2B%23": -1, "a": 2997, "b": 2998, "c": 2999}
            topics.until(lambda: {s: value_on(topics, f"ldv/{s}") for s in wanted} == wanted)
            assert topics["ldv-status/ldv"] == "online"
        feed.end()


@pytest.mark.parametrize("qos", [0, 1, 2])
@pytest.mark.patience(60)
def test_a_message_that_the_broker_hangs_up_on_holds_up_no_other(tmp_path, qos):
    with (Broker(tmp_path, "allow_anonymous true\nmax_packet_size 500") as broker,
          feeding(f"ldvmqttsink uri={broker.start().uri} qos={qos}") as feed):
        feed.send("before", 1)
        feed.send("large", 2, note="x" * 1000)
        feed.send("behind", 3)
        assert "ldv/large" in feed.warning("the broker hangs up on it")
        feed.send("after", 3)
        feed.end()
        with broker.subscribed() as topics:
            wanted = {"ldv/before", "ldv/after"} | ({"ldv/behind"} if qos else set())
            topics.until(lambda: wanted <= set(topics))


def test_a_broker_that_wants_a_client_id(tmp_path):
    with Broker(tmp_path, "allow_anonymous true\nallow_zero_length_clientid false") as broker:
        result = launch.run(f"{READINGS} ! ldvmqttsink uri={broker.start().uri}")
        assert (result.returncode, result.stderr) == (0, "")


@pytest.mark.parametrize("setting", ["retain_available false", "max_qos 0"])
def test_a_broker_that_takes_no_will_is_named(tmp_path, setting):
    with (Broker(tmp_path, f"allow_anonymous true\n{setting}") as broker,
          feeding(f"ldvmqttsink uri={broker.start().uri}") as feed):
        assert "retained messages and QoS 1" in feed.warning("no connection")


@pytest.mark.skipif(resource.getrlimit(resource.RLIMIT_NOFILE)[1] < 2048, reason="too few files")
def test_a_process_with_over_a_thousand_descriptors(broker):
    crowd = 'ulimit -Sn 2048; for _ in {1..1100}; do exec {fd}</dev/null; done; exec "$@"'
    result = launch.run(["bash", "-c", crowd, "-",
                         *launch.command(f"{READINGS} ! ldvmqttsink uri={broker.uri}")])
    assert (result.returncode, result.stderr) == (0, "")


def test_the_status_is_offline_only_once_it_is_true(broker):
    with broker.subscribed() as topics:
        with feeding(f"ldvmqttsink uri={broker.uri} status-topic=here"):
            topics.until(lambda: topics.get("here") == "online")
            broker.publish("here", "offline", "-r")  # As the will of an earlier connection does.
            topics.until(lambda: topics["here"] == "offline")
            topics.until(lambda: topics["here"] == "online")
        topics.until(lambda: topics["here"] == "offline")


def test_home_assistant_shows_a_faulty_camera_as_unavailable(broker):
    name = 'Töölö "1"'
    with broker.subscribed() as topics:
        with feeding(f"ldvmqttsink uri={broker.uri} home-assistant=true") as feed:
            feed.send("tö 1/north", 0.8, name=name, level="high", status="ok")
            topics.until_shown(name, Jammed="ON", Value="0.8", Status="ok")
            feed.send("tö 1/north", None, name=name, status="frozen")
            topics.until_shown(name, Jammed="unavailable", Value="unavailable", Status="frozen")
            feed.send("tö 1/north", 0.1, name=name, level="low", status="ok")
            topics.until(lambda: topics.entity(name, "Jammed") != "unavailable")
            assert topics.entity(name, "Jammed") == "OFF"
        topics.until_shown(name, Jammed="unavailable", Value="unavailable", Status="unavailable")

    configs = {topic: json.loads(topics[topic]) for topic in topics if topic.endswith("/config")}
    assert len({config["unique_id"] for config in configs.values()}) == 3
    for topic, config in configs.items():
        component = "binary_sensor" if config["name"] == "Jammed" else "sensor"
        assert re.fullmatch(f"homeassistant/{component}/[a-zA-Z0-9_-]+/config", topic)
        assert not set("+#") & set(config["state_topic"]) and config["device"]["identifiers"]


def test_jammed_follows_the_alerts_also_after_a_restart(broker, tmp_path):
    def line(hold):
        return (f"tee name=t ! queue ! funnel name=both ! ldvmqttsink uri={broker.uri}"
                " home-assistant=true t. ! queue ! ldvwindow ! ldvf1 op=current"
                f" ! ldvalert for={hold} state-dir={tmp_path} ! both.")

    with broker.subscribed() as topics:
        for hold, value, jammed in [(999, 0.9, "OFF"), (0, 0.8, "ON"), (999, 0.55, "ON")]:
            with feeding(line(hold)) as feed:
                feed.send("a", value)
                topics.until_shown("a", Value=str(value), Jammed=jammed)
                feed.end()


def test_alerts_for_a_broker_that_is_away_all_arrive_after_a_kill(tmp_path):
    with Broker(tmp_path) as broker:
        line = (f"ldvwindow ! ldvf1 op=current ! ldvalert for=0 clear-for=0 state-dir={tmp_path}"
                f" ! tee name=t ! queue ! ldvmqttsink uri={broker.uri} max-queued=2 qos=0"
                " t. ! queue ! ldvenc ! fdsink")
        with feeding(line) as feed:
            feed.warning("no connection")
            given = []
            for value in [0.9, 0.1] * 10:
                feed.send("a", value)
                given.append(json.loads(feed.process.stdout.readline()))
        with broker.start().recording("ldv/a") as payloads, feeding(line) as feed:
            feed.send("quiet", 0)
            feed.end()
            assert feed.process.stdout.read() == ""
            wait_for(lambda: len(payloads) >= 20)
    assert without_repeats(payloads) == given


@pytest.mark.patience(60)
def test_home_assistant_gets_every_device_when_it_starts(tmp_path):
    with (Broker(tmp_path, "allow_anonymous true\nmax_queued_messages 1000") as broker,
          feeding(f"ldvmqttsink uri={broker.start().uri} home-assistant=true") as feed):
        for number in range(400):
            feed.send(f"s{number}", 0.1)
        launch.output(["mosquitto_sub", *broker.address, "-C", 1, "-t",
                       "ldv-status/ldv/s399/availability"])
        with broker.recording("homeassistant/+/+/config") as configs:
            wait_for(lambda: len(configs) >= 1000)  # The broker drops the other retained ones.
            broker.publish("homeassistant/status", "online")
            wait_for(lambda: len(set(configs)) == 1200)


def test_tls_and_logins(tmp_path):
    certificate = make_certificate(tmp_path)
    stranger = make_certificate(tmp_path, "127.0.0.2")
    subprocess.run(["mosquitto_passwd", "-c", "-b", tmp_path / "users", "me", "p@ss/word"],
                   check=True)
    with Broker(tmp_path, f"password_file {tmp_path}/users\ncertfile {certificate}\n"
                f"keyfile {certificate}\ncafile {stranger}\nrequire_certificate true") as broker:
        address = f"127.0.0.1:{broker.start().port} cert-file={stranger} key-file={stranger}"
        launch.output(f"{READINGS} ! ldvmqttsink uri=mqtts://me:p@ss/word@{address}"
                      f" ca-file={certificate}")
        with launch.running(f"ldvmqttsrc uri=mqtts://{address} ca-file={certificate} user=me"
                            " password=p@ss/word ! ldvenc ! fdsink") as source:
            assert json.loads(source.stdout.readline())["time"] >= 19
        for settings, cause in [(f"password=wrong-word ca-file={certificate}", "not authorised"),
                                (f"password=p@ss/word ca-file={stranger}", "certificate"),
                                ("password=p@ss/word", "certificate")]:
            with feeding(f"ldvmqttsink uri=mqtts://{address} user=me {settings}") as feed:
                warning = feed.warning("no connection")
            assert cause in warning and "word" not in warning


def test_a_certificate_for_another_host_is_refused(tmp_path):
    other = make_certificate(tmp_path, "127.0.0.2")
    with Broker(tmp_path, f"allow_anonymous true\ncertfile {other}\nkeyfile {other}") as broker:
        uri = f"mqtts://127.0.0.1:{broker.start().port}"
        with feeding(f"ldvmqttsink uri={uri} ca-file={other}") as feed:
            assert "host name" in feed.warning("no connection")


def test_the_source_reads_what_sensors_send_and_reconnects(broker):
    broker.publish("s/ready", "0", "-r")
    with launch.running(f"ldvmqttsrc uri={broker.uri} topic=s/# ! ldvenc ! fdsink") as source:
        readings = ((reading["source"], reading["value"])
                    for reading in map(json.loads, source.stdout))
        assert next(readings) == ("s/ready", 0)
        for payload in ["21.5", '{"broken', '{"source":"007","value":1}', '{"value":2,"unit":"C"}',
                        "ON", "source,value\nx,3\ny,4"]:
            broker.publish("s/porch", payload)
        assert [next(readings) for _ in range(5)] == [
            ("s/porch", 21.5), ("007", 1), ("s/porch", 2), ("x", 3), ("y", 4)]
        broker.stop()
        broker.start().publish("s/again", "5", "-r")
        assert next(readings) == ("s/again", 5)


@pytest.mark.parametrize("line, cause", [
    (f"{READINGS} ! ldvmqttsink", "no uri is set"),
    (f"{READINGS} ! ldvmqttsink uri=http://127.0.0.1", "no broker's address"),
    (f"{READINGS} ! ldvmqttsink uri={NOBODY} topic=a/#", "no + or #"),
    (f"{READINGS} ! ldvmqttsink uri={NOBODY} ca-file=a.pem", "not mqtts://"),
    (f"{READINGS} ! ldvmqttsink uri={NOBODY} drain-timeout=0.2", "not delivered"),
    (f"ldvmqttsrc uri={NOBODY} topic=a+ ! fakesink", "one whole level"),
    (f"{READINGS} ! ldvmqttsink uri={NOBODY} password=x", "but no user"),
], ids=range(7))
def test_what_cannot_work_is_named(line, cause):
    assert cause in launch.error(line)
