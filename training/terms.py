"""Shows the labelled cameras to the sensor, in several guises, and collects its scores' terms."""

import ctypes
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from enum import IntEnum
from pathlib import Path

import cv2
import numpy as np
from numpy.random import Generator

from cameras import Recording
from footage import BUILD, FINE, Array, read_grey, read_video, simulate


class Kind(IntEnum):
    """As ScoreKind in lib/vision/image/model.h."""
    STILL = 0
    FIRST_LOOK = 1
    VIDEO = 2


@dataclass
class Sample:
    recording: Recording
    file: str
    level: int
    kind: Kind
    terms: Array


class Sensor:
    def __init__(self) -> None:
        self.library = ctypes.CDLL(str(BUILD / "training/libldvtraining.so"))
        self.library.term_counts.restype = ctypes.POINTER(ctypes.c_size_t)
        self.term_counts: list[int] = self.library.term_counts()[:len(Kind)]

    def watch(self, model: bytes, pictures: Array, step: float) -> tuple[Array, Array]:
        """For each picture, its terms of each kind or NaN, and whether it gave a value."""
        pictures = np.ascontiguousarray(pictures)
        terms = np.full((len(pictures), len(Kind), max(self.term_counts)), np.nan, np.float32)
        usable = np.zeros(len(pictures), bool)
        self.library.record_terms(
            model, ctypes.c_size_t(len(model)), pictures.ctypes, ctypes.c_size_t(len(pictures)),
            ctypes.c_double(step), terms.ctypes, usable.ctypes)
        return terms, usable


def disguise(pictures: Array, random: Generator) -> Array:
    """The same road through another camera: mirrored, zoomed, tilted and exposed otherwise."""
    zoom, angle = np.exp(random.uniform(-0.25, 0.25)), random.normal(0, 0.06)
    linear = (zoom * np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])
              @ np.diag([random.choice([-1, 1]), np.exp(random.normal(0, 0.08))]))
    centre = np.array(FINE) / 2
    target = centre * (1 + random.uniform(-0.7, 0.7, 2) * abs(zoom - 1))
    matrix = np.c_[linear, target - linear @ centre]
    shades = 255 * np.linspace(0, 1, 256) ** np.exp(random.normal(0, 0.25)) * random.uniform(0.6, 1)
    return np.stack([cv2.LUT(cv2.warpAffine(picture, matrix, FINE, borderValue=int(picture.mean())),
                             shades.astype(np.uint8)) for picture in pictures])


def sudden_jams(levels: Array, random: Generator) -> Array:
    """An order in which each jam follows clear pictures. Most jams in the sets follow other jams,
    and a score that counted on that would be slow to find a new one."""
    clear, congested = np.flatnonzero(levels == 0), np.flatnonzero(levels > 0)
    if len(clear) < 13:  # Fewer would be taken for repeats.
        return clear[:0]
    jams = random.permutation(congested)[:16]
    gaps = np.resize(random.permutation(clear), (len(jams), 8))
    order: Array = np.c_[gaps, jams].ravel()
    return order


def from_stills(recording: Recording, sensor: Sensor, model: bytes,
                random: Generator) -> Iterator[Sample]:
    """In order, backwards, shuffled as if the stills were hours apart, and with sudden jams."""
    pictures = np.stack([cv2.resize(read_grey(recording.path / file), FINE,
                                    interpolation=cv2.INTER_AREA) for file in recording.files])
    forwards = np.arange(len(pictures))
    levels = np.array([recording.levels.get(file, -1) for file in recording.files])
    orders = [forwards, forwards[::-1], random.permutation(forwards), sudden_jams(levels, random)]
    for guise, order in enumerate(order for order in orders if len(order) > 0):
        shown = disguise(pictures[order], random) if guise else pictures
        for at, terms, usable in zip(order, *sensor.watch(model, shown, 30)):
            file = recording.files[at]
            if usable and file in recording.levels:
                for kind in (Kind.STILL, Kind.FIRST_LOOK):
                    yield Sample(recording, file, recording.levels[file], kind,
                                 terms[kind, :sensor.term_counts[kind]])


def from_video(recording: Recording, frames: Array, step: float, sensor: Sensor, model: bytes,
               random: Generator) -> Iterator[Sample]:
    """At five frames a second, and at the lower rates of slow cameras."""
    [(file, level)] = recording.levels.items()
    for guise, skip in enumerate([1, 1, 2, 5]):
        shown = disguise(frames[::skip], random) if guise else frames
        terms, usable = sensor.watch(model, shown, min(step * skip, 2))
        for found in terms[usable, Kind.VIDEO, :sensor.term_counts[Kind.VIDEO]]:
            if not np.isnan(found[0]):
                yield Sample(recording, file, level, Kind.VIDEO, found)


def collect(recordings: list[Recording], sensor: Sensor, model: bytes, seed: int) -> list[Sample]:
    samples: list[Sample] = []
    for recording in recordings:
        random = np.random.default_rng([seed, zlib.crc32(recording.path.name.encode())])
        samples += (from_stills(recording, sensor, model, random) if recording.path.is_dir() else
                    from_video(recording, *read_video(recording.path), sensor, model, random))
    return samples


def from_simulator(sensor: Sensor, model: bytes, seed: int) -> list[Sample]:
    """Real traffic is slow whenever it is dense. Only here can the two be told apart."""
    random = np.random.default_rng(seed)
    cases = [(0, 100, 0), (0.15, 100, 0), (0.3, 90, 0), (0.6, 100, 0), (0.9, 110, 0), (0.45, 40, 1),
             (0.6, 30, 1), (0.9, 45, 1), (0.8, 10, 2), (0.9, 5, 2), (0.7, 3, 2)]
    samples: list[Sample] = []
    for number, (density, speed, level) in enumerate(2 * cases):
        recording = Recording("simulated", "", "simulated", Path(), {str(number): level})
        frames = np.stack([cv2.resize(frame, FINE, interpolation=cv2.INTER_AREA)
                           for frame in simulate(100 + number, density, speed, 26, 0.2)])
        samples += from_video(recording, frames, 0.2, sensor, model, random)
    return samples
