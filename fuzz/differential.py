"""Compare ordstat with the slow reference, over all options, for as long as you allow.

Run it from the repository's root:

    python -m fuzz.differential --seconds 600

Each trial follows from its seed alone, so `--seed N --seconds 0` repeats a failure.
"""

import argparse
import itertools
import time
import traceback

import pytest

from ordstat._engines import native, tuning
from tests.api.trials import TRIALS
from tests.awkward import pick, seeded
from tests.engines.forced import FORCED


def passes(seed, sets):
    """Run one trial, with the kernels, the thresholds and the size that the seed chooses."""
    rng = seeded("differential", seed)
    trial = pick(rng, TRIALS)
    thresholds = pick(rng, [{}, tuning.SHRUNK]) | pick(rng, [{}, {}, {}, *FORCED.values()])
    kernels = pick(seeded("kernels", seed), sets)
    native.use(kernels)
    try:
        with tuning.override(**thresholds):
            trial(rng, pick(rng, [8, 30, 30, 100, 100, 400]))
    except (Exception, pytest.fail.Exception):
        print(f"seed {seed} failed in {trial.__name__} on {kernels} with thresholds {thresholds}")
        print(traceback.format_exc(limit=-3))
        return False
    return True


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--seconds", type=float, default=60, help="time budget (default 60)")
    parser.add_argument("--seed", type=int, default=0, help="the first trial's seed (default 0)")
    parser.add_argument(
        "--kernels", nargs="+", default=native.available(), help="instruction sets (default all)"
    )
    arguments = parser.parse_args()

    deadline, failures = time.monotonic() + arguments.seconds, 0
    for seed in itertools.count(arguments.seed):
        failures += not passes(seed, arguments.kernels)
        if time.monotonic() >= deadline:
            break
    print(f"seeds {arguments.seed} to {seed}: {failures} failed")
    return 1 if failures else 0


if __name__ == "__main__":
    raise SystemExit(main())
