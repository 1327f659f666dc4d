"""The tasks on the partitions of a Dask frame, which make the call as it is made in memory.

Rows travel with their numbers, so that a task can restore their order and give their positions.
"""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from typing import Any, cast

import numpy as np
import pandas as pd

from ordstat._adapters.pandas.partitions.packing import (
    DESTINATION,
    INDEX,
    PARTITION,
    ROW,
    as_one_frame,
    columns_of,
    hashes,
    unpacked,
    with_columns,
)
from ordstat._adapters.pandas.wrap import index_of
from ordstat._containers.container import is_name, unwrap
from ordstat._core.column import FLOAT64, Column
from ordstat._core.errors import arguments_of
from ordstat._core.missing import missing_error
from ordstat._inputs.arguments import FAR
from ordstat._inputs.reading import read_column, read_values
from ordstat._inputs.weights import weighted
from ordstat._query.call import BinCall, Call
from ordstat._query.deferred import Request, lay_out_on, with_parsed_lengths
from ordstat._query.query import InMemory
from ordstat._spans.buckets.binning import first_edge, starts_from_data
from ordstat._spans.buckets.bucket_set import BucketSet, groups_of
from ordstat._spans.ranges.intervals import Intervals
from ordstat._spans.span_set import as_key
from ordstat._spans.unclear import may_be_unclear, telling_times
from ordstat._spans.windows.options import is_duration
from ordstat._statistics.statistic import statistics_in


def bins_need_no_other_rows(call: Call) -> bool:
    """Whether each row lies in one bin, which it can tell without knowing the other rows."""
    return isinstance(call, BinCall) and call.window is None and not call.counts_rows


def is_by_column(given: Any, names: set[Any]) -> bool:
    """Whether this is a Series with an entry for each of these columns, which all spans share."""
    is_named = names and isinstance(given, pd.Series) and given.index.inferred_type == "string"
    return bool(is_named and names <= set(given.index))


