"""A month of history at 30 s: its size, the export of one camera, its pages, and retention.

LDV_CAMERAS sets the number of cameras. Each takes about 8 MB of disk and half a second.
"""

import os
import tempfile
import time
from pathlib import Path

from measure import BUILD, build_tool, measure, print_table
from past_pages import measure_past

LONG = True
CAMERAS = int(os.environ.get("LDV_CAMERAS", 1000))
DAYS = 30
POLLS_PER_DAY = 2880
PICTURE_BYTES_PER_DAY = 2 * 30_000


def size_of(folder: str) -> int:
    return sum(path.stat().st_size for path in Path(folder).iterdir())


def evict(path: str) -> None:
    """From the page cache."""
    with open(path, "rb") as file:
        os.fsync(file.fileno())
        os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)


def run() -> None:
    writer = str(build_tool("write-history"))
    with tempfile.TemporaryDirectory(dir=BUILD) as folder:
        database = f"{folder}/history.db"

        start = int(time.time()) - DAYS * 86400

        def write(first_day: int, days: int) -> float:
            arguments = [CAMERAS, start + first_day * 86400, days, DAYS]
            return measure([writer, database, *map(str, arguments)]).cpu_seconds

        readings = CAMERAS * DAYS * POLLS_PER_DAY
        speed = readings / write(0, DAYS)
        size = size_of(folder)
        pictures = CAMERAS * DAYS * PICTURE_BYTES_PER_DAY
        rows = [[f"{CAMERAS} cameras",
                 f"{size / 1e9:.2f} GB, of which pictures are {pictures / 1e9:.2f} GB; "
                 f"{(size - pictures) / readings:.0f} bytes a reading without them"],
                ["Writing", f"{speed:,.0f} readings per CPU second"]]
        export = [str(BUILD / "tools/ldv"), "export", database, "--source", "camera-0"]
        evict(database)
        for cache in ("from disk", "cached"):
            cost = measure(export)
            assert len(cost.output.splitlines()) == 1 + DAYS * POLLS_PER_DAY
            rows.append([f"One camera's month, {cache}", f"{cost.seconds:.2f} s"])
        measure_past(database, CAMERAS)
        for day in (DAYS, DAYS + 2):
            write(day, 2)
            rows.append([f"After day {day + 2}, with {DAYS} days' retention",
                         f"{size_of(folder) / 1e9:.2f} GB"])
    print_table(["Case", "Figure"], rows)
