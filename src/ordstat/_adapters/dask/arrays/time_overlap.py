"""Windows along sorted coordinates, where the data decides how many rows a chunk must borrow."""

from __future__ import annotations

from typing import Any, NamedTuple, cast

import dask.array as da
import numpy as np

from ordstat._adapters.dask.arrays.graph import Graph, Key
from ordstat._adapters.dask.arrays.halo import Halo, joined, rows_of
from ordstat._adapters.dask.arrays.overlap import Overlap
from ordstat._core.column import Array, Column
from ordstat._engines.grouping import is_sorted
from ordstat._inputs.reading import read_column
from ordstat._spans.coordinates import as_coordinates
from ordstat._spans.unclear import require_clear_minutes, require_clear_months, telling_times
from ordstat._spans.windows.held import Runs
from ordstat._spans.windows.options import WindowOptions
from ordstat._spans.windows.time_windows import TimeWindow
from ordstat._spans.windows.window_set import WindowSet

# To order a graph, Dask stores each distinct set of chunks that a task depends on. A relay with a
# leg for every chunk would make that memory grow with the square of their number.
_MOST_LEGS = 128


def sorted_coordinates(by: Column) -> Array:
    """The values of `by`, which have to be in order."""
    by = as_coordinates(by)
    if by.has_missing() or not is_sorted(by.values):
        raise ValueError(
            "by must be sorted, with no missing entry, for values that are cut into chunks along "
            "it: otherwise a window's rows could lie in any chunk. Sort the data first, or "
            "rechunk it so that this axis is one chunk"
        )
    return by.values


def vetted(by: Any, lengths: list[Any], window: TimeWindow) -> Any:
    """Lazy times, whose chunks wait until all of them have shown the lengths to be clear."""
    graph = Graph()
    chunks = list(graph.read(by))
    telling = [graph.add(_telling_times, chunk) for chunk in chunks]
    verdict = graph.add(_require_clear, telling, lengths=lengths, window=window)
    return graph.array([graph.add(_once_vetted, x, verdict) for x in chunks], by.chunks, by.dtype)


def _telling_times(chunk: Array) -> Array:
    by = read_column(chunk, "by")
    return by.values[telling_times(by)]


def _require_clear(times: list[Array], lengths: list[Any], window: TimeWindow) -> None:
    by = Column(np.concatenate(times))
    require_clear_minutes(lengths, by)
    require_clear_months(lengths, by, window)


def _once_vetted(chunk: Array, _verdict: None) -> Array:
    return chunk


def _widened(options: WindowOptions, by: Array) -> WindowSet:
    window = cast("TimeWindow", options.window).widened()
    return options._replace(window=window).bind(len(by), Column(by))


def _covered(windows: WindowSet, first: int, last: int) -> range:
    """The rows from `first` to `last`, and all that their windows cover, which are `_widened`."""
    starts, stops = windows.bounds(np.array([first, last]), 0, windows.order.length)
    return range(min(int(starts[0]), first), max(int(stops[1]), last + 1))


def _halo(
    parts: list[Array], by: Array, start: int, rows: range, options: WindowOptions, axis: int
) -> Halo:
    """For some of the caller's rows, from values and coordinates that begin at row `start`."""
    own = range(rows.start - start, rows.stop - start, rows.step)
    return Halo.of(
        joined(parts, axis),
        options.bind(len(by), Column(by), rows=own),
        Runs([range(start, start + len(by))]),
    )


class KnownTimeOverlap(Overlap):
    """Coordinates in memory tell beforehand which rows each chunk needs."""

    def __init__(
        self, axis: int, chunks: tuple[int, ...], options: WindowOptions, by: Column
    ) -> None:
        super().__init__(axis, chunks, range(sum(chunks))[:: options.step])
        self._options = options
        self._by = sorted_coordinates(by)
        windows = _widened(options, self._by)
        self._runs = [_covered(windows, rows[0], rows[-1]) for rows in self.shares.values()]

    def halos(self, graph: Graph, lines: list[list[Key]]) -> list[list[Key]]:
        halos: list[list[Key]] = [[] for _ in lines]
        for rows, run in zip(self.shares.values(), self._runs, strict=True):
            by = graph.constant(self._by[run.start : run.stop])
            for found, line in zip(halos, lines, strict=True):
                parts = self.fetch(graph, line, Runs([run]))
                found.append(
                    graph.add(
                        _halo,
                        parts,
                        by,
                        start=run.start,
                        rows=rows,
                        options=self._options,
                        axis=self.axis,
                    )
                )
        return halos


