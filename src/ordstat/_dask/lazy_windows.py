"""Windows on a Dask array: one task for each chunk of answers, which calls the evaluator."""

from __future__ import annotations

import copy
from collections.abc import Callable
from itertools import accumulate, pairwise, product
from typing import TYPE_CHECKING, Any, TypeAlias

import dask.array as da
import numpy as np

from ordstat._dask.container import LazyContainer, as_chunk, read_lazy
from ordstat._dask.graph import Chunks, Graph, Key
from ordstat._dask.halo import Halo
from ordstat._dask.overlap import NoOverlap, Overlap, RowOverlap
from ordstat._dask.time_overlap import KnownTimeOverlap, LazyTimeOverlap
from ordstat._evaluate.evaluator import evaluate
from ordstat._evaluate.gaps import filled
from ordstat._evaluate.output import result_shape
from ordstat._spans.options import WindowOptions
from ordstat._spans.span_set import Labels
from ordstat._spans.windows import RowWindow
from ordstat._statistics.outliers import Hampel, split_layers
from ordstat._statistics.statistic import Result, Statistic
from ordstat._values.arguments import FAR
from ordstat._values.column import Array, Column, in_native_order
from ordstat._values.reading import is_lazy, read_column, read_values

if TYPE_CHECKING:
    from ordstat._statistics.aggregate import Aggregate

Maker: TypeAlias = Callable[[Any], Statistic]

_UNCUT = "Rechunk the values so that this axis is one chunk, and cut the other axes instead"


class LazyWindowQuery:
    """One window for each row of a Dask array. Every statistic gives a lazy array."""

    def __init__(
        self,
        container: LazyContainer,
        options: WindowOptions,
        by: Column | None,
        groups: Column | None,
        axis: int,
        threads: int | None,
        pad: Column | None,
        fill_value: Any,
    ) -> None:
        self._container, self._fill_value = container, fill_value
        self._array = container.array
        self._overlap = _overlap_for(options, self._array.chunks[axis], axis, by, groups)
        self.labels = Labels((len(self._overlap.answered),), self._overlap.answered)
        threads = threads or 1  # Dask already runs a task on each core
        self._arguments = {"policy": options.policy, "axis": axis, "threads": threads, "pad": pad}

    def answer(self, statistic: Statistic) -> Any:
        return self._wrap(self._lazily(statistic), statistic)

    def aggregate(self, aggregate: Aggregate) -> Any:
        return self._container.label_named(
            aggregate, list(map(self._lazily, aggregate.statistics)), self._wrap
        )

    def answer_per_column(self, make: Maker, given: Any, name: str) -> Any:
        """An array of parameters is cut like the answers, so each task gets only its own."""
        (given,) = self._container.for_each_column(given, name)
        if is_lazy(given):
            each: Any = read_lazy(given, name)
            statistic = make(np.zeros((), each.dtype))
        else:
            each = copy.deepcopy(read_column(given, name))  # the caller may change it meanwhile
            if not each.values.ndim:
                return self.answer(make(each))
            statistic = make(given)
        statistic.parameters_for(in_native_order(self._array.dtype), None)
        return self._wrap(self._lazily(statistic, make, each), statistic)

    def filter(self, test: Hampel) -> list[Any]:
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
        return self._container.label(
            lazy, statistic, self.labels, self._overlap.axis, is_filled=self._fill_value is not None
        )

    def _lazily(self, statistic: Statistic, make: Maker | None = None, each: Any = None) -> Any:
        """The answers, for one statistic or else for one made from each part of `each`."""
        dtype = in_native_order(self._array.dtype)
        nothing = Result(np.empty(0, statistic.result_type(dtype)))
        result_type = filled(nothing, statistic, self._fill_value, None).values.dtype
        if each is None:
            given = statistic.parameters_for(dtype, None).shape
        else:
            given = each.values.shape if isinstance(each, Column) else each.shape
        spans = list(self._array.chunks)
        spans[self._overlap.axis] = tuple(map(len, self._overlap.shares.values()))
        sizes = tuple(map(sum, spans))
        _, shape = result_shape(statistic.name, given, statistic.parameters_lead, sizes)
        if 0 in shape:
            return da.from_array(np.empty(shape, result_type), chunks=shape)
        extra = len(shape) - len(spans)
        chunks = tuple(
            spans[i - extra] if i >= extra and sum(spans[i - extra]) == size else (size,)
            for i, size in enumerate(shape)
        )

        graph = Graph()
        halos = self._halos(graph)
        if make is None:
            statistics = np.fromiter([graph.constant(statistic)], object)
        else:
            statistics = _statistics(graph, make, each, chunks)
        grid = tuple(map(len, chunks))
        answers = [
            graph.add(_windows, halo, asked, fill_value=self._fill_value, **self._arguments)
            for halo, asked in zip(
                np.broadcast_to(halos, grid).flat,
                np.broadcast_to(statistics, grid).flat,
                strict=True,
            )
        ]
        return graph.array(answers, chunks, result_type)

    def _halos(self, graph: Graph) -> Array:
        """The keys of the halos, in a grid like that of the answers' chunks."""
        axis = self._overlap.axis
        keys = np.moveaxis(graph.read(self._array), axis, -1)
        lines = self._overlap.halos(graph, keys.reshape(-1, keys.shape[-1]).tolist())
        halos = np.fromiter((key for line in lines for key in line), object)
        return np.moveaxis(halos.reshape(*keys.shape[:-1], -1), -1, axis)


def _overlap_for(
    options: WindowOptions,
    chunks: tuple[int, ...],
    axis: int,
    by: Column | None,
    groups: Column | None,
) -> Overlap:
    if by is not None and (len(chunks) > 1 or is_lazy(by.values)):
        _refuse_groups(groups, "along a lazy `by`, or an axis that is cut into chunks")
        if isinstance(by.values, da.Array):
            return LazyTimeOverlap(axis, chunks, options, by.values)
        return KnownTimeOverlap(axis, chunks, options, by)
    if len(chunks) == 1:
        return NoOverlap(axis, chunks, options.bind(sum(chunks), by, groups))
    _refuse_groups(groups, "along an axis that is cut into chunks")
    if isinstance(options.window, RowWindow) and options.window.before >= FAR:
        raise ValueError(
            "an expanding window cannot be lazy along an axis that is cut into chunks: the last "
            f"ones would gather the whole axis on one worker. {_UNCUT}"
        )
    return RowOverlap(axis, chunks, options)


def _refuse_groups(groups: Column | None, where: str) -> None:
    if groups is not None:
        raise ValueError(
            f"groups cannot be followed lazily {where}: a group's previous row could lie in any "
            f"chunk. {_UNCUT}"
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


def _windows(halo: Halo, statistic: Statistic, fill_value: Any, **arguments: Any) -> Array:
    result = filled(
        evaluate(statistic, halo.column, halo.spans, **arguments), statistic, fill_value, None
    )
    is_positions = statistic.gives == "positions"
    return halo.held.positions(result.values) if is_positions else as_chunk(result)


def _field(values: Array, layers: Array, field: int) -> Array:
    return split_layers(read_values(values), layers)[field].values
