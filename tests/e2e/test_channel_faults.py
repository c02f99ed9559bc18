"""ldv channels when it is killed, its disk is full, a broker is gone, or others use its file."""

import contextlib
import http.client
import itertools
import json
import random
import resource
import sqlite3
import subprocess
import threading
import time

import launch
import pytest
from channel_service import ABOVE, FEED, LDV, REPORTS, Broker, fetch, service, sql, stream
from launch import wait_for

pytestmark = pytest.mark.patience(120)


class Traffic:
    """Sends records with keys that never repeat, and knows which were acknowledged."""

    def __init__(self, database, broker, padding=0):
        self.database, self.broker = database, broker
        self.numbers = itertools.count()
        self.padding = "x" * padding
        self.acknowledged = set()
        rows = sql(database, REPORTS + FEED + ABOVE + f"""
            CREATE BROKER Web AT "{broker.http}"; CREATE BROKER Socket AT "{broker.tcp}";"""
                   + "".join(f"SUBSCRIBE TO Above(-{i}) ON {name};"
                             for i in (1, 2, 3) for name in ("Web", "Socket")))
        self.subscriptions = [row["subscription"] for row in rows]

    def send(self, port, by_post):
        sources = [f"s{next(self.numbers)}" for _ in range(10)]
        data = "".join(json.dumps({"source": source, "value": 1, "padding": self.padding}) + "\n"
                       for source in sources).encode()
        status = fetch(f"http://127.0.0.1:{port}", data)[0] if by_post else stream(port, data)
        if status in (200, None):
            self.acknowledged.update(sources)
        return status

    def check(self):
        launch.output([LDV, "channels", self.database, "--once"])
        assert sql(self.database, "PRAGMA integrity_check") == [{"integrity_check": "ok"}]
        stored = sorted(row["source"] for row in sql(self.database, "SELECT source FROM Reports"))
        assert self.acknowledged and self.acknowledged <= set(stored)
        first = {}
        for batch in self.broker.batches:
            assert first.setdefault(batch["id"], batch) == batch
        for subscription in self.subscriptions:
            assert sorted(row["source"] for row in self.broker.results(subscription)) == stored
        print(f"{len(self.acknowledged)} acknowledged, {len(stored)} stored, {len(first)} batches,"
              f" {len(self.broker.batches) - len(first)} repeats")


def test_kill_at_a_hundred_random_moments(tmp_path):
    moments = random.Random(1)
    with Broker() as broker:
        traffic = Traffic(tmp_path / "channels.db", broker)
        for kill in range(100):
            with service(traffic.database) as running:
                # Some come while it is still starting.
                port = running.feed_port() if kill % 10 else None
                timer = threading.Timer(moments.uniform(0, 0.15), running.process.kill)
                timer.start()
                with contextlib.suppress(OSError, http.client.HTTPException):
                    while port:
                        traffic.send(port, moments.random() < 0.5)
                timer.join()
        traffic.check()


@contextlib.contextmanager
def small_disk(folder):
    """Gives a function that makes room."""
    if subprocess.run(["mount", "-t", "tmpfs", "-o", "size=3m", "ldv-test", folder]).returncode:
        pytest.skip("this user may not mount a small file system")
    try:
        yield lambda process: subprocess.run(["mount", "-o", "remount,size=200m", folder])
    finally:
        subprocess.run(["umount", "--lazy", folder])


def limit_files(process, size):
    resource.prlimit(process.pid, resource.RLIMIT_FSIZE, (size, resource.RLIM_INFINITY))


@pytest.mark.parametrize("fault", ["full disk", "file size limit"])
def test_it_goes_on_once_there_is_room_again(tmp_path, fault):
    with Broker() as broker, contextlib.ExitStack() as stack:
        make_room = stack.enter_context(small_disk(tmp_path)) if fault == "full disk" else (
            lambda process: limit_files(process, resource.RLIM_INFINITY))
        traffic = Traffic(tmp_path / "channels.db", broker, padding=2000)
        with service(traffic.database) as running:
            port = running.feed_port()
            if fault == "file size limit":
                limit_files(running.process, 2 << 20)
            while (status := traffic.send(port, by_post=True)) == 200:
                time.sleep(0.005)  # So that runs and deliveries fall in between.
            assert status == 503
            waiting = threading.Thread(target=traffic.send, args=(port, False))
            waiting.start()
            running.says("cannot write the database.* Clients wait meanwhile")
            before = len(traffic.acknowledged)
            make_room(running.process)
            waiting.join()
            assert traffic.send(port, by_post=True) == 200
            assert len(traffic.acknowledged) == before + 20
            wait_for(lambda: len(broker.results(traffic.subscriptions[0])) == before + 20)
        traffic.check()


def test_batches_wait_for_a_failing_broker_only_as_long_as_its_retention(tmp_path):
    database = tmp_path / "db"
    with Broker() as broker:
        broker.status = 503
        sql(database, f"""CREATE BROKER Week AT "{broker.http}";
            CREATE BROKER Hour AT "{broker.http}" WITH {{"retention": 3600}};""" + "".join(
            f"""INSERT INTO ldv_outbox (broker, body) SELECT id,
                json_object('time', unixepoch() - {hours} * 3600, 'age', {hours}) FROM ldv_brokers;
             """ for hours in (169, 167, 2)))
        assert "within its retention" in launch.error([LDV, "channels", database, "--once"])
        broker.status = 200
        launch.output([LDV, "channels", database, "--once"])
        assert [batch["age"] for batch in broker.batches] == [167, 2]


def test_a_new_file_that_another_is_making_is_waited_for(tmp_path):
    with contextlib.closing(sqlite3.connect(tmp_path / "db", check_same_thread=False)) as other:
        other.execute("BEGIN IMMEDIATE")
        timer = threading.Timer(1, other.rollback)
        timer.start()
        assert sql(tmp_path / "db", "PRAGMA journal_mode") == [{"journal_mode": "wal"}]
        timer.join()


def test_the_write_ahead_log_is_emptied_though_runs_always_overlap(tmp_path):
    sql(tmp_path / "db", REPORTS + FEED + 'CREATE BROKER B AT "http://127.0.0.1:1";' + "".join(f"""
        CREATE REPETITIVE CHANNEL Slow{n}() PERIOD duration("PT0.01S") {{
          WITH RECURSIVE k(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM k WHERE i < {n}00000)
          SELECT i FROM k WHERE i < 0 }};
        SUBSCRIBE TO Slow{n}() ON B;""" for n in (2, 3)))
    with service(tmp_path / "db") as running:
        port, log = running.feed_port(), tmp_path / "db-wal"
        for value in range(100):
            record = {"source": "a", "value": value, "padding": f"{value:2}" * 500_000}
            stream(port, json.dumps(record).encode())
        wait_for(lambda: log.stat().st_size < 64 << 20)
