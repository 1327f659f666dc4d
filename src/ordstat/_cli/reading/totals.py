"""Which rows are totals. One is left out if the arithmetic proves it, and a doubt is refused."""

import math
import re
from collections import deque
from collections.abc import Callable, Mapping, Sequence
from decimal import Decimal
from enum import Enum, auto
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ordstat._cli.messages import is_kept, quoted, warn
from ordstat._cli.reading.cells import has_data, has_text, kind_of
from ordstat._cli.reading.columns import Choice

Floats = NDArray[np.float64]

TOTAL_WORDS = [
    "total", "sum", "totaal", "somme", "gesamt", "average", "avg", "mean", "moyenne", "mittelwert",
    "durchschnitt", "overall", "min", "max", "median", "count", "std", "source", "note", "quelle",
]  # fmt: skip
"""Every label with a `Sign` holds one of these, or is empty."""
MOST_FOOTERS = 50  # rows at the end of a table

_MEAN = "average|avg|mean|moyenne|mittelwert|durchschnitt"
_NAME = (
    r"(grand |sub-? ?)?totals?|sum|totaal|totale|somme|(gesamt|zwischen)?summe|(ins)?gesamt"
    rf"|gesamtergebnis|{_MEAN}"
)
FEWEST_ADDED = 3  # with fewer, a row is their sum by chance too often
_MOST_LEVELS = 400  # a total may span so many subtotals, besides all of them


class Origin(Enum):
    """What a table may have besides its data."""

    SHEET = auto()  # totals, with a label or without
    RECORDS = auto()  # totals that say so. There, the word may as well be a label like any
    LOG = auto()  # nothing


class Sign(Enum):
    """What makes a row a suspect, and the pattern of its label."""

    NAME = rf"({_NAME}):?"
    HINT = rf"({_NAME}|overall|summary)([ :(].*)?|.* ({_NAME}):?"  # Total Energies is a company
    STATISTIC = r"(min(imum)?|max(imum)?|median|count|std(ev)?):?|(sources?|notes?|quelle) ?:.*"
    EMPTY = ""


class Suspect(NamedTuple):
    place: str
    column: int  # of its label
    label: str
    numbers: Floats  # in the columns of values, and perhaps in others after those

    @property
    def text(self) -> str:
        shown = (f"{number:.15g}" for number in self.numbers[:3] if number == number)
        return " ".join([self.label, *shown]).strip()


def sums_of(numbers: Floats) -> Floats:
    """For each column: how many numbers it has, how many are not 0, their sum and that of sizes."""
    is_known = np.isfinite(numbers)
    known = np.where(is_known, numbers, 0.0)
    with np.errstate(over="ignore", invalid="ignore"):
        parts = is_known.sum(0), (known != 0).sum(0), known.sum(0), np.abs(known).sum(0)
    return np.array(parts, np.float64).T


def is_total_label(label: str) -> bool:
    return _sign_of(label.strip()) is Sign.NAME


def is_note(cells: list[str]) -> bool:
    """Whether a last row holds only words, in a table whose first column holds data."""
    first, *others = cells
    is_prose = not first[:1].isdigit() and " " in first.strip()
    return is_prose and bool(others) and not has_data(others) and has_text([first])


