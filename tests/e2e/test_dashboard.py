"""The dashboard in Chromium."""

import contextlib
import http.server
import itertools
import json
import threading
from urllib.parse import quote
from urllib.request import urlopen

import pytest
from selenium.webdriver import ActionChains, Keys

import camera_server
import launch
from view_server import FROM_INPUT, serving
from launch import wait_for

MARKUP = '<img src=x onerror="document.title=1"><b>&amp;'
PASSWORD = "s3cr3t-word"


def texts(browser, selector):
    """In one step, since the page may replace an element between two."""
    return browser.execute_script(
        "return [...document.querySelectorAll(arguments[0])]"
        ".filter(node => node.checkVisibility()).map(node => node.textContent)", selector)


def shows(browser, selector, wanted):
    wait_for(lambda: texts(browser, selector) == wanted)


def find(browser, selector):
    return wait_for(lambda: [node for node in browser.find_elements("css selector", selector)
                             if node.is_displayed() and node.is_enabled()])[0]


def button_of(browser, label):
    buttons = wait_for(lambda: browser.find_elements("xpath", f"//button[.='{label}']"))
    wait_for(lambda: buttons[0].is_displayed() and buttons[0].is_enabled())
    return buttons[0]


def press(browser, label):
    button_of(browser, label).click()


def fill(browser, label, text):
    field = wait_for(lambda: browser.find_elements("xpath", f"//label[text()='{label}']/input"))[0]
    wait_for(field.is_enabled)
    field.send_keys(Keys.CONTROL, "a", Keys.NULL, text)


def values(browser, selector):
    return browser.execute_script(
        "return [...document.querySelectorAll(arguments[0])].map(node => node.value)", selector)


def draw_zone(browser):
    press(browser, "Draw a zone")
    ActionChains(browser).send_keys(
        " ", Keys.RIGHT * 2, " ", Keys.DOWN * 2, " ", Keys.ENTER).perform()


def save(browser, outcome="Saved."):
    button_of(browser, "Save").send_keys(Keys.ENTER)
    shows(browser, "[role=status]", [outcome])


def set_screen(browser, width, height, mobile=False):
    browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", {
        "width": width, "height": height, "deviceScaleFactor": 1, "mobile": mobile})


@contextlib.contextmanager
def unreachable(browser, pattern):
    browser.execute_cdp_cmd("Network.enable", {})
    browser.execute_cdp_cmd("Network.setBlockedURLs", {"urls": [pattern]})
    try:
        yield
    finally:
        browser.execute_cdp_cmd("Network.setBlockedURLs", {"urls": []})
        browser.execute_cdp_cmd("Network.disable", {})


def camera(name, value, **more):
    level = "high" if value >= 0.65 else "medium" if value >= 0.35 else "low"
    return {"source": name, "name": name, "value": value, "level": level, "status": "ok"} | more


def failing(source, **more):
    return {"source": source, "value": None, "status": "denied", "detail": "HTTP 401"} | more


CONGESTED = "[aria-label='Most congested'] .name"
BUILDING = "[aria-label='Building up'] .name"


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """The host and port of simulated cameras. Those under /locked refuse every login."""
    folder = tmp_path_factory.mktemp("stills")
    launch.output("ldvroadsrc density=0.3 num-buffers=60 ! video/x-raw,framerate=1/7 ! jpegenc"
                  f" ! multifilesink location={folder}/%d.jpg")
    stills = itertools.cycle([file.read_bytes() for file in sorted(folder.iterdir())])

    class Cameras(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            with contextlib.suppress(ConnectionError):
                if self.path.startswith("/locked"):
                    return self.send_error(401)
                self.send_response(200)
                self.end_headers()
                self.wfile.write(next(stills))

        def log_message(self, *_):
            pass

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Cameras) as cameras:
        threading.Thread(target=cameras.serve_forever, daemon=True).start()
        yield f"127.0.0.1:{cameras.server_port}"
        cameras.shutdown()


