"""ldv watch on 2,000 cameras, with each output stuck for a minute and 24 clients on large views."""

import contextlib
import getpass
import http.server
import os
import select
import shutil
import signal
import statistics
import subprocess
import threading
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path

import psutil

from bench_large_views import ask
from camera_rig import Site, free_port, serving, site_folder
from measure import BUILD, ENVIRONMENT, Unavailable, launch_command, print_table

LONG = True
CAMERAS = 2000
INTERVAL = 20
CLIENTS = 24
PICTURES = 30
WARM_UP = 180
STUCK_DISK = "tests/support/libstuck-disk.so"

Switch = Callable[[bool], object]


class Outputs:
    """Takes the alerts of the webhook and of standard output, unless it is told to hang."""

    def __init__(self) -> None:
        self.posting, self.reading = threading.Event(), threading.Event()
        self.posting.set()
        self.reading.set()
        self.posted: set[bytes] = set()
        self.printed = 0

    def serve(self) -> int:
        outputs = self

        class Handler(http.server.BaseHTTPRequestHandler):
            def do_POST(self) -> None:
                body = self.rfile.read(int(self.headers["Content-Length"]))
                outputs.posting.wait()
                outputs.posted.add(body)
                with contextlib.suppress(ConnectionError):
                    self.wfile.write(b"HTTP/1.0 204 Taken\r\n\r\n")

        server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        return server.server_port

    def read(self, descriptor: int) -> None:
        while select.select([descriptor], [], []) and self.reading.wait():
            if not (data := os.read(descriptor, 1 << 16)):
                return
            self.printed += data.count(b"\n")


@contextlib.contextmanager
def broker(folder: Path, port: int) -> Iterator["subprocess.Popen[bytes]"]:
    program = shutil.which("mosquitto") or shutil.which("/usr/sbin/mosquitto")
    if program is None:
        raise Unavailable("mosquitto is not installed")
    (folder / "mosquitto.conf").write_text(
        f"user {getpass.getuser()}\nlistener {port} 127.0.0.1\nallow_anonymous true\n")
    with subprocess.Popen([program, "-c", folder / "mosquitto.conf"],
                          stderr=subprocess.DEVNULL) as process:
        try:
            yield process
        finally:
            process.kill()


def prepare(folder: Path) -> None:
    for scene, density, period in [("clear", 0.1, 30), ("jam", 0.95, 41)]:
        subprocess.run(launch_command(
            f"ldvroadsrc density={density} num-buffers={PICTURES}"
            f" ! video/x-raw,width=320,height=240,framerate=1/{period} ! jpegenc"
            f" ! multifilesink location={folder}/{scene}-%d.jpg"), env=ENVIRONMENT, check=True)
    subprocess.run(["ninja", "-C", BUILD, STUCK_DISK], check=True, stdout=subprocess.DEVNULL)


def poll_views(port: int, number: int, done: threading.Event, statuses: list[int]) -> None:
    while not done.wait(1):
        statuses.append(ask(port, f"/api/view?ttl={120 - number % 8}&attributes=*")[0])


def delays(site: Site) -> list[tuple[float, float]]:
    """When each poll began, and how late that was. One that follows a missed turn is that late.

    A camera's turns are whole intervals apart, and its most punctual poll was on time.
    """
    starts = defaultdict(list)
    for start, _, path in site.requests():
        starts[path].append(start)
    found = []
    for times in starts.values():
        turns = [round((start - times[-1]) / INTERVAL) for start in times]
        offsets = [start - turn * INTERVAL for start, turn in zip(times, turns)]
        for n, start in enumerate(times):
            missed = max(0, turns[n] - turns[n - 1] - 1) if n else 0
            found.append((start, offsets[n] - min(offsets) + missed * INTERVAL))
    return found


