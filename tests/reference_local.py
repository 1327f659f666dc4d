"""The slow reference for windows of several dimensions: each window's cells, listed one by one."""

import itertools

import numpy as np

from tests.reference import Span, Spans, padded, plain


def source_of(place, length, edges):
    """The row that a window finds at this place: "none", or "constant" for `cval`."""
    if edges in ("shrink", "valid"):
        return place if 0 <= place < length else "none"
    row = padded(place, length, edges)
    return "constant" if row is None else row


def local(
    values,
    size=None,
    *,
    footprint=None,
    axis=None,
    edges="shrink",
    cval=0,
    min_count=1,
    fill_value=None,
    nan_policy="omit",
):
    values = np.asanyarray(values)
    axes = [each % values.ndim for each in (range(values.ndim) if axis is None else np.ravel(axis))]
    if footprint is None:
        footprint = np.ones(np.broadcast_to(size, len(axes)), bool)
    words = dict(zip(axes, np.broadcast_to(edges, len(axes)).tolist(), strict=True))
    widths = dict(zip(axes, np.shape(footprint), strict=True))

    moves = []
    for cell in np.argwhere(footprint).tolist():
        along = {each: i - widths[each] // 2 for each, i in zip(axes, cell, strict=True)}
        moves.append([along.get(each, 0) for each in range(values.ndim)])
    answered = [
        range(widths[each] // 2, length - (widths[each] - 1) // 2)
        if words.get(each) == "valid"
        else range(length)
        for each, length in enumerate(values.shape)
    ]

    items, spans = plain(values.ravel()), []
    position_of = {cell: i for i, cell in enumerate(np.ndindex(values.shape))}
    for own in itertools.product(*answered):
        entries, own_place = [], None
        for move in sorted(moves):
            own_place = own_place if any(move) else len(entries)
            cell = tuple(
                source_of(own[each] + move[each], length, words.get(each, "shrink"))
                for each, length in enumerate(values.shape)
            )
            if "none" not in cell:
                at = -1 if "constant" in cell else position_of[cell]
                entries.append((plain(cval) if at < 0 else items[at], at))
        value = items[position_of[own]]
        spans.append(Span(entries, values.dtype, min_count, nan_policy, value, own_place))
    each = np.fromiter(spans, object).reshape([len(rows) for rows in answered])
    return Spans(each, values.dtype, fill_value, {"ago": ("ago",)})
