"""ldvserversink over HTTP. view_server.py checks every answer against docs/openapi.yaml."""

import concurrent.futures
import csv
import io
import json
import random
import re
import shlex
import shutil
import socket
import subprocess

import psutil
import pytest

import camera_server
import launch
from view_server import API, FROM_INPUT, resolved, serving
from launch import wait_for

AWKWARD = ['=HYPERLINK("x")', 'a "b", c\\d\n', "<b>é/%2F?#</b>"]


@pytest.fixture(scope="module")
def server():
    with serving() as running:
        running.feed(
            {"source": "a", "value": 0.25, "city": "Kent", "lat": 47.5, "lon": -122.25},
            {"source": "a", "value": 0.75, "city": "Kent", "lat": 47.5, "lon": -122.25},
            {"source": "b", "value": 0.875, "city": "Kent", "name": AWKWARD[0]},
            {"source": "007", "value": 0.125, "city": "Renton"},
            {"source": "down", "value": None, "status": "denied", "detail": "HTTP 401"},
            *({"source": name, "value": -1, "topic": "awkward"} for name in AWKWARD))
        yield running


def pairs(view):
    return [(row["source"], row["value"]) for row in view["rows"]]


def random_recording(dice):
    """With shared stamps, gaps, late and repeated readings, and error reports."""
    time, readings = 1000, []
    for seq in range(1500):
        time += dice.choice([0, 0, 0.25, 0.5, 1])
        number = dice.randrange(25)
        readings.append({
            "source": f"s{number}", "seq": seq - dice.choice([0] * 9 + [40]),
            "time": time - dice.choice([0] * 19 + [2]),
            "value": dice.choice([None] + [eighths / 8 for eighths in range(9)]),
            "speed": dice.randrange(100), "city": "ABC"[number % 3],
            "topic": dice.choice(["traffic", "traffic", "weather"])})
    return readings


def random_view(dice):
    """A query, and the elements that mean the same."""
    def some(**choices):
        return {name: dice.choice(values) for name, values in choices.items() if dice.random() < .5}

    def words(properties):
        return " ".join(shlex.quote(f"{name}={value}") for name, value in properties.items())

    window = some(ttl=[5, 30, 200, 3600], tau=[2, 20], topic=["traffic", "weather"],
                  where=["speed > 30", "city IN ('A', 'B')", "value < 0.9 AND source LIKE 's1%'"])
    field = some(field=["speed"])
    f1 = dice.choice("average sum min max stddev count current median percentile:90 "
                     "moving-average:3 ewma:0.3 trend:2 slope".split())
    # Ranks of values that differ only by rounding are no part of the contract.
    exact = f1 not in ("stddev", "ewma:0.3", "slope", "trend:2", "percentile:90")
    f2 = dice.sample(["top:4", "top:30%", "bottom:5", "max", "all"] * exact
                     + ["above:0.3101", "below:50.01"], dice.randrange(3))
    f2 += dice.choice([[], [], ["average"], ["sum"], ["count"], ["fuse"]])
    group = some(**{"group-by": ["city"]})
    elements = [f"ldvwindow {words(window)}", f"ldvf1 op={f1} {words(field)}",
                *(f"ldvf2 op={op} {words(group)}" for op in f2)]
    return window | field | group | {"f1": f1, "f2": f2, "attributes": "city"}, " ! ".join(elements)


