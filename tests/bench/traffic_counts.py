"""`vehicles`, `flow` and `speed`, against labelled tracks and boxes and against the simulator."""

import os
import shlex
import tempfile
from collections import Counter, defaultdict
from pathlib import Path
from statistics import mean
from xml.etree import ElementTree

import numpy as np

from accuracy_video import decoded, read_labels, readings_of
from measure import print_table
from traffic_ways import played, read_luma, whole_clip

# The built-in network has seen three views of London. scripts/train --without makes another.
MODEL = shlex.quote(f"model={os.environ.get('LDV_MODEL', 'builtin')}")
VIEWS = [("tfl-jamcams", "03601"), ("tfl-jamcams", "03604"), ("tfl-jamcams", "06514"),
         ("atl", "motorway"), ("ourcamera", "nyc")]
# 50 m of the outbound carriageway of ldvroadsrc, with seed=0.
SIMULATED_ZONE = ("zones=out:0.479,0.656,0.746,0.666,0.639,0.400,0.515,0.398"
                  " distances=out:10.8,50,10.8,50")
TIMED_CLIPS = ("a13_0810-1116", "a13_0831-1646", "it-altopascio", "uk-motorway", "us-freeway-away")
LOWER_HALF = "zones=near:0,0.4,1,0.4,1,1,0,1 distances=near:30,50,30,50"


def compared(found: float | None, truth: float) -> list[str]:
    return [f"{truth:.1f}", "null" if found is None else f"{found:.1f}",
            "" if found is None else f"{found / truth - 1:+.0%}"]


def print_comparison(header: list[str], rows: list[list[str]]) -> None:
    """Each column of errors gets the mean of their sizes."""
    sizes = [[abs(float(cell[:-1])) for cell in column if cell.endswith("%")]
             for column in zip(*rows)]
    print_table(header, [*rows, ["Mean", *(f"{mean(column):.0f}%" if column else ""
                                           for column in sizes[1:])]])
    print()


def labelled_traffic(file: Path) -> tuple[float, float] | None:
    """The mean number in view, and the flow: for each way, over the busier half of its lines."""
    root = ElementTree.parse(file).getroot()
    frames = int(root.findtext("meta/task/size", ""))
    size = [float(root.findtext(f"meta/task/original_size/{side}", ""))
            for side in ("width", "height")]
    lines = np.linspace(0, 1, 41)
    crossings: dict[tuple[int, bool], list[list[bool]]] = defaultdict(list)
    boxes = 0
    for track in root.iter("track"):
        path = np.array([[(float(box.attrib[f"{axis}tl"]) + float(box.attrib[f"{axis}br"])) / 2
                          for axis in "xy"] for box in track if box.get("outside") == "0"
                         and box.findtext("attribute[@name='parked']") == "false"])
        boxes += len(path)
        if len(path) > 1:
            first, last = path[0] / size, path[-1] / size
            axis = int(np.argmax(abs(last - first)))
            crossings[axis, last[axis] > first[axis]].append(
                list((first[axis] < lines) != (last[axis] < lines)))
    counts = [np.sum(crossed, axis=0) for crossed in crossings.values()]
    passed = sum(np.mean(count[count > count.max() / 2]) for count in counts if count.any())
    return (boxes / frames, passed * 3600 * 25 / frames) if boxes else None


def report_tracks(folder: Path) -> None:
    rows = []
    for file in sorted(folder.glob("*.xml")):
        if truth := labelled_traffic(file):
            clip = folder / f"{file.stem.split('_', 1)[1]}.mp4"
            [found] = whole_clip(decoded(clip), f"zones=all:0,0,1,0,1,1,0,1 {MODEL}")
            rows.append([clip.stem, *compared(found["vehicles"], truth[0]),
                         *compared(found["flow"], truth[1])])
    print_comparison(["london-clips", "Vehicles", "Found", "Error", "Flow", "Found", "Error"], rows)


def report_boxes(folder: Path) -> None:
    """The pictures of a view are shown in order, as the stills of one camera."""
    rows = []
    for name, view in VIEWS:
        boxes = Counter(row["file"] for row in read_labels(folder / name / "boxes.csv"))
        files = [row["file"] for row in read_labels(folder / name / "sources.csv")
                 if row["view"] == view]
        with tempfile.TemporaryDirectory() as scratch:
            for file in files:
                Path(scratch, file).symlink_to(folder / name / file)
            readings = readings_of(f"ldvcamsrc {shlex.quote(f'uri={scratch}')} interval=1"
                                   f" ! ldvcongestion {MODEL} ! ldvenc ! fdsink")
        pairs = [(one["vehicles"], boxes[files[round(one["time"])]]) for one in readings
                 if one["vehicles"] is not None]
        found = mean(float(count) for count, _ in pairs) if pairs else None
        truth = mean(float(count) for _, count in pairs) if pairs else 0
        rows.append([f"{name}/{view}", f"{len(pairs)} of {len(files)}", *compared(found, truth)])
    print_comparison(["vehicles", "Stills with a count", "Boxes", "Found", "Error"], rows)


def report_simulator() -> None:
    rows = []
    for density, speed in [(0.8, 10), (0.6, 20), (0.5, 40), (0.3, 60), (0.25, 90), (0.2, 120)]:
        source = (f"ldvroadsrc density={density} speed={speed} num-buffers=1495"
                  " ! video/x-raw,width=480,height=360,framerate=25/1")
        [found] = whole_clip(source, SIMULATED_ZONE)
        flow = 3 * density * speed * 1000 / 7.5
        rows.append([f"density={density}", *compared(found["speed"], speed),
                     *compared(found["flow"], flow)])
    print_comparison(["ldvroadsrc", "Speed", "Found", "Error", "Flow", "Found", "Error"], rows)


def report_double_speed(folder: Path) -> None:
    rows = []
    for name in TIMED_CLIPS:
        frames, rate = read_luma(folder / f"{name}.mp4")
        with tempfile.TemporaryDirectory() as scratch:
            once, twice = (whole_clip(played(frames, times * round(rate), Path(scratch, "clip")),
                                      LOWER_HALF)[0]["speed"] for times in (1, 2))
        rows.append([name, *compared(twice, 2 * once)])
    print_comparison(["Played twice as fast", "Twice the speed", "Found", "Error"], rows)


def report(data: Path) -> None:
    report_tracks(data / "london-clips")
    report_boxes(data / "vehicles")
    report_simulator()
    report_double_speed(data / "world-clips")
