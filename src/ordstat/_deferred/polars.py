"""Polars' expressions and lazy frames: `map_batches` makes the call once there is data.

The type of the answers is what a trial of the same call gives, on one made-up row or on none.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
import polars as pl

from ordstat._containers.labelled import one_for_each_row
from ordstat._containers.named import picked_names
from ordstat._containers.polars import without_literal
from ordstat._deferred.call import Call, Input, Request
from ordstat._deferred.query import Deferred, Question
from ordstat._query import Query
from ordstat._spans.coordinates import as_coordinates
from ordstat._spans.intervals import read_intervals
from ordstat._spans.options import is_duration
from ordstat._spans.unclear import looks_daily
from ordstat._values.arguments import LAST, either
from ordstat._values.durations import may_mean_months
from ordstat._values.reading import read_column


def defer(call: Call, values: pl.Expr | pl.LazyFrame) -> Any:
    if call.name == "ranges":
        raise TypeError(
            f"ranges checks its bounds against the rows, and a Polars {type(values).__name__} "
            "has none yet: collect the frame, and give it or its columns"
        )
    if isinstance(values, pl.LazyFrame):
        call = call.with_several_keys(values.collect_schema().__contains__)
        by = call.options.get("by")
        if isinstance(by, pl.Expr) or (isinstance(by, str) and by in values.collect_schema()):
            _refuse_bins_of_text(call, values.select(by).collect_schema().dtypes()[0])
        return _on_no_rows(call).spans_like(_empty(values), LazyFrameQuery(call, values))
    call = call.with_several_keys(lambda each: isinstance(each, str)).with_keys(_as_expression)
    if is_duration(call.length) and call.options.get("by") is None:
        raise ValueError(
            f"{call.length!r} is a duration, and an expression has no times of its own: "
            "give them as `by`"
        )

    def stand_in(key: pl.Expr, name: str) -> pl.Series:
        is_time = name == "by" and is_duration(call.length)
        title = key.meta.output_name(raise_if_undetermined=False)
        return pl.Series(title, [], pl.Datetime if is_time else pl.Float64)

    trial = call.with_keys(stand_in).without("cval", "origin")  # which have to suit the types
    return trial.spans_like(stand_in(values, "values"), ExpressionQuery(call, values))


class ExpressionQuery(Deferred):
    def __init__(self, call: Call, values: pl.Expr) -> None:
        self._call, self._values = call, values

    def ask(self, question: Question) -> pl.Expr:
        question = question._replace(parameter=without_literal(question.parameter))
        request, inputs = Request(self._call, (), question).split(self._values, pl.Expr)
        dtype = None  # Polars makes the trial itself, for each of several columns
        if not self._values.meta.has_multiple_outputs():
            dtype = pl.dtype_of(pl.map_batches(inputs, partial(_trial, request)))
        answer = partial(_answer_series, request)
        return pl.map_batches(inputs, answer, dtype, returns_scalar=_is_one_span(request))


def _answer_series(request: Request, inputs: Sequence[pl.Series]) -> Any:
    """What would be a frame is a struct."""
    if isinstance(by := request.call.options.get("by"), Input):
        _refuse_bins_of_text(request.call, inputs[by.number].dtype)
        request = request._replace(call=_for_one_group(request.call, inputs[by.number]))
    given = request.question.parameter
    if isinstance(given, Input) and (size := len(inputs[given.number])) != 1:
        if _is_one_span(request):
            raise _layers_unknown(request.question.name)
        if size == len(inputs[0]) > 0 and not request.call.answers_rows(request.question.method):
            raise one_for_each_row(request.question.name)
    answers, _ = request.answer(inputs, _in_one_row)
    return answers.to_struct(inputs[0].name) if isinstance(answers, pl.DataFrame) else answers


def _for_one_group(call: Call, by: pl.Series) -> Call:
    """Under `over` these are one group's times. That they are sparse says nothing of the others."""
    if not any(map(may_mean_months, call.lengths)):
        return call
    is_daily = looks_daily(as_coordinates(read_column(by, "by")))
    return call if is_daily else call.taking_as_clear(may_mean_months)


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


