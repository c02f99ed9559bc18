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

import launch
from view_server import serving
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


def press(browser, label):
    buttons = wait_for(lambda: browser.find_elements("xpath", f"//button[.='{label}']"))
    wait_for(lambda: buttons[0].is_displayed() and buttons[0].is_enabled())
    buttons[0].click()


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
    find(browser, "fieldset fieldset > button").send_keys(Keys.ENTER)
    ActionChains(browser).send_keys(
        Keys.LEFT * 10, " ", Keys.RIGHT * 20, " ", Keys.DOWN * 20, " ", Keys.LEFT * 20, " ",
        Keys.ENTER).perform()
    find(browser, "input[type=number]").send_keys("0.99", Keys.ENTER)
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
        metrics = server.get("/metrics").splitlines()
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
    wait_for(lambda: watched.get("/api/sources/road%2Fa").get("distances") == "a:7,50,7,50")
    browser.refresh()
    assert find(browser, ".distances input").get_attribute("value") == "7"


def test_a_camera_is_disabled_and_enabled_again(browser, watched):
    browser.get(f"{watched.uri}#/cameras/road")
    press(browser, "Disable camera")
    wait_for(lambda: "road" not in watched.sources())
    browser.get(f"{watched.uri}#/health")
    wait_for(lambda: texts(browser, ".failures .badge") == ["denied"] * 2)
    press(browser, "Enable")
    wait_for(lambda: "road" in watched.sources())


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
        assert "Where" in wait_for(lambda: texts(browser, "main .problem"))[0]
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
    line = line.replace("ldvcamsrc catalog=cameras.csv ! ldvcongestion",
                        "filesrc location=in.jsonl ! ldvparse")
    assert launch.json_lines(["sh", "-c", line], cwd=tmp_path)[0]["set"] == rows != []


def test_the_token_is_asked_for_and_leaves_the_address(browser):
    with serving("token=sesame") as server:
        server.headers = {"Authorization": "Bearer sesame"}
        server.feed(camera("Bridge", 0.9))
        browser.get(server.uri)
        find(browser, "dialog input").send_keys("sesam", Keys.ENTER)
        shows(browser, "dialog .problem", ["The server did not accept that token."])
        find(browser, "dialog input").send_keys("e", Keys.ENTER)
        shows(browser, CONGESTED, ["Bridge"])
        assert "sesame" not in browser.current_url
        browser.refresh()
        shows(browser, CONGESTED, ["Bridge"])


def test_every_page_fits_a_phone_and_the_kiosk_has_no_menu(browser, tmp_path):
    name = "Northbound" * 9
    with serving("overrides=o.json", cwd=tmp_path) as server:
        server.feed(camera("a", 0.9, lat=1, lon=1) | {"name": name}, failing(name, detail=name))
        browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", {
            "width": 360, "height": 740, "deviceScaleFactor": 1, "mobile": True})
        for page in ("", "cameras", "cameras/a", "health", "views"):
            browser.get(f"{server.uri}#/{page}")
            wait_for(lambda: name in "".join(texts(browser, "main")))
            assert browser.execute_script("return document.body.scrollWidth") == 360, page
        browser.get(f"{server.uri}?kiosk")
        shows(browser, CONGESTED, [name])
        assert texts(browser, "nav") == []