class Totals:
    """Goes down a table. It is told of the rows of data, and asked about the others."""

    def __init__(self, file: str, choice: Choice, rule: str | None, origin: Origin) -> None:
        self._file, self._choice, self._rule, self._origin = file, choice, rule, origin
        self.is_active = origin is not Origin.LOG and rule != "keep"
        self.is_unlabelled_too = self.is_active and origin is Origin.SHEET
        columns = choice.label_columns() if self.is_active else []
        self.label_columns = [i for i in columns if i == 0 or origin is Origin.SHEET]
        self.ordinary = {(i, label) for i in self.label_columns for label in choice.sole_label(i)}
        """The labels, after their columns, that have turned out to be those of data."""
        self._proven: set[tuple[int, Sign]] = set()
        self._sums: Floats | None = None
        self._earlier: deque[Floats] = deque(maxlen=_MOST_LEVELS)  # the sums at each total
        self._largest = np.zeros(len(choice.values))  # below the first row
        self._first: Floats | None = None
        self._follows_total = False
        self._left_out = 0
        self._sums_left_out: Floats | int = 0

    def sign_of(self, column: int, label: str) -> Sign | None:
        sign = _sign_of(label)
        if sign is None or (column, label) in self.ordinary:
            return None
        if column == self.label_columns[0] and self._origin is Origin.SHEET:
            return sign
        return Sign.HINT if sign in (Sign.NAME, Sign.HINT) else None

    def label_in(self, cells: Mapping[int, str] | Sequence[str]) -> tuple[int, str] | None:
        """The column and the label that make a row a suspect."""
        labels = ((i, cells[i].strip()) for i in self.label_columns)
        return next((label for label in labels if self.sign_of(*label)), None)

    def first_label(self, cells: Mapping[int, str] | Sequence[str]) -> str:
        return cells[self.label_columns[0]].strip() if self.label_columns else ""

    def add(self, numbers: Floats) -> None:
        """The next rows of data."""
        if not len(numbers):
            return
        sizes = np.abs(numbers[self._first is None :, : len(self._largest)])
        self._largest = np.fmax(self._largest, np.fmax.reduce(sizes, initial=0))
        self._first = numbers[0] if self._first is None else self._first
        self._sums = sums_of(numbers) + (0 if self._sums is None else self._sums)
        self._follows_total = False

    def is_total(
        self, row: Suspect, is_last: bool, below: Callable[[], list[Floats]] = list
    ) -> bool:
        """Whether a row with a label is left out. It `is_last` if only its like follow.

        A total may stand above its parts. `below` gives the sums of the runs of rows that follow.
        """
        sign = self.sign_of(row.column, row.label)
        if sign is None or not self._decide(row, sign, is_last, below):
            self.ordinary.add((row.column, row.label))
            return False
        self.leave_out(row)
        return True

    def _decide(
        self, row: Suspect, sign: Sign, is_last: bool, below: Callable[[], list[Floats]]
    ) -> bool:
        choice, values = self._choice, row.numbers[: len(self._largest)]
        is_axis = choice.kind(row.column).is_data  # so that no word is a label of data
        if row.column in choice.groups and is_total_label(row.label) and not is_last:
            return False  # a group of its own
        if np.isnan(values).all():
            return sign is not Sign.EMPTY and (is_axis or sign is Sign.NAME)
        if sign is Sign.STATISTIC:
            is_person = row.label.lower() == "max"
            if is_axis or (is_last and self._follows_total):
                return True
            is_below = is_last and self._sums is not None
            return is_below and not is_person and not self._is_kept(row, "a summary")
        is_certain = sign is Sign.NAME or (sign is Sign.HINT and is_axis)
        is_known = is_certain or (row.column, sign) in self._proven
        numbers = row.numbers if is_certain else values
        is_bare = sign is Sign.EMPTY
        may_be_mean = is_last if is_bare else is_known or bool(re.search(_MEAN, row.label.lower()))
        added = _most_added(numbers, self._runs_above(), is_known, may_be_mean)
        if not added and (is_known or self._sums is None):
            added = _most_added(numbers, below(), is_known, may_be_mean=is_certain)
        if added >= (1 if is_known else FEWEST_ADDED if is_bare else 2):
            self._proven.add((row.column, sign))
            return True
        if is_bare and (row.column in choice.keys or choice.is_measured(row.column)):
            return False  # it counts nowhere, or only has a gap
        is_likely = added > 1 or (is_last and self._sums is not None) if is_bare else added
        return bool(is_known or is_likely) and not self._is_kept(row, "a total")

    def adds_up(self, numbers: Floats) -> bool:
        """Whether a row is about the sum of all before it, and so may be their total."""
        return self.is_unlabelled_too and any(self._evidence(numbers, self._sums))

    def is_last_a_total(self, row: Suspect, labels_above: list[str]) -> bool:
        """For a last row that `adds_up`. Its label is compared with the first and the nearest."""
        if self._evidence(row.numbers, self._sums)[1]:
            self.leave_out(row)
            return True
        is_axis = any(self._choice.kind(i).is_data for i in self.label_columns[:1])
        goes_on = is_axis and kind_of(row.label).is_data and row.label not in labels_above
        return not goes_on and not self._is_kept(row, "the total of the rows above")

    def is_first_a_total(self) -> bool:
        """Asked at the end. Only proof counts here, since lists often begin with their largest."""
        if not self.is_unlabelled_too or self._first is None or self._sums is None:
            return False
        return self._evidence(self._first, self._sums - sums_of(self._first[None]))[1]

    def _evidence(self, numbers: Floats, sums: Floats | None) -> tuple[bool, bool]:
        """Whether a row is about the sum of some others, and whether that can be no chance."""
        is_near = is_proven = False
        columns = zip(numbers, [] if sums is None else sums, self._largest, strict=False)
        for number, (count, added, total, size), largest in columns:
            is_one_sided = math.isclose(abs(total), size)
            if added >= FEWEST_ADDED and is_one_sided and _is_sum(number, count, total, 0.001):
                digits = Decimal(f"{number:.12g}").normalize().as_tuple().digits
                is_unlikely = len(digits) >= 3 or added >= 10
                is_exact = math.isclose(number, total) and abs(number) != 2 * largest
                is_near, is_proven = True, is_proven or (is_exact and is_unlikely)
        return is_near, is_proven

    def _runs_above(self) -> list[Floats]:
        sums = self._sums
        if sums is None:
            return []
        with_totals = sums + self._sums_left_out  # as a careless formula has it
        return [sums, *(sums - earlier for earlier in self._earlier), with_totals]

    def _is_kept(self, row: Suspect, otherwise: str) -> bool:
        return is_kept(self._rule, row.place, row.text, otherwise)

    def leave_out(self, row: Suspect) -> None:
        self._earlier.extend([] if self._sums is None else [self._sums])
        self._sums_left_out += sums_of(row.numbers[None])
        self._follows_total, self._left_out = True, self._left_out + 1
        if self._left_out == 1:
            left_out = "is a total or a summary, and is left out, as are any others"
            warn(f"{self._file}, {row.place} ({quoted(row.text)}) {left_out}")


