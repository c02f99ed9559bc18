import os
import pty
import re
import signal
import subprocess

import launch
import pytest

READINGS = """source,time,value,city
a,0,0.1,Oslo
b,0,0.2,Oslo
c,0,0.9,Lima
a,10,0.7,Oslo
b,10,0.3,Oslo
c,10,0.8,Lima
"""
LIVE = "ldvtestsrc is-live=true rate=20 ! ldvwindow ! ldvf1 ! ldvf2 op=top:3 ! ldvnotifysink"


@pytest.fixture
def readings(tmp_path):
    path = tmp_path / "readings.csv"
    path.write_text(READINGS)
    return path


def last_rows(readings, chain):
    lines = launch.json_lines(
        f"filesrc location={readings} ! ldvparse ! {chain} ! ldvnotifysink full=true")
    return [(row["source"], pytest.approx(row["value"])) for row in lines[-1]["rows"]]


def test_the_last_answer_can_be_a_table(readings):
    start = f"filesrc location={readings} ! ldvparse ! ldvwindow"
    assert launch.output(f"{start} ! ldvf1 op=max ! ldvf2 op=top:2 ! ldvnotifysink format=csv"
                         " attributes=city delta=1").splitlines() == [
        "source,value,city", "c,0.9,Lima", "a,0.7,Oslo"]
    assert "needs a view" in launch.error(f"{start} ! ldvnotifysink format=csv")


def test_where_survives_the_shell_and_gst_launch(readings):
    for where in ("city = 'Oslo'", "city='Oslo'", "`city` NOT IN ('Lima', 'Rome')",
                  "city LIKE 'O%' AND (value < 1 OR value IS NULL)"):
        chain = f'ldvwindow where="{where}" ! ldvf1 op=count'
        assert last_rows(readings, chain) == [("a", 2), ("b", 2)]


def test_a_selector_that_matches_nothing_is_pointed_out(readings):
    result = launch.run(f"filesrc location={readings} ! ldvparse"
                        " ! ldvwindow where=\"city = 'oslo'\" ! ldvf1 ! ldvnotifysink")
    assert (result.returncode, result.stdout) == (0, "")
    assert "no reading matched" in result.stderr


@pytest.mark.parametrize("name, warned", [("City", True), ("city", False), ("source", False)])
def test_a_group_that_no_row_has_is_pointed_out(readings, name, warned):
    result = launch.run(f"filesrc location={readings} ! ldvparse ! ldvwindow ! ldvf1"
                        f" ! ldvf2 op=max group-by={name} ! ldvnotifysink")
    assert result.returncode == 0
    assert (f'"{name}", so all are in the group (none); they have source, city.' in result.stderr
            if warned else result.stderr == "")


@pytest.mark.parametrize("text, chain, cause", [
    (READINGS, "ldvwindow ! ldvf1 op=mean", 'unknown operator "mean"'),
    (READINGS, "ldvwindow ! ldvf1 ! ldvf2 op=top:0", "top takes"),
    ("time,value\n0,1\n", "ldvwindow ! ldvf1", "source"),
    ("source,value\na,1\na,2\n", "ldvwindow ! ldvf1", "interval"),
    ("Road,08:00,09:00\na,1,2\n", "ldvwindow", "has times as the names of its columns"),
    ("sensor,2026-01-01,2026-01-02\na,1,2\n", "ldvwindow ! ldvf1",
     "has times as the names of its columns"),
    ('{"source":{"0":"a","1":"b"},"value":{"0":1,"1":2}}', "ldvwindow", "stored by columns"),
    ('{"source":["a","b"],"value":[1,2]}', "ldvwindow", "stored by columns"),
    ("source,time,speed,flow\na,0,1,2\n", "ldvwindow ! ldvf1", "flow, speed"),
    ("source,time,value\n" + "".join(f"{s},{t * 60},1\n" for s in "ab" for t in range(20)),
     "ldvwindow ! ldvf1", "sort=true"),
])
def test_a_mistake_ends_with_its_cause(readings, text, chain, cause):
    readings.write_text(text)
    assert cause in launch.error(f"filesrc location={readings} ! ldvparse ! {chain} ! fakesink")


