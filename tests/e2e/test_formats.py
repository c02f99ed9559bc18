"""Readings and views through files and sockets, and real sensor data however it was saved."""

import collections
import csv
import functools
import http.server
import io
import json
import re
import threading
from datetime import datetime

import pytest

import launch
from launch import ROOT

READINGS = [
    {"source": "007", "seq": 1, "time": 1767225600.5, "value": -0.63, "note": "=1+1"},
    {"source": "@home", "time": 1767225601, "value": None, "note": "-2+3", "+x": "\t=1"},
    {"source": "b", "time": 1767225605, "value": 2, "note": ' =HYPERLINK("u","a, b")'},
    {"source": "007", "seq": 2, "time": 1767225609, "value": 4, "open": True},
]
VIEW = "ldvwindow ttl=60 ! ldvf1"


@pytest.fixture
def readings(tmp_path):
    file = tmp_path / "readings.jsonl"
    file.write_text("".join(json.dumps(reading) + "\n" for reading in READINGS))
    return f"filesrc location={file} ! ldvparse"


def final_rows(notifications):
    rows = {}
    for notification in notifications:
        rows |= {row["source"]: row["value"] for row in notification["set"]}
        for source in notification["removed"]:
            del rows[source]
    return rows


def save_as_spreadsheet(rows, path, encoding="utf-8-sig", delimiter=";"):
    with open(path, "w", encoding=encoding, newline="") as file:
        writer = csv.writer(file, delimiter=delimiter, lineterminator="\r\n")
        blank = [""] * len(rows[0])
        writer.writerows([["Verkehr, März"] + blank[1:], blank, rows[0]])
        for number, row in enumerate(rows[1:]):
            writer.writerow([re.sub(r"^(-?\d+)\.(\d+)$", r"\1,\2", str(cell)) for cell in row])
            if number % 50 == 7:
                writer.writerows([blank, []])
    return path


@pytest.mark.parametrize("format", ["json", "csv", "binary"])
def test_readings_and_views_cross_a_file_unchanged(readings, format, tmp_path):
    def through_a_file(pipeline):
        launch.output(f"{pipeline} ! ldvenc format={format} key-interval=4"
                      f" ! filesink location={tmp_path}/bytes")
        return f"filesrc location={tmp_path}/bytes ! ldvparse"

    assert launch.json_lines(f"{through_a_file(readings)} ! ldvenc ! fdsink") == READINGS
    view = f"{readings} ! {VIEW}"
    assert (launch.json_lines(f"{through_a_file(view)} ! ldvenc ! fdsink")
            == launch.json_lines(f"{view} ! ldvenc ! fdsink"))


def test_a_view_has_the_shape_of_a_notification_and_keeps_its_stamps(readings):
    last = launch.json_lines(f"{readings} ! {VIEW} ! ldvenc key-interval=4 ! fdsink")[-1]
    assert last == {
        "time": 1767225609, "seq": 3, "key": True, "removed": [],
        "set": [{"source": "b", "value": 2, "note": READINGS[2]["note"]},
                {"source": "007", "value": pytest.approx(1.685), "open": True}],
        "stamps": [1767225605, 1767225609]}


def test_no_cell_is_a_formula(readings):
    table = launch.output(f"{readings} ! ldvenc format=csv ! fdsink")
    cells = [cell.strip() for row in csv.reader(io.StringIO(table)) for cell in row]
    assert [cell for cell in cells if cell.startswith(tuple("=+-@"))] == ["-0.63"]
    assert "'=1+1" in cells


def test_readings_with_no_source_fail_every_time_and_list_their_fields(tmp_path):
    (tmp_path / "speeds.csv").write_text("speed,flow\n1,2\n")
    # The error often comes before gst-launch-1.0 has started its main loop.
    for _ in range(10):
        assert "its fields are speed, flow" in launch.error(
            f"filesrc location={tmp_path}/speeds.csv ! ldvparse ! {VIEW} ! ldvnotifysink")


def test_a_bad_line_is_reported_with_its_number():
    result = launch.run("fdsrc ! ldvparse ! ldvenc ! fdsink", stdin='{"id":"a"}\noops\n{"id":"b"}')
    assert [json.loads(line)["source"] for line in result.stdout.splitlines()] == ["a", "b"]
    assert result.returncode == 0 and "line 2" in result.stderr


def test_the_los_angeles_script_names_the_slowest_fifth(tmp_path):
    (tmp_path / "speeds.csv").write_text("1,2,3,4,5\n60,30,60,60,60\n60,60,10,60,60\n")
    sent = launch.json_lines([ROOT / "pipelines/los-angeles", tmp_path / "speeds.csv"])
    assert [(line["time"], line["set"]) for line in sent] == [
        (0, [{"source": "2", "value": 30}]), (300, [{"source": "3", "value": 35}])]


def test_the_washington_script_reads_a_file_or_polls_a_url(tmp_path):
    (tmp_path / "flow.json").write_text(json.dumps([
        {"FlowDataID": number, "FlowReadingValue": value, "Time": "/Date(1767225600000-0800)/",
         "FlowStationLocation": {"RoadName": road}}
        for number, (road, value) in enumerate([("005", 4), ("005", 3), ("005", 0), ("090", 1)])]))
    script, wanted = ROOT / "pipelines/washington", {"005": 3.5, "090": 1}
    assert final_rows(launch.json_lines([script, tmp_path / "flow.json"])) == wanted

    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=tmp_path)
    with http.server.HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        with launch.running([script, f"http://127.0.0.1:{server.server_port}/flow.json"]) as live:
            assert final_rows([json.loads(live.stdout.readline())]) == wanted
        server.shutdown()


