"""An index over a sequence that does not change."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any, cast

import numpy as np

from ordstat._adapters import adapter_for, matched_together
from ordstat._api.indexed import Indexed
from ordstat._api.ranges import Ranges
from ordstat._api.signatures import Source_co
from ordstat._containers.container import Container, described, unwrap
from ordstat._core.column import Array, Column, Integers
from ordstat._core.missing import MissingPolicy, NanPolicy
from ordstat._engines import native
from ordstat._engines.block import locate_in
from ordstat._engines.range_index import Image, RangeIndex
from ordstat._evaluate.evaluator import evaluate
from ordstat._evaluate.threads import building_threads
from ordstat._inputs.arguments import (
    check_threads,
    explains_keywords,
    flag,
    read_policy,
    require_one_a_row,
)
from ordstat._inputs.weights import weighted
from ordstat._spans.coordinates import as_coordinates
from ordstat._spans.ranges.intervals import Intervals, position_in, read_intervals
from ordstat._spans.ranges.runs import Overlaps, read_runs
from ordstat._spans.ranges.timeline import Timeline
from ordstat._spans.span_set import SpanSet
from ordstat._statistics.statistic import Result, Statistic
from ordstat._storage import stored
from ordstat._structures.directory import Directory
from ordstat._structures.no_fast_path import NO_ROUTE
from ordstat._structures.runs import KeptRuns

if TYPE_CHECKING:
    from ordstat._kernels.portable import Wavelet


class Index(Indexed[Source_co]):
    """Order statistics of any range of a sequence, in O(log n) each.

    The index has its own copy of the values, and threads may share it. Building takes
    O(n log n), and the index at most 11 bytes a value beyond that copy. The first sum or trimmed
    mean adds 31 bytes a value or less; beyond 16 million values 36, and beyond a billion 42.
    An index of runs takes about 32 bytes a run beyond its values, and long intervals add 5 to 45.

    Args:
        values: One series of numbers or times.
        by: Times or numbers for `between`, in any order; by default the object's own time index.
        until: Makes each value last for the run `[by, until)`, as in a bedGraph or a change log.
            `between` then weighs each run by its overlap, and is the only way to ask.
        groups: Labels for `between`, or several keys as for `grouped`.
        weights: A number for each value. They add about 100 bytes a value.
        threads: At most so many threads to build it, and for a batch of ranges.

    >>> index = Index([3, 1, 4, 1, 5, 9, 2, 6])
    >>> index[2:7].median()
    np.float64(4.0)
    >>> index.ranges([0, 4], [4, 8]).argkth(-1)
    array([2, 5])
    """

    __module__ = "ordstat"  # the path that pickles name

    @explains_keywords
    def __init__(
        self,
        values: Source_co,
        *,
        by: Any = None,
        until: Any = None,
        groups: Any = None,
        weights: Any = None,
        threads: int | None = None,
    ) -> None:
        if until is not None and weights is not None:
            raise ValueError(
                "runs are weighed by their lengths, so give `until` or weights, not both"
            )
        if not adapter_for(values).matcher:
            by, until = matched_together(by=by, until=until)
        container = unwrap(values, {"by": by, "until": until, "groups": groups, "weights": weights})
        container.series("Index")
        (column,) = container.weighted_columns(weights, (0,))
        times = container.own_times(0) if by is None else container.read_keys(by, "by")
        if groups is not None and times is None:
            raise ValueError("groups serve `between`, which needs times or numbers: give `by` too")
        if until is not None and times is None:
            raise ValueError("until gives the stops of runs, which need starts: give `by` too")
        stops = None if until is None else container.read_keys(until, "until")
        directory = None if groups is None else Directory.of(container.read_groups(groups, 0))
        self._build(column, times, stops, directory, container.for_ranges(), threads)

    def _build(
        self,
        column: Column,
        by: Column | None,
        until: Column | None,
        groups: Directory | None,
        container: Container,
        threads: int | None,
        *,
        copies: bool = True,
        image: Image | None = None,
    ) -> None:
        self._describe(column, container)
        self._length, self._weights_unit = len(column.values), column.weights_unit
        self._threads = check_threads(threads)
        for name, coordinates in (("by", by), ("until", until)):
            if coordinates is not None:
                require_one_a_row(coordinates.values.shape, name, self._length)
        by = by and as_coordinates(by)
        if by and until:
            by, until = read_runs(by, until)
        if copies:
            column = native.private_copy(column)
            by, until = (each and native.private_copy(each) for each in (by, until))
        self._column = column = native.for_kernels(column)
        self._by, self._until, self._groups = by, until, groups
        self._timeline: Timeline | None = None
        self._indexes: dict[tuple[bool, bool], RangeIndex] = {}
        """By position; and in the order of `by`, or of the opposite values, once needed."""
        self._route, self._runs = NO_ROUTE, None
        if by and until:
            self._runs = KeptRuns(
                column, self._dtype, by, until, groups.numbers if groups else None
            )
            return
        self._indexes[False, False] = self._range_index(column, None, image)
        if column.weights is None:
            self._route = native.kernels.WaveletRoute(self._tree, self._answer_types(column.values))

    def _range_index(
        self,
        column: Column,
        locate: Callable[[Integers], object] | None,
        image: Image | None = None,
    ) -> RangeIndex:
        threads = building_threads(self._threads, len(column.values))
        return RangeIndex.build(column, self._dtype, locate, threads, image)

    @property
    def _tree(self) -> Wavelet:
        return cast("Wavelet", self._indexes[False, False].structure)

    @explains_keywords
    def between(
        self,
        start: Any,
        stop: Any,
        *,
        groups: Any = None,
        min_count: int = 1,
        fill_value: Any = None,
        nan_policy: NanPolicy = "omit",
    ) -> Ranges[Any, Any, Any]:
        """The rows with `start <= by < stop`, for one interval or for arrays of them.

        None leaves that end open. A time without a zone is taken to be in the zone of `by`.
        An index with groups needs a label for each interval, or one for all.
        If `by` is not in order, the first statistic builds a second index.

        With `until`, each run counts by how much of it the interval covers. Along integers, every
        statistic is that of the runs written out, but for positions, which are rows of the runs.
        Along times and floats, the overlaps are fractional weights.

        >>> Index([30, 5, 12], by=[0, 100, 110], until=[100, 110, 200]).between(98, 112).median()
        np.float64(5.0)
        >>> days = np.array(["2024-03-01", "2024-03-05", "2024-03-08"], "M8[D]")
        >>> Index([4, 9, 20], by=days).between("2024-03-01", "2024-03-08").argkth(-1)
        1
        """
        if self._by is None:
            raise ValueError("between needs times or numbers: build the index with `by`")
        if (groups is None) != (self._groups is None):
            has = (
                "has groups, so between needs them too"
                if self._groups
                else "was built without groups"
            )
            raise ValueError(f"this index {has}")
        keys = groups if isinstance(groups, tuple) else (groups,)
        named = {f"groups[{i}]" if keys is groups else "groups": key for i, key in enumerate(keys)}
        start, stop, *each = matched_together(start=start, stop=stop, **named)
        groups = tuple(each) if keys is groups else each[0]
        label = np.array(0) if self._groups is None else self._groups.find(groups)
        policy = read_policy(min_count, nan_policy)
        if self._runs:
            overlaps = self._runs.between(start, stop, label)
            return self._ranges(overlaps, policy, fill_value, start, stop)
        if self._timeline is None:
            self._timeline = Timeline(self._by, self._groups.numbers if self._groups else None)
        starts, stops = self._timeline.between(start, stop, label)
        spans = read_intervals(starts, stops, self._length, self._timeline.order.positions)
        return self._ranges(spans, policy, fill_value, start, stop)

    def _require_rows(self) -> None:
        if self._runs:
            raise ValueError(
                "slices and `ranges` count rows, and the rows of this index are runs of any "
                "length: ask `between(start, stop)`, or `between(None, None)` for all of them"
            )

    @property
    def nbytes(self) -> int:
        """The bytes of its values, labels and structures, those in a mapped file included.

        It grows when a first sum, mean or `between` builds something more.

        >>> Index(np.arange(1_000_000.0)).nbytes // 1_000_000
        15
        """
        indexes = list(self._indexes.values())
        columns = [self._column, *(each.column for each in indexes), *filter(None, [self._by])]
        arrays = [x for each in columns for x in (each.values, each.mask, each.weights)]
        for holder in (self._groups, self._timeline, self._runs):
            arrays += holder.arrays() if holder else []
        counted: list[Array] = []
        for array in arrays:
            if array is not None and not any(np.may_share_memory(array, x) for x in counted):
                counted.append(array)
        parts = [part for each in (*indexes, self._runs) if each for part in each.parts]
        return sum(each.nbytes for each in counted) + sum(each.nbytes for each in parts)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the index to one file, whole or not at all, for `Index.load`.

        The file holds no pickle, so labels of groups have to be of plain types.
        Cost: O(n), and about 9 bytes a value beyond the values, `by`, groups and weights.

        >>> import tempfile
        >>> with tempfile.TemporaryDirectory() as folder:
        ...     Index([3, 1, 4]).save(f"{folder}/digits.index")
        ...     Index.load(f"{folder}/digits.index")[:].max()
        np.int64(4)
        """
        from pathlib import Path  # these are slow to import, and seldom needed

        from ordstat._storage import index_file

        if os.fspath(path).endswith(("/", os.sep)):  # which `Path` would drop
            raise IsADirectoryError(f"{os.fspath(path)!r} names a folder; give the name of a file")
        state = self._content()
        if state["weights"] is None and not self._runs:  # weights need a tree known to be sound
            image = Image(self._tree.image(), self._tree.present)
            state["cache"] = {"layout": _layout(), **image._asdict()}
        index_file.write(Path(path), state, self._threads)

    @classmethod
    def load(cls, path: str | os.PathLike[str], mmap: bool = False) -> Index[Any]:
        """Open a file that `save` wrote. A damaged one raises ValueError.

        It is read into memory. With `mmap` it stays where it is instead, and processes that map it
        share its memory. It may then be replaced or deleted, but must not be written to.
        Cost: one pass that checks the file. An index with weights is built again.
        """
        from pathlib import Path

        from ordstat._storage import index_file

        file = Path(path)
        state = index_file.read(file, mapped=flag(mmap, "mmap"))
        index = cls.__new__(cls)
        with index_file.blaming(file, "cannot be opened here"):
            cache, image = state.get("cache"), None
            if cache and cache["layout"] == _layout():
                image = Image(cache["words"], cache["present"])
            stored.require_known_units(
                state["values"], state["by"], *(state.get("groups") or {}).get("labels", ())
            )
            index._restore(state, copies=False, image=image)  # noqa: SLF001
        return index

    def _evaluate(self, statistic: Statistic, spans: SpanSet, policy: MissingPolicy) -> Result:
        if self._runs and isinstance(spans, Overlaps):
            return self._runs.evaluate(statistic, spans, policy, self._threads)
        self._require_rows()
        statistic.check_unit_of_weights(self._weights_unit)
        source = spans.source if isinstance(spans, Intervals) else slice(0, self._length)
        mirror = None if self._column.weights is None else statistic.mirror
        kind = not isinstance(source, slice), mirror is not None
        if kind not in self._indexes:
            column = self._column.part(source)
            locate = partial(locate_in, source)
            self._indexes[kind] = self._range_index(column.mirrored() if mirror else column, locate)
        return evaluate(
            mirror or statistic, self._indexes[kind], spans, policy, threads=self._threads
        )

    def _item(self, position: int) -> Any:
        return self._column.item(position_in(position, self._length), self._dtype)

    def _content(self) -> dict[str, Any]:
        runs = {"until": stored.store(self._until)} if self._until else {}
        return runs | {
            "values": stored.store(self._column, self._dtype),
            "by": self._by and stored.store(self._by),
            "container": self._container.describe(),
            "threads": self._threads,
            "weights": self._column.weights,
            "weights_unit": self._weights_unit,
            "groups": self._groups and self._groups.store(),
        }

    def _restore(self, state: dict[str, Any], **options: Any) -> None:
        column, groups = stored.load_series(state["values"]), state.get("groups")
        if state.get("weights") is not None:
            column = weighted(column, state["weights"], (0,))
            column.weights_unit = state.get("weights_unit", "")
        by, until = (
            state.get(name) and stored.load_series(state[name]) for name in ("by", "until")
        )
        directory = None if groups is None else Directory.load(groups)
        if directory:
            require_one_a_row(directory.numbers.values.shape, "groups", len(column.values))
        self._build(
            column,
            by,
            until,
            directory,
            described(state["container"], column.zone),
            state["threads"],
            **options,
        )

    def __getstate__(self) -> dict[str, Any]:
        return stored.stamped(**self._content())

    def __setstate__(self, state: dict[str, Any]) -> None:
        self._restore(stored.checked(state, "Index"))


def _layout() -> str:
    """Names the form of a saved tree. One of another form is built again."""
    return f"wavelet {native.kernels.Wavelet.image_version}, {sys.byteorder}-endian"
