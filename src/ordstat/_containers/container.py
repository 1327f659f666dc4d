"""What the library needs from a container, with the behaviour for NumPy arrays and lists."""

from __future__ import annotations

import importlib
from functools import lru_cache
from typing import Any

import numpy as np

from ordstat._engines.grouping import numbered
from ordstat._spans.span_set import Labels
from ordstat._statistics.statistic import Result, Statistic
from ordstat._values.arguments import integer
from ordstat._values.column import Array, Column, Mask
from ordstat._values.foreign import MODULES, library_of, reader_for
from ordstat._values.reading import read_column, read_values, refuse_lazy


class Container:
    def __init__(self, columns: list[Column]) -> None:
        self.columns = columns
        """One array of any shape, or a frame's columns, which may differ in type."""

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
        dimensions = self.columns[0].values.ndim
        if not dimensions:
            raise ValueError("values must be a sequence, not a scalar")
        return axis_among(axis, dimensions)

    def read_keys(self, given: Any, name: str, axis: int = 0) -> Column:
        """The argument `by`, `at` or `groups`: labels along an axis, or the name of some."""
        given = self.look_up(given, name, axis)
        refuse_lazy(given, name)
        reader = reader_for(given) if name == "groups" else None
        return (reader.read_groups(given, numbered) if reader else None) or read_column(given, name)

    def look_up(self, given: Any, name: str, axis: int) -> Any:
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

    def wrap(self, results: list[Result], statistic: Statistic, labels: Labels, axis: int) -> Any:
        """Each column's result for spans with these labels, as the caller's kind of object."""
        return results[0].plain()

    def wrap_value(self, value: Any) -> Any:
        """One NumPy scalar, with the time zone that NumPy cannot hold."""
        return value


def unwrap(values: Any, keys: tuple[Any, ...] = ()) -> Container:
    """The container for any object that holds values.

    `keys` are the arguments that may name a frame's columns, which then label its rows.
    """
    kind: type = type(values)
    library = library_of(kind)
    container = _module_for(library).contain(values, keys) if library else None
    return container or Container([read_values(values)])


def described(description: dict[str, Any] | None) -> Container:
    """The container that `Container.describe` described, or NumPy's if its library is absent."""
    try:
        module = _module_for(description["library"]) if description else None
    except ImportError:
        module = None
    return module.restore(description) if module else Container([])


@lru_cache
def _module_for(library: str) -> Any:
    """It has `contain(values, keys)`, which gives None for what is no container, and `restore`."""
    return importlib.import_module(f"{__package__}.{MODULES[library]}")


def axis_among(axis: Any, dimensions: int) -> int:
    """An axis given by number, counted from 0."""
    number = axis if type(axis) is int else integer(axis, "axis")
    if not -dimensions <= number < dimensions:
        raise ValueError(f"axis={axis} is out of range for values with {dimensions} dimensions")
    return number % dimensions


def is_name(given: Any) -> bool:
    """Whether `by` or `groups` is one name rather than labels."""
    return isinstance(given, str | int | np.integer)


def layer_labels(statistic: Statistic, count: int, span_axes: int) -> list[Any]:
    """Each layer's q, k or value; or its number, if those repeat or vary from span to span."""
    given = np.asarray(statistic.given())
    varies = not statistic.parameters_lead and any(n != 1 for n in given.shape[::-1][:span_axes])
    labels = list(given.flat) if given.dtype.kind in "mM" else given.ravel().tolist()
    are_distinct = len(labels) == len(set(map(str, labels))) == count
    return labels if are_distinct and not varies else list(range(count))


def as_objects(values: Array, gaps: Mask) -> Array:
    """Integers for xarray, which has no masks and would round them to floats: objects and NaN."""
    return np.where(gaps, np.nan, values.astype(object))
