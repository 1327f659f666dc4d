"""The reference's buckets: list the rows of each group, bin or whole series."""

import copy
import math
from dataclasses import replace
from fractions import Fraction
from itertools import count, pairwise
from typing import NamedTuple

import numpy as np

from tests import reference
from tests.reference import OF_A_ROW, Span, Spans, coordinates, gather, objects, plain
from tests.reference_calendar import DAY, HOUR, MINUTE, add_months, instant_of, moved, reading_at

MONDAY = 4 * DAY  # the first of 1970
CLOCK_STEP = 5 * MINUTE  # divides every offset, origin and length of the zoned bins that are tried


def as_seen_by(span, value, row):
    """The span with a row's own value. The rows of one span share its order, median and MAD."""
    if span.values:
        _ = span.centre_and_mad
    seen = copy.copy(span)
    rows = [entry[1] for entry in span.entries]
    seen.own, seen.own_place = value, rows.index(row) if row in rows else None
    return seen


def for_each_row(values, buckets, homes, axis):
    """Each row with its own bucket, which is number `homes[row]` if it has one."""
    lines, each = np.moveaxis(values, axis, -1), np.moveaxis(buckets.each, axis, -1)
    spans = np.empty(lines.shape, object)
    for line in np.ndindex(lines.shape[:-1]):
        for row, value in enumerate(plain(lines[line])):
            span = each[*line, homes[row]] if row in homes else Span([], values.dtype)
            spans[*line, row] = as_seen_by(span, value, row)
    return Spans(np.moveaxis(spans, -1, axis), values.dtype, buckets.fill_value)


def buckets(values, members, key_count, overlap, axis=-1, homes=None, **rules):
    """A span for each of the `members`, which are pairs of a tuple of keys and a list of rows.

    With `homes`, each row instead has the span with that number.
    """
    spans = gather(values, objects(rows for _, rows in members), axis, **rules)
    spans.labels = tuple([key[place] for key, _ in members] for place in range(key_count))
    if overlap:
        spans.refused = {name: (name, "window") for name in OF_A_ROW}
    else:
        spans.by_row = for_each_row(values, spans, homes_of(members), axis)
    if homes is None:
        return spans
    return replace(for_each_row(values, spans, homes, axis), refused=spans.refused)


def homes_of(members):
    return {row: home for home, (_, rows) in enumerate(members) for row in rows}


def count_keys(groups):
    return 0 if groups is None else len(groups) if isinstance(groups, tuple) else 1


def on_merged_axes(values, axis, make):
    """The spans that `make` gives along the last axis, once some axes have been made that one."""
    values = np.asanyarray(values)
    axes = np.arange(values.ndim) if axis is None else np.atleast_1d(axis) % values.ndim
    last = np.arange(-len(axes), 0)
    turned = np.moveaxis(values, axes, last)
    size = math.prod(turned.shape[-len(axes) :])
    spans = make(turned.reshape(*turned.shape[: -len(axes)], size))

    def in_shape(rows):
        return replace(rows, each=np.moveaxis(rows.each.reshape(turned.shape), last, axes))

    if spans.by_row is None:
        return in_shape(spans)
    return replace(
        spans, each=np.moveaxis(spans.each, -1, min(axes)), by_row=in_shape(spans.by_row)
    )


def along(values, axis=-1, *, per_row=False, **rules):
    def whole(lines):
        members = [((), range(lines.shape[-1]))]
        return buckets(
            lines, members, 0, False, homes=homes_of(members) if per_row else None, **rules
        )

    spans = on_merged_axes(values, axis, whole)
    first = 0 if axis is None else min(np.atleast_1d(axis) % np.ndim(values))
    return spans if per_row else replace(spans, each=spans.each.squeeze(first))


def grouped(values, groups, *, window=None, by=None, center=False, per_row=False, axis=-1, **rules):
    if axis is None or isinstance(axis, tuple):
        flat = tuple(map(np.ravel, groups)) if isinstance(groups, tuple) else groups.ravel()
        return on_merged_axes(values, axis, lambda x: grouped(x, flat, per_row=per_row, **rules))
    values = np.asanyarray(values)
    size = values.shape[axis]
    members = sorted(reference.members_of(groups, range(size)).items())
    around = dict(reference.windows(size, 1 if window is None else window, by, None, center=center))
    pooled = [(key, [x for row in rows for x in around[row]]) for key, rows in members]
    homes = homes_of(members) if per_row else None
    return buckets(values, pooled, count_keys(groups), window is not None, axis, homes, **rules)


class Edge(NamedTuple):
    at: object
    reading: object = None
    """In bins of days or months, the local time that it stands for, even if that was skipped."""
    label: object = None
    multiple: object = None
    """Along short decimals, the edge as it is written, and how many bins it is from the origin."""


def even_edges(first, last, every, origin):
    """Edges from before `first` to after `last`, as are those below."""
    low, high = (math.floor((at - origin) / every) for at in (first, last))
    return [Edge(origin + k * every) for k in range(low - 2, high + 3)]


