"""A model file, as lib/vision/image/model.cpp reads it."""

import struct
import zlib
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from footage import Array

HEADER = b"LDVMODEL" + struct.pack("=I", 1)


class Model(NamedTuple):
    network: bytes
    scores: Sequence[Array]  # For each kind, two rows of its terms' weights and a bias.

    def to_bytes(self) -> bytes:
        body = HEADER + self.network + b"".join(rows.astype(np.float32).tobytes()
                                                for rows in self.scores)
        return body + struct.pack("=I", zlib.crc32(body))


def read_model(content: bytes, term_counts: Sequence[int]) -> Model:
    ends = np.cumsum([2 * (count + 1) for count in term_counts])
    body = content[len(HEADER):-4]
    weights = np.frombuffer(body[-4 * ends[-1]:], np.float32).astype(float)
    return Model(body[:-4 * ends[-1]],
                 [rows.reshape(2, -1) for rows in np.split(weights, ends[:-1])])