@pytest.fixture
def watched(site, tmp_path):
    """A server with the camera `road`, and two that fail."""
    login = f"http://me:{PASSWORD}@{site}"
    (tmp_path / "cameras.csv").write_text(
        f"id,url,spare\nroad,{login}/road,{login}/spare\n"
        f"locked,{login}/locked?password={PASSWORD},\n,{login}/locked2?pwd={PASSWORD},\n")
    upstream = ("ldvcamsrc catalog=cameras.csv overrides=o.json interval=0.3"
                " ! ldvcongestion name=c ! s.frames c.readings")
    with serving("overrides=o.json", upstream, cwd=tmp_path) as server:
        wait_for(lambda: server.sources().get("road", {}).get("status") == "ok")
        yield server


@pytest.fixture
def seldom(site, tmp_path):
    """A server whose camera `road` has a name, a zone and a mute, and is polled once an hour."""
    (tmp_path / "cameras.csv").write_text(
        "id,url,name,zones,mute-until\n"
        f'road,http://{site}/road,High Street,"north:0,0,1,0,1,1",9999-01-01T00:00Z\n')
    upstream = ("ldvcamsrc catalog=cameras.csv overrides=o.json interval=3600"
                " ! ldvcongestion name=c ! s.frames c.readings")
    with serving("overrides=o.json max-ttl=86400", upstream, cwd=tmp_path) as server:
        wait_for(lambda: server.sources().get("road/north", {}).get("picture"))
        server.saved = lambda: server.get("/api/cameras/road/overrides")
        yield server


def test_a_jam_appears_without_a_reload(browser):
    with serving() as server:
        others = [camera("Coast", 0.1, lat=47.5, lon=-122.4), failing("Hill", lat=47.7, lon=-122.2)]
        server.feed(*others, *[camera("Bridge", 0.1, lat=47.6, lon=-122.3)] * 3)
        browser.get(server.uri)
        shows(browser, ".tally a", ["0Jammed", "0Slow", "2Flowing", "1Failing"])
        assert texts(browser, CONGESTED) == texts(browser, BUILDING) == []
        browser.execute_script("window.stayed = true")

        server.feed(*[camera("Bridge", 0.9, lat=47.6, lon=-122.3)] * 3)
        shows(browser, CONGESTED, ["Bridge"])
        shows(browser, BUILDING, ["Bridge"])
        shows(browser, ".map .label[data-state=high]", ["Bridge0.90"])
        assert texts(browser, ".map .label[data-state=failing]") == ["Hillfailing"]
        assert browser.execute_script("return window.stayed")


def test_a_clear_road_is_not_building_up(browser):
    with serving() as server:
        server.feed(*(camera(name, value) for name, last in (("Clear", 0.34), ("Slow", 0.4))
                      for value in (last - 0.3,) * 3 + (last,) * 3))
        browser.get(server.uri)
        shows(browser, BUILDING, ["Slow"])


def test_speeds_are_not_ranked_as_congestion(browser):
    with serving() as server:
        server.feed({"source": "loop", "value": 65})
        browser.get(server.uri)
        shows(browser, ".lists h2, .lists .name", ["Highest", "loop", "Rising"])


def test_the_page_says_that_the_server_has_gone_and_recovers_when_it_is_back(browser):
    with serving() as server:
        server.feed(*(camera("Old", value) for value in (0.1, 0.1, 0.1, 0.9)))
        browser.get(server.uri)
        shows(browser, BUILDING, ["Old"])
        assert texts(browser, "#lost") == []
    assert "connection to the server is lost" in wait_for(lambda: texts(browser, "#lost"))[0]
    with serving(f"port={server.port}") as server:
        server.feed(*(camera("New", value) for value in (0.1, 0.1, 0.1, 0.9)))
        shows(browser, CONGESTED, ["New"])
        shows(browser, BUILDING, ["New"])
        assert texts(browser, "#lost") == []


