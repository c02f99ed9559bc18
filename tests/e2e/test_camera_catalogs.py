"""Catalogues as their owners publish them, and the command that reads them."""

import csv
import io
import json
import random
import re
import signal
import subprocess

import pytest

from camera_server import DIRECT, WORKING, Server, camera, picture, status, watching, write_catalog
from launch import BUILD, ENVIRONMENT, error, json_lines, output, running

LDV = BUILD / "tools/ldv"
# Cameras with a usable address, and the box that they stand in: south, north, west, east.
CATALOGS = {
    "california.csv": (160, (38, 40, -123, -119)),
    "california.kml": (1608, (32, 43, -125, -114)),
    "finland.geojson": (1618, (59, 71, 19, 32)),
    "london.geojson": (900, (51, 52, -1, 1)),
    "new-york-state.json": (1251, (40, 46, -80, -71)),
    "oregon.json": (640, (41, 47, -125, -116)),
    "singapore.json": (87, (1, 2, 103, 105)),
    "usa.json": (7029, (18, 72, -170, -66)),
    "utah.kml": (1237, (36, 43, -115, -108)),
    "virginia.geojson": (1230, (36, 40, -84, -75)),
    "washington.json": (1648, (45, 50, -125, -116)),
}
TEMPLATE = ["--url-template", "http://127.0.0.1/{filename}"]


def cameras(catalog, *options):
    return json_lines([LDV, "cameras", "list", catalog, *options])


def essentials(listed):
    return sorted((c["url"], c["lat"] or 0, c["lon"] or 0) for c in listed)


def rewrite(node, rename, chance):
    """Renames the fields, and shuffles them and the records."""
    if isinstance(node, dict):
        fields = chance.sample(list(node.items()), len(node))
        return {rename(name): rewrite(value, rename, chance) for name, value in fields}
    if isinstance(node, list) and node and isinstance(node[0], dict):
        return [rewrite(item, rename, chance) for item in chance.sample(node, len(node))]
    return node


def rewritten(path, folder, rename):
    """As JSON, in two more wrappers."""
    text = path.read_text(encoding="utf-8-sig")
    is_csv = path.suffix == ".csv"
    document = list(csv.DictReader(io.StringIO(text))) if is_csv else json.loads(text)
    copy = folder / "copy"
    copy.write_text(json.dumps({"result": [{"of": rewrite(document, rename, random.Random(1))}]}))
    return copy


@pytest.mark.parametrize("name", CATALOGS)
def test_a_published_catalogue(data, name):
    count, (south, north, west, east) = CATALOGS[name]
    listed = cameras(data / "catalogues" / name, *(TEMPLATE if name == "oregon.json" else []))
    assert len(listed) == len({c["id"] for c in listed}) == count
    placed = [c for c in listed if c["lat"] and south < c["lat"] < north and west < c["lon"] < east]
    assert len(placed) > 0.99 * count
    if name != "usa.json":
        assert sum(bool(re.search(r"\.(jpe?g|png|gif)", c["url"], re.I))
                   for c in listed) > 0.99 * count


@pytest.mark.parametrize("name", [n for n in CATALOGS if "kml" not in n and n != "oregon.json"])
def test_reordered_renamed_and_nested_copies(data, tmp_path, name):
    path = data / "catalogues" / name
    original = cameras(path)
    reordered = cameras(rewritten(path, tmp_path, lambda field: field))
    assert {c["id"]: c["url"] for c in reordered} == {c["id"]: c["url"] for c in original}

    restyled = cameras(rewritten(path, tmp_path, lambda field: "x_" + field.upper()))
    assert essentials(restyled) == essentials(original)

    names = {}
    opaque = cameras(rewritten(path, tmp_path, lambda f: names.setdefault(f, f"f{len(names)}")))
    assert len({c["id"] for c in opaque}) == len(original)
    assert essentials(opaque) == essentials(original)


def test_list_contacts_no_camera_and_takes_a_selector(tmp_path):
    with Server() as server:
        catalog = tmp_path / "cameras.csv"
        catalog.write_text("id,url,lat,lon,road\n"
                           f"a,{server.url}/a,47.6,-122.3,I-5\nb,b,48,-122,I-5\n")
        assert cameras(catalog, "--where",
                       "road = 'I-5' AND distance(lat, lon, 47.6, -122.3) < 5") == [
            {"id": "a", "url": server.url + "/a", "name": None, "lat": 47.6, "lon": -122.3,
             "road": "I-5"}]
        assert not server.requests
    assert "no camera that matches where. Its fields are " in error(
        [LDV, "cameras", "list", catalog, "--where", "lat < 0"])


