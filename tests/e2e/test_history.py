"""ldvstoresink mode=append, and ldv export."""

import csv
import datetime
import io
import json
import random
import sqlite3

import launch
import pytest

LDV = launch.BUILD / "tools/ldv"


def store(database, readings, settings=""):
    recording = database.with_suffix(".jsonl")
    recording.write_text("".join(json.dumps(reading) + "\n" for reading in readings))
    launch.output(f"filesrc location={recording} ! ldvparse"
                  f" ! ldvstoresink database={database} mode=append {settings}")


def export(database, *flags):
    text = launch.output([LDV, "export", database, *flags])
    return list(csv.DictReader(io.StringIO(text.removeprefix("\ufeff"))))


def unix(text):
    return datetime.datetime.fromisoformat(text).timestamp()


@pytest.fixture
def database(tmp_path):
    return tmp_path / "history.db"


def test_random_readings_come_back_as_they_went_in(database):
    dice = random.Random(7)
    choices = [lambda: None, lambda: 0, lambda: True, lambda: "", lambda: 'a "b", [c]\nü',
               lambda: dice.randint(-999, 999) / 8, lambda: f"id {dice.random()}"]
    readings = [{"source": dice.choice(["007", "b,c", "é"]), "time": 1767225600 + i / 4, "seq": i,
                 "value": dice.choice([None, dice.random()]), "at": f"T{i}"}
                | {name: dice.choice(choices)() for name in "xyz" if dice.random() < 0.8}
                for i in range(3000)]
    store(database, readings[:1500])
    store(database, readings[1500:])

    rows = sqlite3.connect(database).execute(
        "SELECT source, time, seq, value, attributes FROM readings ORDER BY seq")
    assert [dict(zip(["source", "time", "seq", "value"], row)) | json.loads(row[4])
            for row in rows] == readings

    for row, reading in zip(export(database), readings, strict=True):
        assert unix(row.pop("time")) == reading["time"]
        for name in row.keys() - {"local_time"}:
            wanted = reading.get(name)
            if type(wanted) in (int, float):
                assert float(row[name]) == wanted
            else:
                assert row[name] == {None: "", True: "true"}.get(wanted, wanted)


def test_nothing_is_lost_when_recent_readings_are_moved(database):
    launch.output("ldvtestsrc sources=100 rate=1 duration=3300"
                  f" ! ldvstoresink database={database} mode=append")
    counts = sqlite3.connect(database).execute(
        "SELECT count(*), min(source), (SELECT count(*) FROM ldv_history) FROM readings").fetchone()
    assert counts[0] == 330_000 and 0 < counts[2] < counts[0]
    times = [unix(row["time"]) for row in export(database, "--source", counts[1])]
    assert len(times) == 3300 and times == sorted(times)


def test_no_cell_is_a_formula(database):
    texts = ["=1+1", "+A1", "-A1", "@SUM(A1)", "\t=1", "\r=1", '=HYPERLINK("http://x","y")']
    store(database, [{"source": text, "time": i, "value": -1, "name": text, text: text,
                      "note": f"-A{i}"} for text in texts for i in range(20)])
    for flags in ([], ["--every", "1h"]):
        rows = export(database, *flags)
        cells = {cell for row in rows for cell in [*row, *row.values()]}
        assert "'=1+1" in cells
        assert {cell for cell in cells if cell.lstrip().startswith(tuple("=+-@"))} == {"-1"}


def test_only_text_beyond_ascii_gets_a_byte_order_mark(database):
    store(database, [{"source": "a", "time": 0}, {"source": "b", "time": 0, "name": "Töölö"}])
    assert launch.output([LDV, "export", database, "--source", "a"]).startswith("source,")
    assert launch.output([LDV, "export", database]).startswith("\ufeffsource,")


@pytest.mark.parametrize("day, hours", [("2026-03-08", 23), ("2026-11-01", 25)])
def test_periods_follow_the_clocks_when_they_change(database, day, hours):
    start = unix(day + "T00:00Z") - 86400
    store(database, [{"source": "a", "time": start + 900 * i, "value": i % 4} for i in range(400)])
    zone = ["--timezone", "America/Los_Angeles", "--since", day]
    first = export(database, *zone, "--every", "1d")[0]
    assert (first["local_time"], first["count"]) == (day + " 00:00:00", str(4 * hours))
    assert (first["value"], first["min"], first["max"]) == ("1.5", "0", "3")
    hourly = export(database, *zone, "--until", day + "T23:59", "--every", "1h")
    assert [row["count"] for row in hourly] == ["4"] * hours
    assert len({row["time"] for row in hourly}) == hours


@pytest.mark.parametrize("flags, cause", [
    (["--source", "b"], 'no reading of the source "b"'),
    (["--since", "soon"], '--since "soon" is no time'),
    (["--since", "2026-02-01", "--until", "2026-01-01"], "--until is before --since"),
    (["--since", "2026-02-01", "--until", "2026-02-01"], "For one day, give the next"),
    (["--every", "often"], "is no duration"),
    (["--timezone", "Mars/Olympus"], "Mars/Olympus"),
    (["--dataset", "other"], "the history of readings"),
])
def test_a_bad_flag_is_named(database, flags, cause):
    store(database, [{"source": "a", "time": 0}])
    assert cause in launch.error([LDV, "export", database, *flags])


def test_a_missing_database_is_not_made(database):
    assert "does not exist" in launch.error([LDV, "export", database])
    assert not database.exists()
