"""How much less is sent with a view than with raw readings, and with delta than without."""

import json
import tempfile
from pathlib import Path

from measure import data_folder, launch_command, measure, print_table

CAMERAS = 10


def lines(pipeline: str) -> list[bytes]:
    return measure(launch_command(pipeline)).output.splitlines(keepends=True)


def record_seattle(folder: Path) -> Path:
    """One camera cannot be ranked, so several replay its day, each from another hour."""
    stills = sorted((data_folder() / "seattle-i5/stills").iterdir())
    for camera in range(CAMERAS):
        start = camera * len(stills) // CAMERAS
        (folder / str(camera)).mkdir()
        for number, still in enumerate(stills[start:] + stills[:start]):
            (folder / str(camera) / f"{number}.jpg").symlink_to(still)
    (folder / "cameras.csv").write_text(
        "id,url\n" + "".join(f"camera-{camera},{camera}\n" for camera in range(CAMERAS)))
    recording = folder / "seattle.jsonl"
    lines(f"ldvcamsrc catalog={folder}/cameras.csv interval=180 ! ldvcongestion ! ldvenc"
          f" ! filesink location={recording}")
    return recording


def savings(name: str, readings: str, views: dict[str, str],
            deltas: list[float]) -> list[list[str]]:
    """An item is a reading, or a row that is set or removed."""
    raw = [json.loads(line) for line in lines(f"{readings} ! ldvenc ! fdsink")]
    # Attributes are left out, since the notifications carry none.
    raw_bytes = sum(len(json.dumps({key: reading[key] for key in ("source", "time", "value")},
                                   separators=(",", ":"))) + 1 for reading in raw)
    rows = [[name, "raw readings", "", f"{len(raw):,}", "", "", ""]]
    for view, operators in views.items():
        active = 0
        for delta in [0, *deltas]:
            sent = lines(f"{readings} ! {operators} ! ldvnotifysink delta={delta}")
            items = sum(len(line["set"]) + len(line["removed"]) for line in map(json.loads, sent))
            active = active or items
            rows.append([name, view, str(delta), f"{items:,}", f"{1 - items / len(raw):.0%}",
                         f"{1 - sum(map(len, sent)) / raw_bytes:.0%}",
                         f"{1 - items / active:.0%}" if delta else ""])
    return rows


def run() -> None:
    speeds = data_folder() / "sensors/los-angeles-speed.csv"
    rows = savings("Los Angeles", f"filesrc location={speeds} ! ldvparse layout=wide interval=300",
                   {"worst fifth": "ldvwindow ttl=900 ! ldvf1 op=average ! ldvf2 op=bottom:20%",
                    "building up": "ldvwindow ttl=1800 ! ldvf1 op=trend:3 ! ldvf2 op=below:0"},
                   [1, 3])
    with tempfile.TemporaryDirectory() as folder:
        rows += savings(
            "Seattle", f"filesrc location={record_seattle(Path(folder))} ! ldvparse",
            {"worst fifth": "ldvwindow ttl=600 ! ldvf1 op=average ! ldvf2 op=top:20%",
             "building up": "ldvwindow ttl=1080 ! ldvf1 op=trend:3 ! ldvf2 op=above:0"},
            [0.02, 0.05])
    print_table(["Data", "View", "delta", "Items", "Fewer than raw", "Fewer bytes than raw",
                 "Fewer than delta=0"], rows)
    print("The paper reports about 50 % against raw readings, and 20 to 40 % from delta. It\n"
          "compares consecutive values; delta compares with the value last sent.")
