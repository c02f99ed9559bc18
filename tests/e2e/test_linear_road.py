"""Tolls against the plain second implementation, from one stage and from replicas of it."""

import contextlib
import json
import shutil
import sys
from collections import Counter, namedtuple

import launch
import plain_linear_road as plain
import pytest
from nats_servers import Node
from launch import free_port

pytestmark = pytest.mark.patience(120)

LDV = launch.BUILD / "tools/ldv"
Traffic = namedtuple("Traffic", "file answers")


def generate(*options):
    return launch.output([LDV, "linear-road", *options])


@pytest.fixture(scope="module")
def traffic(tmp_path_factory):
    """Eight quiet expressways for 14 minutes, which is longer than the stage remembers."""
    folder = tmp_path_factory.mktemp("road")
    text = generate("--expressways", 8, "--duration", 840)
    text = "".join(line for line in text.splitlines(True) if int(line.split(",")[2]) % 8 == 0)
    (folder / "road.csv").write_text(text)
    return Traffic(folder / "road.csv", [a for a in plain.answers(text) if a[0] == "toll"])


def tolls(readings):
    return [answer for answer in plain.as_tuples(readings) if answer[0] == "toll"]


def test_all_four_answers_at_the_rush_hour(tmp_path):
    text = generate("--start", 3000, "--duration", 1500, "--history", tmp_path / "history.csv")
    # The ten miles round the first accident.
    lines = [[*map(int, line.split(","))] for line in text.splitlines()]
    crash = next(line for line in lines if line[0] == 0 and line[3] == 0)
    kept = [line for line in lines
            if line[0] != 0 or (line[6] == crash[6] and abs(line[7] - crash[7]) <= 5)
            or (line[6] != crash[6] and 48 <= line[7] <= 50)]
    asking = {str(line[2]) for line in kept if line[0] == 3}
    history = "".join(row for row in open(tmp_path / "history.csv") if row.split(",")[0] in asking)
    text = "".join(",".join(map(str, line)) + "\n" for line in kept)
    (tmp_path / "road.csv").write_text(text)
    (tmp_path / "history.csv").write_text(history)

    found = plain.as_tuples(launch.json_lines(
        "filesrc location=road.csv ! ldvparse format=linear-road ! ldvtoll"
        " ! ldvtoll role=accounts history=history.csv ! ldvenc ! fdsink", cwd=tmp_path))
    assert found == plain.answers(text, history)
    not_zero = Counter(answer[0] for answer in found if answer[-1] != 0)
    assert len(not_zero) == 4 and min(not_zero.values()) > 100


def test_the_benchmarks_own_file(data):
    file = data / "linear-road/datafile20seconds.dat"
    found = launch.json_lines(f"filesrc location={file} ! ldvparse format=linear-road ! ldvtoll"
                              " ! ldvtoll role=accounts ! ldvenc ! fdsink")
    assert len(found) > 200 and plain.as_tuples(found) == plain.answers(file.read_text())


def report(time, vid, seg, lane=1, pos=None):
    return f"0,{time},{vid},30,0,{lane},0,{seg},{pos or seg * 5280},-1,-1,-1,-1,-1,-1\n"


def test_an_accident_whose_vehicles_fall_silent_does_not_last_for_ever():
    text = "".join(report(time, vid, 10) for time in range(0, 120, 30) for vid in (1, 2))
    text += "".join(report(time, time, 8) for time in (119, 120, 299, 300))
    found = launch.json_lines("fdsrc ! ldvparse format=linear-road ! ldvtoll ! ldvenc ! fdsink",
                              stdin=text)
    assert [r["time"] for r in found if r["topic"] == "accident"] == [120, 299]


def test_bad_lines_are_named_and_the_rest_go_on():
    text = "\ufeff" + report(5, 1, 1) + "0,1,2\r\n\n" + report(4, 2, 1) + report(6, 3, 100)
    result = launch.run("fdsrc ! ldvparse format=linear-road ! ldvtoll ! ldvenc ! fdsink",
                        stdin=text + report(7, 4, 1).replace(",", ";").strip())
    assert [json.loads(line)["vid"] for line in result.stdout.splitlines()] == [1, 4]
    assert all(cause in result.stderr for cause in ("line 2", "too late", "out of range"))


def test_replicas_give_the_same_tolls_in_time_order(traffic):
    found = tolls(launch.json_lines(
        f"filesrc location={traffic.file} ! ldvparse format=linear-road"
        " ! ldvautoscale pipeline='ldvtoll ! queue' key=source min-replicas=3 ! ldvenc ! fdsink"))
    assert sorted(found) == sorted(traffic.answers)
    assert [answer[2] for answer in found] == sorted(answer[2] for answer in found)


