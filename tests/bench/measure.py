"""Running a command for its cost, and printing figures as a table."""

import os
import resource
import shlex
import subprocess
import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("LDV_BUILD", ROOT / "build"))
ENVIRONMENT = os.environ | {"GST_PLUGIN_PATH": str(BUILD / "plugins"),
                            "GST_REGISTRY": str(BUILD / "registry.bin")}


class Unavailable(Exception):
    """A benchmark lacks its data or its peer."""


@dataclass(frozen=True)
class Cost:
    seconds: float
    cpu_seconds: float
    peak_bytes: int
    output: bytes


def data_folder() -> Path:
    if not os.environ.get("LDV_DATA"):
        raise Unavailable("LDV_DATA is not set")
    return Path(os.environ["LDV_DATA"])


def output_folder(name: str) -> Path:
    """Where a benchmark leaves pictures and other results."""
    folder = BUILD / "bench" / name
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def build_tool(name: str) -> Path:
    """A program of tests/bench, brought up to date."""
    subprocess.run(["ninja", "-C", BUILD, f"tests/bench/{name}"], check=True,
                   stdout=subprocess.DEVNULL)
    return BUILD / "tests/bench" / name


def launch_command(pipeline: str) -> list[str]:
    return ["gst-launch-1.0", "-q", "--no-position", *shlex.split(pipeline)]


def measure(command: Sequence[str], cores: int | None = None, repeats: int = 1) -> Cost:
    """The quickest of `repeats` runs, confined to that many cores. A failure is an exception."""
    if cores is not None:
        allowed = sorted(os.sched_getaffinity(0))[-cores:]
        command = ["taskset", "-c", ",".join(map(str, allowed)), *command]
    return min((_measure_once(command) for _ in range(repeats)), key=lambda cost: cost.seconds)


def _measure_once(command: Sequence[str]) -> Cost:
    # GNU time, since a child of this process would start out with its peak memory.
    with tempfile.NamedTemporaryFile("r") as usage:
        start = time.monotonic()
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        output = subprocess.check_output(["time", "-f", "%M", "-o", usage.name, *command],
                                         env=ENVIRONMENT)
        seconds = time.monotonic() - start
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        cpu = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
        return Cost(seconds, cpu, int(usage.read()) * 1024, output)


def print_table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    """Prints Markdown, lined up."""
    widths = [max(len(row[column]) for row in [header, *rows]) for column in range(len(header))]
    for row in [header, ["-" * width for width in widths], *rows]:
        cells = (cell.ljust(width) for cell, width in zip(row, widths))
        print("| " + " | ".join(cells) + " |", flush=True)
