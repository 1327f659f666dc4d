"""Windows on a Dask array: one task for each chunk of answers, running the usual sweep."""

from __future__ import annotations

import copy
from collections.abc import Callable
from itertools import accumulate, pairwise, product
from typing import Any, TypeAlias

import dask.array as da
import numpy as np

from ordstat._dask.container import LazyContainer, as_block, read_lazy
from ordstat._dask.coordinates import KnownCoordinates, LazyCoordinates
from ordstat._dask.excerpt import Scene
from ordstat._dask.graph import Chunks, Graph, Key
from ordstat._dask.plans import Plan, RowPlan, WholeLines
from ordstat._statistics.outliers import Hampel, split_layers
from ordstat._statistics.shaping import shaping_for
from ordstat._statistics.spans import RowSpans
from ordstat._statistics.statistic import Statistic
from ordstat._values.arguments import FAR
from ordstat._values.column import Array, Column, in_native_order
from ordstat._values.laziness import is_lazy
from ordstat._values.reading import read_column, read_values
from ordstat._windows.coordinates import as_coordinates
from ordstat._windows.reading import require_one_a_row
from ordstat._windows.shapes import CoordinateWindow, RowWindow
from ordstat._windows.sweep import Sweep

Maker: TypeAlias = Callable[[Any], Statistic]
SweepReader: TypeAlias = Callable[[int, Column | None, Column | None], Sweep]
"""The caller's options, applied to so many rows with this `by` and these `groups`."""

_UNCUT = "Rechunk the values so that this axis is one chunk, and cut the other axes instead"


class LazyWindows(RowSpans[Any, Any, Any]):
    """One window for each row of a Dask array. Every statistic gives a lazy array."""

    __slots__ = ("_array", "_container", "_plan", "_sweep")

    def __init__(
        self,
        container: LazyContainer,
        axis: int,
        read_sweep: SweepReader,
        by: Column | None,
        groups: Column | None,
        edges: str,
        step: int,
    ) -> None:
        self._container = container
        self._array = array = container.array
        length, chunks = array.shape[axis], array.chunks[axis]
        require_one_a_row(by, "by", length)
        if by is not None and (len(chunks) > 1 or is_lazy(by.values)):
            _refuse_groups(groups, "along a lazy `by`, or an axis that is cut into chunks")
            by = by if is_lazy(by.values) else as_coordinates(by)  # text has no unit until read
            sweep = read_sweep(1, Column(np.zeros(1, by.values.dtype)), None)
            assert isinstance(sweep.layout.window, CoordinateWindow)
            common = axis, chunks, range(length)[::step], sweep.layout.window.reach
            self._plan: Plan = (
                LazyCoordinates(*common, by.values)
                if isinstance(by.values, da.Array)
                else KnownCoordinates(*common, by)
            )
        elif len(chunks) > 1:
            _refuse_groups(groups, "along an axis that is cut into chunks")
            sweep = read_sweep(length, None, None)
            _refuse_unbounded(sweep.layout.window)
            self._plan = RowPlan(axis, chunks, sweep.layout, edges)
        else:
            sweep = read_sweep(length, by, groups)
            self._plan = WholeLines(axis, chunks, sweep.layout)
        sweep.threads = sweep.threads or 1  # Dask already runs a task on each core
        self._sweep = sweep

    def __repr__(self) -> str:
        count = len(self._plan.answered)
        return f"<{count} lazy ordstat windows: call a statistic, such as .median()>"

    def _holds_own_row(self) -> bool:
        return self._sweep.layout.window.holds_own_row()

    def _answer(self, statistic: Statistic) -> Any:
        return self._wrap(self._lazily(statistic), statistic)

    def _answer_each(self, make: Maker, given: Any, name: str) -> Any:
        """An array of parameters is cut like the answers, so each task gets only its own."""
        (given,) = self._container.for_each_column(given, name)
        if is_lazy(given):
            each: Any = read_lazy(given, name)
            statistic = make(np.zeros((), each.dtype))
        else:
            each = copy.deepcopy(read_column(given, name))  # the caller may change it meanwhile
            if not each.values.ndim:
                return self._answer(make(each))
            statistic = make(given)
        statistic.parameters_for(in_native_order(self._array.dtype), None)
        return self._wrap(self._lazily(statistic, make, each), statistic)

    def _filtered(self, test: Hampel) -> list[Any]:
        """The four arrays of the Hampel filter, which share their work."""
        layers, values = self._lazily(test), self._array
        empty = np.empty(0, values.dtype), np.empty((3, 0), layers.dtype)
        axes = tuple(range(1, layers.ndim))
        fields = []
        for field in range(4):
            meta = _field(*empty, field).reshape((0,) * values.ndim)
            lazy = da.blockwise(
                _field,
                axes,
                values,
                axes,
                layers,
                (0, *axes),
                field=field,
                meta=meta,
                concatenate=True,
            )
            fields.append(self._wrap(lazy, test))
        return fields

    def _wrap(self, lazy: Any, statistic: Statistic) -> Any:
        plan = self._plan
        return self._container.label_windows(lazy, statistic, plan.axis, plan.answered)

    def _lazily(self, statistic: Statistic, make: Maker | None = None, each: Any = None) -> Any:
        """The answers, for one statistic or else for one made from each part of `each`."""
        dtype = in_native_order(self._array.dtype)
        result_type = statistic.result_type(dtype)
        if each is None:
            given = statistic.parameters_for(dtype, None).shape
        else:
            given = each.values.shape if isinstance(each, Column) else each.shape
        spans = list(self._array.chunks)
        spans[self._plan.axis] = tuple(map(len, self._plan.shares.values()))
        sizes = tuple(map(sum, spans))
        shaping = shaping_for(statistic.name, given, statistic.parameters_lead, sizes, -1)
        shape = tuple(shaping.shape[i] for i in shaping.back)
        if 0 in shape:
            return da.from_array(np.empty(shape, result_type), chunks=shape)
        extra = len(shape) - len(spans)
        chunks = tuple(
            spans[i - extra] if i >= extra and sum(spans[i - extra]) == size else (size,)
            for i, size in enumerate(shape)
        )

        graph = Graph()
        scenes = self._scenes(graph)
        if make is None:
            statistics = np.fromiter([graph.constant(statistic)], object)
        else:
            statistics = _statistics(graph, make, each, chunks)
        sweep = copy.copy(self._sweep)
        del sweep.layout  # each scene brings its own
        grid = tuple(map(len, chunks))
        blocks = [
            graph.add(_windows, scene, asked, sweep=sweep)
            for scene, asked in zip(
                np.broadcast_to(scenes, grid).flat,
                np.broadcast_to(statistics, grid).flat,
                strict=True,
            )
        ]
        return graph.array(blocks, chunks, result_type)

    def _scenes(self, graph: Graph) -> Array:
        """The keys of the scenes, in a grid like that of the answers' chunks."""
        axis = self._plan.axis
        keys = np.moveaxis(graph.read(self._array), axis, -1)
        lines = self._plan.scenes(graph, keys.reshape(-1, keys.shape[-1]).tolist())
        scenes = np.fromiter((key for line in lines for key in line), object)
        return np.moveaxis(scenes.reshape(*keys.shape[:-1], -1), -1, axis)


