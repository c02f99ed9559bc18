"""Whether the congested side of a two-way road is named, however the camera is turned."""

import shlex
from pathlib import Path
from typing import Any

import cv2

from accuracy_video import Reading, decoded, output_of, read_labels, readings_of
from measure import print_table

WAYS = ("up", "right", "down", "left")
# What videoflip makes of each of those.
TURNS = {"identity": WAYS, "horiz": ("up", "left", "down", "right"),
         "90r": WAYS[1:] + WAYS[:1], "180": WAYS[2:] + WAYS[:2]}
# Model-labelled: in the dense clips of California, the queue comes towards the camera.
CALIFORNIA_WAY = "down"


def one_sided_clips(data: Path) -> list[tuple[Path, str]]:
    """Each with the way that is congested."""
    clips = []
    for row in read_labels(data / "world-clips/labels.csv"):
        sides = [side.split()[:2] for side in row["carriageways"].split(":")[1].split(";")]
        congested = [side[0] for side in sides if side[-1] in ("jam", "slow")]
        if len(sides) == 2 and len(congested) == 1:
            clips.append((data / "world-clips" / row["file"], congested[0]))
    return clips + [(data / "california-clips" / row["file"], CALIFORNIA_WAY)
                    for row in read_labels(data / "california-clips/labels.csv")
                    if row["model_label"] == "dense"]


def read_luma(clip: Path) -> tuple[list[Any], float]:
    """Its frames and their rate."""
    video = cv2.VideoCapture(str(clip))
    frames = []
    while video.grab():
        frames.append(cv2.cvtColor(video.retrieve()[1], cv2.COLOR_BGR2GRAY))
    return frames, video.get(cv2.CAP_PROP_FPS)


def played(frames: list[Any], rate: float, target: Path) -> str:
    """Writes the frames there, and gives a source that plays them."""
    target.write_bytes(b"".join(frame.tobytes() for frame in frames))
    rows, columns = frames[0].shape
    return (f"filesrc {shlex.quote(f'location={target}')} ! rawvideoparse format=gray8"
            f" width={columns} height={rows} framerate={round(rate)}/1 ! videoconvert"
            " ! video/x-raw,format=I420")


def whole_clip(source: str, settings: str = "") -> list[Reading]:
    return readings_of(f"{source} ! ldvcongestion interval=60 {settings} ! ldvenc ! fdsink")


def draw_overlay(source: str, file: Path, settings: str = "") -> None:
    """Of the last whole second."""
    output_of(f"{source} ! ldvcongestion {settings} ! videoscale ! video/x-raw,height=360,"
              "pixel-aspect-ratio=1/1 ! ldvoverlay ! videorate ! video/x-raw,framerate=1/1"
              f" ! videoconvert ! pngenc ! multifilesink {shlex.quote(f'location={file}')}")


def report(data: Path, folder: Path) -> None:
    rows = []
    for file, way in one_sided_clips(data):
        cells = []
        for method, names in TURNS.items():
            [reading] = whole_clip(f"{decoded(file)} ! videoflip video-direction={method}")
            right = reading["carriageway"] == names[WAYS.index(way)]
            cells.append("right" if right else f"WRONG: {reading['carriageway']}")
        sides = whole_clip(decoded(file), "zones=auto")
        rows.append([file.stem, way, *cells, ", ".join(f"{side.get('zone')} {side['level']}"
                                                       for side in sides)])
        draw_overlay(decoded(file), folder / f"{file.stem}.png")
    print_table(["Clip", "Congested", *TURNS, "zones=auto"], rows)
    print()
