"""Small files in the shapes of real ones that were once misread. They are in cases/."""

import gzip
import json
import subprocess

import pytest

from camera_server import DIRECT, Server, status
from launch import BUILD, ROOT, error, run, running

CASES = ROOT / "tests/e2e/cases"
LDV = BUILD / "tools/ldv"
HOST = "http://127.0.0.1:18080"
PLACES = ["Alder Pass", "Birch Tunnel", "Cedar Bridge", "Dune Road"]
PRINT = "ldvenc ! fdsink"
TOP = "ldvwindow ! ldvf1 ! ldvf2 op=top:1 ! ldvnotifysink"
EIGHT = 1768291200  # 2026-01-13 08:00 UTC


def result_of(command, case):
    result = run(command, cwd=CASES / case)
    assert result.returncode == 0, result.stderr
    return [json.loads(line) for line in result.stdout.splitlines()], result.stderr


def listed(case, *arguments):
    return result_of([LDV, "cameras", "list", *(arguments or ["cameras.json"])], case)


def quietly(case, *arguments):
    cameras, warnings = listed(case, *arguments)
    assert warnings == ""
    return cameras


def refusal(case, *arguments):
    return error([LDV, "cameras", "list", *arguments], cwd=CASES / case)


def fetched(case):
    """The cameras, with addresses on the catalogue's own server as paths."""
    with Server({"/a/list": status(200, (CASES / case / "cameras.json").read_bytes())}) as server:
        return [camera["url"].removeprefix(server.url)
                for camera in quietly(case, server.url + "/a/list")]


def parsed(case, name, properties, rest=PRINT):
    return result_of(f"filesrc location={name} ! ldvparse {properties} ! {rest}", "sensors-" + case)


def column(rows, name):
    return [row[name] for row in rows]


def test_a_flash_manifest_gives_way_to_its_preview():
    assert column(quietly("catalogue-flash-before-still"), "url") == [
        f"{HOST}/{path}.jpg" for path in ("stills/s0", "stills/s1", "photos/c2", "photos/c3")]


@pytest.mark.parametrize("name", ["first.json", "later.json"])
def test_an_id_outlasts_a_token(name):
    assert column(quietly("catalogue-ids-from-tokens", name), "id") == ["101", "102", "103"]


def test_a_page_in_a_frame_is_no_picture():
    assert "has no URL column" in refusal("catalogue-iframe-pages", "cameras.json")


def test_m3u_has_names():
    cameras = quietly("catalogue-m3u-names", "cameras.m3u")
    assert (column(cameras, "id"), column(cameras, "name")) == (["c0", "c1"], PLACES[:2])


def test_a_map_of_lists_has_a_camera_in_each_item():
    case = "catalogue-map-of-lists"
    views = ["c0East"] + [f"c{n}{side}" for n in (1, 2, 3) for side in ("North", "South")]
    assert fetched(case) == [f"/a/images/{view}.jpg" for view in views]
    assert "url-template=https://HOST/PATH/{url}" in refusal(case, "cameras.json")
    assert column(quietly(case, "cameras.json", "--url-template", HOST + "/{url}"), "url") == [
        f"{HOST}/images/{view}.jpg" for view in views]


def test_a_locator_map_is_no_camera():
    assert column(quietly("catalogue-map-picture"), "url") == [
        f"{HOST}/pub/cameras/{n}.jpg" for n in (1, 2, 3)]


def test_relative_paths_start_from_the_catalogue_or_from_a_template():
    case = "catalogue-relative-paths"
    paths = [f"/pics/camera?file=view/p{n}.jpg" for n in range(5)]
    assert fetched(case) == ["/a" + path for path in paths] + [HOST + "/live/p5.jpg"]
    assert "url-template=https://HOST/PATH/{ImageLocation}" in listed(case)[1]
    based = quietly(case, "cameras.json", "--url-template", HOST + "/{ImageLocation}")
    assert column(based, "url") == [HOST + path for path in [*paths, "/live/p5.jpg"]]


def test_rtmp_comes_before_an_icon():
    assert column(quietly("catalogue-rtmp-icon-hint", "cameras.xml"), "url") == [
        f"rtmp://127.0.0.1:18080/live/c{n}" for n in range(3)]


