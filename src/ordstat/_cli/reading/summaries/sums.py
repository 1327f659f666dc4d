"""Whether a row is the sum or the mean of others, and whether that can be chance."""

import math
from decimal import Decimal

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

FEWEST_ADDED = 3  # with fewer, a row is their sum by chance too often
LONGEST_RUN = 10_000  # of rows above a subtotal that has no label
MANY_ADDED = 10


def sums_of(numbers: Floats) -> Floats:
    """For each column: how many numbers it has, how many are not 0, their sum and that of sizes."""
    is_known = np.isfinite(numbers)
    known = np.where(is_known, numbers, 0.0)
    with np.errstate(over="ignore", invalid="ignore"):
        parts = is_known.sum(0), (known != 0).sum(0), known.sum(0), np.abs(known).sum(0)
    return np.array(parts, np.float64).T


def most_added(numbers: Floats, runs: list[Floats], is_loose: bool, may_be_mean: bool) -> int:
    """The length of the longest run that a row is the sum or the mean of, in any column."""
    most = 0
    for run in runs:
        for number, (count, added, total, _) in zip(numbers, run, strict=False):
            if not count or not math.isfinite(number) or not (is_loose or added):
                continue
            slack = min(_last_digit(number) / 2, 0.5, abs(total / count) * 0.05) * (1 + 1e-9)
            is_mean = may_be_mean and abs(number - total / count) <= slack
            if is_mean or _is_sum(number, count, total, is_loose):
                most = max(most, int(count if is_loose else added))
    return most


def evidence(numbers: Floats, sums: Floats, largest: Floats) -> tuple[bool, int]:
    """Whether a row is about the sum of some others; how many they are, if that is no chance."""
    is_near, most = False, 0
    for number, (count, added, total, size), top in zip(numbers, sums, largest, strict=False):
        is_one_sided = math.isclose(abs(total), size)
        if added >= FEWEST_ADDED and is_one_sided and _is_sum(number, count, total, is_loose=False):
            is_exact = math.isclose(number, total) and abs(number) != 2 * top  # as powers of 2 are
            is_unlikely = _digits(number) >= 3 or added >= MANY_ADDED
            is_near, most = True, max(most, int(added) * (is_exact and is_unlikely))
    return is_near, most


def is_proof_alone(numbers: Floats, added: int) -> bool:
    """Whether `evidence` of so many rows rules out chance, where no label hints at a total."""
    return added >= MANY_ADDED or (added > 0 and min(map(_digits, np.nan_to_num(numbers))) >= 5)


def subtotals(column: Floats) -> tuple[list[int], bool]:
    """The rows that each add up those since the last, and whether that is proof or only a doubt."""
    rows: list[int] = []
    start = surprise = 0
    while len(run := np.nan_to_num(column[start : start + LONGEST_RUN + 2], posinf=0, neginf=0)):
        with np.errstate(over="ignore", invalid="ignore"):
            is_sum = np.isclose(run, np.cumsum(run) - run, rtol=1e-9, atol=0)
        added = np.cumsum(run != 0) - 1
        is_one_sided = np.minimum.accumulate(run) * np.sign(np.maximum.accumulate(run)) >= 0
        found = np.flatnonzero(is_sum & (added >= 2) & is_one_sided)
        if not len(found):
            break
        surprise += _digits(run[found[0]]) - 1 + int(added[found[0]] >= MANY_ADDED)
        rows.append(start + int(found[0]))
        start = rows[-1] + 1
    if len(rows) > 1:
        if not (np.diff(np.abs(column[: rows[-1] + 1])) < 0).any():  # as in Fibonacci's numbers
            return [], False
        return rows if surprise >= 3 else [], True
    is_doubtful = rows and MANY_ADDED <= rows[0] < len(column) - 1 and surprise >= 3
    return rows if is_doubtful else [], False


def _is_sum(number: float, count: float, total: float, is_loose: bool) -> bool:
    """A spreadsheet adds up more digits than it saves, which may explain a small share of a sum."""
    if not math.isfinite(number):
        return False
    error, unit = abs(number - total) - 1e-9 * abs(total) - 1e-300, _last_digit(number)
    if error <= min(0.001 * abs(total), unit * (count + 1) / 2):
        return True
    return is_loose and error <= min(0.02 * abs(total), min(unit, 1) * (count + 1) / 2)


def _digits(number: float) -> int:
    return len(Decimal(f"{number:.12g}").normalize().as_tuple().digits)


def _last_digit(number: float) -> float:
    return 10.0 ** int(Decimal(f"{number:.12g}").normalize().as_tuple().exponent)