class LazyFrameQuery(Deferred):
    def __init__(self, call: Call, frame: pl.LazyFrame, picks: tuple[Any, ...] = ()) -> None:
        self._call, self._frame, self._picks = call, frame, picks

    def pick(self, names: Any) -> LazyFrameQuery:
        picks = (*self._picks, names)
        _on_no_rows(self._call).query_on(_empty(self._frame), picks)
        return LazyFrameQuery(self._call, self._frame, picks)

    def ask(self, question: Question) -> pl.LazyFrame:
        question = question._replace(parameter=without_literal(question.parameter))
        request, frame = Request(self._call, self._picks, question), self._needed(question)
        if isinstance(question.parameter, pl.Expr) and _is_one_span(request):
            raise _layers_unknown(question.name)
        trial = _for_trial(request)._replace(call=_on_no_rows(self._call))
        return frame.map_batches(
            partial(_answer_frame, request),
            schema=_answer_frame(trial, _empty(frame)).schema,
            predicate_pushdown=False,
            projection_pushdown=False,
            slice_pushdown=False,
        )

    def _needed(self, question: Question) -> pl.LazyFrame:
        """The picked columns and the keys, unless an expression may read any of the others."""
        keys = [*self._call.all_keys(), question.parameter]
        expressions = [key.meta for key in keys if isinstance(key, pl.Expr)]
        if not self._picks or not all(each.is_column() for each in expressions):
            return self._frame
        names = [key for key in keys if isinstance(key, str)] + picked_names(self._picks[0])
        names += [each.output_name() for each in expressions]
        return self._frame.select(name for name in self._frame.collect_schema() if name in names)


def _answer_frame(request: Request, frame: pl.DataFrame) -> pl.DataFrame:
    return pl.DataFrame(request.answer([frame], _in_one_row)[0])


def _refuse_bins_of_text(call: Call, by: pl.DataType) -> None:
    if call.name == "resample" and by == pl.String:
        raise TypeError(
            "by must be times or numbers, whose type Polars has to know beforehand, and not text: "
            "convert it with .str.to_datetime()"
        )


def _is_one_span(request: Request) -> bool:
    call = request.call
    is_whole = call.name == "along" and not call.answers_rows(request.question.method)
    return is_whole and not _is_across(call)


def _is_across(call: Call) -> bool:
    """Whether each row of a frame is a span."""
    axis = either(call.options.get("axis", LAST), call.options.get("dim"))
    return (tuple(axis) if isinstance(axis, tuple | list) else (axis,)) in ((1,), ("columns",))


def _for_trial(request: Request) -> Request:
    """Of a parameter that has an entry for each span, only the first is kept."""
    given = request.question.parameter
    if isinstance(given, pl.Series | pl.DataFrame) and not _is_one_span(request):
        given = given[:1]
    elif not isinstance(given, Input | pl.Expr) and not _is_one_span(request):
        column = read_column(given, request.question.name)
        given = column.part((..., slice(1))) if column.values.ndim else given
    return request._replace(question=request.question._replace(parameter=given))


def _in_one_row(query: Query) -> Query:
    """One whole series would give a NumPy scalar, so ask for a batch of one range instead."""
    shape = query.columns[0].values.shape
    if query.labels.shape or len(shape) > 1:
        return query
    return query._replace(spans=read_intervals([0], shape, shape[0]))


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
    weights: Any = call.options.get("weights")
    is_by_column = _is_across(call) and not isinstance(weights, pl.Expr) and np.ndim(weights) == 1
    return call if is_by_column else call.with_keys(_emptied)


def _emptied(key: Any, name: str) -> Any:
    """A key in memory without its rows. A list has to keep the type of its items."""
    if isinstance(key, str | pl.Expr):
        return key
    if name != "weights" and isinstance(key, list | np.ndarray):
        return pl.Series(key, strict=False)[:0]
    return key[:0] if np.ndim(key) else key
