"""Keys: the labels that put rows in groups, and that then label the groups' answers."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from ordstat._adapters import adapter_for
from ordstat._core.column import Column, Integers
from ordstat._inputs.reading import read_column, refuse_lazy


def names_of(keys: list[Key]) -> Any:
    """Some keys as a `repr` shows them. One without a name is an ellipsis."""
    names = [_UNNAMED if key.name is None else key.name for key in keys]
    return names if len(names) > 1 else names[0] if names else None


class _Labels:
    def __repr__(self) -> str:
        return "[...]"


_UNNAMED = _Labels()


class Key(NamedTuple):
    name: Any
    labels: Any
    """A `Column`, or another library's column, which alone can keep its exact type."""

    @classmethod
    def read(cls, given: Any, name: Any = None) -> Key:
        if type(given) is np.ndarray:
            return cls(name, read_column(given, "groups"))
        refuse_lazy(given, "groups")
        if (
            callable(given)
            or isinstance(given, Mapping)
            or type(given).__name__.endswith("Grouper")
        ):
            raise TypeError(
                f"groups must be labels or names, not a {type(given).__name__}: give the label of "
                "each row, or for bins of time use `resample`"
            )
        labels = adapter_for(given).keep_labels(given)
        return cls(name, read_column(given, "groups") if labels is None else labels)

    @property
    def shape(self) -> tuple[int, ...]:
        labels = self.labels
        return labels.values.shape if isinstance(labels, Column) else (len(labels),)

    def column(self) -> Column:
        return read_column(self.labels, "groups")

    def take(self, rows: Integers) -> Key:
        own = adapter_for(self.labels).key_labels
        return Key(self.name, own.take_labels(self.labels, rows) if own else self.labels.part(rows))

    def ranks(self) -> Integers:
        """Numbers from 0 in the order of the labels, which have to be distinct and present."""
        try:
            if own := adapter_for(self.labels).key_labels:
                return own.rank_labels(self.labels)
            return np.argsort(np.argsort(self.labels.values))
        except TypeError as error:
            raise TypeError(f"groups must be labels that can be sorted: {error}") from None