def test_markup_shows_as_text_on_every_page(browser, site):
    with serving(f"tiles=http://{site}/locked/{{z}} 'tiles-credit={MARKUP}'") as server:
        server.feed(camera(MARKUP, 0.9, lat=1, lon=1, **{MARKUP: MARKUP}),
                    failing("down", name=MARKUP, detail=MARKUP))
        for page, selector, count in (
                ("", f"{CONGESTED}, .label .name, .leaflet-control-attribution", 3),
                ("cameras", ".card .name", 2), ("health", "td", 2), ("views", "td", 2),
                (f"cameras/{quote(MARKUP, safe='')}", "h1, dt, dd", 4)):
            browser.get(f"{server.uri}#/{page}")
            wait_for(lambda: texts(browser, selector).count(MARKUP) == count)
            assert not browser.find_elements("css selector", "img[src=x]")


def test_a_drawn_zone_becomes_a_source(browser, watched, tmp_path):
    browser.get(f"{watched.uri}#/cameras/road")
    find(browser, ".stack img.loaded")
    find(browser, "canvas.road")
    press(browser, "Draw a zone")
    picture = find(browser, ".zones")
    browser.execute_script("scrollTo(0, 0)")
    corners = [(0.25, 0.25), (0.75, 0.25), (0.875, 0.875), (0.125, 0.875)]
    for x, y in [*corners, corners[0]]:
        ActionChains(browser, duration=0).move_to_element_with_offset(
            picture, (x - 0.5) * picture.size["width"], (y - 0.5) * picture.size["height"]
        ).click().perform()
    find(browser, ".zone-list input").send_keys(Keys.CONTROL, "a", Keys.NULL, "north")
    press(browser, "Save")

    shows(browser, ".scores strong", ["north"])
    wait_for(lambda: watched.sources()["road/north"]["status"] == "ok")
    assert "road" not in watched.sources()
    saved = json.loads((tmp_path / "o.json").read_text())
    name, numbers = saved["cameras"]["road"]["zones"].split(":")
    assert name == "north"
    assert json.loads(f"[{numbers}]") == pytest.approx(sum(corners, ()), abs=0.005)


def test_by_keyboard_a_zone_is_drawn_and_the_scale_corrected(browser, watched):
    browser.get(f"{watched.uri}#/cameras/road")
    find(browser, ".stack img.loaded")
    button_of(browser, "Draw a zone").send_keys(Keys.ENTER)
    ActionChains(browser).send_keys(
        Keys.LEFT * 10, " ", Keys.RIGHT * 20, " ", Keys.DOWN * 20, " ", Keys.LEFT * 20, " ",
        Keys.ENTER).perform()
    fill(browser, "Clear at", "0.99" + Keys.ENTER)
    shows(browser, "[role=status]", ["Saved."])
    assert watched.get("/api/cameras/road/overrides") == {
        "zones": "zone1:0.25,0.5,0.75,0.5,0.75,1,0.25,1", "clear-at": 0.99}
    wait_for(lambda: watched.sources().get("road/zone1", {}).get("value") == 0)


def test_a_jam_is_shown_with_its_direction_and_its_counts(browser):
    with serving() as server:
        server.feed(camera("Bridge", 0.9, lat=47.6, lon=-122.3, occupancy=0.3, carriageway="down",
                           vehicles=21.4, flow=1200, stopped=42, speed=80, **{"ldv.speed": 9.2}))
        browser.get(server.uri)
        shows(browser, ".ranking .way", ["↓ down"])
        shows(browser, ".map .label .name", ["↓ down · Bridge"])
        browser.get(f"{server.uri}#/cameras/Bridge")
        shows(browser, ".scores small:not(.jam-age)",
              ["21 in view · 1,200 an hour · 9 km/h · one stopped for 42 s"])
        metrics = server.get("/metrics").decode().splitlines()
        assert {'ldv_source_vehicles{source="Bridge"} 21.4',
                'ldv_source_stopped_seconds{source="Bridge"} 42',
                'ldv_source_carriageway_info{carriageway="down",source="Bridge"} 1'} < set(metrics)


@pytest.mark.patience(40)
def test_the_carriageways_that_were_found_are_accepted_and_named(browser, watched):
    browser.get(f"{watched.uri}#/cameras/road")
    press(browser, "Use the carriageways that were found: left-side, right-side")
    find(browser, ".zone-list input").send_keys(Keys.CONTROL, "a", Keys.NULL, "to the city")
    press(browser, "Save")
    wait_for(lambda: sorted(texts(browser, ".scores strong")) == ["right-side", "to the city"])


