"""Collects a statistic's answers batch by batch, and gives them their shape and their gaps."""

from __future__ import annotations

import math
import threading
from datetime import tzinfo
from typing import Any, NamedTuple

import numpy as np

from ordstat._engines import native as engines
from ordstat._engines.batch import Batch, Gaps
from ordstat._statistics.statistic import Statistic
from ordstat._values.column import Array, DType, Integers, Mask, gap_mark, native


class Answers(NamedTuple):
    """Answers with NaN, NaT or -1 in their gaps, or else, for integers, a mask of them."""

    values: Array
    gaps: Mask | None = None
    are_indices: bool = False
    """Whether they are positions or counts, of which a single one is a Python int."""

    def plain(self) -> Any:
        """As NumPy has them: an array, a masked array or, for one answer, a scalar."""
        if self.values.ndim:
            return self.values if self.gaps is None else np.ma.MaskedArray(self.values, self.gaps)
        if self.gaps is not None:
            return np.ma.masked
        return int(self.values) if self.are_indices else self.values[()]


class Sheet:
    """The answers for spans of some shape.

    Inside, they are a table with a row for each layer and a cell for each span. Spans are counted
    with `axis` last, so that a batch along it fills neighbouring cells.
    """

    def __init__(
        self,
        statistic: Statistic,
        dtype: DType,
        zone: tzinfo | None,
        shape: tuple[int, ...],
        axis: int = -1,
    ) -> None:
        self.statistic = statistic
        self.is_single = not shape
        """Whether the one span's lack of a rank is an error rather than a gap."""
        dtype = native(dtype)
        self._dtype = statistic.result_type(dtype)
        self._kernel_dtype = statistic.result_type(engines.kernel_type(dtype))
        self._mark = -1 if statistic.gives_positions else gap_mark(self._dtype)
        self._lay_out(statistic.parameters_for(dtype, zone), shape, axis)
        self._table = np.empty((self.layers, math.prod(shape)), self._dtype)
        self._gaps: Mask | None = None
        self._gaps_lock = threading.Lock()

    def _lay_out(self, parameters: Array, spans: tuple[int, ...], axis: int) -> None:
        """Order the result's axes as layers, then spans, and the parameters likewise."""
        if self.statistic.parameters_lead:
            parameters = parameters.reshape(parameters.shape + (1,) * len(spans))
        try:
            shape = np.broadcast_shapes(parameters.shape, spans) if parameters.ndim else spans
        except ValueError:
            raise ValueError(
                f"{self.statistic.name} has shape {parameters.shape}, which does not broadcast "
                f"against spans of shape {spans}"
            ) from None
        extra = len(shape) - len(spans)
        layer_axes = [i for i, n in enumerate(shape) if i < extra or n != spans[i - extra]]
        span_axes = [i for i in range(len(shape)) if i not in layer_axes]
        last = extra + axis % max(1, len(spans))
        self._axes = layer_axes + sorted(span_axes, key=lambda i: i == last)
        self._shape = [shape[i] for i in self._axes]
        self.layers = math.prod(self._shape[: len(layer_axes)])
        parameters = parameters.reshape((1,) * (len(shape) - parameters.ndim) + parameters.shape)
        parameters = parameters.transpose(self._axes)
        self._per_span = any(n != 1 for n in parameters.shape[len(layer_axes) :])
        if self._per_span:
            table_shape = (self.layers, math.prod(spans))
            self._parameters: Array = np.broadcast_to(parameters, self._shape).reshape(table_shape)
        else:
            self._parameters = parameters.ravel()

    def fill(self, batch: Batch, cells: slice | Integers) -> None:
        """Answer a batch, whose spans are those in the given cells. Safe from several threads."""
        statistic = self.statistic
        if self.is_single:
            statistic.check_single(int(batch.present))
        shared = False if statistic.ignores_gaps else batch.gaps
        direct = isinstance(cells, slice) and self._dtype == self._kernel_dtype
        block = (
            self._table[:, cells]
            if direct
            else np.zeros((self.layers, batch.size), self._kernel_dtype)
        )
        outs = list(block)
        if shared is True or not outs:
            own: list[Gaps] = [False] * self.layers
        elif self._per_span:
            own = statistic.answer(
                batch, list(np.ascontiguousarray(self._parameters[:, cells])), outs
            )
        else:
            own = statistic.answer(batch, self._parameters.tolist(), outs)
        for layer, (out, more) in enumerate(zip(outs, own, strict=True)):
            self._mark_gaps(shared if more is False else shared | more, out, layer, cells)
            if not direct:
                with np.errstate(over="ignore"):
                    self._table[layer, cells] = out

    def _mark_gaps(self, gaps: Gaps, out: Array, layer: int, cells: slice | Integers) -> None:
        if gaps is False or not (gaps is True or gaps.any()):
            return
        np.copyto(out, np.zeros((), out.dtype) if self._mark is None else self._mark, where=gaps)
        if self._mark is None:
            with self._gaps_lock:
                if self._gaps is None:
                    self._gaps = np.zeros(self._table.shape, bool)
            self._gaps[layer, cells] = gaps

    def answers(self) -> Answers:
        """The finished table, in the caller's shape."""
        back = sorted(range(len(self._axes)), key=self._axes.__getitem__)
        values = self._table.reshape(self._shape).transpose(back)
        gaps = None if self._gaps is None else self._gaps.reshape(self._shape).transpose(back)
        return Answers(values, gaps, self.statistic.gives_positions or self.statistic.gives_counts)
