"""What the library needs from a container, with the behaviour for NumPy arrays and lists."""

from __future__ import annotations

import importlib
from collections.abc import Mapping, Set
from functools import lru_cache
from typing import Any, TypeAlias

import numpy as np

from ordstat._spans.span_set import Labels
from ordstat._statistics.statistic import Named, Result, Statistic
from ordstat._values.arguments import LAST, integer, require_one_a_row
from ordstat._values.column import Array, Column, Mask
from ordstat._values.errors import about
from ordstat._values.foreign import MODULES, library_of
from ordstat._values.keys import Key
from ordstat._values.reading import read_column, read_values
from ordstat._values.weights import weighted

Axes: TypeAlias = int | tuple[int, ...]
"""The axis that the spans lie along; several only for whole series."""
_MOST_KEYS = 1000
"""A longer list is not searched for names: it is labels."""


class Several(list[Any]):
    """Keys that are known to be several, and not one label for each row."""


class Container:
    is_lazy = False
    holds_masks = True
    """Whether lazy answers may be masked arrays."""
    is_frame = False
    """Whether it has named columns, of which some can be picked."""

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

    def length(self, axis: int) -> int:
        return int(self.columns[0].values.shape[axis])

    def axis_of_keys(self, axis: Any, keys: dict[str, Any], *, times: bool = False) -> int:
        """The same where keys, or else a need for `times`, may say which axis is meant."""
        return self.axis_number(axis)

    def axis_to_roll(self, axis: Any, keys: dict[str, Any], times: bool) -> int:
        """The same for windows, whose answers would not show that it was another than intended."""
        return self.axis_number(axis)

    def name_of_axis(self, axis: int) -> Any:
        return axis

    def pick(self, names: Any) -> Container:
        """One column of a frame, or a frame of those in a list."""
        raise NotImplementedError

    def warn_of_dates(self) -> None:
        """Called if the columns are about to be rolled."""

    def read_keys(self, given: Any, name: str, axis: int = 0) -> Column:
        """The argument `by` or `at`: coordinates along an axis, or the name of some."""
        return read_column(self.look_up(given, name, axis), name)

    def read_by(self, given: Any, length: Any, name: str, axis: int) -> Column:
        """`by`, or else the object's own times, for the named length along them."""
        by = self.own_times(axis) if given is None else self.read_keys(given, "by", axis)
        if by is None:
            message = (
                f"{name}={length!r} is a duration, so it needs times, and "
                f"axis={self.name_of_axis(axis)!r} has none: give them as `by`"
            )
            raise about(ValueError(message), name, "by")
        require_one_a_row(by.values.shape, "by", self.length(axis))
        return by

    def name_of_by(self, given: Any, axis: int) -> Any:
        """The name of what `read_by` reads, if it has one."""
        return None if given is None else name_of(self.look_up(given, "by", axis), given)

    def read_groups(self, given: Any, axis: int) -> list[Key]:
        """The argument `groups`: one key or several, each as labels along an axis or as a name."""
        keys = []
        for each in self.several(given, self.length(axis)):
            labels = self.look_up(each, "groups", axis)
            keys.append(Key.read(labels, name_of(labels, each)))
            require_one_a_row(keys[-1].shape, "groups", self.length(axis))
        return keys

    def several(self, given: Any, rows: int) -> list[Any]:
        """Each of the keys in `groups`. A list or a tuple may also be one label for each row."""
        if isinstance(given, Several):
            return given
        if (
            not isinstance(given, list | tuple)
            or not 0 < len(given) <= _MOST_KEYS
            or self.has_name(given)
        ):
            return [given]
        if any(map(_is_array, given)) or (
            isinstance(given, tuple) and any(isinstance(each, list | tuple) for each in given)
        ):
            return list(given)
        known = [each for each in given if self.has_name(each)]
        if len(given) == rows:  # where both readings are possible, labels are the likelier
            names = {each for each in known if isinstance(each, str)}
            return list(given) if len(names) == rows and self.leaves_values(names) else [given]
        return list(given) if known else [given]

    def has_name(self, given: Any) -> bool:
        """Whether this names a column, an index level or a coordinate."""
        return False

    def leaves_values(self, keys: Any) -> bool:
        """Whether any values would be left beside the keys with these names."""
        return True

    def weighted_columns(self, given: Any, axes: tuple[int, ...]) -> list[Column]:
        """The columns with the argument `weights`, which may be a name."""
        if given is None:
            return self.columns
        given = self.look_up(given, "weights", None) if is_name(given) else given
        each = self.for_each_column(given, "weights")
        return [weighted(*pair, axes) for pair in zip(self.columns, each, strict=True)]

    def as_series_along(self, axis: Any, weights: Any) -> tuple[Container, list[Column], int]:
        """For one axis, a tuple of them, or all: a container, its columns, and their one axis."""
        if axis is not None and not isinstance(axis, tuple | list):
            number = self.axis_number(axis)
            return self, self.weighted_columns(weights, (number,)), number
        from ordstat._containers.merged import Merged

        every = range(self.axis_number(-1) + 1)
        axes = tuple(every if axis is None else map(self.axis_number, axis))
        if not axes or len(set(axes)) < len(axes):
            raise ValueError(f"axis={axis!r} must name at least one axis, and none twice")
        merged = Merged(self, self.weighted_columns(weights, axes)[0], axes)
        return merged, merged.columns, len(every) - len(axes)

    def for_merging(self, column: Column, axes: tuple[int, ...]) -> Column:
        """The column, laid out so that these axes can be made one."""
        return column

    def look_up(self, given: Any, name: str, axis: int | None) -> Any:
        """The labels along an axis that `given` names, or else `given` itself."""
        if isinstance(given, str):
            raise ValueError(
                f"{name}={given!r} is a name, but the values have no column or coordinate "
                "to look it up in; give the labels themselves"
            )
        return given

    def own_times(self, axis: int) -> Column | None:
        """The times that label an axis, if the object has any."""
        return None

    def for_each_column(
        self, given: Any, name: str, labels: Labels | None = None, axis: Axes = 0
    ) -> list[Any]:
        """A parameter such as `k`, as each column is to broadcast it against these spans.

        Without labels, it is to broadcast against the values.
        """
        return [given] * max(1, len(self.columns))

    def for_ranges(self, *bounds: Any) -> Container:
        """A container that keeps no data alive, for ranges whose bounds may carry labels."""
        return Container([])

    def describe(self) -> dict[str, Any] | None:
        """What a pickle needs, in plain types, to make `for_ranges` again."""
        return None

    def wrap(self, results: list[Result], statistic: Statistic, labels: Labels, axis: Axes) -> Any:
        """Each column's result for spans with these labels, as the caller's kind of object."""
        return results[0].plain()

    def wrap_named(self, named: Named, labels: Labels, axis: Axes) -> Any:
        """The same for `agg`."""
        return {
            name: self.wrap(results, statistic, labels, axis)
            for name, (statistic, results) in named.items()
        }

    def wrap_value(self, value: Any) -> Any:
        """One NumPy scalar, with the time zone that NumPy cannot hold."""
        return value


