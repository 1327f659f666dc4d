"""Whether a first row of numbers may be a header, as ``2023,2024`` and pandas' ``0,1,2`` are."""

import re
from itertools import pairwise

from ordstat._cli.reading.numeric.numbers import scan_number


def may_be_header(rows: list[list[str]], width: int) -> bool:
    """`rows` are the first of a table of this width, in its columns of numbers."""
    first, *below = rows
    if not below or len(set(first)) < len(first):
        return False
    are_fractions = not any(map(_are_whole, below))
    if width == 1:
        return are_fractions and len(below) > 1 and (first == ["0"] or are_years(first))
    if any(test(first) and not any(map(test, below)) for test in (are_years, are_positions)):
        return True
    has_form = _are_evenly_spaced(first) and not all(map(_are_evenly_spaced, below))
    if has_form and are_fractions and _are_whole(first) and first[0] == "1":
        return True
    has_form = has_form or (len(first) > 1 and _are_whole(first) and are_fractions)
    return has_form and all(map(_stands_out, zip(*rows, strict=True)))


def are_years(cells: list[str]) -> bool:
    return all(re.fullmatch("(19|20)[0-9]{2}", cell) for cell in cells)


def are_positions(cells: list[str]) -> bool:
    return len(cells) > 1 and cells == list(map(str, range(len(cells))))


def _are_whole(cells: list[str]) -> bool:
    return all(map(str.isdigit, cells))


def _are_evenly_spaced(cells: list[str]) -> bool:
    if not all(re.fullmatch(r"[0-9]{1,9}([.,][0-9]+)?", cell) for cell in cells):
        return False
    steps = {round(b - a, 9) for a, b in pairwise(float(c.replace(",", ".")) for c in cells)}
    return steps == {1} or (len(cells) > 2 and len(steps) == 1)


def _stands_out(column: tuple[str, ...]) -> bool:
    """Whether the first cell lies far from the others, for their spread and for its size."""
    numerals = filter(None, map(scan_number, column))
    first, *below = (float(next(iter(numeral.readings.values()))) for numeral in numerals)
    low, high = min(below, default=first), max(below, default=first)
    return max(low - first, first - high) > max(high - low, abs(first) / 2)
