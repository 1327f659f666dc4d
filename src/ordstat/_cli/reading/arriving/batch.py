"""Some rows of live input."""

from collections.abc import Callable, Sequence
from itertools import compress
from typing import Any, NamedTuple


class Batch(NamedTuple):
    """Column by column. None is a missing cell."""

    lines: Sequence[int]
    rows: Sequence[int]  # their numbers, from 1
    times: list[Any]  # nanoseconds, or coordinates; empty if there is no such column
    labels: list[list[str | None]]
    values: list[list[Any]]
    kept: list[list[str | None]]  # the columns of --keep
    meets: list[bool]  # whether each meets --where; empty if all do
    now: int | None = None  # the time of a line that has just come, and was not wanted

    def part(self, rows: slice) -> "Batch":
        return self._cut(lambda column: column[rows])

    def only(self, is_wanted: list[bool]) -> "Batch":
        return self._cut(lambda column: list(compress(column, is_wanted)))

    def _cut(self, cut: Callable[[Any], Any]) -> "Batch":
        labels, values, kept = (
            list(map(cut, each)) for each in (self.labels, self.values, self.kept)
        )
        lines, rows, times, meets = map(cut, (self.lines, self.rows, self.times, self.meets))
        return Batch(lines, rows, times, labels, values, kept, meets)
