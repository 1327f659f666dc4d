"""Dask's DataFrame and Series: a shuffle brings each group or bin whole into one partition.

This module checks the call. `dask_graph` builds the graph, and `partitions` has what its tasks do.
"""

from __future__ import annotations

from functools import partial
from typing import Any

import dask.dataframe as dd
import numpy as np
import pandas as pd
from dask.base import tokenize
from dask.dataframe.utils import make_meta, meta_nonempty

from ordstat._containers.container import is_name
from ordstat._containers.named import is_one_name, picked_names
from ordstat._deferred.call import Call, Input, Request
from ordstat._deferred.dask_graph import answers_of_buckets
from ordstat._deferred.dask_rows import answers_of_rows
from ordstat._deferred.partitions import Job, has_own_bins
from ordstat._deferred.query import Deferred, Question
from ordstat._values.reading import refuse_lazy

_COLUMN = "take a column as an array with .to_dask_array(lengths=True)"


def defer(call: Call, values: Any) -> Any:
    _refuse_what_needs_order(call, values)
    call = call.with_several_keys(is_name).with_keys(partial(_by_name, values))
    for key in call.all_keys():
        if not is_name(key) and not isinstance(key, dd.Series):
            raise TypeError(
                "beside a Dask frame, by, groups and weights must be names or Dask series, "
                f"which are partitioned as it is, and not a {type(key).__name__}"
            )
    by = call.options.get("by")
    times = values[by] if is_name(by) and by in getattr(values, "columns", ()) else by
    if isinstance(times, dd.Series) and times.dtype.kind in "OU":
        raise TypeError(
            f"by must be times or numbers, whose type Dask has to know, and not {times.dtype}: "
            "convert it with dask.dataframe.to_datetime"
        )
    return _on_one_row(call).spans_like(_one_row(values), DaskFrameQuery(call, values))


def _by_name(values: Any, key: Any, name: str) -> Any:
    """The name of a key that is one of the frame's own columns, and so is not among its values."""
    columns = list(values.columns) if isinstance(values, dd.DataFrame) else []
    if name == "weights" or len(columns) < 2 or not isinstance(key, dd.Series):
        return key
    is_column = is_name(key.name) and columns.count(key.name) == 1
    return key.name if is_column and tokenize(values[key.name]) == tokenize(key) else key


def _refuse_what_needs_order(call: Call, values: Any) -> None:
    """A shuffle keeps the rows of a group or a bin together, and no others."""
    options, kind = call.options, f"a Dask {type(values).__name__}"
    if call.name in ("along", "ranges"):
        raise TypeError(f"{call.name} takes no Dask frame, whose length is unknown: {_COLUMN}")
    if options.get("step", 1) != 1:
        raise ValueError(f"step cannot go with {kind}, whose rows are answered group by group")
    if call.name == "grouped" and options.get("window") is not None:
        raise ValueError(f"a window pools rows of other groups, which {kind} parts: {_COLUMN}")
    if options.get("groups") is None and not has_own_bins(call):
        raise ValueError(
            f"{call.name} on {kind} needs groups, unless it makes plain bins along `by` or times: "
            f"a span could otherwise reach into any partition. Give groups, or {_COLUMN}"
        )


class DaskFrameQuery(Deferred):
    def __init__(self, call: Call, values: Any, picks: tuple[Any, ...] = ()) -> None:
        self._call, self._values, self._picks = call, values, picks

    def pick(self, names: Any) -> DaskFrameQuery:
        picks, values = (*self._picks, names), self._values
        _on_one_row(self._call).query_on(_one_row(values), picks)
        needed = [*filter(is_name, self._call.all_keys()), *picked_names(picks[0])]
        return DaskFrameQuery(self._call, values[[x for x in values.columns if x in needed]], picks)

    def ask(self, question: Question) -> Any:
        request, inputs = Request(self._call, self._picks, question).split(self._values, dd.Series)
        if any(each.npartitions != self._values.npartitions for each in inputs):
            raise ValueError("a Dask series has other partitions than the values; make it a column")
        of_rows = self._call.answers_rows(question.method)
        if not self._is_by_column(question.parameter):
            _require_same_for_all(request.question, of_rows)
        job = Job(request, list(map(_one_row, inputs)))
        return answers_of_rows(job, inputs) if of_rows else answers_of_buckets(job, inputs)

    def _is_by_column(self, given: Any) -> bool:
        """Whether this is a pandas Series with an entry for each column, which all spans share."""
        names = set(getattr(self._values, "columns", ())) - {
            *filter(is_name, self._call.all_keys())
        }
        is_series = self._picks and is_one_name(self._picks[-1])
        if is_series or not names or not isinstance(given, pd.Series):
            return False
        return given.index.inferred_type == "string" and names <= set(given.index)


def _require_same_for_all(question: Question, of_rows: bool) -> None:
    given = question.parameter
    if isinstance(given, Input) and of_rows:
        return
    refuse_lazy(given, question.name)
    if isinstance(given, Input) or np.shape(given)[-1:] not in ((), (1,)):
        raise ValueError(
            f"the spans of a Dask frame cannot be counted beforehand, so {question.name} must be "
            "one for all, or a column of them such as [[0], [-1]]; for rows, a Dask series will do"
        )


def _one_row(lazy: Any) -> Any:
    """Made-up data of the same types."""
    return meta_nonempty(make_meta(lazy)).take([0])


def _on_one_row(call: Call) -> Call:
    return call.with_keys(lambda key, _: key if is_name(key) else _one_row(key))
