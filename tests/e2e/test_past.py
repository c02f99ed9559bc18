"""The log of jams and its pictures, the routes of history, and the dashboard's pages of it."""

import base64
import csv
import email
import io
import json
import time

import pytest
from PIL import Image, ImageStat

import launch
from launch import wait_for
from receivers import Receiver
from test_dashboard import MARKUP, find, press, shows, texts
from test_history import export, store, unix
from view_server import serving
from watch_command import WATCH

ZONE = "America/Los_Angeles"
# Each is an hour long, and lasts through a change of the clocks.
SPRING, AUTUMN = unix("2026-03-08T01:30-08:00"), unix("2026-11-01T01:30-07:00")
KEEP = ("ldvparse ! tee name=t ! queue ! funnel name=both"
        " ! ldvstoresink database={} mode=append jams=true"
        " t. ! queue ! ldvwindow tau=600 ! ldvf1 op=current ! ldvalert {} ! both.")


@pytest.fixture(scope="module")
def past(tmp_path_factory):
    """Three days around each jam of the zone a/north, every five minutes. b fails throughout."""
    database = tmp_path_factory.mktemp("past") / "history.db"
    readings = []
    for began in SPRING, AUTUMN:
        for step in range(-432, 432):
            at = {"time": began + 300 * step, "usual": 0.25}
            value = 0.875 if step == 6 else 0.75 if 0 <= step < 12 else 0.125
            readings += [at | {"source": "a/north", "name": MARKUP, "value": value,
                               "carriageway": "own", "ldv.carriageway": "up"},
                         at | {"source": "a/south", "name": MARKUP, "value": 0.25},
                         at | {"source": "b", "name": "=1+1", "value": None}]
    recording = database.with_suffix(".jsonl")
    recording.write_text("".join(json.dumps(reading) + "\n" for reading in readings))
    launch.output(f"filesrc location={recording} ! " + KEEP.format(database, ""))
    with serving(f"history={database} timezone={ZONE}") as server:
        server.database = database
        yield server


def table(body):
    return list(csv.DictReader(io.StringIO(body.decode("utf-8-sig"))))


def test_jams_are_listed_and_exported_alike(past):
    jams = past.get("/api/jams", source="a")["jams"]
    assert [jam | {"id": ""} for jam in jams] == [
        {"id": "", "source": "a/north", "name": MARKUP, "began": began, "ended": began + 3600,
         "duration": 3600, "peak": 0.875, "carriageway": "up"} for began in (AUTUMN, SPRING)]
    assert past.get("/api/jams", since="2026-03-08T03:29", until="2026-11-01")["jams"] == jams[1:]
    assert past.get("/api/jams", source="a/south")["jams"] == []
    rows = export(past.database, "--jams", "--timezone", ZONE)
    assert rows == table(past.get("/api/jams", format="csv"))
    assert rows[0] == {"id": jams[0]["id"], "source": "a/north", "name": MARKUP,
                       "began": "2026-11-01T01:30:00-07:00", "ended": "2026-11-01T01:30:00-08:00",
                       "duration": "3600", "peak": "0.875"}
    assert {row["source"] for row in export(past.database, "--source", "a")} == {
        "a/north", "a/south"}
    assert "state" not in export(past.database)[0]


def test_history_follows_the_clocks(past):
    for day, hours in [("2026-03-08", 23), ("2026-11-01", 25)]:
        north, south = past.get("/api/history", source="a", since=day, every="1d")["rows"][:2]
        assert south == {"source": "a/south", "time": north["time"], "value": 0.25, "min": 0.25,
                         "max": 0.25, "count": 12 * hours}
    assert table(past.get("/api/history", since=AUTUMN, until=AUTUMN + 1, format="csv"))[1:] == [
        {"source": source, "time": "2026-11-01T01:30:00-07:00", "value": value, "min": value,
         "max": value, "count": count} for source, value, count in [("a/south", "0.25", "1"),
                                                                    ("b", "", "0")]]
    assert table(past.get("/api/report", since=0, source="b", format="csv"))[0]["name"] == "'=1+1"


