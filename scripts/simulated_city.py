"""Serves a simulated city's cameras on loopback for as long as a command runs.

Usage: simulated_city.py COMMAND...
In the command, {} stands for its address, which has /cameras.csv and the map's /{z}/{x}/{y}.svg.
"""

import contextlib
import math
import re
import sys
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import NamedTuple

import gi
from child_command import ChildCommand

gi.require_version("Gst", "1.0")
from gi.repository import Gst  # noqa: E402

PERIOD = 100  # Seconds from one jam to the next.
MAP = Path(__file__).with_suffix(".svg").read_text()
MAP_SIZE = 1024
# The map is this one tile of the world's, in the middle of the Atlantic.
MAP_ZOOM, MAP_COLUMN, MAP_ROW = 12, 1600, 1690


class Road(NamedTuple):
    id: str
    name: str
    x: int  # On the map.
    y: int
    usual: float = 0.1  # Its density between jams, and
    worst: float = 0.1  # at their height,
    peak: float = 0  # this many seconds after the start.
    status: int = 200  # What its camera answers.


ROADS = [
    Road("bridge", "Harbour Bridge", 522, 328, 0.12, 0.95, 22),
    Road("tunnel", "Tunnel Approach", 625, 490, 0.15, 0.9, 48),
    Road("ring-north", "Ring Road North", 400, 110, 0.12, 0.85, 72),
    Road("ring-south", "Ring Road South", 420, 530, 0.1, 0.28, 35),
    Road("airport", "Airport Link", 780, 130, 0.08, 0.2, 60),
    Road("coast", "Coast Road", 810, 488, 0.03, 0.08),
    Road("market", "Market Street", 430, 210, 0.12, 0.3, 34),
    Road("ring-west", "Ring Road West", 190, 330, 0.1, 0.3, 15),
    Road("ring-east", "Ring Road East", 706, 255, 0.08, 0.28, 66),
    Road("docks", "Dock Gate", 455, 420, 0.1, 0.28, 42),
    Road("university", "University Avenue", 232, 205, 0.06, 0.15, 80),
    Road("ferry", "Ferry Road", 170, 522, 0.05, 0.1),
    Road("quarry", "Quarry Hill", 800, 307, status=503),
]


def tile(zoom: int, column: int, row: int) -> str:
    size = MAP_SIZE * 2.0 ** (MAP_ZOOM - zoom)
    left, top = column * size - MAP_COLUMN * MAP_SIZE, row * size - MAP_ROW * MAP_SIZE
    return MAP.replace(f'"0 0 {MAP_SIZE} {MAP_SIZE}"', f'"{left} {top} {size} {size}"')


def position(road: Road) -> str:
    """Its latitude and longitude."""
    east = (MAP_COLUMN + road.x / MAP_SIZE) / 2 ** MAP_ZOOM
    south = (MAP_ROW + road.y / MAP_SIZE) / 2 ** MAP_ZOOM
    latitude = math.degrees(math.atan(math.sinh(math.pi * (1 - 2 * south))))
    return f"{latitude:.5f},{360 * east - 180:.5f}"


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
    """Returns the address."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            if self.path == "/cameras.csv":
                rows = [f"{road.id},{road.name},{position(road)},{site}/{road.id}.jpg\n"
                        for road in ROADS]
                self.answer("text/csv", "".join(["id,name,lat,lon,url\n", *rows]).encode())
            elif place := re.fullmatch(r"/(\d\d?)/(\d{1,9})/(\d{1,9})\.svg", self.path):
                self.answer("image/svg+xml", tile(*map(int, place.groups())).encode())
            elif self.path not in cameras:
                self.send_error(404)
            elif cameras[self.path].road.status != 200:
                self.send_error(cameras[self.path].road.status)
            else:
                self.answer("image/jpeg", cameras[self.path].snapshot())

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
    return site


def main() -> int:
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    command = ChildCommand()
    Gst.init(None)
    cameras = {f"/{road.id}.jpg": Camera(road, seed) for seed, road in enumerate(ROADS)}
    site = serve(cameras)
    print(f"Its cameras are listed at {site}/cameras.csv", file=sys.stderr, flush=True)
    return command.run([word.replace("{}", site) for word in sys.argv[1:]])


if __name__ == "__main__":
    sys.exit(main())
