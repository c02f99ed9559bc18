"""Makes endless training pictures for the vehicle network from the few that are labelled.

The labelled pictures are mostly of light traffic by day, at one size. So each crop is scaled, may
have a queue of real vehicles pasted onto it, and is then given another light and a worse camera.
"""

from collections import Counter
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.random import Generator

from footage import Array
from vehicle_pictures import FIRST, UNKNOWN, Labelled, rounded
from weather import add_foliage, add_structures, degrade, relight

WIDTH, HEIGHT = 192, 128
SHARES = {"masks": 0.5, "boxes": 0.45, "simulated": 0.05}
USUAL_SIDE = 16  # Pixels. The network gives a vehicle's sides as logarithms of their ratio to it.


@dataclass
class Cutout:
    pixels: Array
    opacity: Array


def cut_out(picture: Labelled, feathered: bool) -> list[Cutout]:
    """The vehicles that are whole, clear of others and large enough to be scaled."""
    found = []
    rows, columns = picture.pixels.shape
    for index, (x, y, width, height, single) in enumerate(picture.vehicles):
        left, top, right, bottom = (round(side) for side in (
            x - width / 2, y - height / 2, x + width / 2, y + height / 2))
        if (not single or min(width, height) < 18 or min(left, top) < 2
                or right > columns - 2 or bottom > rows - 2):
            continue
        owners = picture.owners[top:bottom, left:right]
        own = owners == FIRST + index
        if np.mean((owners >= FIRST) & ~own) < 0.03:
            opacity = np.clip(3 * rounded(*own.shape[::-1]), 0, 1) if feathered else own
            found.append(Cutout(picture.pixels[top:bottom, left:right].astype(np.float32),
                                opacity.astype(np.float32)))
    return found


def draw_vehicle(random: Generator) -> Cutout:
    """A plain box with dark windows, for the vans, trailers and buses that the sets lack."""
    pixels = np.full((40, 32), random.uniform(10, 250), np.float32)
    for top in random.integers(3, 32, random.integers(0, 3)):
        pixels[top:top + random.integers(4, 10), 3:-3] = random.uniform(5, 70)
    return Cutout(pixels, np.ones_like(pixels))


class Collage:
    def __init__(self, pictures: dict[str, list[Labelled]], random: Generator) -> None:
        self.random = random
        self.pictures = [picture for kind in SHARES for picture in pictures[kind]]
        chances = []
        by_view: dict[str, list[Cutout]] = {}
        for kind, share in SHARES.items():
            sizes = Counter(picture.view for picture in pictures[kind])
            weights = np.array([((2 + len(picture.vehicles)) / sizes[picture.view]) ** 0.5
                                for picture in pictures[kind]])
            chances.append(share * weights / weights.sum())
            for picture in pictures[kind]:
                by_view.setdefault(picture.view, []).extend(cut_out(picture, kind == "boxes"))
        self.chances = np.cumsum(np.concatenate(chances))
        # The vehicles of one queue come from a few views, so that they face much the same way.
        self.fleets = [fleet for fleet in by_view.values() if len(fleet) >= 4]
        self.fleets.append([draw_vehicle(random) for _ in range(200)])
        self.fleets += self.fleets[-1:] * (len(self.fleets) // 25)

    def make(self) -> tuple[Array, Array]:
        """A picture, and its labels at half its size: see `label`."""
        random = self.random
        at = min(int(self.chances.searchsorted(random.random())), len(self.pictures) - 1)
        crop = self.crop(self.pictures[at])
        if random.random() < 0.25:
            add_foliage(crop.pixels, crop.owners >= FIRST, random)
        if random.random() < 0.35:
            add_structures(crop.pixels, crop.owners >= FIRST, random)
        if random.random() < 0.4:
            self.paste_queue(crop)
        visible = np.bincount(crop.owners.ravel(), minlength=FIRST + len(crop.vehicles))[FIRST:]
        unhidden = visible > 0.25 * crop.vehicles[:, 2] * crop.vehicles[:, 3]
        return degrade(relight(crop.pixels, crop.vehicles[unhidden], random), random), label(crop)

    def crop(self, picture: Labelled) -> Labelled:
        random = self.random
        close_up = random.random() < 0.2
        scale = np.exp(random.uniform(0, 1.2) if close_up else random.uniform(-1.2, 0.3))
        stretch = np.exp(random.normal(0.06, 0.17))
        angle = random.normal(0, 0.12)
        turn = np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])
        linear = turn @ np.diag([scale / stretch * random.choice([-1, 1]), scale * stretch])
        size = np.array(picture.pixels.shape[::-1])
        reach = np.minimum(np.array([WIDTH, HEIGHT]) / 2 / scale, size / 2)
        centre = random.uniform(0, size)
        if len(picture.vehicles) > 0 and random.random() < 0.65:
            centre = random.choice(picture.vehicles)[:2] + random.uniform(-0.7, 0.7, 2) * reach
        centre = np.clip(centre, reach, size - reach)
        matrix = np.c_[linear, np.array([WIDTH, HEIGHT]) / 2 - linear @ centre]
        source = cv2.blur(picture.pixels, (3, 3)) if scale < 0.5 else picture.pixels
        pixels = cv2.warpAffine(source, matrix, (WIDTH, HEIGHT), borderValue=random.uniform(0, 200))
        owners = cv2.warpAffine(picture.owners, matrix, (WIDTH, HEIGHT), flags=cv2.INTER_NEAREST)
        vehicles = picture.vehicles.copy()
        vehicles[:, :2] = vehicles[:, :2] @ linear.T + matrix[:, 2]
        vehicles[:, 2:4] *= scale / stretch, scale * stretch
        return Labelled(picture.view, pixels.astype(np.float32), owners, vehicles)

    def paste_queue(self, crop: Labelled) -> None:
        """Lanes that run towards a vanishing point, painted from the back."""
        random = self.random
        fleet = [cutout for index in random.integers(0, len(self.fleets), 2)
                 for cutout in self.fleets[index][:60]]
        near = np.array([random.uniform(0.2, 0.8) * WIDTH, random.uniform(0.5, 1.2) * HEIGHT])
        heading = random.normal(0, 0.85)
        far = near + random.uniform(110, 400) * np.array([np.sin(heading), -np.cos(heading)])
        width = np.exp(random.uniform(np.log(6), np.log(110)))
        gap = random.uniform(0.4, 1.1) if random.random() < 0.7 else random.uniform(1.5, 4)
        across = np.array([1, 0.5 * np.sin(heading)]) * width * random.uniform(1, 1.5)
        lanes = random.integers(1, 5)
        places: list[tuple[float, float, float]] = []
        for lane in range(lanes):
            start = near + (lane - (lanes - 1) / 2) * across
            step = gap * width / np.linalg.norm(far - start)
            depth = 1 + step * random.random()
            while width / depth > 3 and depth < 5 and len(places) < 22 * (lane + 1):
                x, y = far + (start - far + random.normal(0, 0.08 * width, 2)) / depth
                places.append((y, x, width / depth * random.uniform(0.85, 1.2)))
                depth += step * random.uniform(0.7, 1.4) * depth ** 0.7
        gain = crop.pixels.mean() / 110 * random.uniform(0.7, 1.2)
        shadow = random.uniform(0.1, 0.8)
        pasted: list[tuple[float, ...]] = []
        for y, x, side in sorted(places):
            cutout = fleet[random.integers(len(fleet))]
            rows, columns = cutout.pixels.shape
            size = max(round(side), 2), max(round(side * min(rows / columns, 1.5)), 2)
            # Dark paint keeps its highlights.
            paint = 255 * (cutout.pixels / 255) ** random.choice([1, 1, 1.7, 2.8])
            if paste(crop, Cutout(paint.astype(np.float32), cutout.opacity),
                     (round(x - size[0] / 2), round(y - size[1] / 2)), size,
                     gain * random.uniform(0.6, 1.2), shadow,
                     FIRST + len(crop.vehicles) + len(pasted)):
                pasted.append((x, y, *size, 1))
        crop.vehicles = np.vstack([crop.vehicles, np.reshape(pasted, (-1, 5))])


