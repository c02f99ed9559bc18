"""Trains the sensor's model. scripts/train runs it; docs/training.md explains it."""

import argparse
import json
import os
import sys
from pathlib import Path

import numpy as np

import scores
from cameras import FOLDS, Recording, folds_of, read_own, read_sets
from footage import BUILD
from model_file import Model, read_model
from terms import Kind, Sample, Sensor, collect, from_simulator

BUILTIN = Path(__file__).resolve().parents[1] / "lib/vision/image/builtin.model"
SEED = 1


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="scripts/train", allow_abbrev=False, description=(
        "Trains the model of ldvcongestion on the sets in LDV_DATA, on your own labelled cameras,"
        " or on both."))
    parser.add_argument("output", type=Path, help="the model file to write")
    parser.add_argument("--cameras", nargs=2, metavar=("CATALOG", "LABELS"),
                        help="your own cameras, as for ldv cameras evaluate")
    parser.add_argument("--keep-network", action="store_true", help=(
        "fit only the scores, with the built-in vehicle network; it is kept without LDV_DATA too"))
    parser.add_argument("--steps", type=int, default=14000, help="of the network's training")
    parser.add_argument("--without", metavar="SET", help="of LDV_DATA/vehicles, to judge counts on")
    parser.add_argument("--left-out", type=Path, metavar="FOLDER", help=(
        "also write models there that leave out each fifth of the cameras, and each authority"))
    return parser.parse_args()


def train_network(data: Path, steps: int, without: str | None) -> bytes:
    import vehicle_network  # Only this needs PyTorch.
    import vehicle_pictures
    return vehicle_network.train(vehicle_pictures.read_all(data, without), steps, SEED)


def of_kind(samples: list[Sample], kind: Kind) -> list[Sample]:
    return [sample for sample in samples if sample.kind == kind]


def fit_scores(network: bytes, samples: list[Sample]) -> Model:
    return Model(network, [scores.fit(of_kind(samples, kind)) for kind in Kind])


def write_left_out(folder: Path, network: bytes, recordings: list[Recording],
                   samples: list[Sample]) -> None:
    """index.json lists the recordings that each model has not seen."""
    folds = folds_of(recordings)
    groups = {f"fifth {fold}": [one for one in recordings if folds[one.camera] == fold]
              for fold in range(1, FOLDS + 1)}
    for recording in recordings:
        groups.setdefault(recording.authority, []).append(recording)
    folder.mkdir(parents=True, exist_ok=True)
    for name, left_out in groups.items():
        cameras = {recording.camera for recording in left_out}
        rest = [sample for sample in samples if sample.recording.camera not in cameras]
        (folder / f"{name}.model").write_bytes(fit_scores(network, rest).to_bytes())
    (folder / "index.json").write_text(json.dumps(
        {name: [{"set": one.group, "path": str(one.path), "levels": one.levels} for one in left_out]
         for name, left_out in groups.items()}))


def main() -> None:
    arguments = parse_arguments()
    data = Path(os.environ["LDV_DATA"]).resolve() if os.environ.get("LDV_DATA") else None
    if data is None and arguments.cameras is None:
        raise SystemExit("train: there is nothing to train on. Give --cameras, or set LDV_DATA.")
    if data is not None and not (data / "city-stills").is_dir():
        raise SystemExit(f'train: LDV_DATA is "{data}", which does not hold the labelled sets.')
    if not os.access(arguments.output.parent, os.W_OK):
        raise SystemExit(f'train: cannot write to the folder of "{arguments.output}".')
    own = read_own(BUILD / "tools/ldv", *arguments.cameras) if arguments.cameras else []

    sensor = Sensor()
    blank = [np.zeros((2, count + 1)) for count in sensor.term_counts]
    if data is None or arguments.keep_network:
        model = read_model(BUILTIN.read_bytes(), sensor.term_counts)
    else:
        model = Model(train_network(data, arguments.steps, arguments.without), blank)

    recordings = read_sets(data) if data else []
    print(f"Measuring {len(recordings + own)} recordings", file=sys.stderr)
    samples = collect(recordings + own, sensor, model.to_bytes(), SEED)
    if data is None:
        model = Model(model.network, [scores.adjust(model.scores[kind], of_kind(samples, kind))
                                      for kind in Kind])
    else:
        samples += from_simulator(sensor, model.to_bytes(), SEED)
        model = fit_scores(model.network, samples)
        if arguments.left_out:
            write_left_out(arguments.left_out, model.network, recordings, samples)
    arguments.output.write_bytes(model.to_bytes())
    print(f"Wrote {arguments.output}", file=sys.stderr)


if __name__ == "__main__":
    main()