def test_a_flush_keeps_the_bounds_that_were_set_while_playing():
    program = """if True:
        import gi
        gi.require_version("Gst", "1.0")
        from gi.repository import Gst
        Gst.init(None)
        pipeline = Gst.parse_launch(
            "ldvtestsrc is-live=true rate=100 ! valve name=valve"
            " ! ldvautoscale name=scaler pipeline=identity min-replicas=3 max-replicas=3"
            " ! appsink name=out sync=false async=false")
        scaler, out, valve = map(pipeline.get_by_name, ["scaler", "out", "valve"])
        pipeline.set_state(Gst.State.PLAYING)
        out.emit("pull-sample")
        scaler.set_property("min-replicas", 2)
        scaler.set_property("max-replicas", 2)
        valve.set_property("drop", True)
        scaler.sinkpads[0].send_event(Gst.Event.new_flush_start())
        scaler.sinkpads[0].send_event(Gst.Event.new_flush_stop(False))
        scaler.sinkpads[0].send_event(valve.sinkpads[0].get_sticky_event(Gst.EventType.SEGMENT, 0))
        valve.set_property("drop", False)
        out.emit("pull-sample")
        print(scaler.get_property("replicas"))
        pipeline.set_state(Gst.State.NULL)"""
    assert launch.output([sys.executable, "-c", program]) == "2\n"


@contextlib.contextmanager
def steered(traffic, options):
    """Yields a function that feeds up to a second, and then asks for so many replicas."""
    output = traffic.file.with_name("tolls.jsonl")
    lines = traffic.file.read_text().splitlines(True)
    command = [sys.executable, launch.ROOT / "tests/e2e/steer_replicas.py", output, options]
    with launch.running(command, stdin=-1) as process:
        def go_on(second, replicas):
            due = sum(int(line.split(",")[1]) < second for line in lines)
            process.stdin.writelines([*lines[:due], f"replicas {replicas}\n"])
            process.stdin.flush()
            del lines[:due]
            assert process.stdout.readline() == "done\n"

        yield go_on
        process.stdin.writelines(lines)
        process.stdin.close()
        assert process.wait() == 0
    assert sorted(tolls(map(json.loads, output.open()))) == sorted(traffic.answers)


def test_tolls_stay_the_same_while_threads_are_added_and_removed(traffic):
    with steered(traffic, "warm-up=420") as go_on:
        for second, replicas in [(100, 2), (500, 4), (600, 1), (700, 3), (800, 2)]:
            go_on(second, replicas)


def test_tolls_stay_the_same_while_workers_are_added_removed_and_killed(traffic, tmp_path):
    with Node(tmp_path, free_port()) as node, contextlib.ExitStack() as stack:
        def worker():
            return stack.enter_context(launch.running([LDV, "worker", "ldvtoll", "--uri",
                                                       node.uri]))

        first = worker()
        with steered(traffic, f"warm-up=420 uri={node.uri}") as go_on:
            go_on(100, 2)
            worker(), worker()
            go_on(500, 3)
            first.kill()
            go_on(600, 2)
            node.kill()
            node.start()
            go_on(700, 1)


@pytest.mark.parametrize("stage, cause", [
    ("ldvautoscale", "set pipeline"),
    ("ldvautoscale pipeline=nonesuch", "nonesuch"),
    ("ldvautoscale pipeline=ldvwindow", "must give readings"),
    ("ldvautoscale pipeline='ldvtoll role=accounts history=none.csv'", "none.csv"),
    ("ldvautoscale pipeline='ldvtoll role=accounts'", "follows the tolls"),
    ("ldvautoscale pipeline=ldvtoll wsla=none.xml", "none.xml"),
    ("ldvautoscale pipeline=ldvtoll min-replicas=9", "max-replicas"),
])
def test_a_mistake_is_an_error_with_its_cause(stage, cause):
    assert cause in launch.error(f"fdsrc ! ldvparse format=linear-road ! {stage} ! fakesink",
                                 stdin=report(0, 1, 1))


def test_a_breach_is_a_message_and_a_metric(tmp_path):
    wsla = launch.ROOT / "pipelines/linear-road-wsla.xml"
    line = ("-m --no-position ldvtestsrc is-live=true sources=1 ! ldvautoscale name=slow"
            f" pipeline='identity sleep-time=1600000' wsla={wsla}"
            f" metrics-file={tmp_path}/m ! fakesink")
    with launch.running(["gst-launch-1.0", *launch.command(line)[4:]]) as process:
        message = next(line for line in process.stdout if "ldv-service-level" in line)
    assert "breached=(boolean)true" in message and "max-latency=(double)1.5" in message
    metrics = (tmp_path / "m").read_text()
    assert 'ldv_stage_breaches_total{stage="slow"} 1' in metrics
    if shutil.which("promtool"):
        launch.output(["promtool", "check", "metrics"], stdin=metrics)
