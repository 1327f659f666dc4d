"""Answers `along` or `rolling` for many groups at once. Each input has one list for each group.

The answers and the errors are those of one call for each group. Where a single call might differ
from that, or raises, the groups are answered one by one.
"""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from itertools import accumulate
from typing import Any

import numpy as np
import polars as pl

from ordstat._adapters.polars.requests import answer_series, as_series, is_one_span
from ordstat._containers.container import unwrap
from ordstat._core.column import Integers
from ordstat._inputs.reading import read_column
from ordstat._query.call import Call, WindowCall
from ordstat._query.deferred import Input, Request, one_answer, with_parsed_lengths
from ordstat._query.end_to_end import EndToEnd, lay_out_each, offsets_of_answers
from ordstat._query.query import backend_for
from ordstat._spans.unclear import FEWEST_DAILY, looks_daily, may_be_unclear
from ordstat._spans.windows.edges import MAX_PADDING, PADDED
from ordstat._time.durations import may_mean_months

_MOST_KNOWN = 32
_SHORTEST_DAY = np.timedelta64(23, "h")


class _OneByOneError(ValueError):
    """One call on all the groups might not give what each would get alone."""


def answer_lists(
    request: Request, lists: Sequence[pl.Series], return_dtype: Any = None
) -> pl.Series:
    """What Polars calls with the data. Gives one answer, or a list of them, for each group."""
    counts, is_scalar = set(map(len, lists)), is_one_span(request)
    if 0 in counts:
        if len(lists) == 1:  # without a group, Polars would call a function of one input on no rows
            answer_series(request, [lists[0].explode(empty_as_null=False)])
        return pl.Series(lists[0].name, [], return_dtype)
    if counts == {1}:
        answers = _answer_group(request, lists, 0)
        return answers if is_scalar else _as_one_list(answers)
    found = None
    with suppress(TypeError, ValueError):  # the first group that is at fault raises its own below
        found = _answer_together(request, lists)
    if found is None:
        each = [_answer_group(request, lists, group) for group in range(max(counts))]
        found = pl.concat(each, rechunk=True), np.array([0, *accumulate(map(len, each))])
    return found[0] if is_scalar else _as_lists(*found)


def answer_lists_of_any_type(
    request: Request, known: dict[Any, pl.Series], lists: Sequence[pl.Series], **options: Any
) -> pl.Series:
    """For an expression of several columns, whose types Polars finds by a call for each.

    It makes up the same two rows for all the columns of a type, so their answers are kept.
    """
    first, *others = lists
    rows = [first[0], first[1]] if len(first) == 2 and not others else []
    if list(map(len, rows)) != [1, 1] or not rows[0].dtype.is_numeric():
        return answer_lists(request, lists, **options)
    key = rows[0].dtype, repr(rows[0][0]), repr(rows[1][0])
    if (found := known.get(key)) is None:
        found = answer_lists(request, lists, **options)
        if len(known) < _MOST_KNOWN:
            known[key] = found
    return found.alias(first.name)


def _answer_group(request: Request, lists: Sequence[pl.Series], group: int) -> pl.Series:
    """A literal has one list for all the groups."""
    return answer_series(request, [x[group if len(x) > 1 else 0].alias(x.name) for x in lists])


def _answer_together(request: Request, lists: Sequence[pl.Series]) -> tuple[pl.Series, Integers]:
    """The answers of all the groups end to end, and their offsets."""
    inputs = [each.explode(empty_as_null=False) for each in lists]
    sizes = [each.list.len().to_numpy() for each in lists]
    offsets = np.concatenate([[0], sizes[0].cumsum(dtype=np.int64)])
    keys = [key.number for key in request.call.each_key()]
    _require(len(inputs[0]) > 0 and len(lists[0]) > 1)
    _require(all(np.array_equal(sizes[key], sizes[0]) for key in keys))
    call, _, question = request.with_inputs(inputs)
    numbers = (inputs[0], call.by, call.weights)
    _require(all(each is None or _is_read_by_type(each) for each in numbers))

    layout = lay_out_each(_for_all_groups(call, offsets), unwrap(inputs[0]), offsets)
    backend = backend_for(call, layout, question)
    ends = offsets_of_answers(backend.labels, offsets)
    if isinstance(given := request.parameter, Input):
        request = request.with_parameter(
            _for_spans(inputs[given.number], sizes[given.number], ends)
        )
    elif given is not None:
        request = request.with_parameter(_for_layers(given, is_one_span(request)))
    answers = one_answer(EndToEnd(backend, offsets, ends), request.question)
    return as_series(answers, lists[0].name), ends


