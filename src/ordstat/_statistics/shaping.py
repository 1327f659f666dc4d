"""How a statistic's parameters and a shape of spans make a table of layers by cells."""

from __future__ import annotations

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ordstat._values.column import Array


class Shaping(NamedTuple):
    """The result's axes, reordered as layers first, then spans, with the sliding axis last."""

    axes: tuple[int, ...]
    back: tuple[int, ...]
    """The order that undoes `axes`."""
    shape: tuple[int, ...]
    parameter_shape: tuple[int, ...]
    """The parameters' shape with as many axes as the result, before reordering."""
    layers: int
    cells: int
    per_span: bool
    """Whether the parameters differ from span to span."""

    def parameter_table(self, parameters: Array) -> Array:
        """One parameter for each layer, or if `per_span`, for each layer and cell."""
        if not parameters.ndim:
            return parameters.reshape(1)
        parameters = parameters.reshape(self.parameter_shape).transpose(self.axes)
        if self.per_span:
            return np.broadcast_to(parameters, self.shape).reshape(self.layers, self.cells)
        return parameters.ravel()

    def result(self, table: Array) -> Array:
        """A table of layers by cells, in the caller's shape."""
        return table.reshape(self.shape).transpose(self.back)


@lru_cache(maxsize=256)
def shaping_for(
    name: str, parameters: tuple[int, ...], leads: bool, spans: tuple[int, ...], axis: int
) -> Shaping:
    """The named parameters' axes come before the spans' if it `leads`, or else are broadcast."""
    if leads:
        parameters += (1,) * len(spans)
    try:
        shape = np.broadcast_shapes(parameters, spans)
    except ValueError:
        raise ValueError(
            f"{name} has shape {parameters}, which does not broadcast "
            f"against spans of shape {spans}"
        ) from None
    parameters = (1,) * (len(shape) - len(parameters)) + parameters
    extra = len(shape) - len(spans)
    layer_axes = [i for i, n in enumerate(shape) if i < extra or n != spans[i - extra]]
    last = extra + axis % max(1, len(spans))
    span_axes = sorted(set(range(len(shape))) - set(layer_axes), key=lambda i: (i == last, i))
    axes = (*layer_axes, *span_axes)
    return Shaping(
        axes,
        back=tuple(map(axes.index, range(len(axes)))),
        shape=tuple(shape[i] for i in axes),
        parameter_shape=parameters,
        layers=math.prod(shape[i] for i in layer_axes),
        cells=math.prod(spans),
        per_span=any(parameters[i] != 1 for i in span_axes),
    )
