"""Pictures whose vehicles are labelled, from masks, from boxes and from the simulator."""

import csv
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from footage import Array, read_grey, simulate

UNKNOWN = 1  # In `owners`: there may be a vehicle that nobody labelled. 0 is background.
FIRST = 2
# The set `ourcamera` and one view of `atl` are left out: the score is judged on those cameras.
BOX_SETS = ("atl", "topview", "tfl-jamcams")
JUDGED_VIEW = "atl/motorway"


@dataclass
class Labelled:
    view: str
    pixels: Array
    owners: Array  # For each pixel: 0, UNKNOWN, or FIRST plus the row of its vehicle.
    # A row for each vehicle: the x and y of its centre, its width, its height, and 1 if it is
    # surely one vehicle, or 0 if it may be several that touch.
    vehicles: Array


def from_mask(view: str, pixels: Array, mask: Array, unknown: Array) -> Labelled:
    count, parts, boxes, _ = cv2.connectedComponentsWithStats(mask.astype(np.uint8))
    vehicles = np.zeros((count - 1, 5), np.float32)
    for part in range(1, count):
        left, top, width, height, area = boxes[part]
        shape = (parts[top:top + height, left:left + width] == part).astype(np.uint8)
        hull = cv2.contourArea(cv2.convexHull(cv2.findNonZero(shape)))
        single = area > 0.93 * hull and area > 0.5 * width * height
        vehicles[part - 1] = left + width / 2, top + height / 2, width, height, single
    owners = np.where(parts > 0, parts + FIRST - 1, unknown * UNKNOWN)
    return Labelled(view, pixels, owners.astype(np.uint16), vehicles)


def unlike_all_others(pictures: list[Array]) -> list[Array]:
    """Where each picture of one view shows something that none of the others does."""
    smooth = [cv2.resize(picture, None, fx=0.25, fy=0.25, interpolation=cv2.INTER_AREA)
              for picture in pictures]
    shades = [np.log(picture.astype(np.float32) + 20) for picture in smooth]
    details = [shade - cv2.blur(shade, (15, 15)) for shade in shades]
    novel = []
    for own, picture in zip(details, pictures):
        least = np.min([cv2.blur((own - other) ** 2, (5, 5)) for other in details
                        if other is not own], axis=0)
        found = cv2.dilate((least > 0.12 ** 2).astype(np.uint8), np.ones((5, 5), np.uint8))
        novel.append(cv2.resize(found, picture.shape[::-1], interpolation=cv2.INTER_NEAREST))
    return novel


def read_masks(folder: Path) -> Iterator[Labelled]:
    """Lake County's masks leave out the cross traffic, which is therefore marked as unknown."""
    views = defaultdict(list)
    for file in sorted((folder / "stills").iterdir()):
        views[file.stem.rsplit("-", 1)[0]].append(file)
    for view, files in views.items():
        pictures = [read_grey(file) for file in files]
        pictures = [cv2.resize(picture, pictures[0].shape[::-1]) for picture in pictures]
        masks = [cv2.resize(read_grey(folder / "vehicles" / f"{file.stem}.png"),
                            pictures[0].shape[::-1]) > 127 for file in files]
        labelled = cv2.dilate(np.any(masks, axis=0).astype(np.uint8), np.ones((11, 11), np.uint8))
        for picture, mask, novel in zip(pictures, masks, unlike_all_others(pictures)):
            yield from_mask(view, picture, mask, novel > labelled)


def rounded(width: int, height: int) -> Array:
    """The part of its box that a vehicle fills: 1 at its centre, and 0 or less outside it."""
    x, y = np.meshgrid(np.linspace(-1, 1, width + 2)[1:-1], np.linspace(-1, 1, height + 2)[1:-1])
    shape: Array = (1 - (np.abs(x) ** 3 + np.abs(y) ** 3) / 0.85).astype(np.float32)
    return shape


def read_boxes(folder: Path) -> Iterator[Labelled]:
    boxes = defaultdict(list)
    with open(folder / "boxes.csv", newline="") as table:
        for row in csv.DictReader(table):
            boxes[row["file"]].append([float(row[side]) for side in ("x0", "y0", "x1", "y1")])
    with open(folder / "sources.csv", newline="") as table:
        views = {row["file"]: row["view"] for row in csv.DictReader(table)}
    for file, found in boxes.items():
        pixels = read_grey(folder / file)
        rows, columns = pixels.shape
        corners = (np.clip(found, 0, 1) * (columns, rows, columns, rows)).round().astype(int)
        owners = np.zeros(pixels.shape, np.uint16)
        # Distant vehicles are often not boxed. Well above the highest box there is only scenery.
        highest = corners[:, 1].min()
        owners[max(highest - rows // 6, 0):highest + rows // 20] = UNKNOWN
        vehicles: list[tuple[float, ...]] = []
        for left, top, right, bottom in corners[corners[:, 3].argsort(kind="stable")].tolist():
            width, height = right - left, bottom - top
            if min(width, height) >= 2:
                owners[top:bottom, left:right][rounded(width, height) > 0] = FIRST + len(vehicles)
                vehicles.append((left + width / 2, top + height / 2, width, height, 1))
        yield Labelled(f"{folder.name}/{views[file]}", pixels, owners,
                       np.array(vehicles, np.float32).reshape(-1, 5))


def simulated() -> Iterator[Labelled]:
    """What ldvroadsrc draws, so that demos and tests are scored as real roads are."""
    for seed in range(100, 112):
        [empty] = simulate(seed, 0, 0, 1, 30)
        for density in (0.1, 0.3, 0.9):
            for pixels in simulate(seed, density, 30, 2, 30):
                changed = (cv2.blur(cv2.absdiff(pixels, empty), (2, 2)) > 12).astype(np.uint8)
                mask = cv2.morphologyEx(changed, cv2.MORPH_CLOSE, np.ones((3, 3), np.uint8))
                mask = cv2.morphologyEx(mask, cv2.MORPH_OPEN, np.ones((2, 2), np.uint8))
                yield from_mask("simulated", pixels, mask, np.zeros_like(mask))


def read_all(data: Path, without: str | None = None) -> dict[str, list[Labelled]]:
    folder = data / "vehicles"
    return {"masks": list(read_masks(folder / "lake-county")),
            "boxes": [picture for name in BOX_SETS for picture in read_boxes(folder / name)
                      if picture.view != JUDGED_VIEW and name != without],
            "simulated": list(simulated())}
