"""How long the routes and pages of history take, and how late a live client is meanwhile."""

import contextlib
import http.client
import json
import sys
import threading
import time
from collections.abc import Callable, Iterator
from urllib.request import urlopen

from measure import ROOT, print_table
from served import Served, serving

sys.path.append(str(ROOT / "tests/e2e"))
from chromium import start_chromium  # noqa: E402

ROUTES = [
    "history?source=camera-1&since=30d",
    "history?source=camera-2&since=30d&every=1h",
    "history?source=camera-3&since=30d&every=1h&field=usual",
    "history?since=1d&every=1h",
    "history?since=30d&every=1d",
    "jams",
    "jams?format=csv",
    "jams?source=camera-4",
    "jams/{}/picture",
    "report?since=7d",
    "report?since=30d",
]
LAST_WEEK = time.strftime("%F", time.gmtime(time.time() - 7 * 86400))
# Each is there once all of these match.
PAGES = {
    "history": [".jams li"],
    "history/cameras/camera-5?days=30": [".chart + small:not(:empty)", ".heat", ".jams li"],
    f"history/report?week={LAST_WEEK}": [".totals"],
}


@contextlib.contextmanager
def live_delays(server: Served, cameras: int) -> Iterator[list[float]]:
    """A camera reports every 30 ms, with the time as its value, to a client of an event stream."""
    delays: list[float] = []
    done = threading.Event()
    connection = http.client.HTTPConnection("127.0.0.1", server.port)
    connection.request("GET", "/api/view/events?f1=current&topic=probe")
    events = connection.getresponse()

    def report() -> None:
        for turn in range(sys.maxsize):
            line = {"source": f"camera-{turn % cameras}", "topic": "probe", "value": time.time()}
            server.readings.write(json.dumps(line).encode() + b"\n")
            if done.wait(0.03):
                return

    def listen() -> None:
        for line in events:
            if line.startswith(b"data:"):
                delays.extend(time.time() - row["value"] for row in json.loads(line[5:])["set"])

    reporter = threading.Thread(target=report)
    reporter.start()
    threading.Thread(target=listen, daemon=True).start()
    try:
        yield delays
    finally:
        done.set()
        reporter.join()


def measure_past(database: str, cameras: int) -> None:
    with serving(f"history={database}", "timezone=America/Los_Angeles") as server:
        site = f"http://127.0.0.1:{server.port}"
        started = time.monotonic()
        with live_delays(server, cameras) as delays, start_chromium() as browser:
            while not delays:
                time.sleep(0.01)
            print(f"The start took {time.monotonic() - started:.1f} s, with the browser's.")
            jam = json.load(urlopen(f"{site}/api/jams?limit=1"))["jams"][0]["id"]
            browser.get(f"{site}/#/health")

            def show(page: str) -> None:
                browser.execute_script("location.hash = arguments[0]", f"#/{page}")
                while not browser.execute_script(
                        "return arguments[0].every(part => document.querySelector(part))",
                        PAGES.get(page, ["main:not(:has(.past)) .page"])):
                    time.sleep(0.01)

            def timed(title: str, action: Callable[[], object]) -> list[str]:
                show("health")
                delays.clear()
                began, cpu = time.monotonic(), server.cpu_seconds()
                action()
                seconds, cpu = time.monotonic() - began, server.cpu_seconds() - cpu
                time.sleep(0.5)
                return [title, f"{seconds:.2f} s", f"{cpu:.2f} s", f"{max(delays):.2f} s"]

            rows = [timed(f"/api/{route.format('ID')}",
                          lambda: urlopen(f"{site}/api/{route.format(jam)}").read())
                    for route in ROUTES]
            rows += [timed(f"/#/{page}", lambda: show(page)) for page in PAGES]
    print_table(["Asked for", "Took", "The server's CPU time", "Latest live change"], rows)