@pytest.mark.parametrize("seed", range(2))
def test_random_views_equal_their_pipelines_whenever_they_are_defined(tmp_path, seed):
    dice = random.Random(seed)
    readings = random_recording(dice)
    views = [random_view(dice) for _ in range(60)]
    (tmp_path / "in.jsonl").write_text("".join(json.dumps(reading) + "\n" for reading in readings))
    launch.output("filesrc location=in.jsonl ! ldvparse ! tee name=t " + " ".join(
        f"t. ! queue ! {elements} ! ldvnotifysink attributes=city location={number}.jsonl"
        for number, (_, elements) in enumerate(views)), cwd=tmp_path)

    recorded = f"{FROM_INPUT} ! capssetter caps=application/x-ldv-readings,timing=recorded"
    with serving(upstream=recorded) as server:
        streams = {number: server.events(**views[number][0]) for number in range(20)}
        server.feed(*readings[:800])
        streams |= {number: server.events(**views[number][0]) for number in range(20, 40)}
        server.feed(*readings[800:])
        answers = [server.get("/api/view", **query) for query, _ in views]
        server.process.stdin.close()
        for events in streams.values():
            while events.next():
                pass

    assert sum(bool(answer["rows"]) for answer in answers) > 40
    for number, answer in enumerate(answers):
        wanted = {}
        for line in (tmp_path / f"{number}.jsonl").read_text().splitlines():
            change = json.loads(line)
            wanted = {name: row for name, row in wanted.items() if name not in change["removed"]}
            wanted |= {row["source"]: pytest.approx(row, abs=1e-7) for row in change["set"]}
        assert {row["source"]: row for row in answer["rows"]} == wanted, views[number]
        assert pairs(answer) == sorted(pairs(answer), key=lambda pair: (-pair[1], pair[0]))
        assert answer["time"] == max(reading["time"] for reading in readings)
        if number in streams:
            assert streams[number].rows == wanted, views[number]


def test_operators_chain_and_group(server):
    def view(**query):
        return pairs(server.get("/api/view", where="value >= 0", **query))

    assert view() == [("b", 0.875), ("a", 0.5), ("007", 0.125)]
    assert view(f1="max", f2=["top:2", "below:0.8"]) == [("a", 0.75)]
    assert view(f2=["average", "max"], **{"group-by": "city"}) == [("Kent", 0.6875)]
    assert view(f2=["min", "max"], **{"group-by": ["city", ""]}) == [("a", 0.5)]


def test_csv_keeps_text_as_text(server):
    text = server.get("/api/view", format="csv", attributes="name").decode()
    rows = list(csv.reader(io.StringIO(text, newline="")))
    assert rows[:2] == [["source", "value", "name"], ["b", "0.875", "'" + AWKWARD[0]]]
    assert [row[:2] for row in rows[4:]] == [
        [AWKWARD[2], "-1"], ["'" + AWKWARD[0], "-1"], [AWKWARD[1], "-1"]]


def test_geojson(server):
    features = server.get("/api/view", format="geojson", f2="top:2")["features"]
    assert [feature["geometry"] for feature in features] == [
        None, {"type": "Point", "coordinates": [-122.25, 47.5]}]


def test_sources_include_the_failing_and_any_id_can_be_asked_for(server):
    down = server.sources()["down"]
    assert (down["status"], down["detail"], down["value"]) == ("denied", "HTTP 401", None)
    assert [reading["value"] for reading in server.get("/api/sources/a")["readings"]] == [.25, .75]
    for name in AWKWARD:
        path = "".join(f"%{byte:02X}" for byte in name.encode())
        assert server.get(f"/api/sources/{path}")["source"] == name
    for path in ("/api/sources/nobody", "/api/sources/a/picture", "/api/nothing", "/assets/no.js"):
        assert server.ask(path).status == 404


@pytest.mark.parametrize("query, words", [
    ({"ttl": "soon"}, 'ttl is "soon"'), ({"ttl": 0}, "above 0"), ({"ttl": 3601}, "max-ttl, 3600"),
    ({"tau": -1}, "tau"), ({"tau": "nan"}, "tau"), ({"ttl": [1, 2]}, "more than once"),
    ({"f1": "mode"}, "average"), ({"f1": "signal"}, "f1"), ({"f2": "top:many"}, "f2"),
    ({"f2": ["all"] * 9}, "8 times"), ({"where": "speed >"}, "where"),
    ({"where": "(" * 4000}, "where"), ({"f2": ["max"], "group-by": ["a", "b"]}, "group-by"),
    ({"format": "xml"}, "format"), ({"delta": -1}, "delta"), ({"top": 3}, 'no parameter "top"')])
