"""Backends on a Dask array. Most have a task for each chunk of answers, which calls `evaluate`."""

from __future__ import annotations

import copy
import math
from collections.abc import Callable, Sequence
from itertools import accumulate, pairwise, product
from typing import Any, TypeAlias

import dask.array as da
import numpy as np

from ordstat._adapters.dask.arrays.container import LazyContainer, as_chunk, read_lazy
from ordstat._adapters.dask.arrays.graph import Chunks, Graph, Key
from ordstat._adapters.dask.arrays.halo import Halo
from ordstat._containers.container import Container, as_floats
from ordstat._core.column import Array, Column, DType, in_native_order
from ordstat._core.missing import MissingPolicy
from ordstat._evaluate.evaluator import evaluate
from ordstat._evaluate.gaps import filled
from ordstat._evaluate.output import result_shape
from ordstat._inputs.converting import read_limits
from ordstat._inputs.reading import is_lazy, read_column
from ordstat._query.query import Backend
from ordstat._spans.span_set import Labels
from ordstat._statistics.statistic import PerSpan, Result, Statistic

Maker: TypeAlias = Callable[[Any], Statistic]


class LazyBackend(Backend):
    """Every statistic gives a lazy array, which a subclass makes in `lazily`."""

    def __init__(
        self, lazy: LazyContainer, container: Container, labels: Labels, axis: int, fill_value: Any
    ) -> None:
        """The container is the lazy one, or a view of it for whole series or ranges."""
        self.lazy, self.container, self.labels, self.axis = lazy, container, labels, axis
        self.fill_value = fill_value

    def lazily(self, statistic: Statistic) -> Any:
        raise NotImplementedError

    def may_have_gaps(self, statistic: Statistic) -> bool:
        """Of its integer answers. Integers without a mask are never missing."""
        if self.fill_value is not None:
            return False
        return statistic.has_own_gaps or self.lazy.is_masked or self.may_have_short_spans()

    def may_have_short_spans(self) -> bool:
        """False if every span is known to have enough rows, and some weight, for an answer."""
        raise NotImplementedError

    def results(self, statistics: Sequence[Statistic]) -> list[list[Result]]:
        return [[self._result(self.lazily(each), each) for each in statistics]]

    def _result(self, lazy: Any, statistic: Statistic) -> Result:
        """A lazy array has to know its type before it knows whether it has gaps."""
        if _takes_mask(lazy.dtype, statistic) and self.may_have_gaps(statistic):
            shape = (0,) * lazy.ndim
            if not self.lazy.holds_masks:
                lazy = lazy.map_blocks(_as_floats, meta=np.empty(shape))
            elif lazy.ndim:  # indexing by a list drops masks, unless all chunks have one
                lazy = lazy.map_blocks(np.ma.asarray, meta=np.ma.empty(shape, lazy.dtype))
        return Result(lazy)


def filled_type(statistic: Statistic, dtype: DType, fill_value: Any) -> DType:
    """The type of the answers for values of this type, once their gaps are filled."""
    nothing = Result(np.empty(0, statistic.result_type(dtype)))
    return filled(nothing, statistic, fill_value, None).values.dtype


def _takes_mask(dtype: DType, statistic: Statistic) -> bool:
    """Whether answers of this type would need a mask for their gaps."""
    is_kind = statistic.gives in ("values", "counts") and not statistic.ignores_gaps
    return is_kind and dtype.kind in "biu"