def test_check_says_what_is_wrong_and_sums_it_up(tmp_path):
    with Server({"/good": camera, "/cut": status(200, picture()[:999]),
                 "/locked": status(401)}) as server:
        catalog = write_catalog(tmp_path, {name: f"{server.url}/{name}"
                                           for name in ("good", "cut", "locked", "gone", "lost")})
        with running([LDV, "cameras", "check", catalog, "--timeout", "100"], env=DIRECT,
                     stderr=subprocess.PIPE) as process:
            results, summary = process.communicate()
        assert all(len(requests) == 1 for requests in server.requests.values())
    assert process.returncode == 1
    assert {line["id"]: line["status"] for line in map(json.loads, results.splitlines())} == {
        "good": "ok", "cut": "corrupt", "locked": "denied", "gone": "unreachable",
        "lost": "unreachable"}
    assert "1 of 5 cameras are ok.\n     2 unreachable: HTTP 404" in summary


def test_reset_forgets_one_camera(tmp_path):
    for name in "ab":
        (tmp_path / "city" / name).mkdir(parents=True)
        for number in range(7):
            (tmp_path / "city" / name / f"{number}.jpg").write_bytes(picture(number))
    pipeline = "ldvcamsrc catalog=city ! ldvcongestion state-dir=state ! ldvenc ! fdsink"
    reset = [LDV, "cameras", "reset", "a", "--state-dir", tmp_path / "state"]
    output(pipeline, cwd=tmp_path)
    output(reset)
    assert 'nothing is known of the camera "a"' in error(reset)
    readings = json_lines(pipeline, cwd=tmp_path)
    assert {r["source"] for r in readings if r["status"] == "learning"} == {"a"}


def test_reset_finds_the_state_that_watch_keeps(tmp_path, monkeypatch):
    monkeypatch.setitem(ENVIRONMENT, "XDG_STATE_HOME", str(tmp_path / "state"))
    for city, names in {"one": "ab", "two": "b"}.items():
        for name in names:
            (tmp_path / city / name).mkdir(parents=True)
            (tmp_path / city / name / "0.jpg").write_bytes(picture(0))
        output([LDV, "watch", tmp_path / city, "--port", "0"])
    assert "Forgot" in output([LDV, "cameras", "reset", "a"])
    assert 'nothing is known of the camera "a"' in error([LDV, "cameras", "reset", "a"])
    assert error([LDV, "cameras", "reset", "b"]).count(str(tmp_path / "state/ldv")) == 2


def test_the_command_explains_itself():
    assert '"wach" is no command. Give one of cameras, ' in error([LDV, "wach", "city.csv"])
    assert "a command is needed. Give one of list, check, evaluate, reset." in error(
        [LDV, "cameras"])
    assert re.fullmatch(r"ldv \d+\.\d+\.\d+\n", output([LDV, "--version"]))
    assert "--url-template" in output([LDV, "cameras", "list", "--help"])
    assert "CATALOG is required" in error([LDV, "cameras", "list"])


def test_a_missing_catalogue_and_one_with_no_url_column_are_errors(tmp_path):
    pipeline = "ldvcamsrc catalog=cameras.csv ! ldvcongestion ! fakesink"
    assert 'catalogue "cameras.csv": No such file' in error(pipeline, cwd=tmp_path)
    (tmp_path / "cameras.csv").write_text("id,name\na,Bridge\n")
    assert "has no URL column" in error(pipeline, cwd=tmp_path)


def test_a_fetched_catalogue_and_the_overrides_change_while_playing(tmp_path):
    def catalog(**pictures):
        return status(200, json.dumps([{"id": name, "image": path} for name,
                                       path in pictures.items()]).encode())

    with Server({"/list": catalog(a="/1.jpg"), "/1.jpg": camera, "/2.jpg": camera}) as server:
        with watching(f"catalog={server.url}/list overrides={tmp_path}/mine.json") as readings:
            readings.next("a", WORKING)
            server.routes["/list"] = status(500)
            failures = len(server.requests["/list"]) + 2
            while len(server.requests["/list"]) < failures:
                assert readings.next("a")["status"] in WORKING
            server.routes["/list"] = catalog(a="/2.jpg", b="/1.jpg")
            readings.next("b", WORKING)
            (tmp_path / "mine.json").write_text('{"a": {"name": "Bridge"}}')
            while readings.next("a").get("name") != "Bridge" or not server.requests["/2.jpg"]:
                pass