def paste(crop: Labelled, cutout: Cutout, corner: tuple[int, int], size: tuple[int, int],
          gain: float, shadow: float, owner: int) -> bool:
    def overlap(left: int, top: int) -> tuple[tuple[slice, slice], tuple[slice, slice]]:
        x0, y0 = max(left, 0), max(top, 0)
        x1, y1 = max(min(left + size[0], WIDTH), x0), max(min(top + size[1], HEIGHT), y0)
        return np.s_[y0:y1, x0:x1], np.s_[y0 - top:y1 - top, x0 - left:x1 - left]

    there, part = overlap(*corner)
    if crop.pixels[there].size == 0:
        return False
    opacity = cv2.resize(cutout.opacity, size, interpolation=cv2.INTER_AREA)
    pixels = cv2.resize(cutout.pixels, size, interpolation=cv2.INTER_AREA)
    below, cast = overlap(corner[0], corner[1] + size[1] // 8 + 1)
    crop.pixels[below] *= 1 - shadow * opacity[cast]
    crop.pixels[there] += opacity[part] * (gain * pixels[part] - crop.pixels[there])
    crop.owners[there][opacity[part] > 0.4] = owner
    return True


def label(crop: Labelled) -> Array:
    """For every second pixel: vehicle or not, whether that is known, and of its vehicle the share
    that the pixel is, its width, its height, its crowding, and whether those four are known.

    Crowding is the share that vehicles cover of the three widths by three heights round one.
    """
    owners = crop.owners[::2, ::2]
    x, y, width, height, single = (crop.vehicles * (0.5, 0.5, 0.5, 0.5, 1)).T
    sums = cv2.integral((owners >= FIRST).astype(np.uint8))
    left, right = (np.clip(x + side * width, 0, WIDTH // 2).astype(int) for side in (-1.5, 1.5))
    top, bottom = (np.clip(y + side * height, 0, HEIGHT // 2).astype(int) for side in (-1.5, 1.5))
    covered = sums[bottom, right] - sums[top, right] - sums[bottom, left] + sums[top, left]
    visible = np.bincount(owners.ravel(), minlength=FIRST + len(x))[FIRST:]
    table = np.ones((FIRST + len(x), 7), np.float32)
    table[0] = 0, 1, 0, 0, 0, 0, 1
    table[UNKNOWN] = 0
    table[FIRST:, 2:] = np.c_[1 / np.maximum(visible, np.maximum(0.3 * width * height, 2)),
                              np.log(2 * width / USUAL_SIDE), np.log(2 * height / USUAL_SIDE),
                              covered / np.maximum((right - left) * (bottom - top), 1), single]
    labels: Array = table.take(owners, axis=0)
    return labels
