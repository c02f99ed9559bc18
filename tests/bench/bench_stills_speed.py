"""1080p stills a second, beside the best stock chain and bare luma decoding."""

import shlex
import tempfile
from pathlib import Path

from measure import build_tool, data_folder, launch_command, measure, print_table

CAMERAS = 16
ROUNDS = 3
STOCK = ("jpegdec ! videoscale ! video/x-raw,width=320,height=180 ! videoconvert ! edgedetect"
         " ! motioncells")


def run() -> None:
    folder = data_folder() / "singapore-series/4703"
    files = sorted(folder.glob("*.jpg"))
    count = CAMERAS * len(files)
    decoder = [str(build_tool("decode-luma"))]
    with tempfile.TemporaryDirectory() as scratch:
        catalogue = Path(scratch) / "cameras.csv"
        catalogue.write_text("id,url\n" + "".join(f"{i},{folder}\n" for i in range(CAMERAS)))
        for number, file in enumerate(files):
            (Path(scratch) / f"{number}.jpg").symlink_to(file)
        names = [str(file) for file in files]
        stock = launch_command(f"multifilesrc location={scratch}/%d.jpg loop=true"
                               f" num-buffers={count // 4} caps=image/jpeg,framerate=1/1"
                               f" ! {STOCK} ! fakesink")
        ours = launch_command(f"ldvcamsrc {shlex.quote(f'catalog={catalogue}')} ! ldvcongestion"
                              " ! ldvenc ! fakesink")
        paths = [("The stock chain, at 320x180", 1, stock, count // 4),
                 ("libjpeg-turbo alone, luma at 1/4", 1, [*decoder, "4", *names * CAMERAS], count),
                 ("libjpeg-turbo alone, luma at 1/8", 1, [*decoder, "8", *names * CAMERAS], count),
                 ("ldvcamsrc ! ldvcongestion", 1, ours, count),
                 ("ldvcamsrc ! ldvcongestion", 2, ours, count)]
        # In turns, so that a busy spell of the machine does not fall on one path alone.
        rounds = [[pictures / measure(command, cores).seconds
                   for _, cores, command, pictures in paths] for _ in range(ROUNDS)]
    rates = [max(column) for column in zip(*rounds)]
    print_table(["Path", "Cores", "Pictures/s", "Times the stock chain", "Share of luma at 1/4"],
                [[name, str(cores), f"{rate:.0f}", f"{rate / rates[0]:.2f}",
                  f"{rate / rates[1]:.0%}"] for (name, cores, _, _), rate in zip(paths, rates)])
    print(f"Two cores give {rates[4] / rates[3]:.2f} times one.")
