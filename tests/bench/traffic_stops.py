"""Whether a vehicle that is pasted at a stop is found, and no queue or parked car is."""

import tempfile
from pathlib import Path

import numpy as np

from accuracy_video import decoded, readings_of
from measure import print_table
from traffic_ways import draw_overlay, played, read_luma

# A vehicle's centre and sides 3 s into the clip, and where it is pasted, in shares of the picture.
PASTED = {
    "a13_0810-1116": (0.165, 0.729, 0.1, 0.095, 0.07, 0.7),
    "a12-wansbeck": (0.495, 0.71, 0.18, 0.17, 0.27, 0.72),
    "it-altopascio": (0.596, 0.495, 0.058, 0.066, 0.675, 0.5),
    "it-settebagni": (0.346, 0.66, 0.095, 0.17, 0.19, 0.68),
    "uk-motorway": (0.39, 0.652, 0.058, 0.085, 0.08, 0.68),
    "nl-motorway": (0.59, 0.443, 0.095, 0.165, 0.27, 0.45),
    "us-freeway-away": (0.343, 0.33, 0.085, 0.095, 0.76, 0.33),
    "a13_0904-2122-night": (0.368, 0.615, 0.07, 0.075, 0.16, 0.62),
    "a13_0904-2131-night": (0.28, 0.788, 0.085, 0.105, 0.06, 0.74),
    "it-a4-pmv_dusk": (0.514, 0.447, 0.066, 0.06, 0.62, 0.45),
}


def paste(clip: Path, place: tuple[float, ...], target: Path) -> str:
    """Writes the clip's luma with the vehicle in it from the start, and gives its source."""
    frames, rate = read_luma(clip)
    rows, columns = frames[0].shape
    centre, size, there = np.reshape(place, (3, 2)) * (columns, rows)
    half = np.round(0.6 * size).astype(int)

    def around(point: tuple[float, float]) -> tuple[slice, slice]:
        x, y = np.round(point).astype(int)
        return np.s_[y - half[1]:y + half[1], x - half[0]:x + half[0]]

    vehicle = frames[round(3 * rate)][around(centre)].copy()
    x, y = np.meshgrid(*(np.linspace(-1, 1, 2 * side) for side in half))
    opacity = np.clip(2.5 * (1 - x ** 4 - y ** 4), 0, 1)
    for frame in frames:
        frame[around(there)] = opacity * vehicle + (1 - opacity) * frame[around(there)]
    return played(frames, rate, target)


def stops_of(source: str) -> list[tuple[float, float]]:
    """The time of each reading that has a stopped vehicle, and its seconds."""
    return [(one["time"], one["stopped"]) for one in readings_of(
        f"{source} ! ldvcongestion interval=2 ! ldvenc ! fdsink") if one["stopped"]]


def report(data: Path, folder: Path) -> None:
    rows = []
    with tempfile.TemporaryDirectory() as scratch:
        for name, place in PASTED.items():
            source = paste(data / f"world-clips/{name}.mp4", place, Path(scratch, "clip"))
            stops = stops_of(source)
            rows.append([name, f"{stops[0][0]:.0f} s" if stops else "NEVER"])
            draw_overlay(source, folder / f"{name}-stopped.png")
    print_table(["A vehicle pasted into", "Found after"], rows)
    clips = sorted(data.glob("*-clips/*.mp4"))
    longest = {clip.stem: max(seconds for _, seconds in stops)
               for clip in clips if (stops := stops_of(decoded(clip)))}
    print(f"\nOf the {len(clips)} clips as they are, these give seconds of `stopped`: {longest}")