def run() -> None:
    outputs, done, rows = Outputs(), threading.Event(), []
    statuses: list[int] = []
    ends = [time.time()]
    port, mqtt_port = free_port(), free_port()
    with site_folder() as site, broker(site.folder, mqtt_port) as mosquitto:
        prepare(site.folder)
        flag = site.folder / "flag"
        (site.folder / "cameras.csv").write_text("id,url\n" + "".join(
            f"c{n},{site.url}/ok/{n}.jpg\n" for n in range(CAMERAS)))

        def disk(part: str) -> Switch:
            return lambda stuck: flag.write_text(part) if stuck else flag.unlink()

        def gate(event: threading.Event) -> Switch:
            return lambda stuck: event.clear() if stuck else event.set()

        phases: list[tuple[str, int, Switch]] = [
            ("Nothing, while the cameras are learned", WARM_UP, bool), ("Nothing", 60, bool),
            ("The reader of --alerts", 60, gate(outputs.reading)),
            ("The webhook", 60, gate(outputs.posting)),
            ("The broker", 60, lambda stuck: mosquitto.send_signal(
                signal.SIGSTOP if stuck else signal.SIGCONT)),
            ("The history's disk", 60, disk("history.db")),
            ("The syncs of state-dir", 60, disk("/state/")), ("Nothing", 60, bool)]
        command = [BUILD / "tools/ldv", "watch", site.folder / "cameras.csv", f"--port={port}",
                   f"--interval={INTERVAL}", "--max-ttl=2m", "--ttl=2m", "--f1=current", "--for=0",
                   "--clear-for=0", "--alerts", f"--state-dir={site.folder}/state",
                   f"--history={site.folder}/history.db", f"--mqtt=mqtt://127.0.0.1:{mqtt_port}",
                   f"--webhook=http://127.0.0.1:{outputs.serve()}/"]
        variables = {"LD_PRELOAD": str(BUILD / STUCK_DISK), "STUCK_DISK": str(flag)}
        site.point("now.jpg", "clear-0.jpg")
        with (serving(site, "location /ok/ { try_files /now.jpg =404; }"),
              psutil.Popen(command, env=ENVIRONMENT | variables, stdout=subprocess.PIPE) as ldv):
            reader = threading.Thread(target=outputs.read, args=(ldv.stdout.fileno(),))
            threads = [threading.Thread(target=poll_views, args=(port, n, done, statuses))
                       for n in range(CLIENTS)]
            for thread in [reader, *threads]:
                thread.start()
            began = time.monotonic()
            try:
                for title, seconds, switch in phases:
                    switch(True)
                    memory, waits, end = [], [], time.monotonic() + seconds
                    while time.monotonic() < end:
                        time.sleep(0.25)
                        step = int((time.monotonic() - began) / INTERVAL)
                        scene = "jam" if step > 5 and step % 4 > 1 else "clear"
                        site.point("now.jpg", f"{scene}-{step % PICTURES}.jpg")
                        memory.append(ldv.memory_info().rss / 1e6)
                        status, wait = ask(port, "/healthz") if step else (200, 0)
                        waits.append(wait if status == 200 else float("inf"))
                    switch(False)
                    ends.append(time.time())
                    rows.append([title, f"{statistics.median(memory):.0f} MB",
                                 f"{max(memory):.0f} MB", f"{max(waits) * 1000:.0f} ms",
                                 f"{os.getloadavg()[0]:.1f}"])
                cores = sum(ldv.cpu_times()[:2]) / (time.monotonic() - began)
            finally:
                done.set()
                for thread in threads:
                    thread.join()
                outputs.reading.set()
                ldv.terminate()
                reader.join()
        polls = delays(site)
    for row, start, end in zip(rows, ends, ends[1:]):
        own = [delay for polled, delay in polls if start <= polled < end]
        row[1:1] = [f"{len(own):,}", f"{max(own):.2f} s"]
    print_table(["Stuck", "Polls", "Latest", "Median memory", "Peak memory", "Slowest /healthz",
                 "Load"], rows)
    print(f"It took {cores:.2f} cores."
          f" {statuses.count(200):,} of {len(statuses):,} views were answered."
          f" {outputs.printed:,} alerts were printed and {len(outputs.posted):,} posted."
          f" The exit status was {ldv.returncode}.")
