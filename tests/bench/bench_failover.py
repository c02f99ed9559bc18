"""How soon the cameras of a worker that is killed are polled again, at an interval of 30 s."""

import contextlib
import time
from collections import defaultdict

from camera_rig import serving, site_folder
from measure import launch_command, print_table
from nats_rig import cluster, running

LONG = True
CAMERAS = 3000
WORKERS = 3
WATCH = 45  # Seconds, before and after.


def run() -> None:
    with cluster() as uri, site_folder() as site:
        catalogue = site.folder / "cameras.csv"
        catalogue.write_text("id,url\n" + "".join(f"{i},{site.url}/{i}\n" for i in range(CAMERAS)))
        (site.folder / "still.jpg").write_bytes(b"\xff\xd8\xff" + bytes(1000))
        with (serving(site, "location / { try_files /still.jpg =404; }"),
              contextlib.ExitStack() as stack):
            # The template tells the server's log which worker asks.
            workers = [stack.enter_context(running(launch_command(
                f"ldvcamsrc catalog={catalogue} url-template={site.url}/{worker}/{{id}}"
                f" cluster-uri={uri} ! fakesink"))) for worker in range(WORKERS)]
            time.sleep(WATCH)
            killed_at = time.time()
            workers[0].kill()
            time.sleep(WATCH)
        holder, waits = {}, defaultdict(list)
        for start, _, path in site.requests():
            _, worker, camera = path.split("/")
            if start < killed_at:
                holder[camera] = worker
            elif worker != "0":
                waits[camera].append(start - killed_at)

    def row(name: str, orphaned: bool) -> list[str]:
        first = [min(waits[camera], default=float("inf"))
                 for camera, worker in holder.items() if (worker == "0") == orphaned]
        return [name, str(len(first)), f"{min(first):.1f}", f"{max(first):.1f}"]

    print_table(["Cameras", "Number", "First polled, s after kill -9", "Last (at most 30)"],
                [row("Of the worker that was killed", True), row("Of the others", False)])
