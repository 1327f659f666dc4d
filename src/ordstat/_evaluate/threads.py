"""Runs blocks on the cores that the process is allowed.

Threads live for one call. No pool is kept, so there is nothing for a fork to break.
"""

from __future__ import annotations

import math
import os
import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import cache
from typing import TYPE_CHECKING, TypeVar

from ordstat._engines import native, tuning

if TYPE_CHECKING:
    from pathlib import Path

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


def allowed_cores() -> int:
    """The cores that the process may run on, or fewer under a CPU quota or `OMP_NUM_THREADS`."""
    cores = (
        len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    )
    # Dask and joblib set this in their workers. A list has one number for each level of nesting.
    asked = os.environ.get("OMP_NUM_THREADS", "").partition(",")[0].strip()
    return min(cores, quota() or cores, (asked.isdecimal() and int(asked)) or cores)


@cache
def quota(root: str = "/") -> int | None:
    """The lowest CPU quota of the process's control group and those above it, in whole cores."""
    from pathlib import Path  # slow to import, and only long calls ask

    quotas = []
    for folder, names in _control_groups(Path(root)):
        with suppress(OSError, ValueError):  # no such file, or a quota of "max"
            time, period = map(int, " ".join((folder / name).read_text() for name in names).split())
            if time > 0:
                quotas.append(math.ceil(time / period))
    return min(quotas, default=None)


def _control_groups(root: Path) -> Iterator[tuple[Path, list[str]]]:
    """Their folders, and the files that hold a quota and its period.

    A container may see its own group at the top, under a path that only its host has.
    """
    with suppress(OSError):
        for line in (root / "proc/self/cgroup").read_text(errors="surrogateescape").splitlines():
            _, controllers, path = line.split(":", 2)
            group = (root / path.lstrip("/")).relative_to(root)
            for folder in (group, *group.parents):
                if not controllers:  # version 2
                    yield root / "sys/fs/cgroup" / folder, ["cpu.max"]
                elif "cpu" in controllers.split(","):
                    names = ["cpu.cfs_quota_us", "cpu.cfs_period_us"]
                    yield root / "sys/fs/cgroup/cpu" / folder, names