def test_a_zone_of_four_corners_takes_distances(browser, watched):
    watched.put("road", {"zones": "a:0,0.5,1,0.5,1,1,0,1"})
    browser.get(f"{watched.uri}#/cameras/road")
    find(browser, ".distances input").send_keys(*Keys.TAB.join(["7", "50", "7", "50"]), Keys.ENTER)
    shows(browser, "[role=status]", ["Saved."])
    # The zone is no source until its first reading.
    wait_for(lambda: watched.ask("/api/sources/road%2Fa").body.get("distances") == "a:7,50,7,50")
    browser.refresh()
    wait_for(lambda: values(browser, ".distances input") == ["7", "50", "7", "50"])


def test_the_editor_shows_what_is_saved_before_it_is_in_force(browser, seldom):
    browser.get(f"{seldom.uri}#/cameras/road")
    for names in (["north"], ["north", "zone1"]):
        wait_for(lambda: values(browser, ".zone-list input") == names)
        find(browser, ".stack img.loaded")
        draw_zone(browser)
        save(browser)
        browser.refresh()
        shows(browser, ".pending", ["What is saved takes effect with the camera’s next new picture."
                                    " It is polled every 60 min."])
    assert [zone.split(":")[0] for zone in seldom.saved()["zones"].split(";")] == [
        "north", "zone1", "zone2"]
    source = seldom.sources()["road/north"]
    assert source["silent-at"] - source["time"] == pytest.approx(600 + 2 * 3600)


def test_an_older_tab_saves_only_what_was_changed_in_it(browser, seldom):
    browser.get(f"{seldom.uri}#/cameras/road")
    fill(browser, "Jammed at", "0.75")
    browser.execute_script("Object.defineProperty(document, 'hidden', {value: true})")
    seldom.put("road", {"name": "Ford", "clear-at": 0.25})
    press(browser, "Remove")
    save(browser)
    assert seldom.saved() == {"name": "Ford", "clear-at": 0.25, "jam-at": 0.75, "zones": "none"}
    wait_for(lambda: values(browser, ".settings label input") == ["Ford", "0.25", "0.75"])


def test_what_cannot_be_saved_is_refused_in_the_words_of_the_form(browser, seldom):
    browser.get(f"{seldom.uri}#/cameras/road")
    fill(browser, "Clear at", "1")
    save(browser, "Not saved. “Clear at” (1) must be below “Jammed at” (1).")
    fill(browser, "Jammed at", "0.5")
    save(browser, "Not saved. “Clear at” must be below “Jammed at”.")
    fill(browser, "Clear at", "0")
    find(browser, ".stack img.loaded")
    draw_zone(browser)
    find(browser, ".zone-list input").send_keys(Keys.CONTROL, "a", Keys.NULL, "zone1")
    save(browser, "Not saved. The zone “zone1” has the name of an earlier zone.")
    assert seldom.saved() == {}


def test_zones_of_the_sensor_are_removed_and_the_unscaled_score_is_offered(browser, site, tmp_path):
    (tmp_path / "cameras.csv").write_text(f"id,url,clear-at\nroad,http://{site}/road,0.99\n")
    upstream = ("ldvcamsrc catalog=cameras.csv overrides=o.json interval=0.2"
                " ! ldvcongestion zones=n:0,0,1,0,1,1 name=c ! s.frames c.readings")
    with serving("overrides=o.json", upstream, cwd=tmp_path) as server:
        # The first value adds lines above the form, which would move the button during the click.
        wait_for(lambda: server.sources().get("road/n", {}).get("status") == "ok")
        browser.get(f"{server.uri}#/cameras/road")
        press(browser, "Remove")
        save(browser)
        wait_for(lambda: server.sources().get("road", {}).get("value") == 0)
        assert list(server.sources()) == ["road"]
        assert 0 <= server.sources()["road"]["unscaled"] <= 0.99
    with serving("overrides=o.json", cwd=tmp_path) as server:
        server.feed(camera("a", 1, unscaled=0.875))
        server.put("a", {"jam-at": 0.5})
        browser.get(f"{server.uri}#/cameras/a")
        press(browser, "As it is now")
        assert values(browser, "input[type=number]") == ["0.88", "0.5"]


