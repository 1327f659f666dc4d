"""What the library needs from a container, with the behaviour for NumPy arrays and lists."""

from __future__ import annotations

from typing import Any

import numpy as np

from ordstat._containers.libraries import adapter_for
from ordstat._statistics.sheet import Answers
from ordstat._statistics.statistic import Statistic
from ordstat._values.arguments import integer
from ordstat._values.column import Column
from ordstat._values.laziness import refuse_lazy
from ordstat._values.reading import read_column
from ordstat._windows.arrangement import Rows


class Container:
    def __init__(self, columns: list[Column]) -> None:
        self._columns = columns

    @property
    def columns(self) -> list[Column]:
        """One array of any shape, or a frame's columns, which may differ in type."""
        return self._columns

    @property
    def gives_plain_scalars(self) -> bool:
        """Whether one selected value goes back to the caller as the NumPy scalar that it is."""
        return True

    def series(self, user: str) -> Column:
        """The values, for a user that takes only one series."""
        if len(self.columns) != 1:
            raise ValueError(f"{user} takes one series of values, not {len(self.columns)} columns")
        (column,) = self.columns
        if column.values.ndim != 1:
            raise ValueError(
                f"{user} takes one series of values, not the shape {column.values.shape}"
            )
        return column

    def axis_number(self, axis: Any) -> int:
        """The axis of the columns' arrays that the caller means, from 0."""
        values = self.columns[0].values
        if not values.ndim:
            raise ValueError("values must be a sequence, not a scalar")
        return axis_among(axis, values.ndim)

    def labels(self, given: Any, name: str, axis: int = 0) -> Column:
        """The argument `by`, `at` or `groups`: labels along an axis, or the name of some."""
        given = self._look_up(given, name, axis)
        refuse_lazy(given, name)
        adapter = adapter_for(given) if name == "groups" else None
        return (adapter.read_groups(given) if adapter else None) or read_column(given, name)

    def _look_up(self, given: Any, name: str, axis: int) -> Any:
        """The labels that `given` names, or else `given` itself."""
        if isinstance(given, str):
            raise ValueError(
                f"{name}={given!r} is a name, but the values have no column or coordinate "
                "to look it up in; give the labels themselves"
            )
        return given

    def own_times(self, axis: int) -> Column | None:
        """The times that label an axis, if the object has any."""
        return None

    def for_each_column(self, given: Any, name: str) -> list[Any]:
        """A parameter such as `k`, as each column is to broadcast it against its windows."""
        return [given] * len(self.columns)

    def for_ranges(self, *bounds: Any) -> Container:
        """A container that keeps no data alive, for ranges whose bounds may carry labels."""
        return Container([])

    def describe(self) -> dict[str, Any] | None:
        """What a pickle needs, in plain types, to make `for_ranges` again."""
        return None

    def wrap_windows(
        self, answers: list[Answers], statistic: Statistic, axis: int, rows: Rows
    ) -> Any:
        """Each column's answers for some rows along an axis, as the caller's kind of object."""
        return answers[0].plain()

    def wrap_ranges(self, answers: Answers, statistic: Statistic, shape: tuple[int, ...]) -> Any:
        """The answers for ranges whose bounds have this shape."""
        return answers.plain()

    def wrap_value(self, value: Any) -> Any:
        """One NumPy scalar, with the time zone that NumPy cannot hold."""
        return value


def axis_among(axis: Any, dimensions: int) -> int:
    """An axis given by number, counted from 0."""
    if not -dimensions <= integer(axis, "axis") < dimensions:
        raise ValueError(f"axis={axis} is out of range for values with {dimensions} dimensions")
    return int(axis % dimensions)


def is_name(given: Any) -> bool:
    """Whether `by` or `groups` is one name rather than labels."""
    return isinstance(given, str | int | np.integer)


def layer_labels(statistic: Statistic, count: int, span_axes: int) -> list[Any]:
    """Each layer's q, k or value; or its number, if those repeat or vary from span to span."""
    given = np.asarray(getattr(statistic, "value", statistic.parameters))
    varies = not statistic.parameters_lead and any(n != 1 for n in given.shape[::-1][:span_axes])
    labels = list(given.flat) if given.dtype.kind in "mM" else given.ravel().tolist()
    are_distinct = len(labels) == len(set(map(str, labels))) == count
    return labels if are_distinct and not varies else list(range(count))
