"""Locks that a fork waits for.

A child process has only the thread that forked. Had another thread been in the middle of an edit,
the child would inherit half of that edit, and a lock that nobody is left to release.
"""

from __future__ import annotations

import os
import sys
import threading
import weakref
from typing import Any

# In Python 3.14, Ctrl-C can land between taking a lock and entering its `with` block, which leaves
# the lock held. A re-entrant one at least lets the interrupted thread go on using the object.
_Lock: Any = threading.RLock if sys.version_info[:2] == (3, 14) else threading.Lock
_locks: weakref.WeakSet[threading.Lock] = weakref.WeakSet()
_locks_lock = _Lock()
_forking = threading.local()


def new_lock() -> threading.Lock:
    """A lock that is free in every child. Its holder must not make or take another of them."""
    lock: threading.Lock = _Lock()
    with _locks_lock:
        _locks.add(lock)
    return lock


def _take_all() -> None:
    _forking.taken = []  # Ctrl-C can end the waiting, and the fork then goes ahead
    _take(_locks_lock)
    for lock in list(_locks):
        _take(lock)


def _take(lock: threading.Lock) -> None:
    lock.acquire()
    _forking.taken.append(lock)


def _release_all() -> None:
    while _forking.taken:
        _forking.taken.pop().release()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=_take_all, after_in_parent=_release_all, after_in_child=_release_all)
