"""Many cameras on loopback, served by nginx, and a pipeline whose resources are watched."""

import contextlib
import json
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import psutil

from measure import ENVIRONMENT, Unavailable

NGINX = """
daemon off; pid nginx.pid; error_log /dev/null; worker_rlimit_nofile 8192;
events {{ worker_connections 4096; }}
http {{
  log_format polls '$msec $request_time $connection $bytes_sent $request_uri';
  access_log access.log polls buffer=64k;
  client_body_temp_path tmp; proxy_temp_path tmp; fastcgi_temp_path tmp;
  uwsgi_temp_path tmp; scgi_temp_path tmp;
  sendfile on; etag off; if_modified_since off; root .;
  server {{ listen 127.0.0.1:{port} backlog=4096; {locations} }}
  server {{ listen 127.0.0.1:{busy_port}; add_header Retry-After 60 always; return 429; }}
}}
"""


def bound_socket() -> socket.socket:
    """It refuses connections until it is told to listen."""
    result = socket.socket()
    result.bind(("127.0.0.1", 0))
    return result


def free_port() -> int:
    with bound_socket() as probe:
        return int(probe.getsockname()[1])


@dataclass(frozen=True)
class Site:
    folder: Path
    url: str
    busy_url: str  # Another server, which answers 429.

    def point(self, link: str, target: str) -> None:
        """Replaces a link in one step."""
        (self.folder / "next").symlink_to(target)
        (self.folder / "next").replace(self.folder / link)

    def requests(self) -> Iterator[tuple[float, int, str]]:
        """When each request began, on which connection, and for what."""
        for line in (self.folder / "access.log").read_text().splitlines():
            end, took, connection, _, path = line.split()
            yield float(end) - float(took), int(connection), path

    def bytes_sent(self, prefix: str, since: float, until: float) -> int:
        """For the requests that ended between two Unix times."""
        lines = map(str.split, (self.folder / "access.log").read_text().splitlines())
        return sum(int(size) for end, _, _, size, path in lines
                   if since <= float(end) < until and path.startswith(prefix))


@contextlib.contextmanager
def site_folder() -> Iterator[Site]:
    with tempfile.TemporaryDirectory() as name:
        Path(name).chmod(0o755)
        yield Site(Path(name), f"http://127.0.0.1:{free_port()}", f"http://127.0.0.1:{free_port()}")


@contextlib.contextmanager
def serving(site: Site, locations: str) -> Iterator[None]:
    nginx = shutil.which("nginx") or shutil.which("/usr/sbin/nginx")
    if nginx is None:
        raise Unavailable("nginx is not installed")
    (site.folder / "nginx.conf").write_text(NGINX.format(
        port=site.url.split(":")[2], busy_port=site.busy_url.split(":")[2], locations=locations))
    with subprocess.Popen([nginx, "-p", site.folder, "-c", "nginx.conf", "-e", "stderr"]) as server:
        try:
            time.sleep(1)
            yield
        finally:
            server.terminate()


@dataclass(frozen=True)
class Usage:
    memory: int
    threads: int
    descriptors: int
    time: float = 0  # Unix time.
    cpu_seconds: float = 0  # So far.


@dataclass(frozen=True)
class Run:
    usage: list[Usage]  # Each second.
    cores: float
    seconds_to_stop: float
    readings: dict[str, list[dict[str, Any]]]  # By source.

    def peak(self, name: str) -> int:
        return int(max(getattr(usage, name) for usage in self.usage))

    def after(self, seconds: float) -> Usage:
        return next(usage for usage in self.usage if usage.time >= self.usage[0].time + seconds - 1)


def watch(site: Site, rows: list[str], options: str, go_on: Callable[[float], bool],
          sensor_options: str = "") -> Run:
    """Scores the cameras under a limit of 1,024 descriptors, and ends with Ctrl-C."""
    catalog, output = site.folder / "cameras.csv", site.folder / "readings.jsonl"
    catalog.write_text("\n".join(["id,url", *rows]))
    pipeline = (f"ldvcamsrc catalog={catalog} {options} ! ldvcongestion {sensor_options} "
                "! tee name=t "
                f"t. ! queue ! ldvenc ! filesink location={output} buffer-mode=unbuffered "
                "t. ! queue ! ldvwindow ttl=600 ! ldvf1 op=average ! ldvf2 op=top:20% "
                "! ldvnotifysink delta=0.05 location=/dev/null")
    command = ["prlimit", "--nofile=1024", "gst-launch-1.0", "-q", "-e", *pipeline.split()]
    usage = []
    with psutil.Popen(command, env=ENVIRONMENT) as process:
        try:
            start = time.monotonic()
            while go_on(time.monotonic() - start):
                time.sleep(1)
                usage.append(Usage(process.memory_info().rss, process.num_threads(),
                                   process.num_fds(), time.time(), sum(process.cpu_times()[:2])))
            cores = sum(process.cpu_times()[:2]) / (time.monotonic() - start)
        finally:
            process.send_signal(signal.SIGINT)
        interrupted = time.monotonic()
        if process.wait() != 0:
            raise RuntimeError("the pipeline failed")
        seconds_to_stop = time.monotonic() - interrupted
    readings = defaultdict(list)
    for reading in map(json.loads, output.read_text().splitlines()):
        readings[reading["source"]].append(reading)
    return Run(usage, cores, seconds_to_stop, readings)


def lateness(site: Site, prefix: str, cameras: int, interval: float, rounds: int) -> list[float]:
    """Of every poll that was due, by the server's log, in order. A missing one is endlessly late.

    A camera's times are a whole number of intervals apart, and its earliest poll was on time.
    """
    starts = defaultdict(list)
    for start, _, path in site.requests():
        if path.startswith(prefix):
            starts[path].append(start)
    delays: list[float] = []
    for times in starts.values():
        offsets = [start - turn * interval for turn, start in enumerate(sorted(times)[:rounds])]
        delays += [offset - min(offsets) for offset in offsets]
    return sorted(delays) + [float("inf")] * (cameras * rounds - len(delays))


def resource_rows(run: Run, limits: tuple[str, str, str] = ("", "", "")) -> list[list[str]]:
    return [
        ["Cores", f"{run.cores:.2f}", limits[0]],
        ["Peak memory", f"{run.peak('memory') / 1e9:.2f} GB", limits[1]],
        ["Peak threads", str(run.peak("threads")), limits[2]],
        ["Peak descriptors", str(run.peak("descriptors")), "1024"],
        ["Ctrl-C to exit", f"{run.seconds_to_stop:.2f} s", "2 s"],
    ]
