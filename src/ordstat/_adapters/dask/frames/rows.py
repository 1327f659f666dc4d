"""Answers that stay with the rows of their Dask frame, whatever Dask's optimiser does to that.

Dask aligns a series that comes from a shuffle by its index, whose labels repeat in each file that
was read. And for `head` or `loc` it computes a part of the frame again, whose rows may then come in
another order. It has no public way to prevent either, so this module alone uses its expressions.
"""

from __future__ import annotations

from typing import Any

import dask.dataframe as dd
import numpy as np
from dask.dataframe.dask_expr import new_collection
from dask.dataframe.dask_expr._cumulative import CumulativeAggregations
from dask.dataframe.dask_expr._expr import Blockwise, Expr, Head, Partitions, Tail
from dask.task_spec import Task, TaskRef

from ordstat._adapters.dask.frames.graph import UNCHECKED, map_matching_partitions, shuffled_back
from ordstat._adapters.pandas.partitions import fingerprints
from ordstat._adapters.pandas.partitions.job import Job


def answers_of_rows(job: Job, inputs: list[Any]) -> Any:
    """An answer for each row. Normally `_lower` turns this into `graph.shuffled_back`.

    The rest of this module serves `head`, `tail`, `loc` and the choice of partitions.
    """
    return new_collection(_AnswersOfRows(_Packed(job, *(each.expr for each in inputs)), job))


class _OwnExpr(Expr):
    def __dask_graph__(self) -> Any:
        """Dask 2025 asks this of another package's expression before it has been lowered."""
        return Expr.__dask_graph__(self.lower_completely())


class _Packed(_OwnExpr, Blockwise):
    """The inputs as one frame. Unlike `map_partitions`, it tells Dask which columns it reads.

    Dask would otherwise read or sort the frame a second time for its other uses, with fewer.
    """

    _parameters = ["job"]
    operation = staticmethod(Job.pack)

    @property
    def _meta(self) -> Any:
        return self.job.packed_inputs

    @property
    def _projection_columns(self) -> list[Any]:
        return [name for each in self.dependencies() for name in each.columns]


class _AnswersOfRows(_OwnExpr, CumulativeAggregations):
    """Dask assigns these row by row, as it does a running total.

    The tasks are made last, once Dask has chosen which partitions to read together.
    """

    _parameters = ["frame", "job"]

    @property
    def _meta(self) -> Any:
        return self.job.meta

    def _simplify_up(self, parent: Any, dependents: Any) -> Any:
        if isinstance(parent, Head | Tail):
            return self._at_one_end(parent)
        if isinstance(parent, Partitions) and all(
            isinstance(x, Blockwise) for x in self.frame.walk()
        ):
            answers = shuffled_back(self.job, _never_merged(new_collection(self.frame)))
            return Partitions(_Whole(answers.expr), parent.partitions)
        return None

    def _at_one_end(self, end: Any) -> Any:
        inputs = [type(end)(each, *end.operands[1:]) for each in self.frame.dependencies()]
        rows, is_tail = _Packed(self.job, *inputs), isinstance(end, Tail)
        answers = _by_fingerprint(self.job, self.frame, self).map_partitions(
            fingerprints.candidates,
            _fingerprints(self.job, rows),
            is_tail,
            meta=self._meta,
            **UNCHECKED,
        )
        return _Matched(rows, answers.repartition(npartitions=1).expr, self.job, is_tail)

    def _lower(self) -> Any:
        return _ShuffledBack(shuffled_back(self.job, new_collection(self.frame)).expr, self.job)


class _Whole(_OwnExpr):
    """A frame that Dask does not compute in another way for only some of its partitions."""

    _parameters = ["frame"]

    @property
    def _meta(self) -> Any:
        return self.frame._meta

    def _divisions(self) -> Any:
        return self.frame.divisions

    def _task(self, name: Any, index: int) -> Any:
        return Task(name, _same, TaskRef((self.frame._name, index)))


class _ShuffledBack(_Whole):
    """What `_AnswersOfRows` becomes. Only then does `loc` become a choice of partitions."""

    _parameters = ["frame", "job"]

    def _simplify_up(self, parent: Any, dependents: Any) -> Any:
        if not isinstance(parent, Partitions):
            return None
        rows = next(x for x in self.frame.walk() if isinstance(x, _Packed) and x.job is self.job)
        answers = _Whole(_by_fingerprint(self.job, rows, self.frame).expr)
        parts = (Partitions(each, parent.partitions) for each in (rows, answers))
        return _Matched(*parts, self.job, False)


class _Matched(_OwnExpr, Blockwise):
    """Answers that are labelled by fingerprints, in the order and with the index of some rows."""

    _parameters = ["rows", "answers", "job", "is_tail"]

    @property
    def _meta(self) -> Any:
        return self.job.meta

    def _divisions(self) -> Any:
        return self.rows.divisions

    operation = staticmethod(fingerprints.matched)


def _same(partition: Any) -> Any:
    return partition


def _never_merged(frame: Any) -> Any:
    """With the partitions that its user has counted, which Dask could merge as it reads Parquet."""
    parts = frame.simplify().to_delayed(optimize_graph=False)
    divisions = frame.divisions if frame.known_divisions else None
    return dd.from_delayed(parts, frame._meta, divisions, verify_meta=False)


def _fingerprints(job: Job, rows: Any) -> Any:
    return new_collection(rows).map_partitions(
        job.fingerprints, meta=(None, np.uint64), **UNCHECKED
    )


def _by_fingerprint(job: Job, rows: Any, answers: Any) -> Any:
    labels = _fingerprints(job, rows)
    return map_matching_partitions(
        fingerprints.labelled, new_collection(answers), labels, meta=job.meta, clear_divisions=True
    )
