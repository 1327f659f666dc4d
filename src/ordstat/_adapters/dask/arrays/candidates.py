"""What is left of a chunk once the values that can be no answer are dropped."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from ordstat._adapters.dask.arrays.counts import Parts
from ordstat._core.column import Array, Integers, as_ticks
from ordstat._inputs.reading import read_values

_LEAST_SHRINKING = 4
"""Positions take room too, so candidates are picked out only if they are so many times fewer."""
_MOST_COMPARED = 8
"""With more intervals than this, it is quicker to search for each value's own."""


class Candidates(NamedTuple):
    values: Array
    positions: range | Integers
    """Where they lie in the whole array. They rise."""

    @classmethod
    def of(cls, chunk: Array | Candidates, offset: int) -> Candidates:
        """A chunk that begins at this position has all its values for candidates."""
        return (
            chunk
            if isinstance(chunk, Candidates)
            else cls(chunk, range(offset, offset + len(chunk)))
        )

    def parts(self, starts: Integers, stops: Integers) -> Parts:
        """The ranges that have any of these values, with their bounds among them."""
        positions = self.positions
        if isinstance(positions, range):
            return Parts.of(starts, stops, positions.start, len(positions))
        starts, stops = positions.searchsorted(starts), positions.searchsorted(stops)
        return Parts.of(starts, stops, 0, len(positions))

    def locate(self, indices: Integers) -> Integers:
        """The positions in the whole array of some of the values."""
        positions = self.positions
        return positions.start + indices if isinstance(positions, range) else positions[indices]

    def keeping(self, lows: Array, highs: Array) -> Candidates:
        """One that has at least the values in some intervals, which rise and include both ends."""
        column = read_values(self.values)
        values, is_kept = as_ticks(column.values), np.zeros(len(self.values), bool)
        if len(lows) > _MOST_COMPARED:
            nearest = highs[:-1].searchsorted(values)
            is_kept = (values >= lows[nearest]) & (values <= highs[nearest])
        else:
            for low, high in zip(lows, highs, strict=True):
                is_kept |= (values >= low) & (values <= high)
        is_kept &= ~column.missing()
        if _LEAST_SHRINKING * np.count_nonzero(is_kept) > len(values):
            return self
        indices = np.flatnonzero(is_kept)
        return Candidates(column.values[indices], self.locate(indices))