def unwrap(values: Any, keys: dict[str, Any] | None = None) -> Container:
    """The container for any object that holds values.

    `keys` are the arguments that may name a frame's columns, which are then not its values.
    """
    kind: type = type(values)
    library = library_of(kind)
    if library and (container := _module_for(library).contain(values, keys or {})):
        return container  # type: ignore[no-any-return]
    column = read_values(values)
    if not library and column.unit:  # a list of quantities
        return unwrap(column.unit.attach(column.plain()))
    return Container([column])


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
    number = axis if axis is LAST or type(axis) is int else integer(axis, "axis")
    if not -dimensions <= number < dimensions:
        raise ValueError(f"axis={axis} is out of range for values with {dimensions} dimensions")
    return number % dimensions


def is_name(given: Any) -> bool:
    """Whether `by` or `groups` is one name rather than labels."""
    return isinstance(given, str | int | np.integer)


def _is_array(given: Any) -> bool:
    return (
        hasattr(given, "__len__")
        and not isinstance(given, str | bytes | list | tuple | Set | Mapping)
        and getattr(given, "ndim", 1) > 0
    )


def name_of(labels: Any, given: Any) -> Any:
    """The name that some labels were looked up by, or have in their own library."""
    kind: type = type(labels)
    own = getattr(labels, "name", None) if library_of(kind) else None
    return own if own not in (None, "") else None if given is labels else given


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