def test_the_example_module(readings):
    module = f"op-module={launch.BUILD}/docs/examples/operators.so"
    f1 = f"ldvwindow ! ldvf1 {module} op=share-above:0.5"
    assert last_rows(readings, f1) == [("c", 1), ("a", 0.5), ("b", 0)]
    assert last_rows(readings, f"{f1} ! ldvf2 {module} op=spread group-by=city") == [
        ("Oslo", 0.5), ("Lima", 0)]


def test_the_example_in_python(readings):
    example = launch.ROOT / "docs/examples/operators.py"
    assert launch.output(["/usr/bin/python3", example, readings]) == "10 ['a']\n"


@pytest.mark.parametrize("flags", [["-e"], []])
def test_ctrl_c_ends_cleanly(flags):
    command = ["gst-launch-1.0", "-q", *flags, *LIVE.split()]
    with launch.running(command, stderr=subprocess.PIPE) as process:
        for _ in range(20):
            assert process.stdout.readline().endswith("}\n")
        process.send_signal(signal.SIGINT)
        assert process.communicate()[1] == ""
        assert process.returncode == 0


def test_a_terminal_gets_a_table():
    reader, terminal = pty.openpty()
    with launch.running("ldvtestsrc sources=9 duration=5 ! ldvwindow ! ldvf1 op=count"
                        " ! ldvf2 op=top:2 ! ldvnotifysink", stdout=terminal,
                        env=launch.ENVIRONMENT | {"TERM": "xterm"}) as process:
        assert process.wait() == 0
    os.close(terminal)
    shown = b""
    with pytest.raises(OSError):  # How a terminal ends.
        while True:
            shown += os.read(reader, 65536)
    os.close(reader)
    last_drawing = shown.decode().split("\x1b[J")[-1].split()
    assert last_drawing[1:6] == ["At", "4.9", "s:", "2", "rows"]
    assert last_drawing[9:12] == ["1", "sensor-0", "5.000"]


def test_the_manual_is_right(tmp_path):
    page = (launch.ROOT / "docs/model.md").read_text()
    blocks = re.findall(r"^```(\w+)\n(.*?)^```", page, re.MULTILINE | re.DOTALL)
    (tmp_path / "roads.csv").write_text(dict(blocks)["csv"])
    timeline, join = (text for _, text in blocks if text.startswith("gst-launch-1.0"))
    assert launch.output(["sh", "-c", timeline], cwd=tmp_path) == dict(blocks)["json"]
    rows = [row for line in launch.json_lines(["sh", "-c", join]) for row in line["set"]]
    assert rows and all(row["value"] > 0.05 for row in rows)


@pytest.mark.parametrize("rest, warns", [("fdsink", True), ("ldvwindow ! ldvf1 ! fdsink", True),
                                         ("ldvenc ! fdsink", False), ("fakesink", False)])
def test_a_sink_of_bytes_with_no_encoder_gets_a_warning(rest, warns):
    result = launch.run(f"ldvtestsrc duration=1 ! {rest}")
    assert (result.returncode, result.stderr.count("Put ldvenc before it")) == (0, int(warns))


def test_a_source_that_never_had_data_ends_without_a_word():
    pipeline = "ldvlistensrc port=0 ! ldvwindow ! ldvf1 ! ldvnotifysink heartbeat=0.2"
    with launch.running(pipeline, stderr=subprocess.PIPE) as process:
        assert '"set":[]' in process.stdout.readline()
        process.send_signal(signal.SIGINT)
        assert (process.communicate()[1], process.returncode) == ("", 0)


def test_a_join_with_one_side_says_what_it_waits_for():
    pipeline = "ldvtestsrc ! ldvwindow ! ldvf1 ! j.left ldvjoin name=j ! ldvnotifysink"
    with launch.running(pipeline, stderr=subprocess.PIPE) as process:
        assert "waits for its pad right" in process.stderr.readline()
