"""Timing whole processes."""

import os
import subprocess
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path

from benchmarks.measure import WrongAnswer

LAUNCHER = Path(__file__).parent / "launch.py"
# Processes use their default threads, and cached bytecode as any installed package does.
UNSET = ("POLARS_MAX_THREADS", "PYTHONDONTWRITEBYTECODE")


def race_processes(
    commands: Mapping[str, Sequence[object]], folder: Path, rounds: int, *, fresh: bool = False
) -> tuple[dict[str, float], dict[str, float]]:
    """The best seconds and peak megabytes of ``python ARGUMENTS``; output goes to folder/NAME.

    With ``fresh``, no run finds the folder/NAME.csv that the run before it wrote.
    """
    environment = {k: v for k, v in os.environ.items() if k not in UNSET}
    figures: dict[str, list[list[float]]] = {name: [] for name in commands}
    for _ in range(rounds):
        for name, arguments in commands.items():
            if fresh:
                (folder / f"{name}.csv").unlink(missing_ok=True)
            command = [sys.executable, "-IS", LAUNCHER, sys.executable, *arguments]
            with (folder / name).open("wb") as output:
                process = subprocess.run(
                    list(map(str, command)), stdout=output, stderr=subprocess.PIPE, env=environment
                )
            if process.returncode:
                raise WrongAnswer(f"{name} failed: {process.stderr.decode()}")
            figures[name].append([float(word) for word in process.stderr.split()[-2:]])
    seconds = {name: min(run[0] for run in runs) for name, runs in figures.items()}
    megabytes = {name: max(run[1] for run in runs) / 1e6 for name, runs in figures.items()}
    return seconds, megabytes
