"""A request on the data that Polars has handed over, or has made up: one series or one frame."""

from __future__ import annotations

import pickle
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import polars as pl

from ordstat._core.errors import one_for_each_row
from ordstat._inputs.reading import read_column
from ordstat._query.call import AlongCall, BinCall, Call
from ordstat._query.deferred import Input, Request, with_parsed_lengths
from ordstat._query.query import InMemory
from ordstat._spans.buckets.bucket_set import one_bucket
from ordstat._spans.coordinates import as_coordinates
from ordstat._spans.unclear import looks_daily
from ordstat._time.durations import may_mean_months

_TRIALS: dict[tuple[Any, ...], pl.Series] = {}
"""The answers of recent trials, by the pickle of the request and the inputs' names and types."""
_MOST_TRIALS, _LONGEST_PICKLE = 256, 4096


def answer_series(request: Request, inputs: Sequence[pl.Series]) -> pl.Series:
    """The answers of an expression for one group, or for the whole column."""
    if isinstance(by := request.call.by, Input):
        refuse_bins_of_text(request.call, inputs[by.number].dtype)
        request = request._replace(call=_for_one_group(request.call, inputs[by.number]))
    given = request.parameter
    if isinstance(given, Input) and (size := len(inputs[given.number])) != 1:
        if is_one_span(request):
            raise layers_unknown(request.parameter_name)
        if size == len(inputs[0]) > 0 and not request.answers_rows:
            raise one_for_each_row(request.parameter_name)
    answers, labels = request.run(inputs, in_one_row)
    if isinstance(given, Input) and isinstance(answers, pl.DataFrame) and labels.rows is not None:
        raise ValueError(
            f"{request.parameter_name} has {len(inputs[given.number])} entries for one window: "
            "an expression has to give one for each window, or one for all"
        )
    return as_series(answers, inputs[0].name)


def as_series(answers: pl.Series | pl.DataFrame, name: str) -> pl.Series:
    """Answers that would be a frame are a struct."""
    return answers.to_struct(name) if isinstance(answers, pl.DataFrame) else answers


def _for_one_group(call: Call, by: pl.Series) -> Call:
    """Under `over`, `by` is only one group's. Unless it is daily, "1m" is taken as a minute."""
    if not any(map(may_mean_months, call.lengths)):
        return call
    is_daily = looks_daily(as_coordinates(read_column(by, "by")))
    return call if is_daily else with_parsed_lengths(call, may_mean_months)


def layers_unknown(name: str) -> ValueError:
    return ValueError(
        f"each {name} of `along` makes a column of answers, which Polars has to know beforehand: "
        "give a number or a list in place of the expression, or collect the frame"
    )


def refuse_bins_of_text(call: Call, by: pl.DataType) -> None:
    if isinstance(call, BinCall) and by == pl.String:
        raise TypeError(
            "by must be times or numbers, whose type Polars has to know beforehand, and not text: "
            "convert it with .str.to_datetime()"
        )


def is_one_span(request: Request) -> bool:
    call = request.call
    return isinstance(call, AlongCall) and not request.answers_rows and not is_across(call)


def is_across(call: Call) -> bool:
    """Whether each row of a frame is a span."""
    axes = tuple(call.axis) if isinstance(call.axis, tuple | list) else (call.axis,)
    return axes in ((1,), ("columns",))


def trial_answer(request: Request, made_up: Sequence[pl.Series], **_: Any) -> pl.Series:
    """An answer of the right type, from rows that Polars has made up."""
    try:
        request = for_trial(request)
        pickled = pickle.dumps(request)
    except Exception:  # an argument of the caller's can refuse in any way
        return _tried(request, made_up)
    key = pickled, *((each.name, each.dtype) for each in made_up)
    if (found := _TRIALS.get(key)) is None:
        found = _tried(request, made_up)
        if len(_TRIALS) >= _MOST_TRIALS:
            _TRIALS.clear()
        if len(pickled) <= _LONGEST_PICKLE:
            _TRIALS[key] = found
    return found


def _tried(request: Request, made_up: Sequence[pl.Series]) -> pl.Series:
    """Polars would hide a mistake that is raised here, so that is left to the real call."""
    try:
        return answer_series(request, [each.head(1) for each in made_up])
    except (TypeError, ValueError):
        return pl.Series(made_up[0].name, [None])


def for_trial(request: Request) -> Request:
    """Of a parameter that has an entry for each span, only the first is kept."""
    given = request.parameter
    if given is None or isinstance(given, Input | pl.Expr) or is_one_span(request):
        return request
    if isinstance(given, pl.Series | pl.DataFrame):
        return request.with_parameter(given[:1])
    column = read_column(given, request.parameter_name)
    return request.with_parameter(column.part((..., slice(1))) if column.values.ndim else given)


def in_one_row(backend: InMemory) -> InMemory:
    """One whole series would give a NumPy scalar, so ask for a row of one bucket instead."""
    if backend.labels.shape or backend.axis:
        return backend
    spans = one_bucket(len(backend.columns[0].values)).spans
    return replace(backend, spans=spans, labels=spans.labels)
