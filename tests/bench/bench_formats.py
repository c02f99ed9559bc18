"""Readings a second through ldvparse on one core, beside reading the same file and no more."""

import tempfile
from pathlib import Path

from measure import launch_command, measure, print_table

RATE = 10
CASES = [("binary", 10_000, 200), ("binary", 1_000_000, 3), ("json", 10_000, 40),
         ("csv", 10_000, 40)]


def cpu_seconds(pipeline: str) -> float:
    return measure(launch_command(pipeline), cores=1, repeats=3).cpu_seconds


def run() -> None:
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder) / "readings"
        for name, sources, seconds in CASES:
            measure(launch_command(f"ldvtestsrc sources={sources} rate={RATE} duration={seconds}"
                                   f" ! ldvenc format={name} ! filesink location={file}"))
            count = sources * RATE * seconds
            parsing = cpu_seconds(f"filesrc location={file} ! ldvparse ! fakesink")
            reading = cpu_seconds(f"filesrc location={file} blocksize=262144 ! fakesink")
            rows.append([name, f"{sources:,}", f"{file.stat().st_size / count:.0f}",
                         f"{count / parsing / 1e6:.1f}", f"{count / reading / 1e6:.0f}"])
    print_table(["Format", "Sources", "Bytes a reading", "M readings per CPU second",
                 "Only reading the file"], rows)
