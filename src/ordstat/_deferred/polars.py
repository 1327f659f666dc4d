"""Polars' expressions and lazy frames: `map_batches` makes the call once there is data.

The type of the answers is what the same call gives on no rows.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial, reduce
from typing import Any

import polars as pl

from ordstat._containers.named import picked_names
from ordstat._deferred.call import Call, Input
from ordstat._deferred.query import Deferred, Question, pick_from
from ordstat._query import Query
from ordstat._spans.intervals import read_intervals
from ordstat._spans.options import is_duration


def defer(call: Call, values: pl.Expr | pl.LazyFrame) -> Any:
    if call.name == "ranges":
        raise TypeError(
            f"ranges checks its bounds against the rows, and a Polars {type(values).__name__} "
            "has none yet: collect the frame, and give it or its columns"
        )
    if isinstance(values, pl.LazyFrame):
        return call.with_keys(_emptied).spans_like(_empty(values), LazyFrameQuery(call, values))
    call = call.with_keys(_as_expression)
    if is_duration(call.length) and call.options.get("by") is None:
        raise ValueError(
            f"{call.length!r} is a duration, and an expression has no times of its own: "
            "give them as `by`"
        )

    def stand_in(key: pl.Expr, name: str) -> pl.Series:
        is_time = name == "by" and is_duration(call.length)
        return pl.Series(_name_of(key), [], pl.Datetime if is_time else pl.Float64)

    untyped = {name: None for name in ("cval", "origin") if name in call.options}
    trial = call.with_keys(stand_in).with_options(**untyped)
    return trial.spans_like(stand_in(values, "values"), ExpressionQuery(call, values))


class ExpressionQuery(Deferred):
    def __init__(self, call: Call, values: pl.Expr) -> None:
        self._call, self._values = call, values

    def ask(self, question: Question) -> pl.Expr:
        inputs = [self._values]

        def note(given: Any, name: str) -> Input:
            inputs.append(_as_expression(given, name))
            return Input(len(inputs) - 1)

        call = self._call.with_keys(note)
        if isinstance(question.parameter, pl.Expr | pl.Series):
            question = question._replace(parameter=note(question.parameter, question.name))
        is_scalar = call.name == "along" and not call.answers_rows(question.method)
        answer = partial(_answer_series, call, question)
        dtype = None  # Polars finds it by a trial, for each of several columns
        if not self._values.meta.has_multiple_outputs():
            dtype = pl.dtype_of(pl.map_batches(inputs, partial(_on_no_rows, answer)))
        return pl.map_batches(inputs, answer, dtype, returns_scalar=is_scalar)


def _answer_series(call: Call, question: Question, inputs: Sequence[pl.Series]) -> pl.Series:
    """What would be a frame is a struct."""
    if isinstance(question.parameter, Input):
        question = question._replace(parameter=inputs[question.parameter.number])
    query = call.with_inputs(inputs).query_on(inputs[0])
    answers = question.put_to(query.changed(_in_one_row))
    return answers.to_struct(inputs[0].name) if isinstance(answers, pl.DataFrame) else answers


def _on_no_rows(answer: Any, inputs: Sequence[pl.Series]) -> Any:
    return answer([each.clear() for each in inputs])


class LazyFrameQuery(Deferred):
    def __init__(self, call: Call, frame: pl.LazyFrame, picks: tuple[Any, ...] = ()) -> None:
        self._call, self._frame, self._picks = call, frame, picks

    def pick(self, names: Any) -> LazyFrameQuery:
        picks = (*self._picks, names)
        reduce(pick_from, picks, self._call.with_keys(_emptied).query_on(_empty(self._frame)))
        return LazyFrameQuery(self._call, self._frame, picks)

    def ask(self, question: Question) -> pl.LazyFrame:
        frame, call = self._needed(question), self._call
        trial = question
        if isinstance(question.parameter, pl.Series | pl.DataFrame):
            trial = question._replace(parameter=question.parameter.clear())
        schema = _answer_frame(call.with_keys(_emptied), self._picks, trial, _empty(frame)).schema
        return frame.map_batches(
            partial(_answer_frame, call, self._picks, question),
            schema=schema,
            predicate_pushdown=False,
            projection_pushdown=False,
            slice_pushdown=False,
        )

    def _needed(self, question: Question) -> pl.LazyFrame:
        """Without the columns that are neither picked nor keys, so that they are not loaded."""
        if not self._picks:
            return self._frame
        keys = [*self._call.all_keys(), question.parameter]
        names = [key for key in keys if isinstance(key, str)] + picked_names(self._picks[0])
        for key in keys:
            if isinstance(key, pl.Expr):
                names += key.meta.root_names() or self._frame.collect_schema().names()
        return self._frame.select(name for name in self._frame.collect_schema() if name in names)


def _answer_frame(
    call: Call, picks: tuple[Any, ...], question: Question, frame: pl.DataFrame
) -> pl.DataFrame:
    query: Any = reduce(pick_from, picks, call.query_on(frame))
    return pl.DataFrame(question.put_to(query.changed(_in_one_row)))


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


def _name_of(expression: pl.Expr) -> str:
    return expression.meta.output_name(raise_if_undetermined=False) or ""


def _empty(frame: pl.LazyFrame) -> pl.DataFrame:
    return pl.DataFrame(schema=frame.collect_schema())


def _emptied(key: Any, name: str) -> Any:
    return key if isinstance(key, str | pl.Expr) else key[:0]