def test_a_camera_is_muted_for_a_time_and_unmuted(browser, seldom):
    browser.get(f"{seldom.uri}#/cameras/road")
    wait_for(lambda: "muted until" in texts(browser, "dt"))
    press(browser, "Unmute")
    wait_for(lambda: "muted until" not in texts(browser, "dt"))
    assert seldom.saved()["mute-until"] <= seldom.get("/api/sources")["time"]

    before = seldom.get("/api/sources")["time"]
    browser.refresh()
    press(browser, "Mute")
    shows(browser, "[role=status]", ["Muted."])
    muted_at = seldom.saved()["mute-until"] - 3600
    assert before - 1 <= muted_at <= seldom.get("/api/sources")["time"] + 1
    assert ":" in texts(browser, ".notice span")[0] and "mute-until" not in texts(browser, "dt")
    browser.get(f"{seldom.uri}#/health")
    shows(browser, ".muted-cameras a", ["High Street"])
    press(browser, "Unmute")
    shows(browser, ".muted-cameras a", [])


def test_a_disabled_camera_keeps_its_name_and_is_found_and_enabled_again(browser, seldom):
    browser.get(f"{seldom.uri}#/cameras/road")
    button = find(browser, "button.danger")
    browser.execute_script("arguments[0].scrollIntoView()", button)
    ActionChains(browser).double_click(button).perform()
    wait_for(lambda: not seldom.sources())
    browser.refresh()
    shows(browser, "h1, .panel > .empty", ["High Street", "This camera is disabled."])
    assert seldom.saved() == {"enabled": False}
    browser.get(f"{seldom.uri}#/cameras?search=high")
    shows(browser, ".card .name, .card .badge", ["High Street", "Disabled"])
    browser.get(f"{seldom.uri}#/health")
    shows(browser, ".disabled-cameras a", ["High Street"])
    press(browser, "Enable")
    wait_for(seldom.sources)


def test_a_page_that_was_opened_while_the_server_was_away_recovers(browser, seldom):
    seldom.put("road", {"enabled": False})
    browser.get(f"{seldom.uri}#/views")
    find(browser, ".page")
    for page, label in (("health", "Enable"), ("cameras/road", "Disable camera")):
        with unreachable(browser, "*/api/cameras*"):
            browser.get(f"{seldom.uri}#/{page}")
            shows(browser, "main .problem", ["The server cannot be reached."])
        press(browser, label)
        wait_for(lambda: ("enabled" in seldom.saved()) == (label != "Enable"))
        shows(browser, "main .problem", [])


def test_a_turned_camera_with_zones_and_a_frozen_one_are_told_as_such(browser, stills, tmp_path):
    def turned(handler):
        view = stills["clear"][handler.count] if handler.count < 8 else None
        handler.answer(200, view or camera_server.picture(handler.count))

    def frozen(handler):
        # The same picture in other bytes.
        handler.answer(200, stills["clear"][0] + str(handler.count).encode())

    with camera_server.Server({"/turned": turned, "/frozen": frozen}) as cameras:
        (tmp_path / "c.csv").write_text(
            f'id,url,zones\nturned,{cameras.url}/turned,"n:0,0,1,0,1,1"\n'
            f"frozen,{cameras.url}/frozen,\n")
        with serving("", "ldvcamsrc catalog=c.csv interval=0.2 ! ldvcongestion frozen-after=2"
                     " name=c ! s.frames c.readings", cwd=tmp_path) as server:
            browser.get(f"{server.uri}#/health")
            shows(browser, ".causes small", [
                "It sends the same picture again and again.",
                "It has been turned. Draw its zones or mask again, or turn it back."])
            wait_for(lambda: (one := server.sources()["frozen"])["picture"] == one["since"])
            source = server.sources()["frozen"]
            assert source["picture"] < source["time"] - 1.9
            browser.get(f"{server.uri}#/cameras/frozen")
            # Both are read each time, since the words gain a date at midnight.
            wait_for(lambda: texts(browser, "figcaption .muted") == [browser.execute_script(
                "return import('./assets/wording.js').then(it => it.formatTime(arguments[0]))",
                source["picture"])])


