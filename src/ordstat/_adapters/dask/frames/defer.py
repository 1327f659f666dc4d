"""Checks a call on a Dask frame, and starts the graph of each question.

`graph` and `rows` build the graphs. Their tasks work on pandas frames, and so are in that adapter,
in `partitions`.
"""

from __future__ import annotations

from functools import partial
from typing import Any

import dask.dataframe as dd
import numpy as np
from dask.base import tokenize
from dask.dataframe.utils import make_meta, meta_nonempty

from ordstat._adapters.dask.frames.graph import answers_of_buckets
from ordstat._adapters.dask.frames.rows import answers_of_rows
from ordstat._adapters.pandas.partitions.job import Job, bins_need_no_other_rows, is_by_column
from ordstat._containers.container import is_name
from ordstat._containers.table import is_one_name, picked_names
from ordstat._inputs.reading import refuse_lazy
from ordstat._query.call import AlongCall, Call, GroupCall, RangeCall, WindowCall
from ordstat._query.deferred import DeferredQuery, Input, Request, lay_out_on
from ordstat._query.local_call import LocalCall
from ordstat._query.query import Query

_COLUMN = "take a column as an array with .to_dask_array(lengths=True)"


def defer(call: Call, values: Any) -> Query:
    if isinstance(call, LocalCall):
        raise TypeError(
            "local takes a Dask array, and not a frame or a series, whose partitions have no known "
            "sizes: convert it with .to_dask_array(lengths=True)"
        )
    _refuse_what_needs_order(call, values)
    call = call.with_several_keys(is_name).with_keys(partial(_by_name, values))
    for key in call.each_key():
        if not is_name(key) and not isinstance(key, dd.Series):
            raise TypeError(
                "beside a Dask frame, by, groups and weights must be names or Dask series, "
                f"which are partitioned as it is, and not a {type(key).__name__}"
            )
    by = call.by
    times = values[by] if is_name(by) and by in getattr(values, "columns", ()) else by
    if isinstance(times, dd.Series) and times.dtype.kind in "OU":
        raise TypeError(
            f"by must be times or numbers, whose type Dask has to know, and not {times.dtype}: "
            "convert it with dask.dataframe.to_datetime"
        )
    trial = call.with_keys(lambda key, _: key if is_name(key) else _one_row(key))
    return DeferredQuery(call, lay_out_on(trial, _one_row(values)), partial(_answers_for, values))


def _by_name(values: Any, key: Any, name: str) -> Any:
    """The name of a key that is one of the frame's own columns, and so is not among its values."""
    columns = list(values.columns) if isinstance(values, dd.DataFrame) else []
    if name == "weights" or len(columns) < 2 or not isinstance(key, dd.Series):
        return key
    is_column = is_name(key.name) and columns.count(key.name) == 1
    return key.name if is_column and tokenize(values[key.name]) == tokenize(key) else key


def _refuse_what_needs_order(call: Call, values: Any) -> None:
    """A shuffle keeps the rows of a group or a bin together, and no others."""
    kind = f"a Dask {type(values).__name__}"
    if isinstance(call, AlongCall | RangeCall):
        raise TypeError(f"{call.name} takes no Dask frame, whose length is unknown: {_COLUMN}")
    if isinstance(call, WindowCall) and call.step != 1:
        raise ValueError(f"step cannot go with {kind}, whose rows are answered group by group")
    if isinstance(call, GroupCall) and call.window is not None:
        raise ValueError(f"a window pools rows of other groups, which {kind} parts: {_COLUMN}")
    if call.groups is None and not bins_need_no_other_rows(call):
        raise ValueError(
            f"{call.name} on {kind} needs groups, unless it makes plain bins along `by` or times: "
            f"a span could otherwise reach into any partition. Give groups, or {_COLUMN}"
        )


def _answers_for(values: Any, request: Request) -> Any:
    names = set(filter(is_name, request.call.each_key()))
    if request.picks:  # only the columns that are needed have to be read and shuffled
        needed = names.union(picked_names(request.picks[0]))
        values = values[[name for name in values.columns if name in needed]]
    request, inputs = request.split(values, dd.Series)
    if any(each.npartitions != values.npartitions for each in inputs):
        raise ValueError("a Dask series has other partitions than the values; make it a column")
    is_series = request.picks and is_one_name(request.picks[-1])
    if is_series or not is_by_column(
        request.parameter, set(getattr(values, "columns", ())) - names
    ):
        _require_same_for_all(request)
    job = Job(request, list(map(_one_row, inputs)))
    return answers_of_rows(job, inputs) if request.answers_rows else answers_of_buckets(job, inputs)


def _require_same_for_all(request: Request) -> None:
    given, name = request.parameter, request.parameter_name
    if isinstance(given, Input) and request.answers_rows:
        return
    refuse_lazy(given, name)
    if isinstance(given, Input) or np.shape(given)[-1:] not in ((), (1,)):
        raise ValueError(
            f"the spans of a Dask frame cannot be counted beforehand, so {name} must be one for "
            "all, or a column of them such as [[0], [-1]]; for rows, a Dask series will do"
        )


def _one_row(lazy: Any) -> Any:
    """Made-up data of the same types."""
    return meta_nonempty(make_meta(lazy)).take([0])
