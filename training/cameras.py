"""The labelled cameras that the scores are fitted to, and the folds that they are judged in."""

import csv
import json
import re
import subprocess
import zlib
from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import cv2

# As `ldv cameras evaluate` reads them. 0 is low, 1 medium and 2 high.
LEVELS = {"low": 0, "clear": 0, "free": 0, "medium": 1, "busy": 1, "slow": 1, "high": 2, "jam": 2}
FOLDS = 5
HISTORY = 64  # Stills. The sensor remembers about this many.


@dataclass(frozen=True)
class Recording:
    """A series of stills, or one video."""
    group: str  # The data set.
    authority: str
    camera: str  # Recordings of one camera are never on both sides of a split.
    path: Path
    levels: dict[str, int]  # By the name of the file.

    @cached_property
    def files(self) -> list[str]:
        """The stills of a series that lie near a label, in the order of their names' numbers."""
        names = sorted((file.name for file in self.path.iterdir() if is_still(file)),
                       key=lambda name: re.sub(r"\d+", lambda digits: digits[0].zfill(20), name))
        return [name for at, name in enumerate(names)
                if not self.levels.keys().isdisjoint(names[max(at - HISTORY, 0):at + HISTORY])]


def is_still(file: Path) -> bool:
    """The frames of a recorded stream are not."""
    return (not file.name.startswith(".") and ".video." not in file.name
            and bool(cv2.haveImageReader(str(file))))


def read_rows(file: Path) -> list[dict[str, str]]:
    with open(file, newline="", encoding="utf-8-sig") as table:
        return list(csv.DictReader(table))


def series_in(folder: Path) -> dict[str, dict[str, int]]:
    levels: dict[str, dict[str, int]] = defaultdict(dict)
    for row in read_rows(folder / "labels.csv"):
        if row["model_label"] in LEVELS:
            levels[row["camera"]][row["file"]] = LEVELS[row["model_label"]]
    return levels


def world_camera(file: str) -> tuple[str, str]:
    """The authority and the camera of a clip. Those of one camera are named alike."""
    if file.startswith("a13_"):
        return "TfL", "TfL-A13Beckton"
    authority = {"a12": "TfL", "it": "Autostrade"}.get(file.split("-")[0], "stock")
    return authority, re.split("[_.]", file)[0]


def read_sets(data: Path) -> list[Recording]:
    found = [Recording("city-stills", re.split("crop|street|-", name)[0], name.split(".")[0],
                       data / "city-stills" / name, levels)
             for name, levels in series_in(data / "city-stills").items()]
    found += [Recording("singapore-series", "LTA", f"LTA-{name}", data / "singapore-series" / name,
                        levels) for name, levels in series_in(data / "singapore-series").items()]
    seattle = {row["name"]: LEVELS[row["level"]]
               for row in read_rows(data / "seattle-i5/labels.csv")}
    found.append(Recording("seattle-stills", "WSDOT", "seattle-i5", data / "seattle-i5/stills",
                           {f"{name}.jpg": level for name, level in seattle.items()}))
    found += [Recording("seattle-clips", "WSDOT", "seattle-i5",
                        data / f"seattle-i5/clips/{name}.avi", {f"{name}.avi": level})
              for name, level in seattle.items()]
    found += [Recording("world-clips", *world_camera(row["file"]),
                        data / "world-clips" / row["file"], {row["file"]: LEVELS[row["label"]]})
              for row in read_rows(data / "world-clips/labels.csv") if row["label"] in LEVELS]
    # Nothing says which of these share a camera, so they count as one. `dense` is no one level.
    found += [Recording("california-clips", "Caltrans", "california",
                        data / "california-clips" / row["file"], {row["file"]: 0})
              for row in read_rows(data / "california-clips/labels.csv")
              if row["model_label"] == "light"]
    return found


def read_own(ldv: Path, catalogue: str, labels: str) -> list[Recording]:
    """The command reads both files, so that they mean here what they mean to it."""
    run = subprocess.run([ldv, "cameras", "evaluate", "--json", "--model", "none", "--sheet", "",
                          "--", catalogue, labels], stdout=subprocess.PIPE, text=True)
    if run.returncode != 0:
        raise SystemExit(run.returncode)
    found: dict[str, Recording] = {}
    for row in map(json.loads, run.stdout.splitlines()):
        file = Path(row["path"])
        if row["value"] is None or ".video." in file.name:
            continue
        path = file.parent if is_still(file) else file
        recording = Recording("own", "own", f"own/{row['camera']}", path, {})
        found.setdefault(row["camera"], recording).levels[row["file"]] = LEVELS[row["label"]]
    if not found:
        raise SystemExit("train: no label is left. A camera's first four stills, faulty pictures"
                         " and the frames of a recorded stream cannot be trained on.")
    return list(found.values())


def folds_of(recordings: list[Recording]) -> dict[str, int]:
    """Deals the cameras out, so that each fold has its share of jams, in stills and in video."""
    kinds: dict[str, tuple[bool, bool]] = {}
    for recording in recordings:
        jam, video = kinds.get(recording.camera, (False, False))
        kinds[recording.camera] = (jam or 2 in recording.levels.values(),
                                   video or not recording.path.is_dir())
    order = sorted(kinds, key=lambda camera: (kinds[camera], zlib.crc32(camera.encode())))
    return {camera: place % FOLDS + 1 for place, camera in enumerate(order)}
