"""Lets a statistic run unchanged on ranges whose values are elsewhere.

The statistic is run twice. The first run notes what it asks of its batch; the cluster answers;
and the second run is given those answers, in the same order.
"""

from __future__ import annotations

from typing import Any, NamedTuple, cast

import numpy as np

from ordstat._engines.batch import Batch, Bounds, Whole
from ordstat._engines.native import kernel_type
from ordstat._intervals.bounds import RangeList
from ordstat._statistics.sheet import Sheet
from ordstat._statistics.statistic import Statistic
from ordstat._values.column import Array, Column, DType, Integers


class Job(NamedTuple):
    statistic: Statistic
    ranges: RangeList
    dtype: DType

    def sheet(self) -> Sheet:
        return Sheet(self.statistic, self.dtype, None, self.ranges.shape)

    def run(self, counts: Integers, replies: Array | None = None) -> tuple[Sheet, Relay]:
        """Run the statistic on ranges with so many values."""
        sheet, relay = self.sheet(), Relay(self, counts, replies)
        sheet.fill(relay, slice(0, relay.size))
        return sheet, relay


class Relay(Batch):
    """A batch that notes each question, and replies with the next row of a table, or zeros."""

    def __init__(self, job: Job, counts: Integers, replies: Array | None) -> None:
        self._counts = counts
        self._replies = replies
        self._questions: list[Array] = []
        starts, stops, rules = job.ranges.starts, job.ranges.stops, job.ranges.rules
        no_values = Column(np.empty(0, kernel_type(job.dtype)))
        super().__init__(cast("Any", None), no_values, Bounds(starts, stops, len(starts)), rules)

    def questions(self) -> Array:
        """The ranks or limits that were asked about: a row for each question."""
        return np.stack(self._questions) if self._questions else np.empty((0, self.size), np.int64)

    def _count(self) -> Whole:
        return int(self._counts[0]) if self.size == 1 else self._counts

    def _reply(self, question: Any, out: Array) -> None:
        out[:] = 0 if self._replies is None else self._replies[len(self._questions)]
        self._questions.append(np.broadcast_to(question, self.size))

    def values(self, ranks: list[Whole], outs: list[Array]) -> None:
        for rank, out in zip(ranks, outs, strict=True):
            self._reply(rank, out)

    def positions(self, ranks: list[Whole], outs: list[Integers]) -> None:
        self.values(ranks, outs)

    def count_at_most(self, limits: Array, out: Integers) -> None:
        self._reply(limits, out)