class Job:
    """The tasks for one request. Its `samples` are a row of the values, and of each other input.

    In the graph they follow one another so:

    1. `pack` joins a partition of each input into one frame.
    2. If `surveys_times`, `sample_times` and `check_lengths` judge the durations on all times.
    3. `tag` numbers the rows, and gives each the hash of its bucket.
    4. If `needs_summary`, `summary` gives each partition's length and kind of weights to all.
    5. Dask shuffles by the hash, and `answer_partition` makes the call on whole buckets.
    6. `in_order_of_keys` or `in_order_of_rows` sorts the answers.
    """

    def __init__(self, request: Request, samples: list[Any]) -> None:
        call = request.call
        self._request, self.samples, self._of_rows = request, samples, request.answers_rows
        keeps = isinstance(call, BinCall) and call.empty == "keep" and not self._of_rows
        self._fills_bins = keeps and bins_need_no_other_rows(call)
        names = set(filter(is_name, call.each_key()))
        has_own_times = is_duration(call.length) and call.by is None
        self._is_index_key = has_own_times or not names <= set(getattr(samples[0], "columns", ()))
        self._needs_index = self._of_rows or self._is_index_key
        has_weights, has_limit = call.weights is not None, request.parameter_name == "value"
        may_have_gaps = self._of_rows or keeps or has_weights or has_limit
        adjust = _all_gaps if may_have_gaps else _all_missing
        trial, _ = request.run(_as_inputs(samples), adjust)
        self.meta = trial.iloc[:0]  # pandas 2 would slice an index of floats by label
        kinds = {statistic.gives for statistic in statistics_in(request.question)}
        self.needs_summary = has_weights or "positions" in kinds

        times = self._times_in(samples) if is_duration(call.length) else None
        self.needs_earliest = (
            times is not None
            and isinstance(call, BinCall)
            and call.origin is None
            and starts_from_data(call.length, read_column(times, "by"))
        )
        """Whether the bins of any partition depend on the earliest time in all of them."""
        self.surveys_times = self.needs_earliest or (
            times is not None and may_be_unclear(call.lengths)
        )

        # A task sees only some of the times, so `check_lengths` judges the lengths instead.
        self._call = replace(with_parsed_lengths(call), threads=call.threads or 1)
        if self._fills_bins:
            self._call = replace(cast("BinCall", self._call), empty="drop")
            self._no_answer = request.run(_as_inputs(samples), _empty_spans)[0]
        packed = self.pack(*samples)
        self.packed_inputs, self.tagged_meta = packed.iloc[:0], self.tag(packed, None).iloc[:0]
        self.packed_meta = self._packed_answers(self.meta, self.tagged_meta)

    def pack(self, *parts: Any) -> pd.DataFrame:
        """A partition of the values and of each series beside them, as one frame."""
        index = parts[0].index
        if not all(
            len(part) == len(index) if isinstance(part, pd.Index) else index.equals(part.index)
            for part in parts[1:]
        ):
            raise ValueError("a Dask series has other rows than the values; make it their column")
        return as_one_frame(list(parts), index if self._needs_index else None).set_axis(index)

    def fingerprints(self, packed: pd.DataFrame) -> pd.Series[int]:
        """A hash of all that a row's answer depends on, but for its place among the others."""
        names = [name for name in packed if self._is_index_key or not str(name).startswith(INDEX)]
        return pd.util.hash_pandas_object(packed[names], index=False)

    def sample_times(self, packed: pd.DataFrame) -> pd.DataFrame:
        """A few times that stand for those of a partition."""
        times = self._times_in(unpacked(packed, self.samples))
        return pd.DataFrame({"by": times.array.take(telling_times(read_column(times, "by")))})

    def check_lengths(self, telling: pd.DataFrame) -> pd.DataFrame:
        """The earliest of those of all partitions. It raises if they make a length unclear."""
        times = pd.Index(telling["by"])
        call = replace(self._request.call, by=times, groups=None, weights=None)
        call = replace(call, empty="drop") if isinstance(call, BinCall) else call
        lay_out_on(call, np.zeros(len(times)))
        return telling.sort_values("by").iloc[:1]

    def tag(
        self,
        packed: pd.DataFrame,
        earliest: pd.DataFrame | None,
        partition_info: dict[str, Any] | None = None,
    ) -> pd.DataFrame:
        """A packed partition with the numbers of its rows, and their destinations."""
        number, rows = partition_info["number"] if partition_info else 0, len(packed)
        buckets = self._buckets(unpacked(packed, self.samples), self._call_from(earliest))
        return with_columns(
            packed.reset_index(drop=True),
            {
                PARTITION: np.full(rows, number, np.int32),
                ROW: np.arange(rows, dtype=np.uint32),
                DESTINATION: np.append(hashes(buckets), np.uint32(number))[buckets.bucket_of_rows],
            },
        )

    def summary(self, tagged: pd.DataFrame) -> pd.DataFrame:
        """A partition's length, for positions, and whether its weights are whole."""
        given, is_whole = self._call.weights, True
        if given is not None:
            parts = unpacked(tagged, self.samples)
            weights = read_values(_key_in(parts, given), "weights")
            found = weighted(weights, weights, (0,)).weights
            is_whole = found is not None and found.dtype.kind != "f"
        summary = {
            PARTITION: tagged[PARTITION].iloc[:1],
            "length": len(tagged),
            "is_whole": is_whole,
        }
        return pd.DataFrame(summary)

    def answer_partition(
        self, tagged: pd.DataFrame, summary: pd.DataFrame | None, earliest: pd.DataFrame | None
    ) -> pd.DataFrame:
        """The packed answers for the rows that the shuffle has brought together."""
        if not len(tagged):
            return self.packed_meta
        tagged = _in_order(tagged)
        adjust = None if summary is None else partial(_as_part, tagged, summary)
        request = self._request._replace(call=self._call_from(earliest))
        try:
            answers, labels = request.run(_as_inputs(unpacked(tagged, self.samples)), adjust)
        except ValueError as error:  # whose position would be that in this partition
            raise missing_error() if arguments_of(error) == ("nan_policy",) else error from None
        rows = labels.rows
        return self._packed_answers(answers, tagged if rows is None else tagged.iloc[as_key(rows)])

    def in_order_of_rows(self, packed: pd.DataFrame) -> Any:
        return unpacked(_in_order(packed), [self.meta])[0]

    def in_order_of_keys(self, packed: pd.DataFrame) -> Any:
        (answers,) = unpacked(packed, [self.meta])
        answers = answers.sort_index()
        return self._with_empty_bins(answers) if self._fills_bins and len(answers) else answers

    def _with_empty_bins(self, answers: Any) -> Any:
        """The bins are made again from their own labels, each of which is on its closed side."""
        *groups, by = map(answers.index.get_level_values, range(answers.index.nlevels))
        call = cast("BinCall", self._call)
        keys, origin = tuple(groups) or None, by[0] if self.needs_earliest else call.origin
        call = replace(call, by=by, groups=keys, origin=origin, closed=call.label, empty="keep")
        index = index_of(lay_out_on(call, pd.Series(np.zeros(len(by)))).spans.labels)
        rows = answers.index.get_indexer(index)
        return pd.concat([answers, self._no_answer], ignore_index=True).take(rows).set_axis(index)

    def _times_in(self, parts: list[Any]) -> Any:
        """`by`, or else the index."""
        by = self._request.call.by
        return parts[0].index if by is None else _key_in(parts, by)

    def _call_from(self, earliest: pd.DataFrame | None) -> Call:
        """The call, with the origin that it would have on the whole frame."""
        if not self.needs_earliest or earliest is None or not len(earliest):
            return self._call
        call = cast("BinCall", self._call)
        return replace(call, origin=first_edge(read_column(earliest["by"], "by"), call.every))

    def _buckets(self, parts: list[Any], call: Call) -> BucketSet:
        """The bins, or else the groups, whose rows have to meet."""
        call = call.with_keys(lambda key, _: _key_in(parts, key))
        blank = pd.Series(np.zeros(len(parts[0]), bool), parts[0].index)
        if bins_need_no_other_rows(call):
            return cast("BucketSet", lay_out_on(call, blank).buckets)
        return groups_of(len(blank), unwrap(blank).read_groups(call.groups, 0), None)

    def _packed_answers(self, answers: Any, tagged: pd.DataFrame) -> pd.DataFrame:
        columns = list(map(_as_declared, columns_of(answers), columns_of(self.meta)))
        packed = as_one_frame(columns, answers.index)
        names = (PARTITION, ROW) if self._of_rows else ()
        return with_columns(packed, {name: tagged[name].array for name in names})