def test_a_bad_request_is_told_why(server, query, words):
    for path in ("/api/view", "/api/view/events"):
        answer = server.ask(path, query)
        assert answer.status == 400 and words in answer.body["error"], answer.body


def test_a_bare_percent_sign_is_told_how_to_be_written(server):
    answer = server.ask("/api/view?f2=top:20%")
    assert answer.status == 400 and "write % as %25" in answer.body["error"]


def test_the_description_has_every_parameter_and_its_routes_exist(server):
    assert server.get("/api/openapi.yaml") == (launch.ROOT / "docs/openapi.yaml").read_bytes()
    of_the_past = {"/api/history", "/api/jams", "/api/report"}
    for path in ("/api/view", "/api/view/events", "/api/sources", *of_the_past):
        taken = re.search("there are (.*)[.]", server.ask(path, {"x": 1}).body["error"])[1]
        described = [resolved(item)["name"] for item in API["paths"][path]["get"]["parameters"]]
        assert sorted(taken.split(", ")) == sorted(["token", *described])
    for path in API["paths"].keys() - of_the_past - {
            "/api/view/events", "/api/sources/{id}/picture", "/api/jams/{id}/picture"}:
        server.get(path.replace("{id}", "a"))
    assert server.ask("/api/view/events", method="HEAD").status == 200
    assert server.ask("/api/view", method="POST").headers["Allow"] == "GET, HEAD"


def test_a_file_that_the_client_has_is_not_sent_again(server):
    tag = server.ask("/assets/main.js").headers["ETag"]
    # A proxy that compresses makes the tag weak.
    for known in (tag, f"W/{tag}", f'"other", {tag}', "*"):
        answer = server.ask("/assets/main.js", headers={"If-None-Match": known})
        assert (answer.status, answer.headers["Content-Length"]) == (304, None)
    assert server.ask("/assets/main.js", headers={"If-None-Match": '"other"'}).status == 200


def test_an_answer_is_never_given_in_part(server):
    for wanted in ("bytes=0-3", "bytes=99999-"):
        assert server.ask("/api/view", headers={"Range": wanted}).status == 200


def test_the_head_of_an_event_stream_claims_no_length(server):
    assert "Content-Length" not in server.ask("/api/view/events", method="HEAD").headers


@pytest.mark.skipif(not shutil.which("promtool"), reason="scripts/install-packages ci has promtool")
def test_promtool_accepts_the_metrics(server):
    metrics = server.get("/metrics")
    subprocess.run(["promtool", "check", "metrics"], input=metrics, check=True)
    assert server.metric('source_value{source="a"}') == 0.75
    assert server.metric('sources{status="denied"}') == 1


def test_events_keep_to_delta_and_a_client_that_returns_gets_the_whole_state():
    with serving() as server:
        server.feed({"source": "a", "value": 1}, {"source": "b", "value": 2})
        events = server.events(f1="current", f2="top:2", delta=0.5)
        assert events.values() == {"a": 1, "b": 2}
        server.feed({"source": "b", "value": 2.5})
        server.feed({"source": "c", "value": 9})
        change = events.next()
        assert (change["set"], change["removed"]) == ([{"source": "c", "value": 9}], ["a"])
        assert server.events(f1="current", f2="top:2", delta=0.5).values() == {"b": 2.5, "c": 9}


def test_a_live_view_empties_when_no_reading_comes():
    with serving() as server:
        events = server.events(ttl=3)
        server.feed({"source": "a", "value": 1, "time": 5})
        events.until({"a": 1})
        events.until({})


def test_equal_parts_are_shared_and_go_with_their_last_client():
    with serving() as server:
        def census():
            return [server.metric(name) for name in ("clients", "windows", "views")]

        streams = [server.events(f2="max"), server.events(f2="max", ttl=600, delta=1),
                   server.events(f2="min"), server.events(ttl=5)]
        assert census() == [4, 2, 4]
        for remaining in ([3, 1, 3], [2, 1, 2], [1, 1, 2], [0, 0, 0]):
            streams.pop().close()
            wait_for(lambda: census() == remaining)


