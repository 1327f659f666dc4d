"""The shapes of windows: so many rows, or so long a stretch of coordinates, around each row."""

from __future__ import annotations

from fractions import Fraction
from typing import NamedTuple

import numpy as np

from ordstat._engines import native
from ordstat._engines.batch import Whole, spelled_out
from ordstat._values.arguments import FAR
from ordstat._values.column import Array, Integers
from ordstat._windows.arrangement import Rows, as_key
from ordstat._windows.coordinates import first_keys, keys_of


class RowWindow(NamedTuple):
    """The rows from `before` back to `after` ahead, both included."""

    before: int
    after: int

    def width(self) -> int:
        return self.before + self.after + 1

    def holds_own_row(self) -> bool:
        return self.before >= 0 and self.after >= 0

    def bounds(self, rows: Rows, lows: Whole, highs: Whole) -> tuple[Rows, Rows]:
        """Each row's window, shrunk to the limits of its group."""
        return _within(rows, -self.before, lows, highs), _within(rows, self.after + 1, lows, highs)


def _within(rows: Rows, shift: int, lows: Whole, highs: Whole) -> Rows:
    if isinstance(rows, range) and isinstance(lows, int):
        moved = range(rows.start + shift, rows.stop + shift, rows.step)
        if lows <= moved[0] and moved[-1] <= highs:
            return moved
    places: Integers = np.add(spelled_out(rows), max(-FAR, min(FAR, shift)))
    np.minimum(np.maximum(places, lows, out=places), highs, out=places)
    return places


class Reach(NamedTuple):
    """The coordinates from `before` below a row's to `after` above it."""

    before: Fraction
    after: Fraction
    closed_left: bool
    closed_right: bool
    ends_at_row: bool = False
    """Whether later rows with the same coordinate are left out."""

    def holds_own_row(self) -> bool:
        return (self.before > 0 or (self.before == 0 and self.closed_left)) and (
            self.after > 0 or (self.after == 0 and self.closed_right)
        )


class CoordinateWindow(NamedTuple):
    """A reach along coordinates, which are held as their keys, in arranged order."""

    reach: Reach
    keys: Integers
    of_floats: bool

    @classmethod
    def along(cls, coordinates: Array, reach: Reach) -> CoordinateWindow:
        return cls(reach, keys_of(coordinates), coordinates.dtype.kind == "f")

    def holds_own_row(self) -> bool:
        return self.reach.holds_own_row()

    def bounds(self, rows: Rows, lows: Whole, highs: Whole) -> tuple[Rows, Rows]:
        before, after, closed_left, closed_right, ends_at_row = self.reach
        own = self.keys[as_key(rows)]
        starts = self._search(own, -before, not closed_left, lows, highs)
        if after == 0 and self.holds_own_row() and (ends_at_row or self._are_distinct(rows)):
            return starts, _within(rows, 1, lows, highs)
        return starts, self._search(own, after, closed_right, lows, highs)

    def _are_distinct(self, rows: Rows) -> bool:
        keys = self.keys[rows[0] : rows[-1] + 2]
        return bool((keys[1:] != keys[:-1]).all())

    def _search(
        self, own: Integers, shift: Fraction, strict: bool, lows: Whole, highs: Whole
    ) -> Rows:
        needles, beyond = first_keys(own, shift, of_floats=self.of_floats, strict=strict)
        found = np.empty(len(own), np.int64)
        native.kernels.reach(self.keys, needles, lows, highs, found)
        return _as_run(found if beyond is None else np.where(beyond, highs, found))


def _as_run(places: Integers) -> Rows:
    """Consecutive places as a range, so that evenly spaced times are as quick as plain rows."""
    run = range(places[0], places[-1] + 1)
    return run if len(run) == len(places) and (places[1:] > places[:-1]).all() else places
