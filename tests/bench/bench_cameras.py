"""10,000 snapshot cameras of 640x480 at 30 s, for ten minutes."""

import os
from collections import Counter

from PIL import Image

from camera_rig import Site, bound_socket, lateness, resource_rows, serving, site_folder, watch
from measure import data_folder, print_table

LONG = True
CAMERAS = 10_000
INTERVAL = 30
ROUNDS = int(os.environ.get("LDV_BENCH_ROUNDS", 20))
NEW_PICTURE_EVERY = 15  # So that no poll finds the last one's picture.
VIEWS = ["seattle-i5/stills", "singapore-series/4703"]

LOCATIONS = """
location ~ ^/ok/(\\d+)/ {{ try_files /now/$1.jpg =404; }}
location /missing/ {{ return 404; }}
location /failing/ {{ return 500; }}
location /locked/ {{ return 401; }}
location /closing/ {{ return 444; }}
location /looping/ {{ return 302 $request_uri; }}
location /page/ {{ return 200 "<html>Offline</html>"; }}
location /empty/ {{ return 200 ""; }}
location /cut/ {{ try_files /cut.jpg =404; }}
location /trickling/ {{ limit_rate 100; try_files /now/0.jpg =404; }}
location /endless/ {{ try_files /endless.jpg =404; }}
location /silent/ {{ proxy_pass http://127.0.0.1:{silent_port}; }}
"""
FAULTS = ["missing", "failing", "locked", "closing", "looping", "page", "empty", "cut", "trickling",
          "endless", "silent"]


def write_pictures(site: Site, count: int) -> None:
    for view, name in enumerate(VIEWS):
        stills = sorted((data_folder() / name).glob("*.jpg"))
        for step in range(count):
            (site.folder / str(step)).mkdir(exist_ok=True)
            with Image.open(stills[step % len(stills)]) as still:
                still.resize((640, 480)).save(site.folder / f"{step}/{view}.jpg", quality=85)
    whole = (site.folder / "0/0.jpg").read_bytes()
    (site.folder / "cut.jpg").write_bytes(whole[:len(whole) // 2])
    (site.folder / "endless.jpg").write_bytes(whole[:-2])
    os.truncate(site.folder / "endless.jpg", 1 << 30)
    site.point("now", "0")


def run_cameras(faulty: bool) -> None:
    seconds = INTERVAL * ROUNDS + 3
    with site_folder() as site, bound_socket() as silent, bound_socket() as refusing:
        silent.listen(1)
        write_pictures(site, seconds // NEW_PICTURE_EVERY + 1)
        faults = [f"{site.url}/{fault}" for fault in FAULTS]
        faults += [site.busy_url, f"http://127.0.0.1:{refusing.getsockname()[1]}"]
        rows = [f"bad{i},{faults[i // 3 % len(faults)]}/{i}.jpg" if faulty and i % 3 == 0
                else f"ok{i},{site.url}/ok/{i % len(VIEWS)}/{i}.jpg" for i in range(CAMERAS)]

        def go_on(elapsed: float) -> bool:
            if elapsed < seconds:
                site.point("now", str(int(elapsed // NEW_PICTURE_EVERY)))
            return elapsed < seconds

        with serving(site, LOCATIONS.format(silent_port=silent.getsockname()[1])):
            result = watch(site, rows, f"interval={INTERVAL}", go_on)
        healthy = sum(row.startswith("ok") for row in rows)
        delays = lateness(site, "/ok/", healthy, INTERVAL, ROUNDS)
        connections = {connection for _, connection, _ in site.requests()}

    def statuses(prefix: str) -> str:
        counts = Counter(reading["status"] for source, readings in result.readings.items()
                         if source.startswith(prefix) for reading in readings)
        return ", ".join(f"{count} {status}" for status, count in counts.most_common())

    table = [
        [f"Of {len(delays)} healthy polls, within 2 s",
         f"{100 * sum(delay <= 2 for delay in delays) / len(delays):.3f} %", "99.9 %"],
        ["Lateness, 99.9th percentile", f"{delays[int(len(delays) * 0.999)]:.3f} s", "2 s"],
        *resource_rows(result, ("1", "2.5 GB", "32")),
        ["Connections opened", str(len(connections)), ""],
        ["Healthy cameras' readings", statuses("ok"), ""],
    ]
    if faulty:
        valued = [source for source, readings in result.readings.items() if source.startswith("bad")
                  and any(reading["value"] is not None for reading in readings)]
        table += [["Faulty cameras' readings", statuses("bad"), ""],
                  ["Faulty cameras with a value", str(len(valued)), "0"]]
    print_table(["", "Measured", "Limit"], table)


def run() -> None:
    run_cameras(faulty=False)
