"""Polars' expressions and lazy frames: `map_batches` makes the call once there is data.

Polars has to know the type of the answers beforehand. It is what a trial of the same request
gives, on one made-up row or on none.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import polars as pl

from ordstat._adapters.polars.wrap import without_literal
from ordstat._containers.table import picked_names
from ordstat._core.errors import one_for_each_row
from ordstat._inputs.reading import read_column
from ordstat._query.call import AlongCall, BinCall, Call, RangeCall
from ordstat._query.deferred import DeferredQuery, Input, Request, lay_out_on, with_parsed_lengths
from ordstat._query.query import InMemory, Query
from ordstat._spans.coordinates import as_coordinates
from ordstat._spans.ranges.intervals import read_intervals
from ordstat._spans.unclear import looks_daily
from ordstat._spans.windows.options import is_duration
from ordstat._time.durations import may_mean_months


def defer(call: Call, values: Any) -> Query | None:
    if not isinstance(values, pl.Expr | pl.LazyFrame):
        return None
    if isinstance(call, RangeCall):
        raise TypeError(
            f"ranges checks its bounds against the rows, and a Polars {type(values).__name__} "
            "has none yet: collect the frame, and give it or its columns"
        )
    return _on_expression(call, values) if isinstance(values, pl.Expr) else _on_frame(call, values)


def _on_expression(call: Call, values: pl.Expr) -> Query:
    call = call.with_several_keys(lambda each: isinstance(each, str)).with_keys(_as_expression)
    if is_duration(call.length) and call.by is None:
        raise ValueError(
            f"{call.length!r} is a duration, and an expression has no times of its own: "
            "give them as `by`"
        )

    def stand_in(key: pl.Expr, name: str) -> pl.Series:
        is_time = name == "by" and is_duration(call.length)
        title = key.meta.output_name(raise_if_undetermined=False)
        return pl.Series(title, [], pl.Datetime if is_time else pl.Float64)

    trial = call.with_keys(stand_in)
    if isinstance(trial, BinCall):
        trial = replace(trial, origin=None)  # which has to suit the real type of `by`
    layout = lay_out_on(trial, stand_in(values, "values"))
    return DeferredQuery(call, layout, partial(_expression_for, values))


def _expression_for(values: pl.Expr, request: Request) -> pl.Expr:
    request = request.with_parameter(without_literal(request.parameter))
    request, inputs = request.split(values, pl.Expr)
    dtype = None  # Polars makes the trial itself, for each of several columns
    if not values.meta.has_multiple_outputs():
        dtype = pl.dtype_of(pl.map_batches(inputs, partial(_trial, request)))
    answer = partial(_answer_series, request)
    return pl.map_batches(inputs, answer, dtype, returns_scalar=_is_one_span(request))


def _answer_series(request: Request, inputs: Sequence[pl.Series]) -> Any:
    """What Polars calls with the data. Answers that would be a frame are a struct."""
    if isinstance(by := request.call.by, Input):
        _refuse_bins_of_text(request.call, inputs[by.number].dtype)
        request = request._replace(call=_for_one_group(request.call, inputs[by.number]))
    given = request.parameter
    if isinstance(given, Input) and (size := len(inputs[given.number])) != 1:
        if _is_one_span(request):
            raise _layers_unknown(request.parameter_name)
        if size == len(inputs[0]) > 0 and not request.answers_rows:
            raise one_for_each_row(request.parameter_name)
    answers, _ = request.run(inputs, _in_one_row)
    return answers.to_struct(inputs[0].name) if isinstance(answers, pl.DataFrame) else answers


def _for_one_group(call: Call, by: pl.Series) -> Call:
    """Under `over`, `by` is only one group's. Unless it is daily, "1m" is taken as a minute."""
    if not any(map(may_mean_months, call.lengths)):
        return call
    is_daily = looks_daily(as_coordinates(read_column(by, "by")))
    return call if is_daily else with_parsed_lengths(call, may_mean_months)


def _layers_unknown(name: str) -> ValueError:
    return ValueError(
        f"each {name} of `along` makes a column of answers, which Polars has to know beforehand: "
        "give a number or a list in place of the expression, or collect the frame"
    )


def _trial(request: Request, made_up: Sequence[pl.Series]) -> Any:
    """Polars would hide a mistake that is raised here, so that is left to the real call."""
    try:
        return _answer_series(_for_trial(request), [each[:1] for each in made_up])
    except (TypeError, ValueError):
        return pl.Series(made_up[0].name, [None])


