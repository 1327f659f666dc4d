"""Windows over data that repeats exactly, whose answers then repeat too.

Only periods within one of the window's width are looked for, which covers all that divide those.
There a window hardly changes from step to step, so the work of sorting would be wasted.
"""

from __future__ import annotations

import numpy as np

from ordstat._values.column import Array

_GLANCE = 64  # values that tell most data from repeating data


def period_of_answers(values: Array, width: int) -> int | None:
    """After how many steps each window holds the same values again, if that is soon."""
    for period in (width, width - 1, width + 1):
        if 0 < period < len(values) // 3 and _has_period(values, period):
            return 1 if period == width else period
    return None


def _has_period(values: Array, period: int) -> bool:
    later, earlier = values[period:], values[:-period]
    return bool(
        later[0] == earlier[0]
        and np.array_equal(later[:_GLANCE], earlier[:_GLANCE])
        and np.array_equal(later, earlier)
    )


def repeat_start(out: Array, period: int) -> None:
    """Fill an array with copies of its first entries."""
    while period < len(out):
        out[period : 2 * period] = out[: min(period, len(out) - period)]
        period *= 2