def test_large_views_are_made_aside_shared_and_kept():
    with serving() as server, concurrent.futures.ThreadPoolExecutor(8) as clients:
        server.feed(*({"source": f"s{n % 3}", "value": 1, "name": "a" * 200}
                      for n in range(75_000)))
        costly = " OR ".join(["name LIKE '%" + "a" * 40 + "b'"] * 50)
        assert "simplify where" in server.ask("/api/view", {"where": costly}).body["error"]
        with socket.create_connection(("127.0.0.1", server.port)) as impatient:
            impatient.sendall(b"GET /api/view?ttl=3000 HTTP/1.1\r\nHost: localhost\r\n\r\n")
        answers = clients.map(lambda n: server.get("/api/view", ttl=3000 + n % 2, f1="sum"),
                              range(8))
        assert [pairs(view) for view in answers] == [[(f"s{n}", 25_000) for n in range(3)]] * 8
        assert server.metric("windows") == 2
        assert server.events(f1="count").values() == {f"s{n}": 25_000 for n in range(3)}


def test_a_client_that_does_not_read_holds_up_nobody_and_gets_no_backlog():
    with serving() as server:
        query = {"f1": "current", "attributes": "note"}
        slow, quick = server.events(**query), server.events(**query)
        for value in range(30):
            server.feed(*({"source": name, "value": value, "note": "x" * 50_000} for name in "abc"))
            quick.until(dict.fromkeys("abc", value))
        slow.until(quick.values())
        assert slow.seq < 15 < 30 < quick.seq


def test_limits_on_clients_and_views_lift_when_one_leaves():
    with serving("max-clients=2 max-views=2") as server:
        streams = [server.events(f1="min"), server.events(f1="max")]
        assert "max-clients" in server.ask("/api/view/events", {"f1": "min"}).body["error"]
        assert "max-views" in server.ask("/api/view").body["error"]
        server.get("/api/view", f1="min")
        streams.pop().close()
        wait_for(lambda: server.ask("/api/view").status == 200)
        server.events()


def test_an_answer_says_that_its_connection_closes(server):
    assert server.ask("/healthz").headers["Connection"] == "close"


@pytest.mark.parametrize("sent", [
    "", "GET /hea", "PUT /api/overrides HTTP/1.1\r\nHost: localhost\r\nContent-Length: 9\r\n\r\n{",
    *(f"GET {path} HTTP/1.1\r\nHost: localhost\r\n\r\n" for path in ("/", "/api/view/events"))])
def test_a_client_that_leaves_at_any_point_leaves_no_descriptor(server, sent):
    process = psutil.Process(server.process.pid)
    before = process.num_fds()
    clients = [socket.create_connection(("127.0.0.1", server.port)) for _ in range(40)]
    for client in clients:
        client.sendall(sent.encode())
    server.get("/healthz")  # Those before it have been accepted.
    for client in clients:
        client.close()
    wait_for(lambda: process.num_fds() < before + 10)


def test_broken_and_unfinished_requests_harm_nobody(server):
    with socket.create_connection(("127.0.0.1", server.port)) as unfinished:
        unfinished.sendall(b"GET /api/view HTTP/1.1\r\nHo")
        for request in (b"\x00\xff\r\n\r\n", b"GET /%zz%00 HTTP/1.1\r\nHost: localhost\r\n\r\n",
                        b"GET /api/view?where=%ff%00 HTTP/1.0\r\n\r\n"):
            with socket.create_connection(("127.0.0.1", server.port)) as client:
                client.sendall(request)
                assert client.makefile("rb").readline().split()[1] in (b"400", b"404")
        assert server.put("a", {"name": "x" * 1_000_000}).status == 413
        server.get("/healthz")


