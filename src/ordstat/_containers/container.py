"""What the library needs from a container, with the behaviour for NumPy arrays and lists."""

from __future__ import annotations

from collections.abc import Mapping, Sequence, Set
from contextlib import suppress
from datetime import tzinfo
from typing import Any, ClassVar, TypeAlias

import numpy as np

from ordstat._adapters import adapter_for, adapter_of, is_image, library_of
from ordstat._core.column import FLOAT64, ORDERED_CHARS, Array, Column, Mask
from ordstat._core.errors import bad_value
from ordstat._core.units import Unit
from ordstat._inputs.arguments import LAST, DefaultAxis, integer, require_one_a_row
from ordstat._inputs.keys import Key
from ordstat._inputs.reading import read_column, read_values
from ordstat._inputs.weights import weighted
from ordstat._spans.span_set import Labels
from ordstat._statistics.statistic import Named, Result, Statistic
from ordstat._storage import stored
from ordstat._time.times import with_zone

Axes: TypeAlias = int | tuple[int, ...]
"""The axis that the spans lie along; several for whole series, and for regions."""
_MOST_KEYS = 1000
"""A longer list is not searched for names: it is labels."""


class Several(list[Any]):
    """Keys that are known to be several, and not one label for each row."""


class Container:
    """Gives a call its columns and keys, and turns the results into the caller's kind of object."""

    is_frame = False
    """Whether it has named columns, of which some can be picked."""
    library: ClassVar[str] = "numpy"
    bounds: Any = None
    """For ranges, the pandas or xarray object that their bounds came in, which labels them."""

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

    def plain_shape(self, axis: Any) -> tuple[int, ...] | None:
        """The shape of an array on which this axis has the same meaning and name, if any."""
        return self.columns[0].values.shape

    def length(self, axis: int) -> int:
        return int(self.columns[0].values.shape[axis])

    def shape(self) -> tuple[int, ...]:
        return tuple(map(self.length, range(self.axis_number(-1) + 1)))

    def as_grid(self) -> Container:
        """For windows of several dimensions: a container that has all its values in one array."""
        return self

    def cropped(self, kept: Sequence[range]) -> Container:
        """For answers that belong to only these rows of each axis. `Labels` crop the first."""
        return self

    def axis_of_keys(self, axis: Any, keys: dict[str, Any], *, times: bool = False) -> int:
        """The `axis_number`, where keys or a need for `times` may say which axis is meant."""
        return self.axis_number(axis)

    def name_of_axis(self, axis: int) -> Any:
        return axis

    def pick(self, names: Any) -> Container:
        """One column of a frame, or a frame of those in a list."""
        raise nothing_to_pick(names)

    def stacked(self, weights: Any, *, most_copied: int) -> Container | None:
        """A frame with its columns of each type as one array, and with these weights, if it can.

        It may copy the columns for that, if it has at most so many values.
        """
        return None

    def require_no_dates(self) -> None:
        """Refuse to roll a frame's dates, if they may be there to label its rows."""

    def row_labels(self, axis: int) -> Any:
        """The pandas index that labels an axis, if there is one."""
        return None

    def along_rows(self, given: Any, name: str, axis: int) -> Any:
        """A key, with its entries in the order of the rows' labels if both have labels."""
        matcher = adapter_for(given).matcher
        if matcher is None:
            return given
        rows, is_foreign = self.row_labels(axis), self.is_foreign(given, axis)
        return matcher.matched(given, rows, name, "the values", is_foreign=is_foreign)

    def is_foreign(self, given: Any, axis: int) -> bool:
        """Whether a labelled argument is of another library or dimension than the values."""
        kind: type = type(given)
        return library_of(kind) != self.library

    def read_keys(self, given: Any, name: str, axis: int = 0) -> Column:
        """The argument `by` or `at`: coordinates along an axis, or the name of some."""
        return read_column(self.along_rows(self.look_up(given, name, axis), name, axis), name)

    def read_by(self, given: Any, length: Any, name: str, axis: int) -> Column:
        """`by`, or else the object's own times, for the named length along them."""
        by = self.own_times(axis) if given is None else self.read_keys(given, "by", axis)
        if by is None:
            message = (
                f"{name}={length!r} is a duration, so it needs times, and "
                f"axis={self.name_of_axis(axis)!r} has none: give them as `by`"
            )
            raise bad_value(message, name, "by")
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
            own = labels if is_name(each) else self.along_rows(labels, "groups", axis)
            keys.append(Key.read(own, name_of(labels, each)))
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
        each = self._weights_for_each_column(given, axes[-1])
        return [weighted(*pair, axes) for pair in zip(self.columns, each, strict=True)]

    def _weights_for_each_column(self, given: Any, axis: int) -> list[Any]:
        given = self.look_up(given, "weights", None) if is_name(given) else given
        return self.for_each_column(given, "weights", None, axis)

    def as_series_along(self, axis: Any, weights: Any) -> tuple[Container, int]:
        """For one axis, a tuple of them, or all: a container that has them as one, and that one."""
        if axis is not None and not isinstance(axis, tuple | list):
            return self, self.axis_of_keys(axis, {"weights": weights})
        from ordstat._containers.merged import Merged

        every = range(self.axis_number(-1) + 1)
        axes = tuple(every if axis is None else map(self.axis_number, axis))
        if not axes or len(set(axes)) < len(axes):
            raise ValueError(f"axis={axis!r} must name at least one axis, and none twice")
        return Merged(self, axes), min(axes)

    def axes_of_groups(self, axis: Any, groups: Any) -> Any:
        """`axis`, or if that was left out and the keys have several dimensions, their axes."""
        if not isinstance(axis, DefaultAxis) or (dimensions := len(self.shape())) == 1:
            return axis
        most = max(getattr(key, "ndim", 1) for key in self.several(groups, self.length(-1)))
        return tuple(range(-most, 0)) if 1 < most <= dimensions else axis

    def along_axes(self, given: Any, name: str, axes: tuple[int, ...]) -> Any:
        """A key on several axes, with them in this order and matched by label if both have any."""
        return given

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
        if matcher := adapter_for(given).matcher:
            given = matcher.matched_to_spans(self, given, name, labels, axis)
        return [given]

    def axes_after(self, axis: Axes) -> int:
        """How many axes of the answers follow that of the spans."""
        dimensions = self.columns[0].values.ndim if self.columns else 1
        return dimensions - 1 - axis if isinstance(axis, int) else 0

    def for_ranges(self, *bounds: Any) -> Container:
        """A container that keeps no data alive, for ranges whose bounds may carry labels."""
        container = self._without_data(*bounds)
        labelled = [each for each in bounds if adapter_for(each).matcher and np.ndim(each)]
        if labelled and all(np.size(each) in (1, np.size(labelled[0])) for each in bounds):
            container.bounds = labelled[0]
        return container

    def _without_data(self, *bounds: Any) -> Container:
        dimensions = self.columns[0].values.ndim if self.columns else 1
        return Container([Column(np.empty((0,) * dimensions))] if dimensions > 1 else [])

    def describe(self) -> dict[str, Any] | None:
        """What a pickle needs, in plain types, to make `for_ranges` again."""
        return None

    def wrap(self, results: list[Result], statistic: Statistic, labels: Labels, axis: Axes) -> Any:
        """Each column's result for spans with these labels, as the caller's kind of object."""
        return results[0].plain()

    def wrap_named(self, named: Named, labels: Labels, axis: Axes) -> Any:
        """The results of several named statistics, as a dict or the caller's kind of table."""
        return {
            name: self.wrap(results, statistic, labels, axis)
            for name, (statistic, results) in named.items()
        }

    def wrap_value(self, value: Any) -> Any:
        """One NumPy scalar, with the time zone that NumPy cannot hold."""
        return value


