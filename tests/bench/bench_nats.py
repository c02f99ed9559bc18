"""Readings a second through a stream with three replicas, with all on this machine."""

import json
import subprocess
import time

from measure import launch_command, measure, print_table
from nats_rig import cluster, running

SOURCES = 10_000
RATE = 100
SECONDS = 20
READINGS = SOURCES * RATE * SECONDS
SOURCE = f"ldvtestsrc sources={SOURCES} rate={RATE} duration={SECONDS}"
COUNT = "ldvwindow step=0.1 ! ldvf1 op=count ! ldvf2 op=sum ! ldvnotifysink"


def seconds_until_counted(uri: str, stream: str, source: str) -> float:
    """From the writer's start until a view in another process has counted every reading."""
    sink = f"ldvnatssink uri={uri} stream={stream} replicas=3"
    measure(launch_command(f"ldvtestsrc num-buffers=0 ! {sink}"))
    reader = launch_command(f"ldvnatssrc uri={uri} stream={stream} rewind=600 ! {COUNT}")
    with running(reader, stdout=subprocess.PIPE) as view:
        assert view.stdout is not None
        began = time.monotonic()
        with running(launch_command(f"{source} ! {sink}")):
            counts = (json.loads(line)["set"][0]["value"] for line in view.stdout)
            if next(count for count in counts if count >= READINGS) != READINGS:
                raise RuntimeError("readings were counted twice")
            return time.monotonic() - began


def run() -> None:
    times = {"One process, without NATS": measure(launch_command(f"{SOURCE} ! {COUNT}")).seconds}
    with cluster() as uri:
        times["Through NATS, as fast as it goes"] = seconds_until_counted(uri, "fast", SOURCE)
        live = seconds_until_counted(uri, "live", f"{SOURCE} is-live=true")
    print_table(["From a source to a view", "M readings/s"],
                [[name, f"{READINGS / seconds / 1e6:.1f}"] for name, seconds in times.items()])
    print(f"Live at 1 M readings/s for {SECONDS} s: all counted {live - SECONDS:.2f} s later.")
