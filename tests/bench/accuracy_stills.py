"""The stills rows of scripts/bench accuracy, through the real elements."""

import csv
import random
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from pathlib import Path

import cv2
import numpy as np

from accuracy_table import Row
from contact_sheet import Picture, write_sheet
from still_series import Series, Still, replay

VARIANTS: dict[str, Callable[[Picture], Picture]] = {
    "mirrored": partial(cv2.flip, flipCode=1),
    "at half size": partial(cv2.resize, dsize=None, fx=0.5, fy=0.5),
    "darkened": partial(cv2.convertScaleAbs, alpha=0.45),
}
MIDDLES = {"low": 0.2, "medium": 0.5, "high": 0.8, "clear": 0.2, "jam": 0.7}
FAULTS = {"corrupt": "corrupt", "defocused": "obscured", "obscured": "obscured",
          "placeholder": "placeholder"}
WORST = 12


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


def draw_worst(sheet: Path, stills: Sequence[Still], labels: dict[str, str]) -> None:
    def miss(still: Still) -> float:
        error = float(still.reading.get("value") or 0) - MIDDLES[labels[still.file.stem]]
        return {"low": error, "clear": error, "medium": abs(error)}.get(labels[still.file.stem],
                                                                        -error)

    write_sheet(sheet, [still.tile(labels[still.file.stem])
                        for still in sorted(stills, key=miss, reverse=True)[:WORST]])


def seattle_rows(data: Path, sheets: Path) -> list[Row]:
    labels = {row["name"]: row["level"] for row in read_table(data / "seattle-i5/labels.csv")}
    files = listing(data / "seattle-i5/stills")
    jam = next(at for at, file in enumerate(files) if labels[file.stem] == "high")
    orders = {"in order": files, "backwards": files[::-1],
              "shuffled": random.Random(1).sample(files, len(files))}
    runs = [after_learning(stills) for stills in replay([Series(f) for f in orders.values()])]
    from_jam = after_learning(replay([Series(files[jam:])])[0])
    variants = replay([Series(files, change=change) for change in VARIANTS.values()])
    draw_worst(sheets / "seattle-stills.png", runs[0], labels)
    levels = {still.file: still.level for still in runs[0]}
    return [
        *(Row(f"seattle-i5 stills, {name}", "share right",
              share(still.level == labels[still.file.stem] for still in stills), 0.88)
          for name, stills in zip(orders, runs)),
        Row("seattle-i5 stills, starting in the jam", "share on the right side of 0.35",
            share((still.level == "low") == (labels[still.file.stem] == "low")
                  for still in from_jam), 0.9),
        *(Row(f"Seattle stills {name}", "share at the same level",
              share(still.level == levels[still.file] for still in stills if still.file in levels),
              0.9) for name, stills in zip(VARIANTS, variants)),
    ]


def singapore_rows(data: Path, sheets: Path) -> list[Row]:
    table = read_table(data / "singapore-series/labels.csv")
    labelled = []
    labels = {Path(row["file"]).stem: row["model_label"] for row in table}
    for camera in sorted({row["camera"] for row in table}):
        names = {row["file"] for row in table if row["camera"] == camera}
        [stills] = replay([Series(listing(data / "singapore-series" / camera))])
        labelled += [still for still in after_learning(stills) if still.file.name in names]
    draw_worst(sheets / "singapore-stills.png", labelled, labels)
    jam, clear = ([still.reading["value"] for still in labelled
                   if labels[still.file.stem] == label and still.status == "ok"]
                  for label in ("jam", "clear"))
    right = sum(value >= 0.35 for value in jam) + sum(value < 0.35 for value in clear)
    name = f"singapore-series, {len(labelled)} labelled stills"
    return [Row(name, "AUC", share(high > low for high in jam for low in clear), 0.97),
            Row(name, "share on the right side of 0.35", right / len(labelled), 0.9)]


def lake_county_row(data: Path, sheets: Path, masks: bool) -> Row:
    folder = data / "lake-county"
    truth = {folder / "stills" / row["view"] / row["file"]: float(row["occupancy"])
             for row in read_table(folder / "occupancy.csv")}
    views = [Series(listing(view), folder / "roads" / f"{view.name}.png" if masks else None)
             for view in listing(folder / "stills")]
    due = [still for stills in replay(views) for still in stills[5:] if not still.repeated]
    scored = [still for still in due if still.status == "ok"]
    found = ranks([still.reading["occupancy"] for still in scored])
    wanted = ranks([truth[still.file] for still in scored])
    worst = [scored[at] for at in np.argsort(-np.abs(np.subtract(found, wanted)))[:WORST]]
    how = "with masks" if masks else "without masks"
    write_sheet(sheets / f"lake-county-{how.replace(' ', '-')}.png",
                [still.tile(f"{still.reading['occupancy']:.2f} for {truth[still.file]:.2f}")
                 for still in worst])
    return Row(f"lake-county {how}, {len(scored)} of {len(due)} stills scored",
               "rank correlation of occupancy", float(np.corrcoef(found, wanted)[0, 1]),
               0.8 if masks else 0.55)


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


def false_flag_row(data: Path, sheets: Path) -> Row:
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
    write_sheet(sheets / "flagged-stills.png", [still.tile() for still in flagged[:2 * WORST]])
    return Row(f"all {len(stills)} good stills", "share flagged as faulty or moved",
               len(flagged) / len(stills), 0.02, at_most=True)


def rows(data: Path, sheets: Path) -> list[Row]:
    return [*seattle_rows(data, sheets), *singapore_rows(data, sheets),
            lake_county_row(data, sheets, masks=True), lake_county_row(data, sheets, masks=False),
            *faulty_rows(data), false_flag_row(data, sheets)]
