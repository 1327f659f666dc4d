"""What a statistic is."""

from __future__ import annotations

from typing import Any

import numpy as np

from ordstat._engines.batch import Batch, Gaps
from ordstat._values.column import Array, DType


class Statistic:
    """A question that any batch of spans can answer.

    A statistic has one array of parameters, such as `k` or `q`. Axes of it that the spans lack
    make layers: several answers for every span, found in one pass.
    """

    parameters: Array = np.zeros(())
    parameters_lead = False
    """Whether all the parameters' axes come before the spans', instead of being broadcast."""
    name = ""
    """What the caller calls the parameters."""
    gives_positions = False
    gives_counts = False
    ignores_gaps = False
    """Whether even a span with too few values has an answer."""

    def result_type(self, dtype: DType) -> DType:
        """The type of the answers for values of this type. Raises if there are none."""
        raise NotImplementedError

    def parameters_for(self, dtype: DType, zone: Any) -> Array:
        """The parameters as `answer` takes them, for values of this type and time zone."""
        return self.parameters

    def check_single(self, count: int) -> None:
        """Raise if it is a mistake to ask this of one single span with so many values."""

    def answer(self, batch: Batch, parameters: list[Any], outs: list[Array]) -> list[Gaps]:
        """Fill one output for each layer, and say where each has gaps beyond the batch's.

        A layer's parameter is one scalar for all the spans, or an array with one for each.
        """
        raise NotImplementedError
