"""Lets the evaluator run a statistic on ranges whose values are elsewhere.

The statistic is run twice. The first run notes what it asks of its batch; the cluster answers;
and the second run is given those answers, in the same order.
"""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from ordstat._core.column import Array, Column, DType, Integers, Measure, kernel_type
from ordstat._core.missing import MissingPolicy
from ordstat._engines.batch import Batch, Gaps
from ordstat._engines.block import Block, IntOrArray
from ordstat._evaluate.evaluator import evaluate
from ordstat._evaluate.gaps import filled
from ordstat._spans.ranges.intervals import Intervals
from ordstat._statistics.statistic import Result, Statistic


class Job(NamedTuple):
    statistic: Statistic
    ranges: Intervals
    policy: MissingPolicy
    dtype: DType
    fill_value: Any

    def record(self, counts: Integers) -> tuple[Array, Gaps]:
        """The ranks or limits that are asked of ranges with so many values, and their gaps."""
        replay = _Replay(self.dtype, counts, None)
        evaluate(self.statistic, replay, self.ranges, self.policy)
        questions = replay.questions
        return np.stack(questions) if questions else np.empty(
            (0, len(counts)), np.int64
        ), replay.gaps

    def finish(self, counts: Integers, replies: Array | None) -> Result:
        """The result, from a row of replies for each row of questions."""
        replay = _Replay(self.dtype, counts, replies)
        result = evaluate(self.statistic, replay, self.ranges, self.policy)
        return filled(result, self.statistic, self.fill_value, None)


class _Replay:
    """Stands in for an index. It notes each question, and replies with the next row, or zeros."""

    measure: Measure = None
    weights: Array | None = None

    def __init__(self, dtype: DType, counts: Integers, replies: Array | None) -> None:
        self.dtype, self.counts, self._replies = dtype, counts, replies
        self.spans_per_block = len(counts)
        self.questions: list[Array] = []
        self.gaps: Gaps = False

    def batch(self, block: Block, policy: MissingPolicy) -> Batch:
        batch = _ReplayedBatch(self, block, policy)
        self.gaps = batch.gaps
        return batch

    def reply(self, question: Any, out: Array) -> None:
        out[:] = 0 if self._replies is None else self._replies[len(self.questions)]
        self.questions.append(np.broadcast_to(question, len(self.counts)))


class _ReplayedBatch(Batch):
    def __init__(self, replay: _Replay, block: Block, policy: MissingPolicy) -> None:
        self._replay = replay
        no_values = Column(np.empty(0, kernel_type(replay.dtype)))
        super().__init__(None, no_values, block, policy)

    def count_present(self) -> IntOrArray:
        return int(self._replay.counts[0]) if self.size == 1 else self._replay.counts

    def values(self, ranks: list[Any], outs: list[Array]) -> None:
        for rank, out in zip(ranks, outs, strict=True):
            self._replay.reply(rank, out)

    def positions(self, ranks: list[Any], outs: list[Integers]) -> None:
        self.values(ranks, outs)

    def count_at_most(self, limits: Array, out: Integers) -> None:
        self._replay.reply(limits, out)
