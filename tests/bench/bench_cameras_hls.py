"""A country: 4,100 stills and 2,900 HLS streams of 720p, a tenth of them jammed, every 180 s.

The cameras have learned their views beforehand. The first round takes a key frame of every stream,
so the cores and the bytes are those of the rounds after it.
"""

import os
import subprocess
from collections.abc import Callable
from dataclasses import dataclass

import bench_cameras
from camera_rig import Run, Site, lateness, resource_rows, serving, site_folder, watch
from measure import data_folder, print_table

LONG = True
# A share of the country, for a machine that is busy.
SCALE = float(os.environ.get("LDV_BENCH_SCALE", 1))
STILLS = round(4100 * SCALE)
STREAMS = round(2900 * SCALE)
INTERVAL = 180
ROUNDS = int(os.environ.get("LDV_BENCH_ROUNDS", 3))
SAMPLE_ABOVE = 0.35  # As for the authority usa.
CLIPS = {"clear": "uk-motorway.mp4", "jammed": "istanbul-motorway.mp4"}
SEGMENT = 2
PLAYLISTS = 5  # Each has three segments, and ends one later than the last.
LOCATIONS = """
location ~ ^/camera/(clear|jammed)/ {
  return 200 "#EXTM3U\\n#EXT-X-STREAM-INF:BANDWIDTH=1\\n/video/$1/live.m3u8\\n"; }
location ~ ^/camera/still(\\d)/ { try_files /now/$1.jpg =404; }
"""


def write_segments(site: Site) -> None:
    """Real footage, scaled to 1280x720 and 15 frames a second, at 1.5 Mbit/s."""
    for kind, clip in CLIPS.items():
        (site.folder / "video" / kind).mkdir(parents=True)
        subprocess.run(["ffmpeg", "-nostdin", "-v", "error", "-i",
                        str(data_folder() / "world-clips" / clip), "-an",
                        "-t", str(SEGMENT * (PLAYLISTS + 2)), "-vf", "fps=15,scale=1280:720",
                        "-c:v", "libx264", "-preset", "veryfast", "-b:v", "1500k", "-g", "30",
                        "-sc_threshold", "0", "-f", "segment", "-segment_time", str(SEGMENT),
                        "%d.ts"], cwd=site.folder / "video" / kind, check=True)