@lru_cache(maxsize=2**12)
def _sign_of(label: str) -> Sign | None:
    return next((sign for sign in Sign if re.fullmatch(sign.value, label, re.IGNORECASE)), None)


def _most_added(numbers: Floats, runs: list[Floats], is_loose: bool, may_be_mean: bool) -> int:
    """The length of the longest run that a row is the sum or the mean of, in any column."""
    most = 0
    for run in runs:
        for number, (count, added, total, _) in zip(numbers, run, strict=False):
            if not count or not math.isfinite(number) or not (is_loose or added):
                continue
            slack = min(_last_digit(number) / 2, abs(total / count) * 0.05) * (1 + 1e-9)
            is_mean = may_be_mean and abs(number - total / count) <= slack
            if is_mean or _is_sum(number, count, total, 0.02 if is_loose else 0.001):
                most = max(most, int(count if is_loose else added))
    return most


def _is_sum(number: float, count: float, total: float, share: float) -> bool:
    """A spreadsheet adds up more digits than it saves, which may explain this `share` of a sum."""
    if not math.isfinite(number) or abs(number - total) > share * abs(total) + 1e-9:
        return False
    return abs(number - total) <= _last_digit(number) * (count + 1) / 2 + 1e-9 * abs(total)


def _last_digit(number: float) -> float:
    return 10.0 ** min(0, int(Decimal(f"{number:.12g}").normalize().as_tuple().exponent))
