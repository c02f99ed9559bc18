"""The dashboard's frame times with the 7,029 cameras of usa.json, beside those with 10 cameras.

The cameras' names and positions are real and their values random. Each reports every 30 s.
"""

import itertools
import json
import random
import sys
import threading
import time
from collections.abc import Callable, Iterator
from typing import Any

from measure import BUILD, ROOT, data_folder, measure, output_folder, print_table
from served import Served, serving

sys.path.append(str(ROOT / "tests/e2e"))
from chromium import start_chromium  # noqa: E402

SECONDS = 6
INTERVAL = 30
RECORD_FRAMES = """
const frames = window.frames_ = [];
const next = time => frames === window.frames_ && frames.push(time) && requestAnimationFrame(next);
requestAnimationFrame(next);"""


def reading(camera: dict[str, Any]) -> bytes:
    value = round(random.random() ** 5, 3)
    level = "high" if value >= 0.65 else "medium" if value >= 0.35 else "low"
    fields: dict[str, Any] = {"value": value, "level": level, "status": "ok"}
    if random.random() < 0.05:
        fields = {"value": None, "status": "unreachable", "detail": "HTTP 503"}
    known = {name: value for name, value in camera.items() if name not in ("id", "url")}
    return json.dumps(known | fields | {"source": camera["id"]}).encode() + b"\n"


def feed(server: Served, cameras: list[dict[str, Any]], done: threading.Event) -> None:
    turns = itertools.cycle(cameras)
    while not done.wait(1):
        due = itertools.islice(turns, -(-len(cameras) // INTERVAL))
        server.readings.write(b"".join(map(reading, due)))


def activities(browser: Any, uri: str) -> Iterator[tuple[str, Callable[[], object]]]:
    """Each is one step of what a user does, on a page that is ready for it."""
    def mouse(kind: str, x: int, **more: object) -> None:
        browser.execute_cdp_cmd("Input.dispatchMouseEvent",
                                {"type": kind, "x": x, "y": 450} | more)

    def drag() -> None:
        mouse("mousePressed", 400, button="left", clickCount=1)
        for x in [*range(400, 600, 10), *range(600, 390, -10)]:
            mouse("mouseMoved", x, button="left")
        mouse("mouseReleased", 400, button="left")

    def zoom() -> None:
        for turn in (-120, 120):
            mouse("mouseWheel", 500, deltaX=0, deltaY=turn)
            time.sleep(0.6)

    def search() -> None:
        field = browser.find_element("css selector", "[type=search]")
        for key in "main\b\b\b\b":
            field.send_keys(key)

    yield "Watching the map", lambda: time.sleep(1)
    yield "Dragging it", drag
    yield "Zooming it", zoom
    browser.get(f"{uri}#/cameras")
    time.sleep(1)
    yield "Searching the cameras", search


def frame_times(browser: Any, cameras: list[dict[str, Any]]) -> dict[str, str]:
    figures = {}
    with serving() as server:
        server.readings.write(b"".join(reading(camera) for _ in range(4) for camera in cameras))
        done = threading.Event()
        feeder = threading.Thread(target=feed, args=(server, cameras, done), daemon=True)
        feeder.start()
        uri = f"http://127.0.0.1:{server.port}/"
        start = time.monotonic()
        browser.get(uri)
        browser.find_element("css selector", ".map canvas")
        figures["Loading, until the map is drawn"] = f"{time.monotonic() - start:.1f} s"
        browser.save_screenshot(str(output_folder("dashboard") / f"{len(cameras)}.png"))
        for name, step in activities(browser, uri):
            browser.execute_script(RECORD_FRAMES)
            end = time.monotonic() + SECONDS
            while time.monotonic() < end:
                step()
            frames = browser.execute_script("return window.frames_")
            gaps = [later - earlier for earlier, later in itertools.pairwise(frames)]
            figures[name] = f"{1000 * len(gaps) / sum(gaps):.0f} fps, longest {max(gaps):.0f} ms"
        done.set()
        feeder.join()
    return figures


def run() -> None:
    random.seed(1)
    catalogue = data_folder() / "catalogues/usa.json"
    listed = measure([str(BUILD / "tools/ldv"), "cameras", "list", str(catalogue)]).output
    cameras = [json.loads(line) for line in listed.splitlines()]
    with start_chromium() as browser:
        browser.implicitly_wait(30)
        browser.set_window_size(1400, 1000)
        few = frame_times(browser, random.sample(cameras, 10))
        many = frame_times(browser, cameras)
    print_table(["", f"{len(cameras):,} cameras", "10 cameras"],
                [[name, many[name], few[name]] for name in many])
