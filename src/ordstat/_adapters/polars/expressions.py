"""Builds the expression that answers a request.

Within groups, Polars calls the function of `map_batches` once for each group. So where it can, the
expression gathers each input into lists with `implode`, and maps those as elements. The function
then gets many groups at once, and outside groups one list that shares the column's memory.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache, partial
from threading import Lock
from typing import Any

import numpy as np
import polars as pl

from ordstat._adapters.polars.lists import answer_lists, answer_lists_of_any_type
from ordstat._adapters.polars.requests import answer_series, is_one_span, trial_answer
from ordstat._adapters.polars.wrap import without_literal
from ordstat._containers.container import Several
from ordstat._inputs.reading import read_column
from ordstat._query.call import AlongCall, BinCall, Call, Layout, WindowCall
from ordstat._query.deferred import DeferredQuery, Request, lay_out_on
from ordstat._query.query import Query
from ordstat._spans.windows.options import is_duration

IMPLODES_SOUNDLY = tuple(map(int, pl.__version__.split(".")[:2])) >= (1, 44)
"""1.44 is the oldest that was checked. 1.34 refuses some lists, and misplaces some under `over`."""
_NUMBERING = Lock()


def on_expression(call: Call, values: pl.Expr) -> Query:
    layout = None
    if arguments := call.plain_arguments():
        try:  # noqa: SIM105
            layout = _cached_trial_layout(type(call), *arguments)  # type: ignore[arg-type]
        except TypeError:
            pass  # an argument cannot be hashed, or is refused again below
    if layout is None:
        call = call.with_several_keys(lambda each: isinstance(each, str)).with_keys(_as_expression)
        layout = _trial_layout(call)
    return DeferredQuery(call, layout, partial(_expression_for, values))


def _trial_layout(call: Call) -> Layout:
    """The call on stand-ins without rows, so that mistakes in it are raised at once."""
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
    return lay_out_on(trial, pl.Series(dtype=pl.Float64))


@lru_cache(maxsize=256, typed=True)
def _cached_trial_layout(kind: type[Call], *arguments: Any) -> Layout:
    return _trial_layout(kind(*arguments))


def _as_expression(given: Any, name: str) -> pl.Expr:
    if isinstance(given, str):
        return pl.col(given)
    if not isinstance(given, pl.Expr):
        return pl.lit(given if isinstance(given, pl.Series) else pl.Series(given))
    if given.meta.has_multiple_outputs():
        raise ValueError(f"{name}={given} must be one column; for several keys, give a list")
    return given


def _expression_for(values: pl.Expr, request: Request) -> pl.Expr:
    request = request.with_parameter(without_literal(request.parameter))
    takes_lists, is_scalar = _takes_lists(values, request.call), is_one_span(request)
    request, inputs = request.split(values, pl.Expr)
    dtype = None  # Polars makes the trial itself, for each of several columns
    if not values.meta.has_multiple_outputs():
        dtype = pl.dtype_of(pl.map_batches(inputs, partial(trial_answer, request)))
    if not takes_lists:
        answer = partial(answer_series, request)
        return pl.map_batches(inputs, answer, dtype, returns_scalar=is_scalar)
    if (groups := request.call.groups) is not None:
        for key in groups if isinstance(groups, Several) else [groups]:
            numbered = partial(_without_objects, {})
            inputs[key.number] = pl.map_batches([inputs[key.number]], numbered, is_elementwise=True)
    if dtype is not None and not is_scalar:
        dtype = dtype.wrap_in_list()
    lists = [each.implode() for each in inputs]
    answer = partial(answer_lists, request)
    if dtype is None:
        answer = partial(answer_lists_of_any_type, request, {})
    found = pl.map_batches(lists, answer, dtype, is_elementwise=True)
    return found if is_scalar else found.explode(empty_as_null=False)


def _takes_lists(values: pl.Expr, call: Call) -> bool:
    """Values or keys that were given as data are the same in all groups, and stay as they are."""
    return (
        IMPLODES_SOUNDLY
        and isinstance(call, AlongCall | WindowCall)
        and not any(x.meta.is_literal(allow_aliasing=True) for x in (values, *call.each_key()))
    )


def _without_objects(numbers: dict[Any, int], keys: Sequence[pl.Series], **_: Any) -> pl.Series:
    """A list cannot hold Python objects, so such labels get numbers, which all batches share."""
    (labels,) = keys
    if labels.dtype != pl.Object:
        return labels
    missing = read_column(labels, "groups").missing()
    with _NUMBERING:
        found = [numbers.setdefault(each, len(numbers)) for each in labels.to_list()]
    return pl.Series(labels.name, found, pl.Int64).scatter(np.flatnonzero(missing), None)