class Chunkwise(LazyBackend):
    """A subclass sets `dtype` and `chunks`, and says in `halos` what each task sees."""

    dtype: DType
    chunks: Chunks
    """Of one layer of answers."""

    def __init__(
        self,
        lazy: LazyContainer,
        container: Container,
        labels: Labels,
        policy: MissingPolicy,
        axis: int,
        threads: int | None,
        pad: Column | None = None,
        fill_value: Any = None,
    ) -> None:
        super().__init__(lazy, container, labels, axis, fill_value)
        self.policy = policy
        threads = threads or 1  # Dask already runs a task on each core
        self._arguments = {"policy": policy, "axis": axis, "threads": threads, "pad": pad}

    def halos(self, graph: Graph) -> Array:
        """The keys of the halos, in a grid like that of the answers' chunks."""
        raise NotImplementedError

    def results_per_span(self, question: PerSpan) -> tuple[Statistic, list[Result]]:
        """An array of parameters is cut like the answers, so each task gets only its own."""
        make, given, name = question
        (own,) = self.container.for_each_column(given, name, self.labels, self.axis)
        if is_lazy(own):
            each = Column(read_lazy(own, name))  # type: ignore[arg-type]
            statistic = make(np.zeros((), each.values.dtype))
        else:
            column = (
                read_limits(own, self.dtype, name) if name == "value" else read_column(own, name)
            )
            each = copy.deepcopy(column)  # the caller may change it meanwhile
            if not each.values.ndim:
                return (statistic := make(each)), self.results([statistic])[0]
            statistic = make(copy.deepcopy(own))
        statistic.parameters_for(in_native_order(self.dtype), None)
        return statistic, [self._result(self.lazily(statistic, make, each), statistic)]

    def lazily(
        self, statistic: Statistic, make: Maker | None = None, each: Column | None = None
    ) -> Any:
        """The answers, for one statistic or else for one made from each part of `each`."""
        dtype, spans = in_native_order(self.dtype), self.chunks
        result_type = filled_type(statistic, dtype, self.fill_value)
        given = statistic.parameters_for(dtype, None) if each is None else each.values
        sizes = tuple(map(sum, spans))
        _, shape = result_shape(statistic.name, given.shape, statistic.parameters_lead, sizes)
        if 0 in shape:
            return da.from_array(np.empty(shape, result_type), chunks=shape)
        extra = len(shape) - len(spans)
        chunks = tuple(
            spans[i - extra] if i >= extra and sum(spans[i - extra]) == size else (size,)
            for i, size in enumerate(shape)
        )

        graph = Graph()
        halos = self.halos(graph)
        if make and each:
            statistics = _statistics(graph, make, each, chunks)
        else:
            statistics = np.fromiter([graph.constant(statistic)], object).reshape(())
        grid = tuple(map(len, chunks))
        is_cut = math.prod(grid) > 1
        options = {"fill_value": self.fill_value, "keeps_masks": is_cut and self.fill_value is None}
        answers = [
            graph.add(_answers, halo, asked, **self._arguments, **options)
            for halo, asked in zip(
                np.broadcast_to(halos, grid).flat,
                np.broadcast_to(statistics, grid).flat,
                strict=True,
            )
        ]
        return graph.array(answers, chunks, result_type)


def _statistics(graph: Graph, make: Maker, each: Column, chunks: Chunks) -> Array:
    """A task for each part of the parameters, in a grid that broadcasts against the answers'."""
    shape = each.values.shape
    last = chunks[len(chunks) - len(shape) :]
    cuts = tuple(cut if size > 1 else (1,) for cut, size in zip(last, shape, strict=True))
    parts: list[Key]
    if isinstance(each.values, da.Array):
        parts = list(graph.read(each.values.rechunk(cuts)).flat)
    else:
        slices = [[slice(*ends) for ends in pairwise([0, *accumulate(cut)])] for cut in cuts]
        parts = [graph.constant(each.part(index)) for index in product(*slices)]
    keys = (graph.add(_statistic, part, make=make) for part in parts)
    return np.fromiter(keys, object).reshape(tuple(map(len, cuts)))


def _statistic(parameters: Any, make: Maker) -> Statistic:
    return make(parameters)


def _answers(
    halo: Halo, statistic: Statistic, fill_value: Any, keeps_masks: bool, **arguments: Any
) -> Array:
    result = filled(
        evaluate(statistic, halo.column, halo.spans, **arguments), statistic, fill_value, None
    )
    if statistic.gives == "positions":
        return halo.held.positions(result.values)
    if keeps_masks and halo.is_masked and _takes_mask(result.values.dtype, statistic):
        return np.ma.asarray(as_chunk(result))  # masked chunks that Dask was not told of
    return as_chunk(result)


def _as_floats(chunk: Array) -> Array:
    return as_floats(np.asarray(chunk), np.ma.getmaskarray(chunk))
