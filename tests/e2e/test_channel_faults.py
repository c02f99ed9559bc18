"""Nothing that was committed is lost when ldv channels is killed, or its disk is full."""

import contextlib
import http.client
import itertools
import json
import random
import resource
import subprocess
import threading
import time

import launch
import pytest
from channel_service import ABOVE, FEED, LDV, REPORTS, Broker, fetch, service, sql, stream
from launch import wait_for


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
