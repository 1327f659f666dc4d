"""Runs blocks on the cores that the process is allowed.

Threads live for one call. No pool is kept, so there is nothing for a fork to break.
"""

from __future__ import annotations

import threading
from collections import deque
from collections.abc import Callable, Sequence
from typing import TypeVar

from ordstat._engines import native, tuning
from ordstat._evaluate.cores import allowed_cores

Task = TypeVar("Task")


def count_threads(threads: int | None, tasks: int) -> int:
    """How many threads so many tasks get."""
    return min(threads or allowed_cores(), tasks) if tasks > 1 else 1


def building_threads(threads: int | None, length: int) -> int:
    """How many threads build an index of so many values."""
    return count_threads(threads, 8 * length // tuning.current.sort_piece)


def run_all(work: Callable[[Task], object], tasks: Sequence[Task], threads: int | None) -> None:
    """Do the work for every task, on this thread and up to `threads - 1` others."""
    threads = count_threads(threads, len(tasks))
    if threads > 1:
        return _share_out(work, tasks, threads)
    for task in tasks:
        work(task)
    return None


def _share_out(work: Callable[[Task], object], tasks: Sequence[Task], threads: int) -> None:
    waiting, job = deque(tasks), native.kernels.Job()
    errors: list[Exception] = []

    def drain() -> None:
        while not errors:
            try:
                task = waiting.popleft()
            except IndexError:
                return
            try:
                work(task)
            except Exception as error:
                errors.append(error)

    def assist() -> None:
        job.help()
        drain()

    helpers: list[threading.Thread] = []
    try:
        while len(helpers) < threads - 1 and native.kernels.has_room_for_thread():
            helper = threading.Thread(target=assist, name="ordstat")
            try:
                helper.start()
            except RuntimeError:  # the system has no thread to spare
                break
            helpers.append(helper)
        drain()
        if errors:
            raise errors.pop(0)
        for helper in helpers:
            helper.join()
    finally:  # after an error or Ctrl-C, the helpers stop at their kernel's next checkpoint
        waiting.clear()
        job.give_up()
        for helper in helpers:
            helper.join()
    if errors:
        raise errors.pop(0)
