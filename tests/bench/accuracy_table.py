"""A row of the table that scripts/bench accuracy prints."""

from typing import NamedTuple


class Row(NamedTuple):
    name: str
    measure: str
    measured: float
    target: float
    at_most: bool = False