def _require(is_the_same: bool) -> None:
    if not is_the_same:
        raise _OneByOneError


def _is_read_by_type(series: pl.Series) -> bool:
    """How text, decimals and integers of 128 bits are read depends on their values."""
    dtype = series.dtype
    is_narrow = dtype.is_integer() and dtype not in (pl.Int128, pl.UInt128)
    return is_narrow or dtype.is_float() or dtype in (pl.Boolean, pl.Date, pl.Datetime, pl.Duration)


def _for_all_groups(call: Call, offsets: Integers) -> Call:
    """Some windows are refused on one group's rows, though they would do for all together."""
    if not isinstance(call, WindowCall):
        return call
    _require(call.edges not in PADDED or sum(map(abs, call.lengths)) < MAX_PADDING)
    if not may_be_unclear(call.lengths):
        return call
    call = with_parsed_lengths(call, may_mean_months)
    _require(not may_be_unclear(call.lengths) and not _has_daily_group(call.by, offsets))
    return call


def _has_daily_group(by: pl.Series, offsets: Integers) -> bool:
    """Whether a group may refuse "1m". None does that has two neighbours less than a day apart."""
    times = read_column(by, "by")
    steps = np.abs(np.diff(times.values))
    is_close = np.zeros(len(by) + 1, bool)
    is_close[1:-1] = (steps > np.timedelta64(0, "h")) & (steps < _SHORTEST_DAY)
    is_close[offsets] = False
    has_close = np.logical_or.reduceat(is_close, offsets[:-1])
    doubtful = np.flatnonzero(~has_close & (np.diff(offsets) >= FEWEST_DAILY))
    return any(looks_daily(times.part(slice(*offsets[i : i + 2]))) for i in doubtful)


def _for_spans(given: pl.Series, sizes: Integers, ends: Integers) -> pl.Series:
    """A parameter that was an expression. It has one entry for each span, or for each group."""
    _require(_is_read_by_type(given))
    spans = np.diff(ends)
    if np.array_equal(sizes, spans):
        return given
    _require(bool((sizes == 1).all()))
    if len(sizes) == 1:
        return given
    _require(bool(spans.all()) or not given.has_nulls())  # a null k raises even without a span
    return given.gather(np.arange(len(sizes)).repeat(spans))


def _for_layers(given: Any, has_one_span: bool) -> Any:
    """A parameter that is the same for all groups. Its entries must not be dealt out to them."""
    shape = read_column(given, "parameter").values.shape
    _require(not shape or type(given) in (list, tuple, range, np.ndarray))
    if shape[-1:] in ((), (1,)):
        return given
    _require(has_one_span and len(shape) == 1 and shape[0] > 0)
    return given[:, None] if isinstance(given, np.ndarray) else [[each] for each in given]


def _as_one_list(answers: pl.Series) -> pl.Series:
    """Reshaping takes a tenth of the time of `implode`, but needs some rows."""
    if answers.is_empty():
        return answers.implode()
    return answers.reshape((1, len(answers))).cast(pl.List(answers.dtype))


def _as_lists(answers: pl.Series, offsets: Integers) -> pl.Series:
    """Polars makes no lists from offsets, so the answers replace the numbers of their rows."""

    def at(rows: pl.Series) -> pl.Series:
        return answers if len(rows) == len(answers) else answers.gather(rows)

    rows = pl.int_ranges(pl.Series(offsets[:-1]), pl.Series(offsets[1:]), eager=True)
    return rows.list.eval(pl.element().map_batches(at, answers.dtype, is_elementwise=True))