class Measured(Container):
    """Quantities, or a list of zoned times. Their answers get the unit, or the zone."""

    def __init__(self, columns: list[Column], measure: Unit | tzinfo) -> None:
        super().__init__(columns)
        self._measure = measure

    @property
    def gives_plain_scalars(self) -> bool:
        return False

    def _without_data(self, *bounds: Any) -> Container:
        return Measured([], self._measure)

    def describe(self) -> dict[str, Any] | None:
        return stored.store_measure(self._measure) if isinstance(self._measure, Unit) else None

    def wrap(self, results: list[Result], statistic: Statistic, labels: Labels, axis: Axes) -> Any:
        if isinstance(self._measure, Unit):
            return statistic.with_unit(results[0].plain(), self._measure)
        return self.wrap_value(results[0].plain())

    def wrap_value(self, value: Any) -> Any:
        measure = self._measure
        return measure.attach(value) if isinstance(measure, Unit) else with_zone(value, measure)


def unwrap(values: Any, keys: dict[str, Any] | None = None) -> Container:
    """The container for any object that holds values.

    `keys` are the arguments that may name a frame's columns, which are then not its values.
    """
    if type(values) is np.ndarray and values.dtype.char in ORDERED_CHARS:
        return Container([Column(values)])
    if container := adapter_for(values).contain(values, keys or {}):
        return container
    column = read_values(values)
    kind: type = type(values)
    are_images = isinstance(values, list | tuple) and values and is_image(values[0])
    if column.unit and not library_of(kind) and not are_images:  # a list of quantities
        return unwrap(column.unit.attach(column.plain()))
    return Measured([column], column.zone) if column.zone else Container([column])


def described(description: dict[str, Any] | None, zone: tzinfo | None) -> Container:
    """The container that `Container.describe` described, or NumPy's if its library is absent."""
    adapter = None
    with suppress(ImportError):
        adapter = adapter_of(description["library"]) if description else None
    if adapter and description:
        return adapter.restore(description)
    return Measured([], zone) if zone else Container([])


def nothing_to_pick(names: Any) -> TypeError:
    return TypeError(
        f"[{names!r}] picks columns, which only the spans of a frame or a Dataset have; "
        "call a statistic first, and index its answers"
    )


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
    is_named = library_of(kind) not in (None, "dask")  # whose arrays are named for their tasks
    own = getattr(labels, "name", None) if is_named else None
    return own if own not in (None, "") else None if given is labels else given


def layer_labels(statistic: Statistic, count: int, span_axes: int) -> list[Any]:
    """Each layer's q, k or value; or its number, if those repeat or vary from span to span."""
    given = np.asarray(statistic.given())
    varies = not statistic.parameters_lead and any(n != 1 for n in given.shape[::-1][:span_axes])
    labels = list(given.flat) if given.dtype.kind in "mM" else given.ravel().tolist()
    are_distinct = len(labels) == len(set(map(str, labels))) == count
    return labels if are_distinct and not varies else list(range(count))


def as_floats(values: Array, gaps: Mask) -> Array:
    """Integers with gaps for xarray, which has no masks: float64 with NaN, unless that rounds."""
    floats = values.astype(FLOAT64)
    if values.itemsize == 8 and floats.size and max(floats.max(), -floats.min()) >= 2**53:
        large = (np.abs(floats) >= 2**53) & ~gaps
        if rounded := [x for x in values[large].tolist() if float(x) != x]:
            raise ValueError(
                f"xarray holds integers beside gaps as float64, which would round {rounded[0]}: "
                "give a fill_value, or avoid the gaps, or pass the values' .data"
            )
    np.copyto(floats, np.nan, where=gaps)
    return floats
