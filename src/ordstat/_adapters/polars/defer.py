"""Polars' lazy frames, and the way to its expressions. `map_batches` makes the call on the data.

Polars has to know the type of the answers beforehand. It is what a trial of the same request
gives, on one made-up row or on none.
"""

from __future__ import annotations

from functools import partial
from typing import Any

import numpy as np
import polars as pl

from ordstat._adapters.polars.expressions import on_expression
from ordstat._adapters.polars.requests import (
    for_trial,
    in_one_row,
    is_across,
    is_one_span,
    layers_unknown,
    refuse_bins_of_text,
)
from ordstat._adapters.polars.wrap import without_literal
from ordstat._containers.table import picked_names
from ordstat._query.call import Call, RangeCall
from ordstat._query.deferred import DeferredQuery, Request, lay_out_on
from ordstat._query.local_call import LocalCall
from ordstat._query.query import Query


def defer(call: Call, values: Any) -> Query | None:
    if not isinstance(values, pl.Expr | pl.LazyFrame):
        return None
    if isinstance(call, LocalCall):
        raise TypeError(
            f"local needs the shape of its values, and a Polars {type(values).__name__} has none "
            "yet: collect the frame, or use rolling(..., center=True) down its columns"
        )
    if isinstance(call, RangeCall):
        raise TypeError(
            f"ranges checks its bounds against the rows, and a Polars {type(values).__name__} "
            "has none yet: collect the frame, and give it or its columns"
        )
    return on_expression(call, values) if isinstance(values, pl.Expr) else _on_frame(call, values)


def _on_frame(call: Call, frame: pl.LazyFrame) -> Query:
    schema = frame.collect_schema()
    call = call.with_several_keys(schema.__contains__)
    if isinstance(call.by, pl.Expr) or (isinstance(call.by, str) and call.by in schema):
        refuse_bins_of_text(call, frame.select(call.by).collect_schema().dtypes()[0])
    return DeferredQuery(
        call, lay_out_on(_on_no_rows(call), _empty(frame)), partial(_frame_for, frame)
    )


def _frame_for(frame: pl.LazyFrame, request: Request) -> pl.LazyFrame:
    request = request.with_parameter(without_literal(request.parameter))
    if isinstance(request.parameter, pl.Expr) and is_one_span(request):
        raise layers_unknown(request.parameter_name)
    frame = _needed(frame, request)
    trial = for_trial(request)._replace(call=_on_no_rows(request.call))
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
    return pl.DataFrame(request.run([frame], in_one_row)[0])


def _empty(frame: pl.LazyFrame) -> pl.DataFrame:
    return pl.DataFrame(schema=frame.collect_schema())


def _on_no_rows(call: Call) -> Call:
    weights = call.weights
    is_by_column = is_across(call) and not isinstance(weights, pl.Expr) and np.ndim(weights) == 1
    return call if is_by_column else call.with_keys(_emptied)


def _emptied(key: Any, name: str) -> Any:
    """A key in memory without its rows. A list has to keep the type of its items."""
    if isinstance(key, str | pl.Expr):
        return key
    if name != "weights" and isinstance(key, list | np.ndarray):
        return pl.Series(key, strict=False)[:0]
    return key[:0] if np.ndim(key) else key