def test_a_view_is_named_with_its_site():
    cameras = quietly("catalogue-view-names")
    assert column(cameras, "name") == [
        f"{site} - {view}" for site in PLACES[:2] for view in ("Pavement", "North")]
    assert column(cameras, "id") == ["0Pavement", "0North", "1Pavement", "1North"]


def test_a_position_of_zero_gives_way_to_the_geometry():
    camera = quietly("catalogue-zero-beside-geometry")[2]
    assert (camera["lat"], camera["lon"]) == pytest.approx((33.50, -112.0), abs=0.005)


def test_a_date_takes_its_time_of_day():
    readings, warnings = parsed("date-without-time-of-day", "feed.xml", "value-field=speed")
    start = 1768262400 + 21 * 3600 + 27 * 60
    assert (column(readings, "time"), warnings) == ([start, start, start + 30, start + 30], "")


def test_datex_needs_only_its_value_named():
    assert parsed("datex", "feed.xml", "value-field=speed", TOP) == (
        [{"time": EIGHT, "seq": 1, "set": [{"source": "S2", "value": 72}], "removed": []}], "")


def test_a_polled_document_may_be_packed():
    packed = (CASES / "sensors-gzip/feed.csv.gz").read_bytes()

    def cut_once(handler):
        handler.answer(200, packed[:-9] if handler.count == 1 else packed)

    with Server({"/feed.csv.gz": cut_once}) as server:
        with running(f"ldvpollsrc uri={server.url}/feed.csv.gz interval=0.1 timeout=100 ! {PRINT}",
                     env=DIRECT, stderr=subprocess.PIPE) as process:
            assert "gzip, but is damaged or cut short" in process.stderr.readline()
            assert json.loads(process.stdout.readline()) == {
                "source": "a", "time": EIGHT, "value": 50, "sensor": "a"}


def test_a_catalogue_may_be_packed_in_several_parts(tmp_path):
    parts = [b"id,url\n", f"a,{HOST}/a.jpg\n".encode()]
    (tmp_path / "list.gz").write_bytes(b"".join(map(gzip.compress, parts)))
    assert column(quietly(tmp_path, "list.gz"), "id") == ["a"]


def test_json_text_may_have_a_decimal_comma():
    [change], warnings = parsed("json-text-values", "feed.json", "value-field=gap", TOP)
    assert (change["set"], warnings) == ([{"source": "b", "value": 97.5}], "")


def test_a_table_with_no_header_has_numbered_columns():
    assert "the table has no header" in error(f"filesrc location=station.txt ! ldvparse ! {PRINT}",
                                              cwd=CASES / "sensors-no-header")
    readings, warnings = parsed("no-header", "station.txt",
                                "time-field=1 source-field=2 value-field=5")
    assert ([(r["source"], r["time"], r["value"]) for r in readings], warnings) == (
        [("700001", EIGHT, 64.2), ("700002", EIGHT, 58.1), ("700001", EIGHT + 300, 61)], "")


def test_a_snapshot_with_no_times_is_one_instant():
    assert parsed("snapshot-without-time", "now.csv", "", TOP) == (
        [{"time": 0, "seq": 1, "set": [{"source": "s0", "value": 99}], "removed": []}], "")
    assert "leave interval unset" in parsed("snapshot-without-time", "now.csv", "interval=1")[1]


def test_a_series_with_no_times_is_refused(tmp_path):
    (tmp_path / "a.csv").write_text("sensor,value\na,1\nb,2\na,3\n")
    assert "a source has several" in error(f"filesrc location=a.csv ! ldvparse ! {TOP}",
                                           cwd=tmp_path)


def test_a_spreadsheets_day_numbers():
    case = "typed-day-numbers"
    [camera] = quietly(case, "cameras.csv", "--overrides", "overrides.csv")
    assert camera["mute-until"] == 1800000000  # 2027-01-15 08:00 UTC
    [reading], warnings = result_of(f"filesrc location=readings.csv ! ldvparse ! {PRINT}", case)
    assert reading["time"] == 46035.333333 and "a spreadsheet's day number" in warnings


def test_overrides_as_people_type_them():
    case = "typed-overrides"
    [camera], warnings = listed(case, "cameras.csv", "--overrides", "remarks.csv")
    assert camera["id"] == "bridge" and 'has the column "Remarks"' in warnings
    assert "is not valid JSON" in refusal(case, "cameras.csv", "--overrides", "comment.json")
