"""Gives a picture another light, other surroundings and a worse camera."""

import cv2
import numpy as np
from numpy.random import Generator

from footage import Array

NOISE = np.random.default_rng(0).normal(size=(512, 512)).astype(np.float32)


def field(shape: tuple[int, ...], cells: int, random: Generator) -> Array:
    """Smooth noise, with about `cells` features across."""
    coarse = random.standard_normal((cells, cells), np.float32)
    smooth: Array = cv2.resize(coarse, shape[::-1], interpolation=cv2.INTER_CUBIC)
    return smooth


def add_foliage(pixels: Array, vehicles: Array, random: Generator) -> None:
    """Patches of rough texture, as of trees in the sun or under a lamp."""
    cells = int(random.integers(25, 90))
    leaves = sum(field(pixels.shape, cells // coarser, random) * random.uniform(0.3, 1)
                 for coarser in (1, 2, 5))
    cover = np.clip(4 * (field(pixels.shape, 4, random) + 0.2 * leaves), 0, 1) * ~vehicles
    pixels += cover * (random.uniform(20, 130) * np.exp(random.uniform(0.2, 0.8) * leaves) - pixels)


def add_structures(pixels: Array, vehicles: Array, random: Generator) -> None:
    """Girders, fences, crossings, rows of windows and captions, none of which is a vehicle."""
    rows, columns = pixels.shape
    drawn = np.zeros(pixels.shape, np.uint8)
    start = random.uniform(0, (columns, rows))
    kind = random.integers(4)
    if kind == 0:
        text = "".join(random.choice(list("ABEGKMNRSWaeghst0123456789:/- "), 14))
        cv2.putText(drawn, text, (int(start[0]) - 60, int(start[1])), 0, random.uniform(0.3, 0.8),
                    255, int(random.integers(1, 3)), cv2.LINE_AA)
    elif kind == 1:
        size = random.integers(2, 14, 2)
        pitch = size + random.integers(2, 12, 2)
        slope = random.normal(0, 0.3)
        for x, y in np.ndindex(*random.integers(2, 8, 2)):
            corner = (start + pitch * (x, y) + (-30, slope * pitch[0] * x - 30)).astype(int)
            cv2.rectangle(drawn, corner.tolist(), (corner + size).tolist(), 255, -1)
    else:
        pitch = random.normal(0, 12, 2)
        for _ in range(kind - 1):
            along, thickness = random.normal(0, 35, 2), int(random.integers(1, 6))
            for index in range(-4, random.integers(-2, 8)):
                cv2.line(drawn, (start + index * pitch).astype(int).tolist(),
                         (start + index * pitch + along).astype(int).tolist(), 255, thickness,
                         cv2.LINE_AA)
    drawn[vehicles] = 0
    pixels += drawn * np.float32(random.uniform(0.5, 1) / 255) * (random.uniform(0, 255) - pixels)


def at_night(pixels: Array, vehicles: Array, random: Generator) -> Array:
    """Dim, uneven light; lamps on the vehicles and over the road; their glow and reflections."""
    rows, columns = pixels.shape
    lamps = np.zeros(pixels.shape, np.uint8)

    def lamp(x: float, y: float, radius: float, shade: float) -> None:
        cv2.circle(lamps, (int(8 * x), int(8 * y)), int(8 * radius), shade, -1, cv2.LINE_AA, 3)

    size, front = random.uniform(0.04, 0.13), random.random()
    for x, y, width, height, single in vehicles:
        if single and random.random() < 0.9:
            shade = 255 if random.random() < front else random.uniform(50, 140)
            side = min(width, 1.2 * height)
            radius = min(size * side, 1 + 0.04 * side)
            x += random.uniform(-0.5, 0.5) * (width - side)
            for offset in (-0.32, 0.32):
                lamp(x + offset * side, y + 0.18 * height, radius * random.uniform(0.8, 1.3), shade)
    for _ in range(random.integers(0, 6)):
        lamp(random.uniform(0, columns), random.uniform(0, rows), np.exp(random.uniform(-0.3, 2.3)),
             random.uniform(120, 255))
    # A row of street lamps, each further away than the last.
    near, far = random.uniform(0, (columns, rows), (2, 2))
    radius, spacing = random.uniform(2, 7), random.uniform(0.3, 0.9)
    for depth in 1 + spacing * np.arange(random.choice([0, 4, 8])):
        x, y = far + (near - far) / depth
        lamp(x, y, radius / depth, 255)
    light = lamps.astype(np.float32)
    small = cv2.resize(light, None, fx=0.25, fy=0.25, interpolation=cv2.INTER_AREA)
    glow = cv2.GaussianBlur(small, (0, 0), random.uniform(0.7, 3)) * random.uniform(0.3, 4)
    if random.random() < 0.5:
        length = int(random.integers(4, 20))
        glow += cv2.blur(small, (1, length), anchor=(0, length - 1)) * random.uniform(0.5, 3)
    lit = random.uniform(0.2, 0.8) * np.exp(0.6 * field(pixels.shape, 4, random))
    night: Array = (pixels * lit + cv2.GaussianBlur(light, (0, 0), 0.8) * random.uniform(1, 2.5)
                    + cv2.resize(glow, (columns, rows)))
    return night


def relight(pixels: Array, vehicles: Array, random: Generator) -> Array:
    pixels = 255 * cv2.pow(np.clip(pixels, 0, 255) / 255, np.exp(random.normal(0, 0.3)))
    if random.random() < 0.2:
        pixels = pixels + random.uniform(0.3, 1.5) * (pixels - cv2.blur(pixels, (15, 15)))
    if random.random() < 0.33:
        return at_night(pixels, vehicles, random)
    if random.random() < 0.35:
        shade = field(pixels.shape, int(random.integers(3, 14)), random)
        pixels = pixels * (1 - random.uniform(0.2, 0.7) * np.clip(6 * shade, 0, 1))
    if random.random() < 0.3:
        haze = np.clip(random.uniform(0.1, 0.7) + 0.15 * field(pixels.shape, 3, random), 0, 0.85)
        pixels = pixels + haze * (random.uniform(100, 240) - pixels)
    exposed: Array = pixels * np.float32(np.exp(random.normal(0.1, 0.3)))
    return exposed


def degrade(pixels: Array, random: Generator) -> Array:
    """Blur or sharpening, noise and compression. The result is in bytes."""
    rows, columns = pixels.shape
    pixels = np.clip(pixels, 0, 255).astype(np.float32)
    if random.random() < 0.5:
        pixels = cv2.GaussianBlur(pixels, (0, 0), random.uniform(0.3, 1.3),
                                  sigmaY=random.uniform(0.3, 1.3))
    if random.random() < 0.3:
        pixels = pixels + random.uniform(0.3, 1.5) * (pixels - cv2.blur(pixels, (3, 3)))
    top, left = random.integers(0, (len(NOISE) - rows, len(NOISE) - columns))
    noise = NOISE[top:top + rows, left:left + columns] * random.exponential(2)
    result: Array = np.clip(pixels + noise, 0, 255).astype(np.uint8)
    if random.random() < 0.6:
        _, encoded = cv2.imencode(".jpg", result,
                                  [cv2.IMWRITE_JPEG_QUALITY, int(random.integers(20, 85))])
        result = cv2.imdecode(encoded, cv2.IMREAD_GRAYSCALE)
    return result
