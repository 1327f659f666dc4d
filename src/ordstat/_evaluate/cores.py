"""How many cores the process may use."""

from __future__ import annotations

import math
import os
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pathlib import Path


def allowed_cores() -> int:
    """Those that it may run on, or fewer under a CPU quota or `OMP_NUM_THREADS`."""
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