def _refuse_groups(groups: Column | None, where: str) -> None:
    if groups is not None:
        raise ValueError(
            f"groups cannot be followed lazily {where}: a group's previous row could lie in any "
            f"chunk. {_UNCUT}"
        )


def _refuse_unbounded(window: RowWindow | CoordinateWindow) -> None:
    if isinstance(window, RowWindow) and window.before >= FAR:
        raise ValueError(
            "an expanding window cannot be lazy along an axis that is cut into chunks: the last "
            f"ones would gather the whole axis on one worker. {_UNCUT}"
        )


def _statistics(graph: Graph, make: Maker, each: Column | da.Array, chunks: Chunks) -> Array:
    """A task for each part of the parameters, in a grid that broadcasts against the answers'."""
    shape = each.values.shape if isinstance(each, Column) else each.shape
    last = chunks[len(chunks) - len(shape) :]
    cuts = tuple(cut if size > 1 else (1,) for cut, size in zip(last, shape, strict=True))
    grid = tuple(map(len, cuts))
    parts: list[Key]
    if isinstance(each, Column):
        slices = [[slice(*ends) for ends in pairwise([0, *accumulate(cut)])] for cut in cuts]
        parts = [graph.constant(each.part(index)) for index in product(*slices)]
    else:
        parts = list(graph.read(each.rechunk(cuts)).flat)
    keys = (graph.add(_statistic, part, make=make) for part in parts)
    return np.fromiter(keys, object).reshape(grid)


def _statistic(parameters: Any, make: Maker) -> Statistic:
    return make(parameters)


def _windows(scene: Scene, statistic: Statistic, sweep: Sweep) -> Array:
    sweep = copy.copy(sweep)
    sweep.layout = scene.layout
    answers = sweep.answer(statistic, scene.column)
    return scene.held.positions(answers.values) if statistic.gives_positions else as_block(answers)


def _field(values: Array, layers: Array, field: int) -> Array:
    return split_layers(read_values(values), layers)[field].values
