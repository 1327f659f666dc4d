"""What the library needs from a container, with the behaviour for NumPy arrays and lists."""

from __future__ import annotations

from typing import Any

from ordstat._statistics.sheet import Answers
from ordstat._statistics.statistic import Statistic
from ordstat._values.arguments import integer
from ordstat._values.column import Column
from ordstat._values.reading import read_column
from ordstat._windows.arrangement import Rows


class Container:
    gives_plain_scalars = True
    """Whether one selected value goes back to the caller as the NumPy scalar that it is."""

    def __init__(self, columns: list[Column]) -> None:
        self.columns = columns
        """One array of any shape, or a frame's columns, which may differ in type."""

    def series(self, user: str) -> Column:
        """The values, for a user that takes only one series."""
        if len(self.columns) != 1 or self.columns[0].values.ndim != 1:
            shapes = [column.values.shape for column in self.columns]
            raise ValueError(
                f"{user} takes one series of values, not the shape {', '.join(map(str, shapes))}"
            )
        return self.columns[0]

    def axis_number(self, axis: Any) -> int:
        """The axis of the columns' arrays that the caller means, from 0."""
        dimensions = self.columns[0].values.ndim
        if not dimensions:
            raise ValueError(f"values must be a sequence, not the scalar {self.columns[0].values}")
        if not -dimensions <= integer(axis, "axis") < dimensions:
            raise ValueError(f"axis={axis} is out of range for values with {dimensions} dimensions")
        return int(axis % dimensions)

    def labels(self, given: Any, name: str) -> Column:
        """The argument `by` or `groups`."""
        return read_column(given, name)

    def own_times(self, axis: int) -> Column | None:
        """The times that label an axis, if the object has any."""
        return None

    def without_values(self) -> Container:
        """A container that can still `wrap_ranges`, and keeps no data alive."""
        return Container([])

    def describe(self) -> dict[str, Any] | None:
        """What a pickle needs, in plain types, to make `without_values` again."""
        return None

    def wrap_windows(
        self, answers: list[Answers], statistic: Statistic, axis: int, rows: Rows
    ) -> Any:
        """Each column's answers for some rows along an axis, as the caller's kind of object."""
        return answers[0].plain()

    def wrap_ranges(self, answers: Answers, statistic: Statistic) -> Any:
        """The answers for one range or for several."""
        return answers.plain()
