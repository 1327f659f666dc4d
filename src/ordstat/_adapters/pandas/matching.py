"""Arguments that have labels are matched by them: to the rows, the buckets or one another.

All labels are held as pandas' indexes, so xarray's adapter builds on this module too.
"""

from __future__ import annotations

import textwrap
from typing import Any

import numpy as np
import pandas as pd

from ordstat._adapters.pandas.wrap import index_of
from ordstat._containers.container import Axes, Container
from ordstat._core.column import Integers
from ordstat._core.errors import one_for_each_row, unmatched
from ordstat._inputs.reading import read_column
from ordstat._spans.span_set import Labels, as_key


def labels_of(given: Any) -> Any:
    """The index of a Series or a frame, or of a DataArray with one dimension, or else None."""
    if isinstance(given, pd.Series | pd.DataFrame):
        return given.index
    is_one_dimension = hasattr(type(given), "variable") and given.ndim == 1
    return given.indexes.get(given.dims[0]) if is_one_dimension else None


def is_numbered(labels: Any) -> bool:
    """Whether an index is the one that pandas gives to data that came without labels."""
    return isinstance(labels, pd.RangeIndex) and (labels.start, labels.step) == (0, 1)


def matched(given: Any, wanted: Any, name: str, of: str, *, is_foreign: bool = False) -> Any:
    """An argument's entries for the wanted labels, in their order, if both have labels.

    `of` says what those label. If they `is_foreign`, so of another library or dimension, an
    argument that is merely numbered and has none of them is matched by position.
    """
    own = labels_of(given)
    if own is None or wanted is None:
        return given
    wanted = pd.Index(wanted) if isinstance(wanted, list) else wanted
    if is_foreign and is_numbered(own) and (_look_up(wanted, own) < 0).all():
        return given
    rows = rows_for(wanted, own, name, of)
    if rows is None:
        return given
    return given.iloc[rows] if isinstance(given, pd.Series | pd.DataFrame) else given[rows]


def span_labels(container: Container, labels: Labels | None, axis: Axes) -> tuple[Any, str]:
    """The index of these spans, or of the rows, if they have one; and words for what it labels."""
    if labels is not None and labels.keys and labels.rows is None:
        return index_of(labels), "the buckets"
    if labels is not None and labels.rows is None:
        return labels_of(container.bounds), "the ranges"
    index = container.row_labels(axis if isinstance(axis, int) else axis[0])
    if index is not None and labels and labels.rows is not None and labels.shape != index.shape:
        index = index[as_key(labels.rows)]
    return index, "the values"


def matched_to_spans(
    container: Container, given: Any, name: str, labels: Labels | None, axis: Axes
) -> Any:
    """A parameter in the order of the spans' labels, and along their axis."""
    (index, of), own = span_labels(container, labels, axis), labels_of(given)
    if index is None or own is None:
        return given
    later, is_for_buckets = container.axes_after(axis), labels and labels.keys
    if later and lies_as_array(own, index if is_for_buckets else None):
        return given  # along the last axis
    if is_for_buckets:
        require_not_of_rows(own, span_labels(container, None, axis)[0], index, name)
    given = matched(given, index, name, of, is_foreign=container.is_foreign(given, 0))
    return read_column(given, name).part((..., *[None] * later)) if later else given


def matched_together(arguments: dict[str, Any]) -> dict[str, Any]:
    """Each argument matched to the first that has labels."""
    labelled = [name for name, each in arguments.items() if labels_of(each) is not None]
    if not labelled:
        return {}
    first = arguments[labelled[0]]
    return {
        name: matched(
            each, labels_of(first), name, labelled[0], is_foreign=type(each) is not type(first)
        )
        for name, each in arguments.items()
    }


def rows_for(wanted: Any, own: Any, name: str, of: str) -> Integers | None:
    """Where each wanted label is among an argument's own, or None if the two are equal."""
    own = _with_levels_of(wanted, own)
    if are_equal(wanted, own):
        return None
    for labels, whose in ((own, name), (wanted, of)):
        if not labels.is_unique:
            twice = _first(labels[labels.duplicated()])
            raise unmatched(name, of, f"the label {twice} repeats in {whose}")
    rows = _look_up(wanted, own)
    if len(rows) and rows.min() < 0:
        raise unmatched(name, of, f"it lacks the label {_first(wanted[rows < 0])}")
    return rows


def require_not_of_rows(own: Any, rows: Any, buckets: Any, name: str) -> None:
    """Refuse an argument for buckets that has the rows' labels, which may include the buckets'."""
    if rows is not None and len(own) > len(buckets) and are_equal(own, rows):
        raise one_for_each_row(name)


def lies_as_array(own: Any, wanted: Any) -> bool:
    """Whether an argument is merely numbered, and not by just the labels that are wanted."""
    return is_numbered(own) and not (
        wanted is not None and len(wanted) == len(own) and covers(own, wanted)
    )


def covers(own: Any, wanted: Any) -> bool:
    """Whether an argument's labels include all the wanted ones."""
    return are_equal(wanted, own) or bool((_look_up(wanted, own.unique()) >= 0).all())


def are_equal(one: Any, other: Any) -> bool:
    """Whether two indexes have the same labels in the same order, whatever their type or zone."""
    if len(one) != len(other):
        return False
    one, other = _comparable(one, other)
    if one.equals(other):
        return True
    return bool(one.dtype != other.dtype and one.astype(object).equals(other.astype(object)))


def _comparable(one: Any, other: Any) -> tuple[Any, Any]:
    """Dates beside times as times, since pandas warns if it has to convert them itself."""
    kinds = {one.dtype.kind, other.dtype.kind}
    if kinds == {"M", "O"} and "date" in (one.inferred_type, other.inferred_type):
        return pd.DatetimeIndex(one), pd.DatetimeIndex(other)
    return one, other


def _first(labels: Any) -> str:
    return textwrap.shorten(repr(labels[:1].tolist()[0]), 100)


def _with_levels_of(wanted: Any, own: Any) -> Any:
    """An index with the levels that both name in the same places, and the others in their order."""
    names, own_names = list(wanted.names), list(own.names)
    if len(names) != len(own_names) or names == own_names or len(names) == 1:
        return own
    shared = [x for x in names if x is not None and names.count(x) == own_names.count(x) == 1]
    others = (i for i, name in enumerate(own_names) if name not in shared)
    order = [own_names.index(name) if name in shared else next(others) for name in names]
    return pd.MultiIndex.from_arrays(
        [*map(own.set_names([None] * len(names)).get_level_values, order)]
    )


def _look_up(wanted: Any, own: Any) -> Integers:
    """-1 where a label is not among the distinct `own`. A point is not its interval's label."""
    are_intervals = (isinstance(each, pd.IntervalIndex) for each in (wanted, own))
    if wanted.nlevels != own.nlevels or any(are_intervals):
        wanted, own = (
            pd.Index(x.tolist(), dtype=object, tupleize_cols=False) for x in (wanted, own)
        )
    wanted, own = _comparable(wanted, own)
    return np.asarray(own.get_indexer(wanted), np.int64)
