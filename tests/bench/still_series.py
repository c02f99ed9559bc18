"""Replays series of stills as cameras, and pairs each picture with its reading."""

import csv
import json
import shlex
import subprocess
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from measure import ENVIRONMENT, launch_command

Picture = NDArray[np.uint8]

INTERVAL = 180


@dataclass(frozen=True)
class Series:
    files: Sequence[Path]
    mask: Path | None = None
    change: Callable[[Picture], Picture] | None = None


@dataclass(frozen=True)
class Still:
    file: Path
    repeated: bool  # The same bytes came earlier in the series.
    reading: dict[str, Any]  # Empty if it gave none.

    @property
    def status(self) -> str:
        return str(self.reading.get("status", "no reading"))

    @property
    def level(self) -> str:
        return str(self.reading.get("level") or self.status)


def lay_out(series: Series, folder: Path) -> None:
    folder.mkdir()
    for number, file in enumerate(series.files):
        copy = folder / f"{number}.jpg"
        if series.change:
            cv2.imwrite(str(copy), series.change(cv2.imread(str(file))))
        else:
            copy.symlink_to(file.resolve())


def replay(cameras: Sequence[Series], model: str | Path = "builtin") -> list[list[Still]]:
    with tempfile.TemporaryDirectory() as scratch:
        catalogue = Path(scratch, "cameras.csv")
        with open(catalogue, "w", newline="") as text:
            table = csv.writer(text)
            table.writerow(["id", "url", "mask"])
            for number, series in enumerate(cameras):
                lay_out(series, Path(scratch, f"stills{number}"))
                table.writerow([number, f"stills{number}", series.mask and series.mask.resolve()])
        output = subprocess.check_output(
            launch_command(f"ldvcamsrc {shlex.quote(f'catalog={catalogue}')} interval={INTERVAL}"
                           f" ! ldvcongestion {shlex.quote(f'model={model}')}"
                           " ! ldvenc ! fdsink sync=false"), env=ENVIRONMENT)
    readings = {(int(reading["source"]), round(reading["time"] / INTERVAL)): reading
                for reading in map(json.loads, output.splitlines())}
    results = []
    for number, series in enumerate(cameras):
        contents = [file.read_bytes() for file in series.files]
        results.append([Still(file, contents[at] in contents[:at], readings.get((number, at), {}))
                        for at, file in enumerate(series.files)])
    return results
