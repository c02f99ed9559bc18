"""A channel's run for a million subscribers, beside a query for each; and the speed of feeds."""

import json
import math
import random
import re
import shutil
import socket
import subprocess
import tempfile
import time
from collections.abc import Iterable, Iterator
from pathlib import Path

from measure import BUILD, launch_command, measure, print_table

LDV = str(BUILD / "tools/ldv")
CAMERAS = 10_000
NEW_REPORTS = 300
PERIOD = 10
SAMPLE = 4000  # Of subscribers, for whom the plain query is timed.
FEED_RECORDS = 1_000_000
SCHEMA = """
CREATE TYPE Camera AS {id: string, name: string, lat: double, lon: double};
CREATE TYPE Report AS {source: string, kind: string, value: double};
CREATE TYPE Person AS {id: bigint, lat: double, lon: double};
CREATE DATASET Cameras(Camera) PRIMARY KEY id;
CREATE ACTIVE DATASET Reports(Report) PRIMARY KEY source;
CREATE ACTIVE DATASET People(Person) PRIMARY KEY id;
"""
WITHIN = ("myLat, myLon, km", """
    SELECT c.name, r.value FROM Reports r, Cameras c
    WHERE c.id = r.source AND is_new(r) AND r.value > 0.65
      AND spatial_distance(create_point(myLat, myLon), create_point(c.lat, c.lon)) < km""")
NEAREST = ("me, myKind", """
    SELECT c.name, r.value, d FROM Cameras c, Reports r, People p
    LET d = spatial_distance(create_point(c.lat, c.lon), create_point(p.lat, p.lon))
    WHERE p.id = me AND is_new(r) AND r.kind = myKind AND r.source = c.id
    ORDER BY d LIMIT 5""")


def sql(database: Path, statements: Iterable[str]) -> list[str]:
    return subprocess.run([LDV, "sql", database], input="\n".join(statements), text=True,
                          stdout=subprocess.PIPE, check=True).stdout.splitlines()


def places(seed: int, count: int) -> Iterator[tuple[float, float]]:
    """In a square of 200 km."""
    chance, side = random.Random(seed), 200 / 111.195
    for _ in range(count):
        yield (round(47 + chance.random() * side, 6),
               round(-123 + chance.random() * side / math.cos(math.radians(47.9)), 6))


def upsert(dataset: str, records: Iterable[dict[str, object]]) -> str:
    return f"UPSERT INTO {dataset} {json.dumps(list(records))};"


def reports(numbers: Iterable[int]) -> str:
    return upsert("Reports", ({"source": f"cam-{i}", "kind": f"kind {i % 3}", "value": 0.8}
                              for i in numbers))


def time_run(base: Path, channel: tuple[str, str], calls: list[str]) -> tuple[float, int, int, int]:
    """Seconds from the start of ldv channels to its commit, peak memory, results and bytes."""
    database = Path(shutil.copy(base, base.with_name("run.db")))
    with socket.create_server(("127.0.0.1", 0)) as broker:
        sql(database, [f'CREATE BROKER B AT "tcp://127.0.0.1:{broker.getsockname()[1]}";',
                       f'CREATE CHANNEL C({channel[0]}) PERIOD duration("PT1H") {{{channel[1]}}};',
                       reports(random.Random(5).sample(range(CAMERAS), NEW_REPORTS)),
                       *(f"SUBSCRIBE TO C({call}) ON B;" for call in calls)])
        broker.settimeout(170)
        start = time.monotonic()
        with subprocess.Popen([LDV, "channels", database]) as service:
            try:
                # The broker is called as soon as the batches are in the outbox. It takes none.
                with broker.accept()[0]:
                    seconds = time.monotonic() - start
                    status = Path(f"/proc/{service.pid}/status").read_text()
                    service.kill()
            finally:
                service.kill()
    [totals] = map(json.loads, sql(database, [
        "SELECT (SELECT sum(length(body)) FROM ldv_outbox) AS bytes,"
        " sum(json_array_length(d.value, '$.results')) AS results"
        " FROM ldv_outbox, json_each(body, '$.deliveries') d"]))
    database.unlink()
    return seconds, int(status.split("VmHWM:")[1].split()[0]), totals["results"], totals["bytes"]


