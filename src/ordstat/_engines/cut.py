"""A cut: some spans, together with the part of the caller's array that lies under them."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from ordstat._engines.batch import Bounds, Numbers, spelled_out
from ordstat._values.column import Integers

PAD = -1
"""In a cut's source, an entry that is a constant and not part of the caller's array."""


class Cut(NamedTuple):
    source: slice | Integers
    """The caller's positions, in the order in which the spans cover them."""
    bounds: Bounds
    """The spans, counted within the source."""
    slots: slice | Integers
    """Where their answers go."""

    def length(self) -> int:
        source = self.source
        return int(source.stop - source.start) if isinstance(source, slice) else len(source)

    def locate(self, positions: Integers) -> None:
        """Turn positions in the source into the caller's, in place."""
        if isinstance(self.source, slice):
            positions += self.source.start
        else:
            look_up(self.source, positions)

    def repeated(self, rows: int) -> Bounds:
        """The same spans in each of several sources that are laid end to end."""
        offsets = np.arange(rows, dtype=np.int64)[:, None] * self.length()

        def shifted(numbers: Numbers) -> Integers:
            return np.ravel(np.broadcast_to(spelled_out(numbers), self.bounds.size) + offsets)

        starts, stops, size, own = self.bounds
        return Bounds(shifted(starts), shifted(stops), size * rows, shifted(own))


def look_up(table: Integers, positions: Integers) -> None:
    """Replace positions by their entries in a table. Those of gaps may be anything."""
    if len(table):
        positions[:] = table.take(positions, mode="clip")


def concatenated_ranges(starts: Integers, lengths: Integers) -> tuple[Integers, Integers]:
    """The numbers of several ranges in one array, and where in it each range begins."""
    ends = np.cumsum(lengths)
    begins = ends - lengths
    return np.arange(ends[-1]) + np.repeat(starts - begins, lengths), begins