def test_what_cannot_be_answered_is_named(past, tmp_path):
    for path, query, status, cause in [
            ("/api/history", {"since": "soon"}, 400, 'since "soon" is no time'),
            ("/api/history", {"every": "0"}, 400, "is no duration"),
            ("/api/jams", {"since": 2, "until": 1}, 400, "until is before since"),
            ("/api/jams", {"timezone": "Mars/Olympus"}, 400, "Mars/Olympus"),
            ("/api/report", {"format": "pdf"}, 400, "neither json nor csv"),
            ("/api/jams/x/picture", {}, 404, 'no jam "x"')]:
        answer = past.ask(path, query)
        assert (answer.status, cause in answer.body["error"]) == (status, True), answer.body
    with serving(f"history={tmp_path}/typo.db token=secret") as server:
        assert server.ask("/api/jams").status == 401
        answer = server.ask("/api/jams", {"token": "secret"})
        assert answer.status == 503 and 'typo.db" does not exist' in answer.body["error"]
    assert "mode=append" in launch.error(
        f"ldvtestsrc ! ldvstoresink database={tmp_path}/h.db jams=true")


def test_a_jam_that_is_open_goes_on_in_the_next_run(tmp_path):
    database, rules = tmp_path / "history.db", f"state-dir={tmp_path}"

    def run(first, values):
        recording = tmp_path / "part.csv"
        recording.write_text("source,time,value\n" + "".join(
            f"a,{SPRING + 60 * minute},{value}\n" for minute, value in enumerate(values, first)))
        launch.output(f"filesrc location={recording} ! " + KEEP.format(database, rules))
        return export(database, "--jams")

    [jam] = run(0, [0.1, *[0.7] * 8, 0.8, 0.7])
    assert (jam["ended"], jam["peak"]) == ("", "0.8")
    assert run(11, [0.9, 0.7, *[0.1] * 4]) == [
        jam | {"ended": "2026-03-08T09:43:00+00:00", "duration": "720", "peak": "0.9"}]


def test_a_restart_refills_the_views_and_the_charts(tmp_path):
    now = int(time.time())
    store(tmp_path / "h.db", [
        {"source": "a", "seq": 100 + i, "time": now - age, "value": value, "level": level}
        for i, (age, value, level) in enumerate([(200_000, 0, "low"), (9000, 0.75, "high"),
                                                 (6000, 0.75, "high")])]
          + [{"source": "b", "time": now - 5000, "value": None, "status": "denied", "lat": 1,
              "lon": 2}])
    with serving(f"history={tmp_path}/h.db max-ttl=100000") as server:
        server.feed({"source": "a", "seq": 0, "value": 1.5, "level": "high"})
        assert server.get("/api/view", ttl=100_000, tau=100_000)["rows"] == [
            {"source": "a", "value": 1}]
        source = server.get("/api/sources/a")
        assert [reading["value"] for reading in source["readings"]] == [0.75, 0.75, 1.5]
        assert source["jammed-since"] == pytest.approx(now - 9000, abs=1)
        failed = server.get("/api/sources", format="geojson")["features"][1]
        assert (failed["geometry"]["coordinates"], failed["properties"]["status"]) == (
            [2, 1], "denied")


def attachment_of(preset, post):
    """The words and the picture."""
    if preset == "ntfy":
        words = post.headers["Message"].removeprefix("=?UTF-8?B?").removesuffix("?=")
        assert post.headers["Filename"] == "jam.jpg"
        return base64.b64decode(words).decode(), post.data
    form = email.message_from_bytes(
        f"Content-Type: {post.headers['Content-Type']}\r\n\r\n".encode() + post.data)
    parts = {part.get_param("name", header="Content-Disposition"): part.get_payload(decode=True)
             for part in form.get_payload()}
    if preset == "discord":
        return json.loads(parts["payload_json"])["content"], parts["files[0]"]
    assert (post.path, parts["chat_id"]) == ("/secret-path/sendPhoto?chat_id=7", b"7")
    return parts["caption"].decode(), parts["photo"]