class Stretch(NamedTuple):
    """Neighbouring rows with their coordinates."""

    values: Array
    by: Array
    start: int


class LazyTimeOverlap(Overlap):
    """Coordinates that are chunked too. The rows that later chunks may need are handed on.

    A relay passes from each chunk to the next only the rows that are within reach of its last
    coordinate. If windows can look ahead, a second one runs the other way.
    """

    def __init__(
        self, axis: int, chunks: tuple[int, ...], options: WindowOptions, by: da.Array
    ) -> None:
        super().__init__(axis, chunks, range(sum(chunks))[:: options.step])
        self._options = options
        self._by = by.rechunk((chunks,))

    def halos(self, graph: Graph, lines: list[list[Key]]) -> list[list[Key]]:
        by = list(graph.read(self._by))
        return [self._halos_of(graph, line, by) for line in lines]

    def _halos_of(self, graph: Graph, line: list[Key], by: list[Key]) -> list[Key]:
        own = [
            graph.add(_stretch, values, coordinates, start=start)
            for values, coordinates, start in zip(line, by, self.offsets[:-1], strict=True)
        ]
        behind = self._relay(graph, own, forwards=True)
        ahead: list[list[Key]] = [[] for _ in own]
        if cast("TimeWindow", self._options.window).looks_ahead():
            ahead = self._relay(graph, own[::-1], forwards=False)[::-1]
        return [
            graph.add(
                _halo_of_stretches,
                [*behind[i], own[i], *ahead[i]],
                rows=rows,
                options=self._options,
                axis=self.axis,
            )
            for i, rows in self.shares.items()
        ]

    def _relay(self, graph: Graph, own: list[Key], *, forwards: bool) -> list[list[Key]]:
        """For each chunk, what it is handed by those before it: nothing, or one stretch."""
        where: dict[str, Any] = {"last": forwards, "options": self._options, "axis": self.axis}
        margins = [graph.add(_margin, [stretch], **where) for stretch in own[:-1]]
        handed: list[list[Key]] = [[]]
        leg = len(margins) // _MOST_LEGS + 1
        for first in range(0, len(margins), leg):
            some = margins[first : first + leg]
            running = graph.add(_running_margins, handed[-1], some, **where)
            handed += ([graph.add(_item, running, number=i)] for i in range(len(some)))
        return handed


def _stretch(values: Array, by: Array, start: int) -> Stretch:
    return Stretch(values, sorted_coordinates(read_column(by, "by")), start)


def _joined(stretches: list[Stretch], axis: int) -> Stretch:
    values, by, starts = zip(*stretches, strict=True)
    coordinates = sorted_coordinates(Column(joined(list(by), 0)))
    return Stretch(joined(list(values), axis), coordinates, starts[0])


def _margin(stretches: list[Stretch], last: bool, options: WindowOptions, axis: int) -> Stretch:
    """The last or the first row, with the rows within its reach."""
    values, by, start = _joined(stretches, axis)
    if last:  # rows that are out of reach may be missing in between, so count from the end
        start = stretches[-1].start + len(stretches[-1].by) - len(by)
    row = len(by) - 1 if last else 0
    kept = _covered(_widened(options, by), row, row)
    return Stretch(
        rows_of(values, axis, kept.start, kept.stop),
        rows_of(by, 0, kept.start, kept.stop),
        start + kept.start,
    )


def _running_margins(
    handed: list[Stretch], margins: list[Stretch], last: bool, options: WindowOptions, axis: int
) -> list[Stretch]:
    """What each of some neighbouring chunks hands on, given what the first of them was handed."""
    running = []
    for margin in margins:
        handed = [_margin([*handed, margin] if last else [margin, *handed], last, options, axis)]
        running += handed
    return running


def _item(stretches: list[Stretch], number: int) -> Stretch:
    return stretches[number]


def _halo_of_stretches(
    stretches: list[Stretch], rows: range, options: WindowOptions, axis: int
) -> Halo:
    values, by, start = _joined(stretches, axis)
    return _halo([values], by, start, rows, options, axis)
