"""The k-th lowest vulnerability in every group of m neighbours: a sliding window."""

import numpy as np
from numpy.typing import ArrayLike

import ordstat
from ordstat.problems._checks import Integers, as_sequence, check_count


def servers(k: int, m: int, vulnerability: ArrayLike) -> Integers:
    """The k-th lowest score in each run of m adjacent servers, from left to right.

    k counts from 1, and equal scores count separately. Anything but ``1 <= k <= m <= n`` is a
    ValueError. Cost: O(n log m) for n servers.

    >>> servers(3, 4, [4, 2, 3, 1, 1])
    array([3, 2])
    """
    scores = as_sequence("vulnerability", vulnerability)
    check_count("m", m, len(scores), "1 to n")
    check_count("k", k, m, "1 to m")
    return np.asarray(ordstat.rolling(scores, m, edges="valid").kth(k - 1))


def findKthMinimumVulnerability(k: int, m: int, vulnerability: ArrayLike) -> list[int]:
    """`servers` under the problem's own name, and answering with a list.

    >>> findKthMinimumVulnerability(2, 3, [1, 3, 2, 1])
    [2, 2]
    """
    scores: list[int] = servers(k, m, vulnerability).tolist()
    return scores
