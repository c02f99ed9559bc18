"""The other sets of clips, and whether the score holds under a change of camera."""

import csv
import json
import shlex
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import cv2

from accuracy_table import Row
from measure import ENVIRONMENT, launch_command

Reading = dict[str, Any]

VARIANTS = {
    "mirrored": "videoflip video-direction=horiz",
    "at half size": "videoscale ! video/x-raw,width={half_width},height={half_height}",
    "darkened": "videobalance contrast=0.45",
    "at half the frame rate": "videorate drop-only=true ! video/x-raw,framerate={half_rate}/1000",
}
RIGHT_LEVELS = {"light": ["low"], "dense": ["medium", "high"]}


@dataclass(frozen=True)
class Clip:
    file: Path
    label: str
    readings: list[Reading]  # Each variant's have its name as their source.

    def last(self, variant: str = "plain") -> Reading:
        return [reading for reading in self.readings if reading["source"] == variant][-1]

    def right_levels(self) -> list[str]:
        return RIGHT_LEVELS.get(self.label, [self.label])

    def is_right(self) -> bool:
        return self.last()["level"] in self.right_levels()


def output_of(pipeline: str) -> bytes:
    return subprocess.check_output(launch_command(pipeline), env=ENVIRONMENT)


def readings_of(pipeline: str) -> list[Reading]:
    return [json.loads(line) for line in output_of(pipeline).splitlines()]


def decoded(file: Path) -> str:
    return f"filesrc {shlex.quote(f'location={file}')} ! decodebin"


def watch(file: Path, label: str, variants: dict[str, str], model: str | Path) -> Clip:
    video = cv2.VideoCapture(str(file))
    halves = {"half_width": int(video.get(cv2.CAP_PROP_FRAME_WIDTH)) // 2,
              "half_height": int(video.get(cv2.CAP_PROP_FRAME_HEIGHT)) // 2,
              "half_rate": round(video.get(cv2.CAP_PROP_FPS) * 500)}
    branches = [f"t. ! queue ! {elements.format(**halves)} ! ldvcongestion 'source={name}'"
                f" {shlex.quote(f'model={model}')} ! ldvenc ! fdsink sync=false"
                for name, elements in ({"plain": "identity"} | variants).items()]
    return Clip(file, label, readings_of(" ".join([f"{decoded(file)} ! tee name=t", *branches])))


def read_labels(file: Path) -> list[dict[str, str]]:
    with open(file, newline="") as table:
        return list(csv.DictReader(table))


def share(truths: Sequence[bool]) -> float:
    return sum(truths) / len(truths)


def simulated_rows() -> list[Row]:
    def levels(traffic: str, seconds: int, rate: int, seeds: int) -> list[str]:
        return [reading["level"] for seed in range(seeds) for reading in readings_of(
            f"ldvroadsrc seed={seed} {traffic} num-buffers={seconds * rate}"
            f" ! video/x-raw,width=320,height=240,framerate={rate}/1"
            " ! ldvcongestion ! ldvenc ! fdsink sync=false")]

    cases = [("an empty road", "low", levels("density=0", 30, 5, 8)),
             ("a standstill of two hours", "high", levels("density=0.9 speed=0", 7200, 1, 1)),
             ("a start during a standstill", "high", levels("density=0.9 speed=0", 10, 5, 8)),
             ("a start during a crawl", "high", levels("density=0.8 speed=8", 10, 5, 8))]
    return [Row(f"ldvroadsrc video, {name}", f"share {wanted}",
                share([level == wanted for level in found]), 1) for name, wanted, found in cases]


def rows(data: Path, models: Path) -> list[Row]:
    seattle = [watch(data / "seattle-i5/clips" / f"{row['name']}.avi", row["level"], VARIANTS,
                     models / "WSDOT.model")
               for row in read_labels(data / "seattle-i5/labels.csv")[::4]]
    california = [watch(data / "california-clips" / row["file"], row["model_label"], VARIANTS,
                        models / "Caltrans.model")
                  for row in read_labels(data / "california-clips/labels.csv")]
    london = [watch(file, "", {}, "builtin") for file in sorted(data.glob("london-clips/*.mp4"))]
    faulty = [reading["status"] != "ok" for clip in seattle + california + london
              for reading in clip.readings if reading["source"] == "plain"]
    return [
        Row("california-clips", "right, of 9",
            sum(clip.is_right() for clip in california if clip.label), 9),
        Row("all clips, london-clips too", "share flagged as faulty", share(faulty), 0.02,
            at_most=True),
        *(Row(f"{name} clips {variant}", "share at the same level",
              share([clip.last(variant)["level"] == clip.last()["level"] for clip in clips]), 0.9)
          for name, clips in (("A quarter of the Seattle", seattle), ("California", california))
          for variant in VARIANTS),
        *simulated_rows(),
    ]