def test_pages_of_other_sites_are_refused(server):
    for headers in ({"Host": "other.example"}, {"Host": "127.0.0.1.other.example"},
                    {"Origin": "http://other.example"}, {"Origin": "null"},
                    {"Origin": f"http://127.0.0.1:{server.port + 1}"}):
        assert server.ask("/api/view", headers=headers).status == 403
        assert server.put("a", {}, headers=headers).status == 403
    own = {"Host": f"localhost:{server.port}", "Origin": f"http://localhost:{server.port}"}
    assert server.ask("/api/view", headers=own).status == 200


def test_a_token_guards_all_data(tmp_path):
    with serving("token=sesame overrides=o.json", cwd=tmp_path) as server:
        for path in API["paths"].keys() - {"/healthz"}:
            for query in ({}, {"token": "sesam"}):
                assert server.ask(path.replace("{id}", "a"), query).status == 401, path
        assert server.put("a", {"name": "x"}).status == 401
        server.get("/healthz")
        server.get("/api/view", token="sesame")
        server.headers = {"Authorization": "Bearer sesame", "Host": "traffic.example"}
        assert server.put("a", {"name": "x"}).status == 200


@pytest.mark.parametrize("token, without, given", [("token=sesame", 401, 200), ("", 403, 403)])
def test_in_public_anyone_reads_and_only_the_token_changes(tmp_path, token, without, given):
    with serving(f"public=true overrides=o.json {token}", cwd=tmp_path) as server:
        answer = server.ask("/api/view", headers={"Origin": "http://other.example"})
        assert answer.headers["Access-Control-Allow-Origin"] == "*"
        assert server.get("/api/server")["may-change"] is False
        assert server.put("a", {"name": "x"}).status == without
        assert not (tmp_path / "o.json").exists()
        assert server.put("a", {"name": "x"}, query={"token": "sesame"}).status == given


def test_settings_that_cannot_work_stop_the_pipeline(server):
    for properties, words in (("host=0.0.0.0 port=0", "Set token"),
                              (f"port={server.port}", "Set another host or port"),
                              ("port=0 tiles=map.png", "tiles must be a URL")):
        assert words in launch.error(f"ldvtestsrc duration=1 ! ldvserversink {properties}")


def test_overrides_are_saved_beside_those_written_by_hand(tmp_path):
    file = tmp_path / "o.json"
    with serving("overrides=o.json", cwd=tmp_path) as server:
        file.write_text('{"b": {"enabled": false}}')
        mine = {"name": AWKWARD[1].strip(), "zones": "n:0,0,1,0,1,1", "clear-at": 0.125}
        assert server.put("a%2Fb", mine | {"jam-at": None}).body == mine
        saved = {"version": 1, "cameras": {"a/b": mine, "b": {"enabled": False}}}
        for bad, words in (({"zones": "n:0,0"}, "three corners"), ({"url": "x"}, "none of"),
                           ({"clear-at": 0.5, "jam-at": 0.25}, "not below"), ([], "object"),
                           ({"name": {"a": 1}}, "must be text"), ({"mask": "../m.png"}, "folder"),
                           ({"mask": "m.png"}, "cannot be read")):
            answer = server.put("a%2Fb", bad)
            assert answer.status == 400 and words in answer.body["error"], answer.body
        assert json.loads(file.read_text()) == server.get("/api/overrides") == saved
        server.put("b", {})
        assert list(server.get("/api/overrides")["cameras"]) == ["a/b"]

        file.write_text('{"b": {"enabled": fal')
        assert server.put("a", mine).status == 409
        assert file.read_text() == '{"b": {"enabled": fal'


@pytest.fixture
def dead_camera():
    with camera_server.Server() as site:
        yield f"127.0.0.1:{site.server_port}/a.jpg"


