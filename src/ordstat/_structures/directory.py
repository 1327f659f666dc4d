"""Finds the groups of an index by their labels."""

from __future__ import annotations

from typing import Any

import numpy as np

from ordstat._core.column import INT64, Array, Column, Integers
from ordstat._engines import tuning
from ordstat._engines.grouping import count_groups, first_rows, is_sorted
from ordstat._inputs.arguments import shared_shape
from ordstat._inputs.converting import convert, read_like, read_limits
from ordstat._inputs.keys import Key
from ordstat._inputs.reading import in_unit, read_column
from ordstat._spans.row_order import group_numbers
from ordstat._storage import stored


class Directory:
    """The group of each row, and for each key, the label of each group."""

    def __init__(self, numbers: Column, labels: list[Column]) -> None:
        self.numbers, self._labels = numbers, labels
        each = zip(*(_comparable(column, column) for column in labels), strict=True)
        self._number_of = {label: number for number, label in enumerate(each)}
        self._kinds = list(map(_kind_of, labels))

    @classmethod
    def of(cls, keys: list[Key]) -> Directory:
        """Groups are numbered as they first appear, so those that come one by one are in order."""
        groups, sizes = count_groups(group_numbers(keys))
        rows = first_rows(groups, len(sizes) - 1)
        if not is_sorted(rows):
            numbers = np.append(np.argsort(np.argsort(rows)), len(rows)).astype(groups.dtype)
            groups, rows = numbers[groups], np.sort(rows)
        return cls(Column(groups, groups == len(rows)), [key.take(rows).column() for key in keys])

    def find(self, given: Any) -> Integers:
        """The number for each label, or -1. Several keys come as a tuple."""
        is_nested = isinstance(given, tuple) and any(map(np.ndim, given))
        is_several = is_nested or (len(self._labels) > 1 and isinstance(given, tuple | list))
        several = list(given) if is_several else [given]
        if len(several) != len(self._labels):
            raise ValueError(
                f"groups must be a tuple with an entry for each of the {len(self._labels)} keys"
            )
        columns = list(map(_read_labels, several, self._labels, self._kinds))
        shape = shared_shape(**{f"groups[{i}]": each.values for i, each in enumerate(columns)})
        columns = [
            each.map(lambda array: np.broadcast_to(array, shape).ravel()) for each in columns
        ]
        if len(columns[0].values) <= tuning.current.short_series:
            return self._numbers_of(columns).reshape(shape)
        groups, sizes = count_groups(group_numbers([Key(None, each) for each in columns]))
        rows = first_rows(groups, len(sizes) - 1)  # so each distinct label is looked up once
        found = self._numbers_of([each.part(rows) for each in columns])
        return np.append(found, -1)[groups].reshape(shape)

    def _numbers_of(self, columns: list[Column]) -> Integers:
        labels = zip(*map(_comparable, columns, self._labels), strict=True)
        return np.fromiter((self._number_of.get(label, -1) for label in labels), INT64)

    def arrays(self) -> list[Array | None]:
        return [x for column in (self.numbers, *self._labels) for x in (column.values, column.mask)]

    def store(self) -> dict[str, Any]:
        return {
            "numbers": stored.store(self.numbers),
            "labels": list(map(stored.store, self._labels)),
        }

    @classmethod
    def load(cls, state: dict[str, Any]) -> Directory:
        return cls(stored.load_series(state["numbers"]), list(map(stored.load, state["labels"])))


def _read_labels(given: Any, like: Column, kind: str | None) -> Column:
    """Labels to look for among those of one key, which are of this kind."""
    is_narrow = like.values.dtype.char in "ef"
    labels = (
        read_limits(given, like.values.dtype, "groups") if is_narrow else Key.read(given).column()
    )
    asked = _kind_of(labels)
    if kind in ("text", "numbers") and asked and asked != kind:
        raise TypeError(f"groups are {asked}, and those of the index are {kind}")
    if asked == "times" and like.values.dtype == object:
        # Such labels have kept their own types, which reading a period or a time loses.
        items = list(given) if labels.values.ndim else given
        return Column(np.array(items, dtype=object), labels.missing())
    return labels


def _comparable(labels: Column, like: Column) -> list[Any]:
    """Python objects that are equal where labels are; None for those that no group can have."""
    labels = read_column(in_unit(labels, like.measure, "groups"), "groups")
    values, absent = labels.values, labels.missing()
    if like.values.dtype.kind in "mM" and len(like.values):
        values, changed = convert(
            read_like(labels, like.values.dtype, like.measure, "groups"), like.values.dtype
        )
        values, absent = values.astype(INT64), absent | changed
    objects = values.astype(object)
    objects[absent] = None
    return list(objects)


def _kind_of(labels: Column) -> str | None:
    """What all the labels are, or None if there are none, or they are mixed or something else."""
    present = labels.values[~labels.missing()]
    if not present.size:
        return None
    if present.dtype.kind in "biufmM":
        return "times" if present.dtype.kind in "mM" else "numbers"
    is_text = present.dtype.kind == "U" or all(isinstance(label, str) for label in present)
    return "text" if is_text else None
