"""Grey pictures from files, from videos and from the simulator."""

import os
import subprocess
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

BUILD = Path(os.environ.get("LDV_BUILD", Path(__file__).resolve().parents[1] / "build"))
FINE = (320, 240)  # The size that the vehicle network looks at.
SAMPLE_STEP = 0.17  # The sensor looks at a frame if it is this many seconds after the last.


def read_grey(file: Path) -> Array:
    pixels: Array | None = cv2.imread(str(file), cv2.IMREAD_GRAYSCALE)
    if pixels is None:
        raise SystemExit(f'train: "{file}" is missing, or is not a picture.')
    return pixels


def read_video(file: Path) -> tuple[Array, float]:
    """The frames that the sensor looks at in its first minute, and the seconds between them."""
    video = cv2.VideoCapture(str(file))
    rate = video.get(cv2.CAP_PROP_FPS)
    if not video.isOpened() or rate <= 0:
        raise SystemExit(f'train: "{file}" is missing, or is not a video.')
    skip = int(np.ceil(SAMPLE_STEP * rate))
    frames = []
    for number in range(round(60 * rate)):
        if not video.grab():
            break
        if number > 0 and (number - 1) % skip == 0:  # The first frame is often damaged.
            grey = cv2.cvtColor(video.retrieve()[1], cv2.COLOR_BGR2GRAY)
            frames.append(cv2.resize(grey, FINE, interpolation=cv2.INTER_AREA))
    return np.stack(frames), skip / rate


def simulate(seed: int, density: float, speed: float, count: int, step: float) -> list[Array]:
    """Frames of ldvroadsrc, `step` seconds apart."""
    frames = subprocess.check_output(
        ["gst-launch-1.0", "-q", "ldvroadsrc", f"seed={seed}", f"density={density}",
         f"speed={speed}", f"num-buffers={count}", "!",
         f"video/x-raw,width=480,height=360,framerate=10/{round(10 * step)}", "!", "fdsink"],
        env=os.environ | {"GST_PLUGIN_PATH": str(BUILD / "plugins")})
    return list(np.frombuffer(frames, np.uint8).reshape(count, -1, 480)[:, :360])
