"""Memory, threads and descriptors over 1,000 reconnections each to RTSP, HLS and MJPEG."""

import statistics
import subprocess
import sys

from camera_rig import Site, serving, site_folder, watch
from measure import ROOT, print_table

LONG = True
WARM_UP = 200
RECONNECTIONS = 1000
CAMERAS = 4
# A playlist with other numbers and footage at each request, as from a camera that has restarted.
LOCATIONS = """
keepalive_timeout 0;
location /hls/ { return 200 "#EXTM3U\\n#EXT-X-MEDIA-SEQUENCE:$connection\\n#EXTINF:1,\\n/ts\\n"; }
location /ts { try_files /now.ts =404; }
location /mjpeg/ { limit_rate 100k; try_files /stream.mjpg =404; }
"""


def write_footage(site: Site) -> None:
    source = ["ffmpeg", "-nostdin", "-v", "error", "-f", "lavfi", "-i", "testsrc=s=320x240:r=10"]
    for output in (["-t", "60", "-pix_fmt", "yuv420p", "-c:v", "libx264", "-g", "10",
                    "-f", "segment", "-segment_time", "1", "%d.ts"],
                   ["-t", "5", "-f", "mpjpeg", "stream.mjpg"]):
        subprocess.run(source + output, cwd=site.folder, check=True)


def measure_kind(site: Site, kind: str, url: str) -> list[str]:
    output = site.folder / "readings.jsonl"
    output.write_text("")
    counts: list[int] = []

    def go_on(_: float) -> bool:
        site.point("now.ts", f"{len(counts) % 50}.ts")
        counts.append(output.read_text().count("\n"))
        return counts[-1] < WARM_UP + RECONNECTIONS

    # nginx has new footage only once a second, so it takes more of its cameras to keep pace.
    rows = [f"{i},{url}" for i in range(CAMERAS * (1 if kind == "RTSP" else 3))]
    result = watch(site, rows, "interval=0.1 sample=0.2", go_on)
    warm = next(second for second, count in enumerate(counts) if count >= WARM_UP)
    before, after = result.usage[max(warm - 10, 0):warm], result.usage[-10:]
    cells = [f"{statistics.median(getattr(usage, name) for usage in before) / unit:.0f} -> "
             f"{statistics.median(getattr(usage, name) for usage in after) / unit:.0f}"
             for name, unit in (("memory", 1e6), ("threads", 1), ("descriptors", 1))]
    return [kind, str(counts[-1] - counts[warm]), *cells]


def run() -> None:
    server = [sys.executable, str(ROOT / "tests/support/rtsp_server.py")]
    with site_folder() as site, subprocess.Popen(server, stdout=subprocess.PIPE, text=True) as rtsp:
        try:
            assert rtsp.stdout is not None
            urls = {"RTSP": f"rtsp://127.0.0.1:{int(rtsp.stdout.readline())}/video",
                    "HLS": f"{site.url}/hls/a.m3u8", "MJPEG": f"{site.url}/mjpeg/a"}
            write_footage(site)
            with serving(site, LOCATIONS):
                rows = [measure_kind(site, kind, url) for kind, url in urls.items()]
        finally:
            rtsp.terminate()
    print("Medians of ten seconds, with samples under way, after a warm-up and at the end.")
    print_table(["", "Reconnections", "Memory, MB", "Threads", "Descriptors"], rows)