@pytest.mark.patience(60)
@pytest.mark.parametrize("preset", ["discord", "ntfy", "telegram"])
def test_an_alert_brings_the_picture_of_its_moment(preset, stills, tmp_path):
    pictures = stills["clear"][:14]
    (tmp_path / "Töölö").mkdir()
    for number, picture in enumerate(pictures):
        (tmp_path / f"Töölö/{number}.jpg").write_bytes(picture)
    # ntfy is refused its picture, and then sends the words alone.
    with Receiver([(400, {})] if preset == "ntfy" else []) as receiver:
        [alert] = launch.json_lines([
            *WATCH, tmp_path / "Töölö", "--port", 0, "--alerts", "--above", -1, "--for", 100,
            "--model", "none", "--state-dir", tmp_path, "--history", tmp_path / "h.db",
            "--preset", preset, "--webhook", receiver.start().uri + "/sendMessage?chat_id=7"])
    words, picture = attachment_of(preset, receiver.attempts[0])
    assert words.startswith("Jam at Töölö") and picture == pictures[int(alert["time"] // 30)]
    assert [post.body for post in receiver.attempts[1:]] == [words] * (preset == "ntfy")
    with serving(f"history={tmp_path}/h.db") as server:
        assert server.get(f"/api/jams/{alert['id']}/picture") == picture


@pytest.mark.patience(60)
@pytest.mark.parametrize("source", ["ldvcamsrc uri={}", "filesrc location={} ! decodebin"])
def test_the_picture_of_a_video_is_in_colour(source, tmp_path):
    video, database = tmp_path / "road.avi", tmp_path / "h.db"
    launch.output("ldvroadsrc num-buffers=85 ! video/x-raw,width=322,height=242,framerate=5/1"
                  " ! videoconvert ! video/x-raw,format=I420 ! compositor background=black"
                  f" name=c sink_1::alpha=0.3 ! jpegenc ! avimux ! filesink location={video}"
                  " videotestsrc pattern=red num-buffers=85"
                  " ! video/x-raw,width=322,height=242,framerate=5/1 ! c.")
    launch.output(f"{source.format(video)} ! ldvcongestion model=none ! ldvwindow ! ldvf1"
                  f" ! ldvalert above=-1 for=0 ! ldvstoresink database={database} mode=append"
                  " jams=true")
    with serving(f"history={database}") as server:
        [jam] = server.get("/api/jams")["jams"]
        picture = Image.open(io.BytesIO(server.get(f"/api/jams/{jam['id']}/picture")))
    red, green, blue = ImageStat.Stat(picture).mean
    assert picture.format == "JPEG" and red > max(green, blue) + 30


def lines_of_chart(browser):
    return wait_for(lambda: browser.execute_script(
        "const chart = Chart.getChart(document.querySelector('.chart canvas'));"
        "return chart && Object.fromEntries(chart.data.datasets.map("
        "  line => [line.label, line.data.map(point => point.y)]))"))


def test_the_pages_show_the_times_of_the_chosen_zone(browser, past):
    browser.get(f"{past.uri}#/history")
    shows(browser, ".jams li > div > span", ["Sun, Nov 1, 2026, 01:30 PDT to 01:30 PST",
                                             "Sun, Mar 8, 2026, 01:30 PST to 03:30 PDT"])
    assert texts(browser, ".jams .name, .jams .length, .jams small")[:3] == [
        f"{MARKUP} · north", "1 h", "Peak 0.88 · Carriageway: up"]

    find(browser, ".jams .name").click()
    assert lines_of_chart(browser) == {
        "north": [0.125] * 6 + [0.75] * 6 + [0.875] + [0.75] * 5 + [0.125] * 6,
        "usual": [0.25] * 24}
    # Both hours from 1:00 count, with half an hour of the jam in each.
    find(browser, "td[title='Sunday 1:00: 0.44']")
    assert texts(browser, "td[title='Sunday 0:00: 0.13']") == [""]

    browser.get(f"{past.uri}#/history?timezone=Asia/Tokyo")
    wait_for(lambda: "GMT+9" in "".join(texts(browser, ".jams")))  # The last page has a range too.
    browser.execute_script("document.querySelectorAll('.range input')[1].value = arguments[0]",
                           "2026-03-08T18:31")
    press(browser, "Apply")
    shows(browser, ".jams li > div > span", ["Sun, Mar 8, 2026, 18:30 GMT+9 to 19:30 GMT+9"])
    assert f"until={SPRING + 60:.0f}" in find(browser, "[download]").get_attribute("href")


def test_the_report_is_of_a_week_on_the_local_clock(browser, past):
    browser.get(f"{past.uri}#/history/report?week=2026-03-04")
    shows(browser, ".totals b", ["1", "1", "1 of 3", "66.6 %"])
    assert texts(browser, "[aria-label='Uptime'] td") == ["=1+1", "0 %"]
    monday = unix("2026-03-02T00:00-08:00")
    assert f"since={monday:.0f}&until={monday + 167 * 3600:.0f}" in find(
        browser, "[download]").get_attribute("href")
    press(browser, "Earlier")
    shows(browser, ".report", ["Nothing was stored in this week."])


def test_without_history_the_page_says_how_long_and_how_to_turn_it_on(browser):
    with serving() as server:
        server.feed({"source": "a", "value": 0.9, "level": "high"})
        browser.get(server.uri)
        shows(browser, ".ranking .jam-age", ["for 0 s"])
        browser.get(f"{server.uri}#/history/cameras/a")
        wait_for(lambda: "--history history.db" in texts(browser, "main")[0])
        assert "--history" in server.ask("/api/jams").body["error"]
