"""Lays captioned pictures out on one sheet."""

from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray

Picture = NDArray[np.uint8]

WIDTH, HEIGHT, CAPTION, COLUMNS = 320, 240, 20, 4


def write_sheet(file: Path, tiles: Sequence[tuple[Picture, str]]) -> None:
    """The pictures are blue, green and red, of any size."""
    rows = max(-(-len(tiles) // COLUMNS), 1)
    sheet = np.zeros((rows * (HEIGHT + CAPTION), COLUMNS * WIDTH, 3), np.uint8)
    for index, (picture, caption) in enumerate(tiles):
        left, top = index % COLUMNS * WIDTH, index // COLUMNS * (HEIGHT + CAPTION)
        sheet[top:top + HEIGHT, left:left + WIDTH] = cv2.resize(picture, (WIDTH, HEIGHT))
        cv2.putText(sheet, caption, (left + 3, top + HEIGHT + 14), cv2.FONT_HERSHEY_SIMPLEX, 0.42,
                    (255, 255, 255), 1, cv2.LINE_AA)
    cv2.imwrite(str(file), sheet)
