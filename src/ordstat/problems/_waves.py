"""When was the k-th lowest wave? A batch of range queries."""

import numpy as np
from numpy.typing import ArrayLike

import ordstat
from ordstat.problems._checks import Integers, as_queries, as_sequence, check_column


def waves(heights: ArrayLike, queries: ArrayLike) -> Integers:
    """For each query ``(x, y, k)``, the moment of the k-th lowest wave in moments x to y.

    Moments and k count from 1, and equal heights are ordered by moment. A query outside the
    heights, or a k outside its range, is a ValueError.
    Cost: O((n + m) log n) for n heights and m queries.

    >>> waves([3, 1, 4, 1, 5], [(1, 5, 2), (2, 4, 1), (3, 3, 1)])
    array([4, 2, 3])
    """
    heights = as_sequence("heights", heights)
    queries = as_queries(queries)
    x, y, k = queries.T
    check_column(queries, 0, "x", 1, len(heights), "1 to n")
    check_column(queries, 1, "y", x, len(heights), "x to n")
    check_column(queries, 2, "k", 1, y - x + 1, "the moments from x to y")

    positions = ordstat.ranges(heights, x - 1, y).argkth(k - 1)
    return np.asarray(positions, dtype=np.int64) + 1
