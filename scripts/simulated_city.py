"""Serves a simulated city's cameras on loopback for as long as a command runs.

Usage: simulated_city.py COMMAND...
In the command, {} stands for the address of the cameras' catalogue.
"""

import contextlib
import math
import signal
import subprocess
import sys
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple

import gi

gi.require_version("Gst", "1.0")
from gi.repository import Gst  # noqa: E402

PERIOD = 100  # Seconds from one jam to the next.


class Road(NamedTuple):
    id: str
    name: str
    usual: float  # Its density between jams, and
    worst: float  # at their height,
    peak: float  # this many seconds after the start.


ROADS = [
    Road("bridge", "Harbour Bridge", 0.12, 0.95, 22),
    Road("tunnel", "Tunnel Approach", 0.15, 0.9, 48),
    Road("ring-north", "Ring Road North", 0.12, 0.85, 72),
    Road("ring-south", "Ring Road South", 0.1, 0.5, 35),
    Road("airport", "Airport Link", 0.08, 0.2, 60),
    Road("coast", "Coast Road", 0.03, 0.08, 0),
]


class Camera:
    def __init__(self, road: Road, seed: int) -> None:
        self.road = road
        self.start = time.monotonic()
        self.lock = threading.Lock()
        self.pipeline = Gst.parse_launch(
            f"ldvroadsrc name=road seed={seed} density={road.usual}"
            " ! video/x-raw,framerate=1/7 ! jpegenc ! appsink name=out max-buffers=1 sync=false")
        self.pipeline.set_state(Gst.State.PLAYING)

    def snapshot(self) -> bytes:
        phase = 2 * math.pi * (time.monotonic() - self.start - self.road.peak) / PERIOD
        jam = max(math.cos(phase), 0) ** 1.5
        density = self.road.usual + (self.road.worst - self.road.usual) * jam
        with self.lock:
            source = self.pipeline.get_by_name("road")
            source.set_property("density", density)
            source.set_property("speed", 110 * (1 - density))
            picture = self.pipeline.get_by_name("out").emit("pull-sample").get_buffer()
            return bytes(picture.extract_dup(0, picture.get_size()))


def serve(cameras: dict[str, Camera]) -> str:
    """Returns the catalogue's address."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            if self.path == "/cameras.csv":
                rows = [f"{road.id},{road.name},{site}/{road.id}.jpg\n" for road in ROADS]
                self.answer("text/csv", "".join(["id,name,url\n", *rows]).encode())
            elif self.path in cameras:
                self.answer("image/jpeg", cameras[self.path].snapshot())
            else:
                self.send_error(404)

        def answer(self, content_type: str, body: bytes) -> None:
            self.send_response(200)
            self.send_header("Content-Type", content_type)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            with contextlib.suppress(ConnectionError):
                self.wfile.write(body)

        def log_message(self, format: str, *args: object) -> None:
            """Says nothing: the terminal is the ranking's."""

    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    site = f"http://127.0.0.1:{server.server_port}"
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return f"{site}/cameras.csv"


def interrupt_later(command: subprocess.Popen[bytes]) -> None:
    timer = threading.Timer(2, command.send_signal, [signal.SIGINT])
    timer.daemon = True
    timer.start()


def main() -> int:
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    Gst.init(None)
    cameras = {f"/{road.id}.jpg": Camera(road, seed) for seed, road in enumerate(ROADS)}
    catalogue = serve(cameras)
    print(f"Its cameras are listed at {catalogue}", file=sys.stderr, flush=True)
    command = subprocess.Popen([word.replace("{}", catalogue) for word in sys.argv[1:]])
    signal.signal(signal.SIGTERM, lambda *_: command.terminate())
    # A terminal sends Ctrl-C to both, and a second one would cut the command's clean end short.
    signal.signal(signal.SIGINT, lambda *_: interrupt_later(command))
    return command.wait()


if __name__ == "__main__":
    sys.exit(main())