def compare(base: Path, title: str, channel: tuple[str, str], calls: list[str]) -> list[str]:
    seconds, kilobytes, results, size = time_run(base, channel, calls)
    # A query that starts with WITH is run as it stands, for each subscriber.
    plain, _, plain_results, _ = time_run(
        base, (channel[0], "WITH unused AS (SELECT 1)" + channel[1]), calls[:SAMPLE])
    assert plain_results == time_run(base, channel, calls[:SAMPLE])[2] > 0
    plain *= len(calls) / SAMPLE
    return [title, f"{len(calls):,}", f"{results:,}", f"{size / 1e6:.0f}", f"{kilobytes / 1e3:.0f}",
            f"{seconds:.2f}", f"{seconds / PERIOD:.0%}", f"{plain:.0f}", f"{plain / seconds:.0f}"]


def channels(folder: Path) -> None:
    base = folder / "base.db"
    people = 200_000
    sql(base, [SCHEMA, reports(range(CAMERAS)),
               upsert("Cameras", ({"id": f"cam-{i}", "name": f"Road {i % 90} at exit {i}",
                                   "lat": lat, "lon": lon}
                                  for i, (lat, lon) in enumerate(places(1, CAMERAS)))),
               upsert("People", ({"id": i, "lat": lat, "lon": lon}
                                 for i, (lat, lon) in enumerate(places(2, people))))])
    print_table(
        ["Channel", "Subscriptions", "Results", "Outbox MB", "Memory MB", "Seconds",
         "Of the period", "A query each: s", "Ratio"],
        [compare(base, "within 5 km", WITHIN,
                 [f"{lat}, {lon}, 5" for lat, lon in places(3, 1_000_000)]),
         compare(base, "five nearest", NEAREST, [f"{i}, 'kind {i % 3}'" for i in range(people)])])


def through_socket(database: Path, data: bytes) -> float:
    sql(database, ['CREATE FEED F WITH {"adapter-name": "socket_adapter", "sockets": "0"};',
                   "CONNECT FEED F TO DATASET Reports; START FEED F;"])
    with subprocess.Popen([LDV, "channels", database], stderr=subprocess.PIPE) as service:
        try:
            assert service.stderr
            port = int(re.findall(rb"\d+", service.stderr.readline())[-1])
            start = time.monotonic()
            with socket.create_connection(("127.0.0.1", port)) as connection:
                connection.sendall(data)
                connection.shutdown(socket.SHUT_WR)
                connection.recv(1)  # It closes once all is committed.
            return time.monotonic() - start
        finally:
            service.terminate()


def through_pipeline(database: Path, data: bytes) -> float:
    recording = database.with_suffix(".jsonl")
    recording.write_bytes(data)
    return measure(launch_command(f"filesrc location={recording} blocksize=65536 ! ldvparse"
                                  f" ! ldvstoresink database={database} dataset=Reports")).seconds


def feeds(folder: Path) -> None:
    chance = random.Random(4)
    rows = []
    for keys in (10_000, 1_000_000):
        sources = [chance.randrange(keys) for _ in range(FEED_RECORDS)]
        data = "".join(f'{{"source":"cam-{source}","kind":"kind {i % 3}","value":0.{i % 997},'
                       f'"lane":{i % 4}}}\n' for i, source in enumerate(sources)).encode()
        for name, way in (("socket feed", through_socket), ("ldvstoresink", through_pipeline)):
            database = folder / f"{way.__name__}-{keys}.db"
            sql(database, [SCHEMA])
            rate = FEED_RECORDS / way(database, data)
            assert sql(database, ["SELECT count(*) AS n FROM Reports"]) == [
                f'{{"n":{len(set(sources))}}}']
            rows.append([name, f"{keys:,}", f"{rate:,.0f}", f"{rate / 100_000:.1f}"])
    print_table(["Feed", "Keys, in random order", "Records a second", "Times 100,000"], rows)


def run() -> None:
    with tempfile.TemporaryDirectory(dir=BUILD) as folder:
        channels(Path(folder))
        feeds(Path(folder))