def _in_order(tagged: pd.DataFrame) -> pd.DataFrame:
    """As the rows were in the whole frame. They come in sorted runs, which a stable sort merges."""
    numbers = tagged[PARTITION].to_numpy(np.int64) << 32 | tagged[ROW].to_numpy()
    return tagged.take(np.argsort(numbers, kind="stable"))


def _as_inputs(parts: list[Any]) -> list[Any]:
    """With the keys as indexes, so that none is taken for a column that it equals in some rows."""
    values, *others = parts
    return [values, *(x if x.dtype == np.float16 else pd.Index(x, x.dtype) for x in others)]


def _key_in(parts: list[Any], key: Any) -> Any:
    """The series that an input or a name stands for."""
    values = parts[0]
    if not is_name(key):
        return parts[key.number]
    is_column = isinstance(values, pd.DataFrame) and key in values.columns
    return values[key] if is_column else values.index


def _as_declared(column: Any, like: Any) -> Any:
    """Integers that could have gaps are nullable even in a partition that has none."""
    is_plain = isinstance(column.dtype, np.dtype) and column.dtype.kind in "biu"
    return column.convert_dtypes() if is_plain and not isinstance(like.dtype, np.dtype) else column


def _as_part(tagged: pd.DataFrame, summary: pd.DataFrame, backend: InMemory) -> InMemory:
    """Positions count through all the partitions. Weights are repetitions if all are whole."""
    lengths = np.bincount(summary[PARTITION], summary["length"]).astype(np.int64)
    positions = (np.cumsum(lengths) - lengths)[tagged[PARTITION]] + tagged[ROW].to_numpy()
    are_whole = summary["is_whole"].all()
    columns = [
        Column(x.values, x.mask, x.measure, x.weights.astype(FLOAT64))
        if x.weights is not None and x.weights.dtype.kind != "f" and not are_whole
        else x
        for x in backend.columns
    ]
    return replace(backend, columns=columns, positions=positions)


def _all_gaps(backend: InMemory) -> InMemory:
    """So that integers take the type that they have beside gaps."""
    return replace(backend, policy=backend.policy._replace(min_count=FAR))


def _all_missing(backend: InMemory) -> InMemory:
    """So that positions take the type that they have beside gaps, where values can be missing."""
    columns = [
        Column(x.values, np.ones(x.values.shape, bool), x.measure)
        if x.values.dtype.kind in "fmM"
        else x
        for x in backend.columns
    ]
    return replace(backend, columns=columns, policy=backend.policy._replace(nan_policy="omit"))


def _empty_spans(backend: InMemory) -> InMemory:
    nothing = np.zeros(backend.spans.size, np.int64)
    return replace(backend, spans=Intervals(slice(0, 0), nothing, nothing, backend.labels))