def publishing(site: Site, interval: float, seconds: float) -> Callable[[float], bool]:
    """For watch(). Pictures and playlists change twice an interval, so no poll finds a repeat."""
    def go_on(elapsed: float) -> bool:
        # A little early, since a few cameras are all polled as an interval begins.
        step = int((elapsed + interval / 8) // (interval / 2))
        entries = "".join(f"#EXTINF:{SEGMENT},\n{step % PLAYLISTS + n}.ts\n" for n in range(3))
        (site.folder / f"{step}.m3u8.new").write_text(
            f"#EXTM3U\n#EXT-X-MEDIA-SEQUENCE:{10 * step + 10}\n{entries}")
        (site.folder / f"{step}.m3u8.new").replace(site.folder / f"{step}.m3u8")
        for kind in CLIPS:
            site.point(f"video/{kind}/live.m3u8", f"../../{step}.m3u8")
        site.point("now", str(step % PLAYLISTS))
        return elapsed < seconds

    go_on(0)
    return go_on


def rows_of(site: Site, kinds: list[str]) -> list[str]:
    return [f"{kind}-{i},{site.url}/camera/{kind}/{i}.{'m3u8' if kind in CLIPS else 'jpg'}"
            for i, kind in enumerate(kinds)]


def streams(count: int) -> list[str]:
    return ["jammed" if i % 10 == 0 else "clear" for i in range(count)]


@dataclass(frozen=True)
class PollCost:
    cpu_seconds: float
    bytes_fetched: float


def cost_of_poll(site: Site, sample: int) -> PollCost:
    """From the request to the reading: the mean of three rounds of 6 streams, after a first."""
    interval = 12
    with serving(site, LOCATIONS):
        run = watch(site, rows_of(site, streams(6)), f"interval={interval} sample={sample}",
                    publishing(site, interval, 4 * interval - 1))
    first, last = run.after(interval - 2), run.after(4 * interval - 2)
    found = [reading for readings in run.readings.values() for reading in readings
             if reading["status"] in ("ok", "learning")]
    polls = sum(first.time <= start < last.time for start, _, path in site.requests()
                if path.startswith("/camera/"))
    if len(found) < 4 * 6 or any((r["motion"] is None) != (sample == 0) for r in found):
        raise RuntimeError(f"with sample={sample}, some polls gave no reading of that kind")
    return PollCost((last.cpu_seconds - first.cpu_seconds) / polls,
                    site.bytes_sent("/", first.time, last.time) / polls)


def learn(site: Site, kinds: list[str]) -> str:
    """Has one camera of each kind learn, and gives its state to the others."""
    teachers, folder = sorted(set(kinds)), site.folder / "state"
    with serving(site, LOCATIONS):
        watch(site, rows_of(site, teachers), "interval=4 sample=0", publishing(site, 4, 19),
              f"state-dir={site.folder}/taught")
    folder.mkdir()
    taught = {kind: next((site.folder / "taught").glob(f"{kind}-*")) for kind in teachers}
    for i, kind in enumerate(kinds):
        (folder / f"{kind}-{i}{taught[kind].suffix}").hardlink_to(taught[kind])
    (site.folder / "access.log").unlink()
    return f"state-dir={folder}"


def share_of_video(run: Run, kind: str) -> str:
    later = [reading["motion"] is not None for source, readings in run.readings.items()
             if source.startswith(kind) for reading in readings[1:]]
    return f"{100 * sum(later) / len(later):.1f} %"


def run() -> None:
    kinds = [f"still{i % 2}" for i in range(STILLS)] + streams(STREAMS)
    with site_folder() as site:
        write_segments(site)
        bench_cameras.write_pictures(site, PLAYLISTS)
        sample = cost_of_poll(site, 5)
        state = learn(site, kinds)
        with serving(site, LOCATIONS):
            result = watch(site, rows_of(site, kinds),
                           f"interval={INTERVAL} sample-above={SAMPLE_ABOVE}",
                           publishing(site, INTERVAL, INTERVAL * ROUNDS + 3), state)
        delays = lateness(site, "/camera/", len(kinds), INTERVAL, ROUNDS)
        first, last = result.after(INTERVAL), result.usage[-1]
        seconds = last.time - first.time
        video_bytes = site.bytes_sent("/video/", first.time, last.time)
        still_bytes = site.bytes_sent("/camera/", first.time, last.time)

    def rate(size: float) -> str:
        return f"{8 * size / seconds / 1e6:.1f} Mbit/s"

    polls = STREAMS * seconds / INTERVAL
    valued = sum(sum(reading["status"] == "ok" for reading in readings) >= ROUNDS
                 for readings in result.readings.values())
    print_table(["", "Measured", "Limit"], [
        [f"Of {len(delays)} polls, within 2 s",
         f"{100 * sum(delay <= 2 for delay in delays) / len(delays):.3f} %", "99.9 %"],
        ["Cores after the first round", f"{(last.cpu_seconds - first.cpu_seconds) / seconds:.2f}",
         f"{SCALE:g}"],
        *resource_rows(result, ("", f"{3 * SCALE:g} GB", "")),
        ["Cameras with a value in every round", str(valued), str(len(kinds))],
        ["Polls of jammed streams that read video", share_of_video(result, "jammed"), ""],
        ["Polls of clear streams that read video", share_of_video(result, "clear"), ""],
        ["Fetched of stills", rate(still_bytes), ""],
        ["Fetched of streams", rate(video_bytes), ""],
        ["The same with sample=5, from 6 streams", rate(sample.bytes_fetched * polls), ""],
        ["Cores for the streams with sample=5, likewise",
         f"{sample.cpu_seconds * polls / seconds:.2f}", ""],
    ])
