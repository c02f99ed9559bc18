"""What a key frame costs beside a sample, and which jams of world-clips sample-above finds."""

import shlex
import tempfile
from pathlib import Path

import cv2

from accuracy_video import decoded, output_of, readings_of
from bench_cameras_hls import SAMPLE_ABOVE, cost_of_poll, write_segments
from camera_rig import site_folder
from measure import data_folder, print_table

LONG = True
STILLS = 8  # Of each clip. The camera learns from the first four.


def compare(clip: Path) -> tuple[bool, list[float]]:
    """Whether video ever reads high, and the values of stills that are made as key frames are."""
    video = cv2.VideoCapture(str(clip))
    seconds = video.get(cv2.CAP_PROP_FRAME_COUNT) / video.get(cv2.CAP_PROP_FPS)
    watched = readings_of(f"{decoded(clip)} ! ldvcongestion ! ldvenc ! fdsink")
    with tempfile.TemporaryDirectory() as folder:
        rate = round(1000 * STILLS / seconds)
        output_of(f"{decoded(clip)} ! videorate ! video/x-raw,framerate={rate}/1000 ! jpegenc "
                  f"! multifilesink {shlex.quote(f'location={folder}/%d.jpg')}")
        stills = readings_of(f"ldvcamsrc {shlex.quote(f'uri={folder}')} interval=180 "
                             "! ldvcongestion ! ldvenc ! fdsink")
    return (any(reading["level"] == "high" for reading in watched),
            [reading["value"] for reading in stills if reading["value"] is not None])


def print_costs() -> None:
    with site_folder() as site:
        write_segments(site)
        key_frame, sample = cost_of_poll(site, 0), cost_of_poll(site, 5)
    print_table(["A poll of HLS at 720p", "sample=0", "sample=5", "Ratio", "Limit"], [
        ["CPU time", f"{1e3 * key_frame.cpu_seconds:.1f} ms", f"{1e3 * sample.cpu_seconds:.1f} ms",
         f"1/{sample.cpu_seconds / key_frame.cpu_seconds:.1f}", "1/8"],
        ["Fetched", f"{key_frame.bytes_fetched / 1e3:.0f} kB",
         f"{sample.bytes_fetched / 1e3:.0f} kB",
         f"1/{sample.bytes_fetched / key_frame.bytes_fetched:.1f}", ""]])


def print_jams() -> None:
    clips = {clip.name: compare(clip)
             for clip in sorted((data_folder() / "world-clips").glob("*.mp4"))}
    jams = {name: values for name, (is_jam, values) in clips.items() if is_jam and values}
    others = [value for is_jam, values in clips.values() if not is_jam for value in values]
    rows = []
    for limit in sorted({0.15, 0.25, SAMPLE_ABOVE, 0.5}):
        missed = [name for name, values in jams.items() if max(values) <= limit]
        rows.append([f"{limit}", str(len(jams) - len(missed)),
                     str(sum(values[0] > limit for values in jams.values())),
                     f"{100 * sum(value > limit for value in others) / len(others):.0f} %",
                     ", ".join(missed)])
    print_table(["sample-above", f"Of {len(jams)} jams that video finds, found",
                 "At the first key frame", "Other key frames that lead to video", "Missed"], rows)
    print("Left out, since too few stills were usable to learn from:",
          ", ".join(name + (" (high in video)" if is_jam else "")
                    for name, (is_jam, values) in clips.items() if not values))


def run() -> None:
    print_costs()
    print()
    print_jams()