def test_a_source_that_reports_seldom_is_not_silent(browser):
    recorded = f"{FROM_INPUT} ! capssetter caps=application/x-ldv-readings,timing=recorded"
    with serving(upstream=recorded) as server:
        server.feed(*(camera(name, 0.1, time=time) for name, time in (
            ("seldom", 0), ("seldom", 1200), ("often", 1230), ("often", 1260), ("other", 2300))))
        browser.get(f"{server.uri}#/health")
        shows(browser, ".failures td:nth-child(-n + 2)", ["often", "silent"])


def test_without_positions_there_are_pictures_and_no_password_reaches_a_client(browser, watched):
    browser.get(watched.uri)
    find(browser, ".scene .card img.loaded")
    assert texts(browser, ".map") == []
    wait_for(lambda: len(watched.sources()) == 3)
    answers = [watched.get(path) for path in ("/api/sources", "/api/sources/locked", "/metrics")]
    assert PASSWORD not in str([*answers, watched.get("/api/view", attributes="*")])


@pytest.mark.parametrize("where", [
    "name IN ('a', 'b c') AND value > 0.1", "name <> 'it''s \"$HOME\" \\ ! `x`' AND value > 0.1"])
def test_the_builder_s_table_url_and_pipeline_agree(browser, tmp_path, where):
    readings = [camera(name, value, time=1) for name, value in (
        ("a", 0.25), ("b c", 0.5), ("d", 0.0625), ("it's \"$HOME\" \\ ! `x`", 0.75))]
    with serving() as server:
        server.feed(*readings)
        browser.get(f"{server.uri}#/views")
        field = find(browser, "[name=where]")
        field.send_keys("value >")
        assert "“Where”" in wait_for(lambda: texts(browser, "main .problem"))[0]
        field.clear()
        field.send_keys(where)
        press(browser, "Add a step")
        find(browser, "[aria-label='Step: amount']").send_keys(Keys.CONTROL, "a", Keys.NULL, "3")
        wait_for(lambda: "top:3" in texts(browser, "code")[0])
        shows(browser, "td:first-child", ["b c", "a"])
        url, _, line = texts(browser, "code")
        with urlopen(url) as answer:
            rows = json.load(answer)["rows"]
    (tmp_path / "in.jsonl").write_text("".join(json.dumps(reading) + "\n" for reading in readings))
    first, *_ = launch.json_lines(["sh", "-c", f"<in.jsonl {line}"], cwd=tmp_path)
    assert first["set"] == rows != []


def test_the_pipeline_that_is_shown_runs_the_server_s_own_cameras(browser, site, tmp_path):
    folder = tmp_path / "it's mine"
    folder.mkdir()
    (folder / "list.csv").write_text(f"id,url\na,http://{site}/a\nb,http://{site}/b\n")
    (folder / "o.json").write_text('{"a": {"name": "Ford"}, "b": {"enabled": false}}')
    upstream = (f"ldvcamsrc catalog=list.csv overrides=o.json interval=0.1 password={PASSWORD}"
                " state-dir=state ! ldvcongestion zones=n:0,0,1,0,1,1"
                " ! ldvbaseline state-dir=state")
    with serving(upstream=upstream, cwd=folder) as server:
        browser.get(f"{server.uri}#/views?f1=current&attributes=name")
        shows(browser, "td:not(:nth-child(2))", ["a/n", "Ford"])
        assert "first set LDV_PASSWORD" in texts(browser, "[aria-label='Use it'] small")[0]
        line = texts(browser, "code")[2]
        assert PASSWORD not in line
        with launch.running(["sh", "-c", f"LDV_PASSWORD=word; exec {line}"]) as copy:
            [row] = next(rows for text in copy.stdout if (rows := json.loads(text)["set"]))
    assert (row["source"], row["name"]) == ("a/n", "Ford")


