"""One number for each row's keys, which is equal where they all are."""

from __future__ import annotations

import numpy as np

from ordstat._adapters import adapter_for
from ordstat._core.column import INT64, Array, Column, Integers
from ordstat._engines import native
from ordstat._engines.grouping import count_groups, numbered
from ordstat._engines.sorting import in_pieces
from ordstat._inputs.keys import Key


def group_numbers(keys: list[Key], *, in_order: bool = False) -> Column:
    """Missing where any key is. If `in_order`, they are ordered by the first key, and so on."""
    numbers = _numbers_of(keys[0], in_order)
    for key in keys[1:]:
        (major, majors), (minor, minors) = map(count_groups, (numbers, _numbers_of(key, in_order)))
        missing = None
        if majors[-1] or minors[-1]:
            missing = (major == len(majors) - 1) | (minor == len(minors) - 1)
        both = major if len(majors) * len(minors) < 2**32 else major.astype(INT64)
        both *= len(minors)
        both += minor
        numbers = Column(both, missing)
    return numbers


def _numbers_of(key: Key, in_order: bool) -> Column:
    if not isinstance(key.labels, Column) or key.labels.values.dtype.kind not in "biufmM":
        native.require_length(key.shape[0], "groups that have to be numbered")
    own = adapter_for(key.labels).keys
    numbers = own.number_labels(key.labels, numbered) if own else None
    if numbers is None:
        labels = key.column()
        if (numbers := as_numbers(labels)) is labels:
            return labels
    if not in_order:
        return numbers
    mask = numbers.mask
    groups, sizes = count_groups(numbers)
    del numbers
    ranks = np.append(key.take(a_row_of_each(groups, len(sizes) - 1)).ranks(), 0)
    for piece in in_pieces(len(groups)):
        groups[piece] = ranks.take(groups[piece])
    return Column(groups, mask)


def a_row_of_each(groups: Array, count: int) -> Integers:
    """For the first so many groups. One more may have the rows that are in none."""
    rows = np.empty(count + 1, INT64)
    rows.fill(-1)
    for piece in in_pieces(len(groups)):
        if piece.start and count < piece.stop - piece.start and rows[:count].min(initial=0) >= 0:
            break
        rows.put(groups[piece], np.arange(piece.start, piece.stop))
    return rows[:count]


def as_numbers(labels: Column) -> Column:
    """Numbers and times as they are, and other labels counted in order of first appearance."""
    values = labels.values
    if values.dtype.kind in "biufmM" and values.itemsize <= 8:
        return labels
    if values.dtype.kind in "SU" and values.itemsize:
        return Column(numbered(values)[0], labels.mask)
    heads = np.flatnonzero(np.concatenate([[True], values[1:] != values[:-1]])[: len(values)])
    names = values[heads].tolist()
    try:
        numbers = {name: number for number, name in enumerate(dict.fromkeys(names))}
    except TypeError as error:
        raise TypeError(f"groups must be labels that can be hashed: {error}") from None
    codes = np.fromiter(map(numbers.__getitem__, names), np.int64, len(names))
    return Column(np.repeat(codes, np.diff(heads, append=len(values))), labels.mask)