def test_a_recording_replays_to_the_same_readings(tmp_path):
    def flaky(handler):
        camera(handler) if handler.count % 3 else handler.answer(500)

    with Server({"/a": camera, "/b": flaky}) as server:
        (tmp_path / "cameras.csv").write_text(
            f'id,url,name,zones,lanes\n'
            f'a,{server.url}/a,Bridge,"n:0,0,1,0,1,1",4\nb/1,{server.url}/b,,,\n')
        with watching(f"catalog={tmp_path}/cameras.csv record-dir={tmp_path}/saved") as readings:
            readings.next("a/n", {"ok"})
            readings.next("b/1", {"ok"})
            readings.process.send_signal(signal.SIGINT)
            live = readings.seen + [json.loads(line) for line in readings.process.stdout]
    replayed = json_lines(f"ldvcamsrc catalog={tmp_path}/saved ! ldvcongestion ! ldvenc ! fdsink")
    for source in ("a/n", "b/1"):
        wanted = [reading for reading in live if reading["source"] == source]
        # A batch that was saved as Ctrl-C came may not have reached the sensor.
        assert [reading for reading in replayed if reading["source"]
                == source][:len(wanted)] == wanted


def test_a_picture_given_as_a_catalogue_is_told_apart(tmp_path):
    (tmp_path / "still").write_bytes(picture(0))
    assert "For one camera, set uri" in error([LDV, "cameras", "list", tmp_path / "still"])


def test_an_address_without_http_is_one_unless_a_folder_has_its_name(tmp_path):
    (tmp_path / "127.0.0.2").mkdir()
    catalog = write_catalog(tmp_path, {"a": "127.0.0.1:81/a.jpg", "b": "127.0.0.2/stills",
                                       "c": "me:hunter2@localhost"})
    a, b, c = (line["url"] for line in json_lines([LDV, "cameras", "list", catalog]))
    assert (a, b) == ("http://127.0.0.1:81/a.jpg", f"{tmp_path}/127.0.0.2/stills")
    assert c.startswith("http://") and "hunter2" not in c


def test_what_a_script_prints_before_a_picture_is_cut_off(tmp_path):
    with Server({"/": status(200, b"\xef\xbb\xbf\r\n" + picture())}) as server:
        output(f"ldvcamsrc uri={server.url}/ num-buffers=1 ! filesink location={tmp_path}/a.jpg")
    assert (tmp_path / "a.jpg").read_bytes() == picture()


def checked(catalog):
    with running([LDV, "cameras", "check", catalog, "--timeout", "100", "--interval", "0.1"],
                 env=DIRECT, stderr=subprocess.PIPE) as process:
        return process.communicate()[1], process.returncode


def test_check_names_the_field_that_gives_a_changing_picture(tmp_path):
    routes = {f"/{n}.jpg": status(200, picture(n)) for n in range(2)}
    with Server(routes | {f"/{n}-b.jpg": camera for n in range(2)}) as server:
        (tmp_path / "list").write_text(json.dumps([
            {"one": f"{server.url}/{n}.jpg", "two": f"{server.url}/{n}-b.jpg",
             "link": f"{server.url}/{n}"} for n in range(2)]))
        text, code = checked(tmp_path / "list")
        assert 'taken to be in "one", but may be in "two"' in text
        assert code == 1 and text.endswith(
            '  "one" gives a picture that did not change.\n  "two" gives a changing picture.\n'
            '  "link" gives no picture: HTTP 404 (not found).\nSet url-field=two.\n')
        server.routes["/0.jpg"] = camera
        text, code = checked(tmp_path / "list")
        assert code == 0 and text.endswith('The choice of "one" is right.\n')


@pytest.mark.parametrize("name, count", [
    ("california.csv", 141), ("finland.geojson", 1608), ("london.geojson", 739),
    ("utah.kml", 1006)])
def test_a_published_catalogue_marks_what_is_out_of_service(data, name, count):
    assert len(cameras(data / "catalogues" / name, "--in-service-only")) == count
