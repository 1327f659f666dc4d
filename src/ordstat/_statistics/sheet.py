"""Collects a statistic's answers batch by batch, and gives them their shape and their gaps."""

from __future__ import annotations

import threading
from datetime import tzinfo
from typing import Any, NamedTuple

import numpy as np

from ordstat._engines import native
from ordstat._engines.batch import Batch, Gaps
from ordstat._statistics.shaping import shaping_for
from ordstat._statistics.statistic import Statistic
from ordstat._values.column import Array, DType, Integers, Mask, gap_mark, in_native_order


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
        dtype = in_native_order(dtype)
        self._dtype = statistic.result_type(dtype)
        self._kernel_dtype = statistic.result_type(native.kernel_type(dtype))
        self._mark = -1 if statistic.gives_positions else gap_mark(self._dtype)
        parameters = statistic.parameters_for(dtype, zone)
        shaping = shaping_for(
            statistic.name, parameters.shape, statistic.parameters_lead, shape, axis
        )
        self.layers = shaping.layers
        self._shaping = shaping
        self._parameters = shaping.parameter_table(parameters)
        self._table = np.empty((shaping.layers, shaping.cells), self._dtype)
        self._gaps: Mask | None = None
        self._gaps_lock = threading.Lock()

    def fill(self, batch: Batch, cells: slice | Integers) -> None:
        """Answer a batch, whose spans are those in the given cells. Safe from several threads."""
        statistic = self.statistic
        if self.is_single:
            statistic.check_single(int(batch.present))
        shared = False if statistic.ignores_gaps else batch.gaps
        if shared is True or not self.layers:
            return self.leave_blank(cells)
        direct = isinstance(cells, slice) and self._dtype == self._kernel_dtype
        if direct:
            outs = [self._table[layer, cells] for layer in range(self.layers)]
        else:
            outs = list(np.zeros((self.layers, batch.size), self._kernel_dtype))
        if self._shaping.per_span:
            parameters = list(np.ascontiguousarray(self._parameters[:, cells]))
        else:
            parameters = self._parameters.tolist()
        for layer, own in enumerate(statistic.answer(batch, parameters, outs)):
            gaps = shared if own is False else own if shared is False else shared | own
            if gaps is not False:
                self._mark_gaps(gaps, outs[layer], layer, cells)
            if not direct:
                with np.errstate(over="ignore"):
                    self._table[layer, cells] = outs[layer]
        return None

    def leave_blank(self, cells: slice | Integers) -> None:
        """Record that the spans in these cells have no answer."""
        self._table[:, cells] = 0 if self._mark is None else self._mark
        if self._mark is None and self.layers:
            self._mask()[:, cells] = True

    def _mark_gaps(self, gaps: Gaps, out: Array, layer: int, cells: slice | Integers) -> None:
        if gaps is True or np.count_nonzero(gaps):
            np.copyto(
                out, np.zeros((), out.dtype) if self._mark is None else self._mark, where=gaps
            )
            if self._mark is None:
                self._mask()[layer, cells] = gaps

    def _mask(self) -> Mask:
        with self._gaps_lock:
            if self._gaps is None:
                self._gaps = np.zeros(self._table.shape, bool)
            return self._gaps

    def answers(self) -> Answers:
        """The finished table, in the caller's shape."""
        gaps = None if self._gaps is None else self._shaping.result(self._gaps)
        are_indices = self.statistic.gives_positions or self.statistic.gives_counts
        return Answers(self._shaping.result(self._table), gaps, are_indices)
