"""ldv run."""

import json
import signal

import launch
import plain_linear_road as plain
import pytest

LDV = launch.BUILD / "tools/ldv"
LINEAR_ROAD = launch.ROOT / "pipelines/linear-road.toml"
PRINT = "ldvenc ! fdsink sync=false"


def topology(folder, pipes, connections, more=""):
    path = folder / "flow.toml"
    path.write_text(
        "".join(f"[pipes.{name}]\npipeline = {json.dumps(line)}\n" for name, line in pipes.items())
        + "".join(f'[[connections]]\nfrom = "{a}"\nto = "{b}"\n' for a, b in connections) + more)
    return [LDV, "run", path]


def test_linear_road_with_its_agreement():
    text = launch.output([LDV, "linear-road", "--expressways", 2, "--duration", 100])
    found = plain.as_tuples(launch.json_lines([LDV, "run", LINEAR_ROAD], stdin=text))
    assert len(found) > 1000 and sorted(found) == sorted(plain.answers(text))


def test_the_graph_has_the_stream_types_and_runs_nothing():
    graph = launch.output([LDV, "run", LINEAR_ROAD, "--dot"])
    assert '"cars" -> "tolls" [label=" application/x-ldv-readings"]' in graph
    assert "peripheries=2" in graph


def test_streams_join_and_split(tmp_path):
    (tmp_path / "a.csv").write_text("source,time\na,1\na,2\n")
    launch.output(topology(tmp_path, {
        "a": f"filesrc location={tmp_path}/a.csv ! ldvparse",
        "b": "ldvtestsrc sources=3 duration=5",
        "window": "ldvwindow", **{op: f"ldvf1 op=count ! ldvf2 op={op} ! ldvnotifysink"
                                      f" location={tmp_path / op}" for op in ("sum", "count")},
    }, [("a", "window"), ("b", "window"), ("window", "sum"), ("window", "count")]))
    last = {op: json.loads((tmp_path / op).read_text().splitlines()[-1])["set"][0]["value"]
            for op in ("sum", "count")}
    assert last == {"sum": 17, "count": 4}


def test_a_pipe_that_dies_is_restarted_with_the_whole_view(tmp_path):
    # It must outlast the 16 changes that may be on their way to it before the key frame.
    command = topology(tmp_path, {
        "window": "ldvtestsrc is-live=true sources=1 rate=50 ! ldvwindow ! ldvf1 op=count",
        "frail": "identity error-after=30 ! ldvnotifysink"}, [("window", "frail")])
    with launch.running(command, stderr=-1) as process:
        lines = map(json.loads, process.stdout)
        firsts = (line["set"][0]["value"] for line in lines if line["seq"] == 1)
        assert next(firsts) < next(firsts)
        process.send_signal(signal.SIGTERM)
        assert 'the pipe "frail" failed' in process.communicate()[1]


def test_a_signal_ends_the_run_while_a_pipe_waits_for_its_restart(tmp_path):
    command = topology(tmp_path, {"a": "ldvtestsrc",
                                  "frail": "identity error-after=1 ! fakesink"}, [("a", "frail")])
    with launch.running(command, stderr=-1) as process:
        # The signal must come within the pause, and the fourth is 2 s where the first is 0.25 s.
        for _ in range(4):
            assert any("restarting it" in line for line in process.stderr)
        process.send_signal(signal.SIGTERM)
        assert "restarting it" not in process.stderr.read()


def test_a_pipe_that_keeps_dying_ends_the_run(tmp_path):
    command = topology(tmp_path, {"frail": "ldvtestsrc ! identity error-after=1 ! fakesink"}, [],
                       "restarts = 2\n")
    assert launch.error(command).count('the pipe "frail" failed') == 3


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGHUP])
def test_a_signal_ends_every_pipe(tmp_path, stop):
    command = topology(tmp_path, {"a": "ldvtestsrc is-live=true", "b": PRINT}, [("a", "b")])
    with launch.running(command) as process:
        process.stdout.readline()
        process.send_signal(stop)
        process.communicate()
        assert process.returncode == 0


@pytest.mark.parametrize("second, connections, more, cause", [
    ("ldvf2 ! fakesink", ["ab"], "", 'gives application/x-ldv-readings, but "b" takes'),
    (PRINT, [], "", "open output, but no connection"),
    (PRINT, ["ac"], "", 'line 5: there is no pipe "c"'),
    (PRINT, ["ab", "ba"], "", "circle"),
    ("nonesuch", ["ab"], "", "nonesuch"),
    (PRINT, ["ab"], "form = 1", 'line 8: there is no key "form"'),
    ("ldvtoll", ["ab"], "[service-levels.b]\nmax-latncy = 1", "max-latncy"),
    ("ldvwindow where=( ! fakesink", ["ab"], "", '"b"'),
])
def test_a_mistake_stops_it_before_anything_starts(tmp_path, second, connections, more, cause):
    first = f"ldvtestsrc ! tee name=t ! queue ! ldvenc ! filesink location={tmp_path}/ran"
    command = topology(tmp_path, {"a": first + " t. ! queue", "b": second}, connections, more)
    assert cause in launch.error(command)
    assert not (tmp_path / "ran").exists()
