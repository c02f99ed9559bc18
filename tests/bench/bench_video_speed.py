"""Raw 1080p frames a second on one core, beside the stock chain."""

from measure import build_tool, measure, print_table

STOCK = "videoscale ! video/x-raw,width=320,height=180 ! videoconvert ! edgedetect ! motioncells"
PATHS = [
    ("The stock chain, at 320x180", "I420", STOCK, 900),
    ("ldvcongestion, passing through", "I420", "ldvcongestion", 30000),
    ("ldvcongestion, passing through", "NV12", "ldvcongestion", 30000),
    ("ldvcongestion, passing through", "YUY2", "ldvcongestion", 9000),
    ("ldvcongestion, passing through", "BGRx", "ldvcongestion", 9000),
    ("ldvcongestion ! ldvenc", "I420", "ldvcongestion ! ldvenc", 30000),
]


def run() -> None:
    feeder = str(build_tool("feed-frames"))
    rates = [float(measure([feeder, layout, str(frames), elements], cores=1).output)
             for _, layout, elements, frames in PATHS]
    print_table(["Path, on video of 30 frames/s", "Format", "Frames/s", "Times the stock chain"],
                [[name, layout, f"{rate:.0f}", f"{rate / rates[0]:.1f}"]
                 for (name, layout, _, _), rate in zip(PATHS, rates)])
