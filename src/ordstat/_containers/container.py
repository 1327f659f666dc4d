"""What the library needs from a container, with the behaviour for NumPy arrays and lists."""

from __future__ import annotations

import importlib
from collections.abc import Mapping, Set
from datetime import tzinfo
from functools import lru_cache
from typing import Any, ClassVar, TypeAlias

import numpy as np

from ordstat._containers.labelled import is_labelled, matching
from ordstat._spans.span_set import Labels, as_key
from ordstat._statistics.statistic import Named, Result, Statistic
from ordstat._values.arguments import LAST, integer, require_one_a_row
from ordstat._values.column import FLOAT64, Array, Column, Mask
from ordstat._values.errors import about
from ordstat._values.foreign import MODULES, is_image, library_of
from ordstat._values.keys import Key
from ordstat._values.reading import read_column, read_values
from ordstat._values.times import with_zone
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
    is_masked = False
    """Whether lazy values say that their chunks are masked arrays."""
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

    def length(self, axis: int) -> int:
        return int(self.columns[0].values.shape[axis])

    def axis_of_keys(self, axis: Any, keys: dict[str, Any], *, times: bool = False) -> int:
        """The `axis_number`, where keys or a need for `times` may say which axis is meant."""
        return self.axis_number(axis)

    def name_of_axis(self, axis: int) -> Any:
        return axis

    def pick(self, names: Any) -> Container:
        """One column of a frame, or a frame of those in a list."""
        raise NotImplementedError

    def require_no_dates(self) -> None:
        """Refuse to roll a frame's dates, if they may be there to label its rows."""

    def row_labels(self, axis: int) -> Any:
        """The pandas index that labels an axis, if there is one."""
        return None

    def along_rows(self, given: Any, name: str, axis: int) -> Any:
        """A key, with its entries in the order of the rows' labels if both have labels."""
        if not is_labelled(given):
            return given
        is_foreign = self._is_foreign(given, axis)
        return matching().matched(
            given, self.row_labels(axis), name, "the values", is_foreign=is_foreign
        )

    def _is_foreign(self, given: Any, axis: int) -> bool:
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
            keys.append(Key.read(self.along_rows(labels, "groups", axis), name_of(labels, each)))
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
        each = self.for_each_column(given, "weights", None, axes[-1])
        return [weighted(*pair, axes) for pair in zip(self.columns, each, strict=True)]

    def as_series_along(self, axis: Any, weights: Any) -> tuple[Container, list[Column], int]:
        """For one axis, a tuple of them, or all: a container, its columns, and their one axis."""
        if axis is not None and not isinstance(axis, tuple | list):
            number = self.axis_of_keys(axis, {"weights": weights})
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
        if is_labelled(given):
            given = self._along_spans(given, name, labels, axis)
        return [given] * max(1, len(self.columns))

    def span_labels(self, labels: Labels | None, axis: Axes) -> tuple[Any, str]:
        """The pandas index of these spans, or of the rows, if they have one; and what it labels."""
        if labels is None or labels.rows is not None:
            index = self.row_labels(axis if isinstance(axis, int) else axis[0])
            is_part = index is not None and labels and labels.shape != index.shape
            return index[as_key(labels.rows)] if is_part else index, "the values"  # type: ignore[union-attr, arg-type]
        if labels.keys:
            return _module_for("pandas").index_of(labels), "the buckets"
        return matching().labels_of(self.bounds), "the ranges"

    def _along_spans(self, given: Any, name: str, labels: Labels | None, axis: Axes) -> Any:
        """A labelled parameter, in the order of the spans' labels and along their axis."""
        index, of = self.span_labels(labels, axis)
        own = matching().labels_of(given)
        if index is None or own is None:
            return given
        later = self._axes_after(axis)
        if later and matching().lies_as_array(own, index if labels and labels.keys else None):
            return given  # along the last axis
        if labels and labels.keys:
            rows = self.span_labels(None, axis)[0]
            matching().require_not_of_rows(own, rows, index, name)
        is_foreign = self._is_foreign(given, 0)
        given = matching().matched(given, index, name, of, is_foreign=is_foreign)
        return read_column(given, name).part((..., *[None] * later)) if later else given

    def _axes_after(self, axis: Axes) -> int:
        """How many axes of the answers follow that of the spans."""
        dimensions = self.columns[0].values.ndim if self.columns else 1
        return dimensions - 1 - axis if isinstance(axis, int) else 0

    def for_ranges(self, *bounds: Any) -> Container:
        """A container that keeps no data alive, for ranges whose bounds may carry labels."""
        container = self._without_data(*bounds)
        labelled = [each for each in bounds if is_labelled(each) and np.ndim(each)]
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
        """The same for `agg`."""
        return {
            name: self.wrap(results, statistic, labels, axis)
            for name, (statistic, results) in named.items()
        }

    def wrap_value(self, value: Any) -> Any:
        """One NumPy scalar, with the time zone that NumPy cannot hold."""
        return value


class ZonedTimes(Container):
    """A list of zoned times. NumPy's type has no zone, so the answers are `datetime` objects."""

    def __init__(self, columns: list[Column], zone: tzinfo) -> None:
        super().__init__(columns)
        self._zone = zone

    @property
    def gives_plain_scalars(self) -> bool:
        return False

    def _without_data(self, *bounds: Any) -> Container:
        return ZonedTimes([], self._zone)

    def wrap(self, results: list[Result], statistic: Statistic, labels: Labels, axis: Axes) -> Any:
        return self.wrap_value(results[0].plain())

    def wrap_value(self, value: Any) -> Any:
        return with_zone(value, self._zone)


def unwrap(values: Any, keys: dict[str, Any] | None = None) -> Container:
    """The container for any object that holds values.

    `keys` are the arguments that may name a frame's columns, which are then not its values.
    """
    kind: type = type(values)
    library = library_of(kind)
    if library and (container := _module_for(library).contain(values, keys or {})):
        return container  # type: ignore[no-any-return]
    column = read_values(values)
    are_images = isinstance(values, list | tuple) and values and is_image(values[0])
    if column.unit and not library and not are_images:  # a list of quantities
        return unwrap(column.unit.attach(column.plain()))
    return ZonedTimes([column], column.zone) if column.zone else Container([column])


def described(description: dict[str, Any] | None, zone: tzinfo | None) -> Container:
    """The container that `Container.describe` described, or NumPy's if its library is absent."""
    try:
        module = _module_for(description["library"]) if description else None
    except ImportError:
        module = None
    if module:
        return module.restore(description)  # type: ignore[no-any-return]
    return ZonedTimes([], zone) if zone else Container([])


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


def as_floats(values: Array, gaps: Mask) -> Array:
    """Integers with gaps for xarray, which has no masks: float64 with NaN, unless that rounds."""
    floats = values.astype(FLOAT64)
    if values.itemsize == 8 and floats.size and max(floats.max(), -floats.min()) >= 2**53:
        large = (np.abs(floats) >= 2**53) & ~gaps
        if rounded := [x for x in values[large].tolist() if float(x) != x]:
            raise ValueError(
                f"xarray holds integers beside gaps as float64, which would round {rounded[0]}: "
                "give windows a fill_value, or avoid the gaps, or pass the values' .data"
            )
    np.copyto(floats, np.nan, where=gaps)
    return floats