@pytest.mark.parametrize("saving", [{}, {"encoding": "utf-16", "delimiter": "\t"},
                                    {"encoding": "cp1252", "delimiter": ","}])
def test_los_angeles_gives_the_same_view_from_a_spreadsheet(data, tmp_path, saving):
    published = data / "sensors/los-angeles-speed.csv"
    rows = list(csv.reader(published.open()))
    script = ROOT / "pipelines/los-angeles"
    view = launch.json_lines([script, published])
    saved = save_as_spreadsheet(rows, tmp_path / "saved.csv", **saving)
    assert launch.json_lines([script, saved]) == view

    means = {name: sum(float(row[column]) for row in rows[-3:]) / 3
             for column, name in enumerate(rows[0])}
    slowest = {name: means[name] for name in sorted(sorted(means), key=means.get)[:42]}
    assert final_rows(view) == pytest.approx(slowest, abs=2)


def test_the_los_angeles_locations_read_the_same_from_a_spreadsheet(data, tmp_path):
    published = data / "sensors/los-angeles-locations.csv"
    saved = save_as_spreadsheet(list(csv.reader(published.open())), tmp_path / "saved.csv")
    first, second = (launch.json_lines(f"filesrc location={file} ! ldvparse ! ldvenc ! fdsink")
                     for file in (published, saved))
    assert first == second and len(first) == 207


def test_washington_gives_the_same_view_from_a_spreadsheet(data, tmp_path):
    published = data / "sensors/washington-flow.json"
    stations = json.loads(published.read_text())
    newest = max(station["Time"] for station in stations)
    roads = collections.defaultdict(list)
    for station in stations:
        place = station.pop("FlowStationLocation")
        station |= {f"FlowStationLocation.{name}": value for name, value in place.items()}
        age = datetime.fromisoformat(newest) - datetime.fromisoformat(station["Time"])
        if 1 <= station["FlowReadingValue"] <= 4 and age.total_seconds() < 600:
            roads[place["RoadName"]].append(station["FlowReadingValue"])
    saved = save_as_spreadsheet([list(stations[0])] + [list(row.values()) for row in stations],
                                tmp_path / "saved.csv")
    script = ROOT / "pipelines/washington"
    view = launch.json_lines([script, published])
    assert launch.json_lines([script, saved]) == view

    means = {road: sum(values) / len(values) for road, values in roads.items()}
    busiest = sorted(sorted(means), key=means.get, reverse=True)[:5]
    assert final_rows(view) == pytest.approx({road: means[road] for road in busiest})


def parsed(table, folder):
    (folder / "table.csv").write_text(table)
    return launch.json_lines("filesrc location=table.csv ! ldvparse ! ldvenc ! fdsink", cwd=folder)


@pytest.mark.parametrize("header", ["Sensor Name,Date/Time", "entity_id,last_changed",
                                    "Station name,Date & Time", "device_name,created_at"])
def test_the_columns_of_common_exports_are_found(header, tmp_path):
    [reading] = parsed(f"{header},value\nnorth,2026-01-01 00:00,2\n", tmp_path)
    assert (reading["source"], reading["time"], reading["value"]) == ("north", 1767225600, 2)


@pytest.mark.parametrize("table", ["source,value,full,note\na,21.9%,-7%,5% off\n",
                                   "source;value;full;note\na;21,9\u00a0%;-7 %;5% off\n"])
def test_a_percentage_is_the_number_that_the_spreadsheet_held(table, tmp_path):
    assert parsed(table, tmp_path) == [
        {"source": "a", "value": 0.219, "full": -0.07, "note": "5% off"}]


def test_a_pipe_that_is_sorted_is_a_recording():
    lines = launch.json_lines(f"fdsrc ! ldvparse sort=true ! {VIEW} ! ldvnotifysink",
                              stdin="source,time,value\na,100,3\na,0,1\n")
    assert [(line["time"], line["set"]) for line in lines] == [
        (0, [{"source": "a", "value": 1}]), (60, []), (100, [{"source": "a", "value": 3}])]


def test_tables_that_were_joined_read_as_one(tmp_path):
    table = '\ufeff"source",value\r\na,1\r\n'
    assert parsed(table * 2, tmp_path) == [{"source": "a", "value": 1}] * 2


@pytest.mark.parametrize("header, cells", [
    ("Date (UTC),Time (UTC)", "2026-01-31,14:05"),
    ("Date (d/m/y),Time", "31/01/2026,14:05"),
    ("Datum,Time", "31.01.2026,14:05"),
    ("Date,Time", "2026-01-31 00:00:00,14:05:00"),
    ("Date,Time", "1/31/2026 12:00 AM,2:05 PM"),
    ("Date,Time", "20260131,14:05"),
    ("timestamp", "202601311405"),
])
def test_the_day_is_never_lost(header, cells, tmp_path):
    assert parsed(f"source,{header}\na,{cells}\n", tmp_path)[0]["time"] == 1769868300


def test_eight_digits_are_a_date_only_in_a_field_that_says_so(tmp_path):
    assert parsed("source,date\na,20260131\n", tmp_path)[0]["time"] == 1769817600
    assert parsed("source,time\na,20260131\n", tmp_path)[0]["time"] == 20260131


def test_a_time_of_day_goes_with_the_date_of_the_same_name():
    [reading] = launch.json_lines(
        "fdsrc ! ldvparse time-field=end_time ! ldvenc ! fdsink",
        stdin="source,date,end_date,note,end_time\na,2026-01-30,2026-01-31,x,14:05\n")
    assert reading["time"] == 1769868300