def test_a_scale_is_checked_together_with_the_catalogue_s_half_of_it(dead_camera, tmp_path):
    (tmp_path / "c.csv").write_text(f"id,url,name,jam-at\na,http://{dead_camera},Ford,0.5\n")
    (tmp_path / "o.json").write_text('{"a": {"enabled": false, "clear-at": 0.75}}')
    with serving("overrides=o.json", "ldvcamsrc catalog=c.csv overrides=o.json ! ldvcongestion",
                 cwd=tmp_path) as server:
        # The server listens before its source has started and read the catalogue.
        wait_for(lambda: "listed" in server.get("/api/cameras")["cameras"][0])
        assert server.get("/api/cameras")["cameras"] == [{
            "id": "a", "listed": {"interval": 30, "name": "Ford", "jam-at": 0.5},
            "overrides": {"enabled": False, "clear-at": 0.75}}]
        assert server.put("a", {"clear-at": 0.75, "name": "Bridge"}).status == 200
        for camera, clear_at, jam_at in (("a", 0.625, 0.5), ("unlisted", 1, 1)):
            assert server.put(camera, {"clear-at": clear_at}).body["error"] == (
                f"clear-at ({clear_at}) must be below jam-at ({jam_at}).")
    listed = launch.run([launch.BUILD / "tools/ldv", "cameras", "list", "c.csv",
                         "--overrides=o.json"], cwd=tmp_path)
    assert 'the scale of camera "a" is ignored' in listed.stderr


def test_since_when_a_source_fails_outlasts_a_kill(tmp_path):
    with serving(f"state-dir={tmp_path}") as server:
        server.feed({"source": "a", "value": None, "status": "denied"})
        since = server.sources()["a"]["since"]
        wait_for(lambda: list(tmp_path.glob("*.state")))
    with serving(f"state-dir={tmp_path}") as server:
        server.feed({"source": "a", "value": None, "status": "unreachable"})
        assert server.sources()["a"]["since"] == pytest.approx(since, abs=0.01)


def test_the_upstream_is_told_without_secrets_and_not_to_the_public(dead_camera, tmp_path):
    upstream = (f"ldvcamsrc uri=http://me:hush@{dead_camera} password=hush"
                " overrides=o.json record-dir=frames interval=0.1 ! ldvcongestion state-dir=state"
                " ! queue")
    with serving("public=true token=sesame", upstream, cwd=tmp_path) as server:
        assert server.get("/api/server")["upstream"] == []
        assert server.get("/api/server", token="sesame")["upstream"] == [
            {"element": "ldvcamsrc", "properties": {
                "uri": None, "password": None, "interval": "0.1",
                "overrides": str(tmp_path / "o.json")}},
            {"element": "ldvcongestion", "properties": {}}]


def test_overrides_in_csv_stay_csv_and_read_back_the_same(tmp_path):
    (tmp_path / "o.txt").write_text("id;name\r\n007;Bridge\r\n")
    with serving("overrides=o.txt", cwd=tmp_path) as server:
        mine = {"name": "=1+1", "zones": "n:0,0,1,0,1,1;s:0,0,0,1,1,1", "enabled": False}
        server.put("-b", mine)
        assert server.get("/api/overrides")["cameras"] == {"007": {"name": "Bridge"}, "-b": mine}
        assert (tmp_path / "o.txt").read_text().startswith("id,")


def test_a_column_of_notes_outlasts_a_change_to_the_overrides(tmp_path):
    (tmp_path / "o.csv").write_text('id,name,Notes\na,Bridge,"lens, cleaned"\nb,,loose\n')
    with serving("overrides=o.csv", cwd=tmp_path) as server:
        server.put("a", {"name": "Ford"})
        server.put("b", {})
    rows = csv.DictReader(io.StringIO((tmp_path / "o.csv").read_text()))
    assert [(row["name"], row["Notes"]) for row in rows] == [
        ("Ford", "lens, cleaned"), ("", "loose")]


def test_without_a_file_a_change_says_what_to_set(server):
    assert "Set overrides" in server.put("a", {"name": "x"}).body["error"]
