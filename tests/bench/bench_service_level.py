"""Linear Road under rising load, with one replica and with a latency agreement woven in.

Each replica is an `ldv worker` that is held to a small share of a core, to stand for a machine.
"""

import contextlib
import os
import signal
import threading
import time
from collections.abc import Iterator
from pathlib import Path

import matplotlib.pyplot as plt

from measure import output_folder, print_table
from nats_rig import LDV, answer_times, cluster, reports_a_second, running, traffic

LONG = True
BOUND = 1.5
EXPRESSWAYS = 4
WORKERS = 4
SHARE = 0.08
SPEED = 22
END = 8400


def cpu_seconds(pid: int) -> float:
    threads = Path(f"/proc/{pid}/task").glob("*/schedstat")
    return sum(int(thread.read_text().split()[0]) for thread in threads) / 1e9


def hold_back(pid: int, done: threading.Event) -> None:
    """Stops the process after each bit of work, for as long as a slow machine would have taken."""
    with contextlib.suppress(OSError):
        used, paid_until = cpu_seconds(pid), 0.0
        while not done.wait(0.002):
            work = (now := cpu_seconds(pid)) - used
            used = now
            paid_until = max(paid_until, time.monotonic() - 0.02) + max(work, 0) / SHARE
            if paid_until > time.monotonic():
                os.kill(pid, signal.SIGSTOP)
                done.wait(paid_until - time.monotonic())
                os.kill(pid, signal.SIGCONT)


@contextlib.contextmanager
def slow_worker(uri: str) -> Iterator[None]:
    done = threading.Event()
    with running([LDV, "worker", "ldvtoll", "--uri", uri]) as worker:
        time.sleep(1)
        threading.Thread(target=hold_back, args=(worker.pid, done)).start()
        try:
            yield
        finally:
            done.set()


def trial(most_replicas: int) -> list[tuple[int, float]]:
    """The load in reports a second and the worst latency, for each minute of traffic."""
    worst: dict[int, float] = {}
    with cluster() as uri, contextlib.ExitStack() as stack:
        for _ in range(most_replicas):
            stack.enter_context(slow_worker(uri))
        stage = (f"ldvautoscale pipeline=ldvtoll key=source max-latency={BOUND} uri={uri}"
                 f" max-replicas={most_replicas} max-bytes=4000000000")
        for second, came in answer_times(traffic(EXPRESSWAYS, 0, END, SPEED), stage):
            latency = came - second / SPEED
            worst[second // 60] = max(worst.get(second // 60, 0), latency)
            if worst[second // 60] > 3 * BOUND:
                break
    return [(SPEED * reports_a_second(EXPRESSWAYS, minute * 60 + 59), latency)
            for minute, latency in worst.items()]


def run() -> None:
    trials = {"One replica": trial(1), f"Up to {WORKERS}, by ldvautoscale": trial(WORKERS)}
    figure, axes = plt.subplots(figsize=(7, 3.5), layout="tight")
    held = {}
    for (name, points), marker in zip(trials.items(), "so"):
        axes.plot([load / 1000 for load, _ in points], [latency for _, latency in points],
                  marker=marker, markersize=3, label=name)
        held[name] = next((load for load, latency in points if latency > BOUND), points[-1][0])
    axes.axhline(BOUND, color="grey", linestyle="--", label="The agreement")
    axes.set(xlabel="Thousand reports a second", ylabel="Worst latency, s", ylim=(0, 3 * BOUND))
    axes.legend()
    plot = output_folder("service-level") / "service-level.png"
    figure.savefig(plot)
    print_table(["", f"Reports a second at the first answer over {BOUND} s, or at the end",
                 "Times"],
                [[name, f"{load:,}", f"{load / held['One replica']:.2f}"]
                 for name, load in held.items()])
    print(f"The plot is {plot}")
