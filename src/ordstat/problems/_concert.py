"""Is this singer's slot still on? Edits and look-ups on a MutableIndex.

Replaying the queries in turn would cost a Python call each. They are all known in advance, so
the index holds one entry for every state that a slot passes through: the n starting times, then
one for each query. A check looks at the entry of the last edit to its singer, and the whole log
takes one batch of withdrawals and one of look-ups.
"""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike, NDArray

import ordstat
from ordstat.problems._checks import Integers, as_queries, as_sequence, check_column

MOVE, WITHDRAW, CHECK = 1, 2, 3


def concert(
    times: ArrayLike, queries: ArrayLike, *, keep_withdrawn: bool = False
) -> np.ma.MaskedArray[tuple[int], np.dtype[np.int64]]:
    """Run the queries ``(type, singer, parameter)``, and answer those of type 3.

    Type 1 moves the singer to the time ``parameter``, and type 2 withdraws the slot. Type 3
    gives ``parameter`` if the slot is live and starts then, and is masked otherwise. Singers
    count from 1. A move makes a withdrawn slot live again, unless ``keep_withdrawn``.
    Cost: O(n + q log q) for n singers and q queries.

    >>> queries = [(1, 2, 25), (2, 3, 0), (3, 1, 10), (3, 2, 25), (3, 3, 30)]
    >>> concert([10, 20, 30, 40], queries).tolist()
    [10, 25, None]
    """
    return np.ma.MaskedArray(*run_queries(times, queries, keep_withdrawn))


def run_queries(
    times: ArrayLike, queries: ArrayLike, keep_withdrawn: bool
) -> tuple[Integers, NDArray[np.bool_]]:
    """The time that each check asks for, and whether it is unavailable."""
    times = as_sequence("times", times)
    queries = as_queries(queries)
    n = len(times)
    check_column(queries, 0, "type", MOVE, CHECK, "move, withdraw or check")
    check_column(queries, 1, "singer", 1, n, "1 to n")
    types, singers, parameters = queries[:, 0], queries[:, 1] - 1, queries[:, 2]
    checks = types == CHECK

    withdrawn = types == WITHDRAW
    if keep_withdrawn:
        withdrawn = _last_marked(withdrawn, singers) >= 0
    states = ordstat.MutableIndex(np.concatenate([times, parameters]))
    states.withdraw(n + np.flatnonzero(withdrawn))

    last_edit = _last_marked(~checks, singers)
    entries = np.where(last_edit >= 0, n + last_edit, singers)
    asked = parameters[checks]
    return asked, np.logical_not(states.holds(entries[checks], asked))


def _last_marked(marked: NDArray[np.bool_], singers: Integers) -> Integers:
    """For each query, the last marked one for its singer so far, itself included; else -1."""
    stride = len(singers) + 1
    # One sort of (singer, query) packed in a word is several times faster than a stable argsort.
    keys = np.sort(singers * stride + np.arange(1, stride))
    order = keys % stride - 1
    # An unmarked query stands in as its singer's query -1, which outranks all earlier singers.
    latest = np.maximum.accumulate(np.where(marked[order], keys, keys - order - 1))
    last = np.empty_like(singers)
    last[order] = latest % stride - 1
    return last
