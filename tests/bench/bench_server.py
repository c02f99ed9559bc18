"""The view server: how late 2,000 clients hear of changes, and its memory as views come and go.

Each reading carries the time at which it was due to be written to the server. A change's delay
runs from then until the client has read the whole notification. Readings keep their order, so a
row is a change if its reading is later than all that the client has seen before.
"""

import contextlib
import gc
import http.client
import itertools
import multiprocessing
import random
import re
import resource
import select
import socket
import time
from urllib.parse import urlencode

import numpy as np

from measure import print_table
from served import Served, serving

SOURCES = 10_000
REGIONS = 20
CLIENTS = 2000
NEVER_READ = 10
SECONDS = 15
LIMIT = 0.25
OPERATORS = ["f1=average&f2=top:20%25", "f1=trend:3&f2=above:0.1", "f1=current&f2=top:10",
             "f1=max&f2=above:0.9", "f1=ewma:0.3&f2=bottom:5%25"]
VIEWS = [f"{urlencode({'where': f'region = {region}'})}&ttl={ttl}&{operators}&attributes=due"
         for region in range(REGIONS) for ttl in (10, 600) for operators in OPERATORS]
DUE = re.compile(rb'"due":([0-9.e+]+)')


def readings(count: int, due: float) -> bytes:
    return "".join(
        f'{{"source":"s{source}","value":{random.random():.3f},"region":{source % REGIONS},'
        f'"due":{due:.6f}}}\n' for source in random.sample(range(SOURCES), count)).encode()


def fill(server: Served) -> None:
    for _ in range(10):
        server.readings.write(readings(SOURCES, 0))


def feed(server: Served, rate: int) -> None:
    start = time.monotonic()
    for step in range(100 * SECONDS):
        due = start + step / 100
        lines = readings(rate // 100, due)
        time.sleep(max(0, due - time.monotonic()))
        server.readings.write(lines)


def subscribe(server: Served, view: str) -> socket.socket:
    client = socket.create_connection(("127.0.0.1", server.port))
    client.sendall(f"GET /api/view/events?{view} HTTP/1.1\r\nHost: localhost\r\n\r\n".encode())
    answer = client.recv(1 << 20)
    assert answer.startswith(b"HTTP/1.1 200"), answer
    return client


def listen(clients: list[socket.socket], seconds: float) -> list[list[tuple[float, bytes]]]:
    """What each has read, and when. It is parsed later, so that the clients keep up."""
    heard: dict[int, list[tuple[float, bytes]]] = {client.fileno(): [] for client in clients}
    receive = {client.fileno(): client.recv for client in clients}
    gc.disable()
    with select.epoll() as poller:
        for descriptor in heard:
            poller.register(descriptor, select.EPOLLIN)
        end = time.monotonic() + seconds
        while time.monotonic() < end:
            for descriptor, _ in poller.poll(0.1):
                piece = receive[descriptor](1 << 16)
                assert piece, "the server has dropped a client that reads"
                heard[descriptor].append((time.monotonic(), piece))
    gc.enable()
    return list(heard.values())


def delays_of(pieces: list[tuple[float, bytes]]) -> list[float]:
    delays: list[float] = []
    newest, rest = 0.0, b""
    for arrival, piece in pieces:
        *notifications, rest = (rest + piece).split(b"\n\n")
        for notification in notifications:
            changes = [due for due in map(float, DUE.findall(notification)) if due > newest]
            delays += [arrival - due for due in changes]
            newest = max(changes, default=newest)
    assert delays, "a client has heard of no change"
    return delays


def delivery(rate: int) -> list[str]:
    with serving() as server, contextlib.ExitStack() as stack:
        fill(server)
        clients = [stack.enter_context(subscribe(server, view))
                   for view in itertools.islice(itertools.cycle(VIEWS), CLIENTS)]
        for _ in range(NEVER_READ):
            stack.enter_context(subscribe(server, "f1=current&attributes=*"))
        feeder = multiprocessing.get_context("fork").Process(target=feed, args=(server, rate))
        before = server.cpu_seconds()
        feeder.start()
        heard = listen(clients, SECONDS + 2)
        feeder.join()
        assert feeder.exitcode == 0
        load = (server.cpu_seconds() - before) / SECONDS
        memory = server.resident_bytes()
    delays = np.concatenate([delays_of(pieces) for pieces in heard])
    median, late = np.quantile(delays, [0.5, 0.99])
    return [f"{rate:,}", f"{len(delays):,}", f"{median * 1000:.0f} ms", f"{late * 1000:.0f} ms",
            f"{late / LIMIT:.2f}", f"{np.mean(delays <= LIMIT):.2%}", f"{load:.0%}",
            f"{memory / 1e6:.0f} MB"]


def churn() -> list[list[str]]:
    """Each view has a window of its own. Half are streams, and half are asked for once."""
    rows = []
    with serving() as server:
        server.readings.write(readings(SOURCES, 0))
        with contextlib.closing(http.client.HTTPConnection("127.0.0.1", server.port)) as asking:
            for number in range(1, 10_001):
                view = VIEWS[number % len(VIEWS)].replace("&ttl=", f"&tau={number / 1000}&ttl=")
                view = view.replace("ttl=10&", "ttl=3600&")
                if number % 2:
                    subscribe(server, view).close()
                else:
                    asking.request("GET", f"/api/view?{view}")
                    assert asking.getresponse().read().startswith(b'{"time"')
                if number in (1000, 2500, 5000, 7500, 10_000):
                    rows.append([f"{number:,}", f"{server.resident_bytes() / 1e6:.1f} MB"])
    return rows


def run() -> None:
    random.seed(1)
    _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))
    print(f"{SOURCES:,} sources, {CLIENTS:,} clients on {len(set(VIEWS))} views,"
          f" and {NEVER_READ} that never read")
    print_table(["Readings a second", "Changes", "Median", "99 %", "÷ 250 ms", "Within 250 ms",
                 "Server's CPU", "Memory"], [delivery(rate) for rate in (1000, 10_000)])
    print()
    print_table(["Views made and dropped", "Resident memory"], churn())
