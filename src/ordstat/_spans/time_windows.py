"""Windows of a length along times, or along any other coordinates."""

from __future__ import annotations

from fractions import Fraction
from typing import NamedTuple

import numpy as np

from ordstat._engines import native
from ordstat._engines.block import IntOrArray
from ordstat._spans.coordinates import first_keys, keys_of
from ordstat._spans.row_order import RowOrder
from ordstat._spans.span_set import Rows, as_key
from ordstat._spans.windows import WindowSet, moved_within
from ordstat._values.column import Array, Integers


class TimeWindow(NamedTuple):
    """The coordinates from `before` below a row's to `after` above it, in their own unit."""

    before: Fraction
    after: Fraction
    closed_left: bool
    closed_right: bool
    ends_at_row: bool = False
    """Whether later rows with the same coordinate are left out."""

    @classmethod
    def closed(cls, before: Fraction, after: Fraction, ends: str) -> TimeWindow:
        """With the ends that the argument `closed` names."""
        return cls(before, after, ends in ("left", "both"), ends in ("right", "both"))

    def holds_own_row(self) -> bool:
        return (self.before > 0 or (self.before == 0 and self.closed_left)) and self._ends_late()

    def looks_ahead(self) -> bool:
        """Whether it can hold later rows, if only because they share the row's coordinate."""
        return self._ends_late() and not (self.ends_at_row and self.holds_own_row())

    def _ends_late(self) -> bool:
        """Whether the row's own coordinate is not beyond the end."""
        return self.after > 0 or (self.after == 0 and self.closed_right)


class TimeWindows(WindowSet):
    def __init__(
        self, window: TimeWindow, by: Array, order: RowOrder, indices: Rows, step: int
    ) -> None:
        super().__init__(order, indices, step)
        self.window = window
        self._keys = keys_of(order.arranged(by))
        self._of_floats = by.dtype.kind == "f"

    def bounds(self, indices: Rows, lows: IntOrArray, highs: IntOrArray) -> tuple[Rows, Rows]:
        window, own = self.window, self._keys[as_key(indices)]
        starts = self._search(own, -window.before, not window.closed_left, lows, highs)
        if (
            window.after == 0
            and window.holds_own_row()
            and (window.ends_at_row or self._are_distinct(indices))
        ):
            return starts, moved_within(indices, 1, lows, highs)
        return starts, self._search(own, window.after, window.closed_right, lows, highs)

    def _are_distinct(self, indices: Rows) -> bool:
        keys = self._keys[indices[0] : indices[-1] + 2]
        return bool((keys[1:] != keys[:-1]).all())

    def _search(
        self, own: Integers, shift: Fraction, strict: bool, lows: IntOrArray, highs: IntOrArray
    ) -> Rows:
        needles, beyond = first_keys(own, shift, of_floats=self._of_floats, strict=strict)
        found = np.empty(len(own), np.int64)
        native.kernels.search_sorted(self._keys, needles, lows, highs, found)
        return _as_run(found if beyond is None else np.where(beyond, highs, found))


def _as_run(indices: Integers) -> Rows:
    """Consecutive numbers as a range, so that evenly spaced times are as quick as plain rows."""
    run = range(indices[0], indices[-1] + 1)
    return run if len(run) == len(indices) and (indices[1:] > indices[:-1]).all() else indices
