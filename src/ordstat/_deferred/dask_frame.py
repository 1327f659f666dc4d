"""Dask's DataFrame and Series: a shuffle brings each group or bin whole into one partition.

This module builds the graph. `partitions` has what its tasks do.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import dask.dataframe as dd
import numpy as np
from dask.dataframe.dask_expr import new_collection
from dask.dataframe.dask_expr._cumulative import CumulativeAggregations
from dask.dataframe.utils import make_meta, meta_nonempty

from ordstat._containers.container import is_name
from ordstat._containers.named import picked_names
from ordstat._deferred.call import Call, Input, Request
from ordstat._deferred.partitions import INDEX, PARTITION, PLACE, Job, has_own_bins
from ordstat._deferred.query import Deferred, Question
from ordstat._values.reading import is_lazy

_COLUMN = "take a column as an array with .to_dask_array(lengths=True)"
_AS_THEY_COME = {"enforce_metadata": False, "clear_divisions": True}


def defer(call: Call, values: Any) -> Any:
    _refuse_what_needs_order(call, values)
    call = call.with_several_keys(is_name)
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
        _require_same_for_all(request.question, of_rows)
        job = Job(request, list(map(_one_row, inputs)))
        packed = _packed(job, inputs)
        if of_rows:
            return new_collection(_AnswersOfRows(packed.expr, job))  # type: ignore[no-untyped-call]
        answers = _shuffled_answers(job, packed).repartition(npartitions=1)
        return answers.map_partitions(job.in_order_of_keys, meta=job.meta, **_AS_THEY_COME)


class _AnswersOfRows(CumulativeAggregations):
    """Answers that have the partitions of their frame, as a running total does.

    Dask assigns such a series row by row. Any other that comes from a shuffle it aligns by the
    index, whose labels repeat in each file that was read. It has no public way to say which one
    this is. The tasks are made last, once Dask has chosen which partitions to read together.
    """

    _parameters = ["frame", "job"]  # noqa: RUF012

    @property
    def _meta(self) -> Any:
        return self.job.meta

    def _simplify_up(self, parent: Any, dependents: Any) -> None:
        """Picking some columns of the answers leaves the frame's as they are."""

    def _lower(self) -> Any:
        frame, job = new_collection(self.frame), self.job
        is_known = frame.known_divisions
        divisions = frame.divisions if is_known else range(frame.npartitions + 1)
        back = _shuffled_answers(job, frame).set_index(
            INDEX if is_known else PARTITION, drop=False, divisions=list(divisions)
        )
        return back.map_partitions(
            job.in_order_of_rows,
            meta=job.meta,
            enforce_metadata=False,
            transform_divisions=False,
            clear_divisions=not is_known,
        ).expr


def _packed(job: Job, inputs: list[Any]) -> Any:
    """The values and the series beside them as one frame, with the same rows and divisions."""
    return dd.map_partitions(
        job.pack,
        *inputs,
        meta=job.pack(*job.samples).iloc[:0],
        align_dataframes=False,
        enforce_metadata=False,
        transform_divisions=False,
    )


def _shuffled_answers(job: Job, packed: Any) -> Any:
    """The answers of whole groups or bins in each partition."""

    def gathered(frame: Any, task: Callable[[Any], Any]) -> Any:
        """What a task finds in each partition, as one. Dask may keep partitions around for it."""
        meta = task(make_meta(frame))
        return frame.map_partitions(task, meta=meta, **_AS_THEY_COME).repartition(npartitions=1)

    earliest = None
    if job.surveys_times:
        times = gathered(packed, job.telling_times)
        earliest = times.map_partitions(job.vet_times, meta=make_meta(times), **_AS_THEY_COME)
    tagged = packed.map_partitions(
        job.tag, earliest if job.needs_earliest else None, meta=job.tagged_meta, **_AS_THEY_COME
    )
    facts = gathered(tagged, job.facts) if job.needs_facts else None
    return tagged.shuffle(PLACE, ignore_index=True).map_partitions(
        job.answer, facts, earliest, meta=job.packed_meta, **_AS_THEY_COME
    )


def _require_same_for_all(question: Question, of_rows: bool) -> None:
    given = question.parameter
    if isinstance(given, Input) and of_rows:
        return
    if isinstance(given, Input) or is_lazy(given) or np.shape(given)[-1:] not in ((), (1,)):
        raise ValueError(
            f"the spans of a Dask frame cannot be counted beforehand, so {question.name} must be "
            "one for all, or a column of them such as [[0], [-1]]; for rows, a Dask series will do"
        )


def _one_row(lazy: Any) -> Any:
    """Made-up data of the same types."""
    return meta_nonempty(make_meta(lazy)).take([0])


def _on_one_row(call: Call) -> Call:
    return call.with_keys(lambda key, _: key if is_name(key) else _one_row(key))
