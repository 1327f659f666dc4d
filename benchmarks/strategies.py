"""What each strategy of the kernels is worth: `python -m benchmarks.strategies`.

Each is switched off in turn, on the sweeps' workloads and on the everyday work that it is there
for. The table goes into docs/how-it-works.md.
"""

from collections.abc import Mapping
from functools import partial

import numpy as np

import ordstat
from benchmarks import data, sweep_rivals, workloads
from benchmarks.measure import FULL, OURS, Call, agree, race
from ordstat._engines import tuning

NEVER = 2**31 - 1
NOTICED = 1.5
SWITCHES = {
    "lanes": {"lane_memory": 0},
    "their shortlist": {"shortlist_steps": 0},
    "short windows answered again": {"percent_again": 0},
    "missing values sunk": {"percent_again": 100},
    "sorted windows": {"sorted_width": 0},
    "short spans": {"short_span": 0},
    "histogram": {"histogram_cells": 0},
    "extremes": {"extreme_width": 0},
    "line extremes": {"lane_line": 0},
    "running extremes": {"padded_width": NEVER},
    "comparisons": {"compared_vectors": 0},
    "bands": {"min_band_width": NEVER},
    "counting sort": {"min_counted": NEVER},
    "running sums": {"running_moves": 0},
    "reordered copy": {"min_reordered": NEVER},
    "quickselect": {"copied_span": 0},
}


def other_work(size: int) -> dict[str, tuple[str, Call]]:
    """For some strategies, a case outside the sweeps."""
    roll = partial(ordstat.rolling, threads=1)
    noise, walk = data.series("noise", size), data.series("random walk", size)
    small, groups = data.integers(size, 256).astype(np.uint8), data.integers(size, 2_000)
    return {
        "their shortlist": ("median, w = 5", roll(noise, 5).median),
        "short spans": ("MAD, w = 7", roll(noise, 7).mad),
        "histogram": ("uint8, w = 2,001", roll(small, 2_001).median),
        "running extremes": (
            "expanding maximum",
            partial(ordstat.expanding(walk, threads=1).kth, -1),
        ),
        "bands": ("noise, w = 100,001", roll(noise, min(100_001, size // 2)).median),
        "counting sort": ("a walk, w = 100,001", roll(walk, min(100_001, size // 2)).median),
        "running sums": ("trimmed mean, w = 250", partial(roll(noise, 250).trimmed_mean, 0.1)),
        "reordered copy": ("2,000 groups", lambda: roll(noise, 5, groups=groups).median()),
        "quickselect": (
            "medians of 2,000 groups",
            ordstat.grouped(noise, groups, threads=1).median,
        ),
    }


def slowdown(call: Call, switch: Mapping[str, int], rounds: int) -> float:
    def switched_off() -> object:
        with tuning.override(**switch):
            return call()

    check = partial(agree, may_be_empty=True)
    times = race({OURS: call, "off": switched_off}, check, rounds=rounds, per=1)
    return times["off"] / times[OURS]


def main(seed: int = 1, count: int = 100, size: int = data.MILLION) -> None:
    noticed: dict[str, list[float]] = {name: [] for name in SWITCHES}
    for kind in workloads.STATISTICS:
        for workload in workloads.draw(seed, kind, count):
            call = sweep_rivals.our_call(workload, workload.values())
            for name, switch in SWITCHES.items():
                # A quick look first. A slow spell can fake a loss, so that is measured again.
                if (
                    slowdown(call, switch, 1) >= 1.3
                    and (loss := slowdown(call, switch, FULL.rounds)) >= NOTICED
                ):
                    noticed[name].append(loss)

    print(
        f"| without | of {2 * count} workloads, {NOTICED}x slower or more | at worst | other work |"
    )
    print("|---|---|---|---|")
    others = other_work(size)
    for name, losses in noticed.items():
        worst, other = f"{max(losses):.1f}x" if losses else "", ""
        if name in others:
            case, call = others[name]
            other = f"{case}: {slowdown(call, SWITCHES[name], 3 * FULL.rounds):.1f}x"
        print(f"| {name} | {len(losses)} | {worst} | {other} |")


if __name__ == "__main__":
    main()
