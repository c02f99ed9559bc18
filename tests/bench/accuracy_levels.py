"""The levels that `ldv cameras evaluate` finds, with models that did not see the camera."""

import csv
import json
import subprocess
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from measure import BUILD, ENVIRONMENT, ROOT, print_table

LEVELS = ("low", "medium", "high")
SETS = ("city-stills", "world-clips", "seattle-stills", "seattle-clips", "singapore-series")


@dataclass(frozen=True)
class Outcome:
    camera: str  # Its set, a slash and its name.
    label: str
    level: str | None
    value: float | None


def evaluate(recordings: Sequence[dict[str, Any]], model: str | Path,
             sheet: str | Path = "") -> list[Outcome]:
    """`recordings` are as scripts/train lists them."""
    with tempfile.TemporaryDirectory() as scratch:
        catalogue, labels = Path(scratch, "cameras.csv"), Path(scratch, "labels.csv")
        with open(catalogue, "w", newline="") as first, open(labels, "w", newline="") as second:
            cameras, rows = csv.writer(first), csv.writer(second)
            cameras.writerow(["id", "url"])
            rows.writerow(["camera", "file", "label"])
            for recording in recordings:
                name = f"{recording['set']}/{Path(recording['path']).name}"
                cameras.writerow([name, recording["path"]])
                rows.writerows((name, file, LEVELS[level])
                               for file, level in recording["levels"].items())
        run = subprocess.run([BUILD / "tools/ldv", "cameras", "evaluate", catalogue, labels,
                              "--json", "--model", model, "--sheet", sheet],
                             env=ENVIRONMENT, capture_output=True, text=True)
    if run.returncode != 0:
        raise SystemExit(run.stderr)
    return [Outcome(row["camera"], row["label"], row["level"], row["value"])
            for row in map(json.loads, run.stdout.splitlines())]


def figures(outcomes: Sequence[Outcome]) -> list[str]:
    def part(found: Sequence[bool]) -> str:
        return f"{sum(found)} of {len(found)}, {sum(found) / len(found):.1%}" if found else ""

    jams, clear = ([one for one in outcomes if one.label == label] for label in ("high", "low"))
    wins = [(jam.value > other.value) + (jam.value == other.value) / 2
            for jam in jams if jam.value is not None for other in clear if other.value is not None]
    return [part([one.level == "high" for one in jams]),
            part([one.level == "high" for one in clear]),
            part([one.level in ("medium", "high") for one in clear]),
            f"{sum(wins) / len(wins):.3f}" if wins else "",
            part([one.value is not None for one in outcomes]),
            part([one.level == one.label for one in outcomes])]


def print_figures(runs: dict[str, list[Outcome]]) -> None:
    rows = [[name, title, *figures(found)] for name in SETS for title, outcomes in runs.items()
            if (found := [one for one in outcomes if one.camera.startswith(f"{name}/")])]
    print_table(["Set", "Cameras", "Jams at high", "Clear at high", "Clear at medium or more",
                 "AUC", "With a value", "Right level"], rows)
    print()


def train_left_out(folder: Path) -> None:
    subprocess.run([ROOT / "scripts/train", folder / "all.model", "--keep-network", "--left-out",
                    folder], check=True)


def report(folder: Path) -> None:
    """`folder` holds the models of `train_left_out`, and gets the sheets of the worst mistakes."""
    groups = json.loads((folder / "index.json").read_text())
    learned = {name: evaluate(recordings, folder / f"{name}.model", folder / f"{name}.png")
               for name, recordings in groups.items()}
    authorities = [name for name in groups if not name.startswith("fifth")]
    plain = {name: evaluate(groups[name], "none") for name in authorities}
    print_figures({
        "Each fifth left out": [one for name in groups if name not in authorities
                                for one in learned[name]],
        "The last fifth alone": learned["fifth 5"],
        "Each authority left out": [one for name in authorities for one in learned[name]],
        "model=none": [one for name in authorities for one in plain[name]]})
    print_figures({title: outcomes for name in authorities for title, outcomes in
                   ((f"{name}, left out", learned[name]), (f"{name}, model=none", plain[name]))})
