"""An hour of ldv watch, with faulty cameras, every output on, and clients that come and go."""

import contextlib
import os
import random
import socket
import statistics
import subprocess
import time
from collections import deque

import psutil

from bench_cameras import FAULTS, LOCATIONS, write_pictures
from bench_stuck_outputs import broker
from camera_rig import Usage, bound_socket, free_port, serving, site_folder
from measure import BUILD, ENVIRONMENT, print_table

LONG = True
MINUTES = int(os.environ.get("LDV_BENCH_MINUTES", 60))
CAMERAS = 120
PICTURES = 150
CLIENTS = 20


def a_request(chance: random.Random) -> str:
    view = f"ttl={chance.randrange(10, 300)}&f2=top:{chance.randrange(1, 50)}"
    return chance.choice([f"/api/view/events?{view}", f"/api/view?{view}", "/api/sources",
                          "/metrics",
                          f"/api/sources/{chance.randrange(CAMERAS)}/picture", "/",
                          "/api/view?f1=?"])


def run() -> None:
    chance, port, mqtt, usage = random.Random(1), free_port(), free_port(), []
    with site_folder() as site, bound_socket() as silent:
        silent.listen(1)
        write_pictures(site, PICTURES)
        kinds = [FAULTS[i // 3 % len(FAULTS)] if i % 3 == 0 else f"ok/{i % 2}"
                 for i in range(CAMERAS)]
        (site.folder / "cameras.csv").write_text("id,url\n" + "".join(
            f"{i},{site.url}/{kind}/{i}.jpg\n" for i, kind in enumerate(kinds)))
        command = [BUILD / "tools/ldv", "watch", site.folder / "cameras.csv", "--interval=5",
                   f"--port={port}", "--max-ttl=5m", "--ttl=1m", "--for=10", "--clear-for=10",
                   f"--state-dir={site.folder}/state", f"--history={site.folder}/history.db",
                   "--retention=5m", f"--webhook={site.url}/empty/", "--alerts", "--stopped=30",
                   f"--mqtt=mqtt://127.0.0.1:{mqtt}"]
        clients: deque[socket.socket] = deque()
        with (serving(site, LOCATIONS.format(silent_port=silent.getsockname()[1])),
              broker(site.folder, mqtt),
              psutil.Popen(command, env=ENVIRONMENT, stdout=subprocess.DEVNULL) as process):
            began = time.monotonic()
            while (elapsed := time.monotonic() - began) < MINUTES * 60:
                time.sleep(1)
                site.point("now", str(int(elapsed // 5) % PICTURES))
                # They never read, and leave without a word.
                with contextlib.suppress(ConnectionRefusedError):
                    clients.append(socket.create_connection(("127.0.0.1", port)))
                    clients[-1].sendall(
                        f"GET {a_request(chance)} HTTP/1.1\r\nHost: 127.0.0.1\r\n\r\n".encode())
                if len(clients) > CLIENTS:
                    clients.popleft().close()
                usage.append((int(elapsed // 60), Usage(process.memory_info().rss,
                                                        process.num_threads(), process.num_fds())))
            process.terminate()
        alerts = sum(path == "/empty/" for _, _, path in site.requests())

    def row(first: int) -> list[str]:
        part = [sample for minute, sample in usage if first <= minute < first + 10]
        return [f"{first} to {first + 10}",
                *(f"{statistics.median(getattr(sample, name) for sample in part) / unit:.0f}"
                  for name, unit in (("memory", 1e6), ("threads", 1), ("descriptors", 1)))]

    print_table(["Minutes (medians)", "Memory, MB", "Threads", "Descriptors"],
                [row(first) for first in range(0, MINUTES, 10)])
    print(f"{len(usage)} clients came and went, {alerts} alerts were delivered,"
          f" and SIGTERM gave the exit status {process.returncode}.")