def first_reached(reading, zone):
    """When the local clock first shows the reading, or jumps past it."""
    instant = instant_of(reading, zone)
    while reading_at(instant - CLOCK_STEP, zone) >= reading:
        instant -= CLOCK_STEP
    return instant


def calendar_edges(first, last, every, origin, zone):
    def edge(k):
        reading = add_months(origin, k * every.months) + k * every.fixed
        return Edge(first_reached(reading, zone), reading)

    near = (first - origin) // (every.months * 2_629_746 * 10**9 + every.fixed)  # mean months
    low = next(k for k in count(near, -1) if edge(k).at < first)
    high = next(k for k in count(low) if edge(k).at > last)
    return [edge(k) for k in range(low, high + 1)]


def clock_edges(first, last, every, origin, zone):
    """When the local clock shows a multiple or has jumped past one, either way."""
    low, high = (int(at // CLOCK_STEP * CLOCK_STEP) for at in (first - 3 * every, last + 3 * every))
    instants = range(low - 24 * CLOCK_STEP, high + 24 * CLOCK_STEP, CLOCK_STEP)
    shown = [(instant, reading_at(instant, zone) - origin) for instant in instants]
    return [
        Edge(instant)
        for (_, before), (instant, now) in pairwise(shown)
        if now % every == 0 or now // every != before // every
    ]


def as_written(number):
    """A float of a few digits is the decimal that Python prints for it."""
    text = repr(float(number))
    return Fraction(text) if len(text) < 15 else Fraction(number)


def float_edge(multiple, every, origin, closed):
    """Its label, and where it lies: values at the decimal and at the floats' product are on it."""
    computed = float(origin) + float(multiple) * float(every)
    if max(as_written(each).denominator for each in (every, origin)) > 10**14:
        return Edge(computed)
    label = float(as_written(origin) + multiple * as_written(every))
    return Edge((min if closed == "left" else max)(label, computed), label=label, multiple=multiple)


def edges_around(first, last, every, origin, zone, float_side):
    if float_side:
        low, high = (math.floor((at - origin) / every.fixed) for at in (first, last))
        return [float_edge(k, every.fixed, origin, float_side) for k in range(low - 2, high + 3)]
    if every.months or every.days:
        return calendar_edges(first, last, every, origin, zone)
    if zone and HOUR % every.fixed == 0:
        return clock_edges(first, last, every.fixed, origin, zone)
    return even_edges(first, last, every.fixed, origin)


def window_start(end, window, zone, every, origin, closed):
    if end.multiple is not None and as_written(window.fixed).denominator <= 10**14:
        multiple = end.multiple - as_written(window.fixed) / as_written(every.fixed)
        return float_edge(multiple, every.fixed, origin, closed).at
    if end.label is not None:
        return float(origin) + end.multiple * float(every.fixed) - float(window.fixed)
    if end.reading is None or not (window.months or window.days):
        return moved(end.at, window, -1, zone)
    days = window.days * DAY
    return first_reached(add_months(end.reading, -window.months) - days, zone) + days - window.fixed


def resample(
    values,
    every,
    *,
    by=None,
    window=None,
    groups=None,
    origin=None,
    closed="left",
    label="left",
    empty="drop",
    per_row=False,
    axis=-1,
    **rules,
):
    values, every = np.asanyarray(values), reference.length_of(every)
    at = [0] * values.shape[axis] if by is None else coordinates(by)
    zone, floats = reference.zone_of(by), by is not None and by.dtype.kind == "f"
    keeps_length = zone and not (every.months or every.days or HOUR % every.fixed == 0)
    if origin is None:
        origin = MONDAY if every.units == {"w"} else 0
        if keeps_length:
            placed = (at[row] for rows in reference.members_of(groups, at).values() for row in rows)
            earliest = min(placed, default=0)
            origin -= reading_at(earliest, zone) - earliest
    else:
        (origin,) = coordinates([origin])
        origin = instant_of(origin, zone) if keeps_length else origin

    def holds(start, stop, place):
        return start <= place < stop if closed == "left" else start < place <= stop

    members, homes = [], {}
    for key, rows in sorted(reference.members_of(groups, at).items()):
        places = range(len(rows)) if by is None else [at[row] for row in rows]
        placed = sorted(zip(places, rows, strict=True))
        first, last = min(places), max(places)
        bins = list(pairwise(edges_around(first, last, every, origin, zone, floats and closed)))
        low, high = (
            [holds(left.at, right.at, place) for left, right in bins].index(True)
            for place in (first, last)
        )
        for left, right in bins[low : high + 1]:
            start = (
                left.at
                if window is None
                else window_start(right, reference.length_of(window), zone, every, origin, closed)
            )
            inside = [row for place, row in placed if holds(start, right.at, place)]
            if inside or empty == "keep" or per_row:
                homes |= {row: len(members) for x, row in placed if holds(left.at, right.at, x)}
                edge = left if label == "left" else right
                members.append(((*key, edge.at if edge.label is None else edge.label), inside))
    homes = homes if per_row else None
    return buckets(
        values, members, count_keys(groups) + 1, window is not None, axis, homes, **rules
    )
