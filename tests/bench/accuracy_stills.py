"""The other sets of stills, and whether the score holds under a change of camera."""

import csv
import random
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from pathlib import Path

import cv2
import numpy as np

from accuracy_table import Row
from still_series import Picture, Series, Still, replay

VARIANTS: dict[str, Callable[[Picture], Picture]] = {
    "mirrored": partial(cv2.flip, flipCode=1),
    "at half size": partial(cv2.resize, dsize=None, fx=0.5, fy=0.5),
    "darkened": partial(cv2.convertScaleAbs, alpha=0.45),
}
FAULTS = {"corrupt": "corrupt", "defocused": "obscured", "obscured": "obscured",
          "placeholder": "placeholder"}


def read_table(file: Path) -> list[dict[str, str]]:
    with open(file, newline="") as table:
        return list(csv.DictReader(table))


def listing(folder: Path) -> list[Path]:
    return sorted(folder.iterdir())


def share(truths: Iterable[bool]) -> float:
    return float(np.mean(list(truths)))


def ranks(values: Sequence[float]) -> list[float]:
    """Equal values share their mean rank."""
    ordered = np.sort(values)
    return list((ordered.searchsorted(values) + ordered.searchsorted(values, "right")) / 2)


def after_learning(stills: Sequence[Still]) -> list[Still]:
    return [still for at, still in enumerate(stills)
            if not still.repeated and (at >= 5 or still.status != "learning")]


def seattle_rows(data: Path, model: Path) -> list[Row]:
    labels = {row["name"]: row["level"] for row in read_table(data / "seattle-i5/labels.csv")}
    files = listing(data / "seattle-i5/stills")
    jam = next(at for at, file in enumerate(files) if labels[file.stem] == "high")
    orders = {"in order": files, "backwards": files[::-1],
              "shuffled": random.Random(1).sample(files, len(files))}
    runs = [after_learning(stills) for stills in replay([*map(Series, orders.values())], model)]
    from_jam = after_learning(replay([Series(files[jam:])], model)[0])
    variants = replay([Series(files, change=change) for change in VARIANTS.values()], model)
    levels = {still.file: still.level for still in runs[0]}
    return [
        *(Row(f"seattle-i5 stills, {name}", "share right",
              share(still.level == labels[still.file.stem] for still in stills), 0.85)
          for name, stills in zip(orders, runs)),
        Row("seattle-i5 stills, starting in the jam", "share on the right side of 0.35",
            share((still.level == "low") == (labels[still.file.stem] == "low")
                  for still in from_jam), 0.9),
        *(Row(f"Seattle stills {name}", "share at the same level",
              share(still.level == levels[still.file] for still in stills if still.file in levels),
              0.9) for name, stills in zip(VARIANTS, variants)),
    ]


def singapore_rows(data: Path, model: Path) -> list[Row]:
    table = read_table(data / "singapore-series/labels.csv")
    labelled = []
    labels = {Path(row["file"]).stem: row["model_label"] for row in table}
    for camera in sorted({row["camera"] for row in table}):
        names = {row["file"] for row in table if row["camera"] == camera}
        [stills] = replay([Series(listing(data / "singapore-series" / camera))], model)
        labelled += [still for still in after_learning(stills) if still.file.name in names]
    jam, clear = ([still.reading["value"] for still in labelled
                   if labels[still.file.stem] == label and still.status == "ok"]
                  for label in ("jam", "clear"))
    right = sum(value >= 0.35 for value in jam) + sum(value < 0.35 for value in clear)
    name = f"singapore-series, {len(labelled)} labelled stills"
    return [Row(name, "AUC", share(high > low for high in jam for low in clear), 0.995),
            Row(name, "share on the right side of 0.35", right / len(labelled), 1)]


def lake_county_row(data: Path, masks: bool) -> Row:
    folder = data / "lake-county"
    truth = {folder / "stills" / row["view"] / row["file"]: float(row["occupancy"])
             for row in read_table(folder / "occupancy.csv")}
    views = [Series(listing(view), folder / "roads" / f"{view.name}.png" if masks else None)
             for view in listing(folder / "stills")]
    due = [still for stills in replay(views) for still in stills[5:] if not still.repeated]
    scored = [still for still in due if still.status == "ok"]
    found = ranks([still.reading["occupancy"] for still in scored])
    wanted = ranks([truth[still.file] for still in scored])
    how = "with masks" if masks else "without masks"
    return Row(f"lake-county {how}, {len(scored)} of {len(due)} stills scored",
               "rank correlation of occupancy", float(np.corrcoef(found, wanted)[0, 1]),
               0.83 if masks else 0.61)


def faulty_rows(data: Path) -> list[Row]:
    good = listing(data / "seattle-i5/stills")[:30]
    odd = listing(data / "faulty-pictures")
    clean, *runs = replay([Series(good), *(Series([*good[:15], file, *good[15:]]) for file in odd)])
    faulty = [run for run in runs if not run[15].file.name.startswith("good")]
    return [
        Row("faulty-pictures", "share given the right status",
            share(run[15].status == FAULTS[run[15].file.stem.split("-")[0]] for run in faulty), 1),
        Row("faulty-pictures", "share of later values within 0.02",
            share(abs(after.reading["value"] - before.reading["value"]) <= 0.02
                  for run in faulty for after, before in zip(run[16:], clean[15:])), 1),
        Row("faulty-pictures", "good pictures taken for faulty",
            sum(run[15].status in FAULTS.values() for run in runs if run not in faulty), 0,
            at_most=True),
    ]


def false_flag_row(data: Path) -> Row:
    """`moved` counts as a flag, although a few of these cameras really were turned."""
    folders = [data / "seattle-i5/stills", *listing(data / "singapore-weather"),
               *filter(Path.is_dir, listing(data / "singapore-series")),
               *listing(data / "lake-county/stills")]
    england: dict[str, list[Path]] = {}
    for file in listing(data / "england-stills"):
        england.setdefault(file.stem[-5:], []).append(file)
    cameras = [Series(files) for files in [*map(listing, folders), *england.values()]]
    stills = [still for run in replay(cameras) for still in run if not still.repeated]
    flagged = [still for still in stills if still.status not in ("ok", "learning")]
    return Row(f"all {len(stills)} good stills", "share flagged as faulty or moved",
               len(flagged) / len(stills), 0.02, at_most=True)


def rows(data: Path, models: Path) -> list[Row]:
    return [*seattle_rows(data, models / "WSDOT.model"),
            *singapore_rows(data, models / "LTA.model"),
            lake_county_row(data, masks=True), lake_county_row(data, masks=False),
            *faulty_rows(data), false_flag_row(data)]
