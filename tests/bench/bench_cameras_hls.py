"""200 HLS cameras, each read once every 90 s, for three rounds."""

import subprocess

from camera_rig import Site, lateness, resource_rows, serving, site_folder, watch
from measure import data_folder, launch_command, measure, print_table

LONG = True
CAMERAS = 200
INTERVAL = 90
ROUNDS = 3
SEGMENT = 2
LOCATIONS = """
location /master/ { return 200 "#EXTM3U\\n#EXT-X-STREAM-INF:BANDWIDTH=1\\n/live.m3u8\\n"; }
"""


def write_segments(site: Site) -> int:
    """Real freeway footage, scaled to 1280x720 and 15 frames a second."""
    clip = sorted((data_folder() / "california-clips").glob("*.mp4"))[0]
    quiet = ["ffmpeg", "-nostdin", "-v", "error"]
    subprocess.run([*quiet, "-i", str(clip), "-an", "-t", "4", "-vf", "scale=1280:720,fps=15",
                    "-c:v", "libx264", "-preset", "veryfast", "-b:v", "1500k", "-g", "30",
                    "-sc_threshold", "0", "loop.mp4"], cwd=site.folder, check=True)
    subprocess.run([*quiet, "-stream_loop", "-1", "-i", "loop.mp4", "-c", "copy",
                    "-t", str(INTERVAL * ROUNDS + 30), "-f", "segment",
                    "-segment_time", str(SEGMENT), "%d.ts"], cwd=site.folder, check=True)
    return len(list(site.folder.glob("*.ts")))


def publish(site: Site, first: int) -> None:
    entries = "".join(f"#EXTINF:{SEGMENT},\n{number}.ts\n" for number in range(first, first + 4))
    (site.folder / f"{first}.m3u8").write_text(f"#EXTM3U\n#EXT-X-MEDIA-SEQUENCE:{first}\n{entries}")
    site.point("live.m3u8", f"{first}.m3u8")


def run() -> None:
    with site_folder() as site:
        segments = write_segments(site)
        (site.folder / "all.bin").write_bytes(
            b"".join((site.folder / f"{number}.ts").read_bytes() for number in range(30)))
        peer = measure(launch_command(
            f"filesrc location={site.folder}/all.bin ! decodebin ! fakesink"))

        def go_on(elapsed: float) -> bool:
            publish(site, min(int(elapsed // SEGMENT), segments - 5))
            return elapsed < INTERVAL * ROUNDS + 3

        rows = [f"{i},{site.url}/master/{i}.m3u8" for i in range(CAMERAS)]
        with serving(site, LOCATIONS):
            result = watch(site, rows, f"interval={INTERVAL}", go_on)
        delays = lateness(site, "/master/", CAMERAS, INTERVAL, ROUNDS)

    read = sum(sum(reading["status"] == "ok" for reading in readings) >= ROUNDS
               for readings in result.readings.values())
    print_table(["", "Measured", "Limit"], [
        ["Cameras with a value in every round", str(read), str(CAMERAS)],
        ["Latest poll", f"{delays[-1]:.2f} s", "2 s"],
        *resource_rows(result),
        ["Cores for decodebin on all 200 streams, from one",
         f"{peer.cpu_seconds / (30 * SEGMENT) * CAMERAS:.1f}", ""],
    ])
