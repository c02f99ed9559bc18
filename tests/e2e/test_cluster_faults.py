"""Three nodes, two camera workers and two views, and what happens when each is lost."""

import contextlib
import json
import signal
import threading
from collections import defaultdict

import launch
import pytest
from camera_server import DIRECT, Server, camera, write_catalog
from nats_servers import Cluster
from launch import wait_for

pytestmark = pytest.mark.patience(120)

SOURCES = 20
CAMERAS = [f"c{n}" for n in range(36)]


class Tail:
    """The JSON lines of a process, as they come."""

    def __init__(self, process):
        self.process, self.lines = process, []
        threading.Thread(target=lambda: self.lines.extend(map(json.loads, process.stdout)),
                         daemon=True).start()

    def view(self):
        return {row["source"]: row["value"] for row in self.lines[-1]["rows"]} if self.lines else {}


def test_every_reading_counts_once_whatever_is_lost(tmp_path):
    sent, done = [], threading.Event()

    def feed(writer):
        # No seq and no time, so that a window could not tell a repeat.
        while not done.wait(0.005):
            sent.append(json.dumps({"source": f"s{len(sent) % SOURCES}", "value": len(sent)})
                        + "\n")
            writer.stdin.write(sent[-1])
            writer.stdin.flush()

    def flows(*tails):
        wanted = sum(range(len(sent) + 20))
        wait_for(lambda: all(sum(tail.view().values()) >= wanted for tail in tails))

    with Cluster(tmp_path) as cluster, contextlib.ExitStack() as stack:
        def start(line, **options):
            return stack.enter_context(launch.running(line, **options))

        def view(uri):
            return Tail(start(f"ldvnatssrc uri={uri} stream=s rewind=3600 ! ldvwindow ttl=3600"
                              " ! ldvf1 op=sum ! ldvnotifysink full=true"))

        writer = start(f"fdsrc ! ldvparse ! ldvnatssink uri={cluster.uri} stream=s replicas=3"
                       " partitions=2", stdin=-1)
        feeder = threading.Thread(target=feed, args=(writer,))
        feeder.start()
        stack.callback(feeder.join)
        stack.callback(done.set)
        # Each is told of one node only, and must learn of the others.
        views = [view(node.uri) for node in cluster.nodes]
        flows(*views)

        leader = cluster.nodes[cluster.leader("s")]
        leader.kill()
        flows(*views)
        leader.start()

        views[0].process.kill()
        views[0] = view(cluster.uri)
        cluster.cut = cluster.leader("s")
        flows(*views)
        cluster.cut = None
        cluster.leader("s")
        flows(*views)

        done.set()
        feeder.join()
        writer.stdin.close()
        assert writer.wait() == 0
        alone = launch.json_lines(
            "fdsrc ! ldvparse ! ldvwindow ! ldvf1 op=sum ! ldvnotifysink full=true",
            stdin="".join(sent))
        wanted = {row["source"]: row["value"] for row in alone[-1]["rows"]}
        wait_for(lambda: all(sum(tail.view().values()) >= sum(wanted.values()) for tail in views))
        assert [tail.view() for tail in views] == [wanted] * 3
        # Each reader is served by a node that is picked at random.
        replay = f"ldvnatssrc uri={cluster.uri} stream=s rewind=3600 follow=false ! ldvenc ! fdsink"
        for _ in range(8):
            values = [reading["value"] for reading in launch.json_lines(replay)]
            assert sorted(values, key=lambda value: value % SOURCES) == sorted(
                range(len(sent)), key=lambda value: value % SOURCES)


def test_workers_share_a_catalogue_and_take_over_from_one_that_is_lost(tmp_path):
    pollers = defaultdict(list)

    def route(handler):
        pollers[handler.path[1:]].append(handler.headers["Worker"])
        camera(handler)

    def settled(workers):
        """Waits until just these poll, and each camera has had one poller for a while."""
        def holders():
            recent = [set(pollers[name][-8:]) for name in CAMERAS]
            return all(len(own) == 1 for own in recent) and set.union(*recent) == set(workers)
        pollers.clear()
        wait_for(lambda: all(len(pollers[name]) >= 8 for name in CAMERAS) and holders())
        return {name: pollers[name][-1] for name in CAMERAS}

    with (Cluster(tmp_path) as cluster, Server({f"/{name}": route for name in CAMERAS}) as server,
          contextlib.ExitStack() as stack):
        catalogue = write_catalog(tmp_path, {name: f"{server.url}/{name}" for name in CAMERAS})
        workers = {name: stack.enter_context(launch.running(
            f"ldvcamsrc catalog={catalogue} interval=0.3 timeout=100 cluster-uri={cluster.uri}"
            f" headers='Worker: {name}' ! ldvcongestion ! ldvnatssink uri={cluster.uri} stream=s"
            " replicas=3", env=DIRECT)) for name in "abc"}
        before = settled("abc")
        cluster.nodes[cluster.leader("KV_ldv-leases")].kill()
        workers["a"].kill()
        after = settled("bc")
        assert all(after[name] == before[name] for name in CAMERAS if before[name] != "a")
        workers["b"].send_signal(signal.SIGINT)
        assert workers["b"].wait() == 0
        settled("c")