def _on_frame(call: Call, frame: pl.LazyFrame) -> Query:
    schema = frame.collect_schema()
    call = call.with_several_keys(schema.__contains__)
    if isinstance(call.by, pl.Expr) or (isinstance(call.by, str) and call.by in schema):
        _refuse_bins_of_text(call, frame.select(call.by).collect_schema().dtypes()[0])
    return DeferredQuery(
        call, lay_out_on(_on_no_rows(call), _empty(frame)), partial(_frame_for, frame)
    )


def _frame_for(frame: pl.LazyFrame, request: Request) -> pl.LazyFrame:
    request = request.with_parameter(without_literal(request.parameter))
    if isinstance(request.parameter, pl.Expr) and _is_one_span(request):
        raise _layers_unknown(request.parameter_name)
    frame = _needed(frame, request)
    trial = _for_trial(request)._replace(call=_on_no_rows(request.call))
    return frame.map_batches(
        partial(_answer_frame, request),
        schema=_answer_frame(trial, _empty(frame)).schema,
        predicate_pushdown=False,
        projection_pushdown=False,
        slice_pushdown=False,
    )


def _needed(frame: pl.LazyFrame, request: Request) -> pl.LazyFrame:
    """The picked columns and the keys, unless an expression may read any of the others."""
    keys = [*request.call.each_key(), request.parameter]
    expressions = [key.meta for key in keys if isinstance(key, pl.Expr)]
    if not request.picks or not all(each.is_column() for each in expressions):
        return frame
    names = {key for key in keys if isinstance(key, str)}.union(picked_names(request.picks[0]))
    names.update(each.output_name() for each in expressions)
    return frame.select(name for name in frame.collect_schema() if name in names)


def _answer_frame(request: Request, frame: pl.DataFrame) -> pl.DataFrame:
    return pl.DataFrame(request.run([frame], _in_one_row)[0])


def _refuse_bins_of_text(call: Call, by: pl.DataType) -> None:
    if isinstance(call, BinCall) and by == pl.String:
        raise TypeError(
            "by must be times or numbers, whose type Polars has to know beforehand, and not text: "
            "convert it with .str.to_datetime()"
        )


def _is_one_span(request: Request) -> bool:
    call = request.call
    return isinstance(call, AlongCall) and not request.answers_rows and not _is_across(call)


def _is_across(call: Call) -> bool:
    """Whether each row of a frame is a span."""
    axes = tuple(call.axis) if isinstance(call.axis, tuple | list) else (call.axis,)
    return axes in ((1,), ("columns",))


def _for_trial(request: Request) -> Request:
    """Of a parameter that has an entry for each span, only the first is kept."""
    given = request.parameter
    if given is None or isinstance(given, Input | pl.Expr) or _is_one_span(request):
        return request
    if isinstance(given, pl.Series | pl.DataFrame):
        return request.with_parameter(given[:1])
    column = read_column(given, request.parameter_name)
    return request.with_parameter(column.part((..., slice(1))) if column.values.ndim else given)


def _in_one_row(backend: InMemory) -> InMemory:
    """One whole series would give a NumPy scalar, so ask for a batch of one range instead."""
    if backend.labels.shape or backend.axis:
        return backend
    length = len(backend.columns[0].values)
    spans = read_intervals([0], [length], length)
    return replace(backend, spans=spans, labels=spans.labels)


def _as_expression(given: Any, name: str) -> pl.Expr:
    if isinstance(given, str):
        return pl.col(given)
    if not isinstance(given, pl.Expr):
        return pl.lit(given if isinstance(given, pl.Series) else pl.Series(given))
    if given.meta.has_multiple_outputs():
        raise ValueError(f"{name}={given} must be one column; for several keys, give a list")
    return given


def _empty(frame: pl.LazyFrame) -> pl.DataFrame:
    return pl.DataFrame(schema=frame.collect_schema())


def _on_no_rows(call: Call) -> Call:
    weights = call.weights
    is_by_column = _is_across(call) and not isinstance(weights, pl.Expr) and np.ndim(weights) == 1
    return call if is_by_column else call.with_keys(_emptied)


def _emptied(key: Any, name: str) -> Any:
    """A key in memory without its rows. A list has to keep the type of its items."""
    if isinstance(key, str | pl.Expr):
        return key
    if name != "weights" and isinstance(key, list | np.ndarray):
        return pl.Series(key, strict=False)[:0]
    return key[:0] if np.ndim(key) else key
