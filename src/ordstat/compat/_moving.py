"""A window along one axis of an array as a single call of a kernel, which is kept.

Answers come in C order and on one thread, as the originals' do.
"""

from __future__ import annotations

import math
from collections.abc import Hashable
from typing import TYPE_CHECKING, NamedTuple

from ordstat._evaluate.kept import BYTES_EACH, Kept
from ordstat._evaluate.regular import RegularCall
from ordstat._spans.span_set import FixedWindow
from ordstat._statistics.statistic import Statistic
from ordstat._values.column import Array, DType
from ordstat._values.missing import MissingPolicy

if TYPE_CHECKING:
    from ordstat._kernels.portable import WindowKernel


class Moving(NamedTuple):
    kernel: WindowKernel
    blocks: int
    shape: tuple[int, ...]
    dtype: DType
    """The shape and the type of the answers."""


kept = Kept[Moving]()


def prepare(
    key: Hashable,
    statistic: Statistic,
    values: Array,
    window: FixedWindow,
    min_count: int,
    axis: int,
) -> Moving:
    """For arrays like this one, which has values and a kernel's type. It is kept under the key."""
    parameters = statistic.parameters.ravel().tolist()
    call = RegularCall(statistic, parameters, window, MissingPolicy(min_count), values.shape, axis)
    kernel, nbytes = call.kernel(values.dtype, interleaved=math.prod(values.shape[axis + 1 :]))
    shape = statistic.parameters.shape + values.shape
    moving = Moving(kernel, kernel.blocks, shape, statistic.result_type(values.dtype))
    kept.keep(key, moving, BYTES_EACH + nbytes)
    return moving
