"""Finds the rows whose coordinates lie in given intervals."""

from __future__ import annotations

from typing import Any

import numpy as np

from ordstat._engines import native
from ordstat._values.arguments import shared_shape
from ordstat._values.column import Column, Integers
from ordstat._values.converting import exceeds, floors, read_like
from ordstat._windows.arrangement import arrange
from ordstat._windows.coordinates import as_coordinates, keys_of
from ordstat._windows.reading import require_one_a_row


class Timeline:
    def __init__(self, by: Column, length: int) -> None:
        require_one_a_row(by, "by", length)
        self.by = native.private_copy(as_coordinates(by))
        arrangement = arrange(length, self.by)
        self.order = arrangement.order
        """The rows by coordinate, or None if they are in order."""
        self._keys = keys_of(self.by.values[arrangement.source(0, arrangement.placed())])

    def places_between(self, start: Any, stop: Any) -> tuple[Integers, Integers]:
        """For each half-open interval, the range of `order` that lies in it."""
        if start is None or stop is None:
            starts = np.array(0) if start is None else self._place(self._read(start, "start"))
            stops = (
                np.array(len(self._keys)) if stop is None else self._place(self._read(stop, "stop"))
            )
            return starts, stops
        low, high = self._read(start, "start"), self._read(stop, "stop")
        shared_shape(start=low.values, stop=high.values)
        reversed_ = exceeds(low, high)
        if reversed_.any():
            first, last = (
                np.broadcast_to(x.values, reversed_.shape)[reversed_].flat[0] for x in (low, high)
            )
            raise ValueError(f"the interval from start={first} to stop={last} is reversed")
        return self._place(low), self._place(high)

    def _read(self, given: Any, name: str) -> Column:
        column = read_like(given, self.by.values.dtype, self.by.zone, name)
        if column.has_missing():
            raise ValueError(f"{name}={given!r} has a missing value")
        return column

    def _place(self, bounds: Column) -> Integers:
        """How many rows lie below each bound."""
        below = floors(bounds, self.by.values.dtype).strictly_below()
        places = np.searchsorted(self._keys, keys_of(below.values.ravel()), "right")
        return np.where(below.none, 0, places.reshape(below.values.shape))