def test_a_view_in_the_address_gives_the_rows_of_the_api_also_once_the_form_is_used(browser):
    with serving() as server:
        server.feed(*(camera(f"c{i}", i / 16, road="ab"[i % 2]) for i in range(1, 9)))
        for query in ("f2=all", "f2=top:2&f2=top:1&group-by=road",
                      "f2=top:2&f2=sum&f2=max&group-by=road",
                      "f2=top:2&f2=top:3&group-by=road&group-by="):
            browser.get(f"{server.uri}#/views?{query}")
            with urlopen(f"{server.uri}api/view?{query}") as answer:
                rows = json.load(answer)["rows"]
            shows(browser, "td", [str(cell) for row in rows for cell in row.values()])
            assert browser.current_url.replace("%3A", ":").endswith(query)
            fill(browser, "Kept for (s)", "500")
            url = wait_for(lambda: "ttl=500" in (url := texts(browser, "code")[0]) and url)
            with urlopen(url) as answer:
                assert json.load(answer)["rows"] == rows
        for query, words in (
                ("f2=best", '“Across sources”: unknown operator "best". Choose one from the list.'),
                ("f1=trend:0", "“Rise over the newest N” takes a whole number from 1."),
                ("tau=x", '“Current for (s)” is "x", which is not a number from 0 up.')):
            browser.get(f"{server.uri}#/views?{query}")
            shows(browser, "main .problem", [words])


def test_the_token_is_asked_for_and_leaves_the_address(browser):
    with serving("token=sesame") as server:
        server.headers = {"Authorization": "Bearer sesame"}
        server.feed(camera("Bridge", 0.9))
        browser.get(server.uri)
        press(browser, "Cancel")
        shows(browser, "dialog", [])
        shows(browser, "#lost", ["The server needs its token. Sign in."])
        press(browser, "Sign in")
        with unreachable(browser, "*/api/*"):
            find(browser, "dialog input").send_keys("sesam", Keys.ENTER)
            shows(browser, "dialog .problem", ["The server cannot be reached."])
        press(browser, "Continue")
        shows(browser, "dialog .problem", ["The server did not accept that token."])
        find(browser, "dialog input").send_keys("e", Keys.ENTER)
        shows(browser, CONGESTED, ["Bridge"])
        assert "sesame" not in browser.current_url
        browser.refresh()
        shows(browser, CONGESTED, ["Bridge"])
        press(browser, "Sign out")
        shows(browser, "dialog h2", ["This server needs its token"])


def test_every_page_fits_a_phone_and_the_kiosk_has_no_menu(browser, tmp_path):
    name = "Northbound" * 9
    with serving("overrides=o.json", cwd=tmp_path) as server:
        server.feed(camera("a", 0.9, lat=1, lon=1) | {"name": name}, failing(name, detail=name))
        set_screen(browser, 320, 640, mobile=True)
        for page in ("", "cameras", "cameras/a", "health", "views"):
            browser.get(f"{server.uri}#/{page}")
            wait_for(lambda: name in "".join(texts(browser, "main")))
            assert browser.execute_script("return document.body.scrollWidth") == 320, page
        browser.get(f"{server.uri}?kiosk")
        shows(browser, CONGESTED, [name])
        assert texts(browser, "nav") == []


def test_nothing_is_cut_off_in_the_kiosk(browser):
    with serving() as server:
        server.feed(*(camera(f"c{i}", value) for i in range(8) for value in (0.1, 0.1, 0.1, 0.9)))
        browser.get(f"{server.uri}?kiosk")
        wait_for(lambda: len(texts(browser, ".card, .ranking li")) == 8 + 6 + 4)
        for screen in ((1280, 720), (1920, 1080), (800, 480), (1024, 768), (1080, 1920)):
            set_screen(browser, *screen)
            assert browser.execute_script(
                "return [...document.querySelectorAll('html, .scene, .card, .lists, .panel')]"
                ".filter(node => node.scrollHeight > node.clientHeight + 1)"
                ".map(node => node.className)") == [], screen
