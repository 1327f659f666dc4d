"""What a cell holds: nothing, a number, a time or text."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable
from enum import Enum, auto
from functools import lru_cache

from ordstat._cli.messages import Ambiguous, InputError, quoted, warn
from ordstat._cli.reading.numeric.numbers import scan_number
from ordstat._cli.reading.numeric.units import seconds_in
from ordstat._cli.reading.temporal.times import TWO_FIELDS, parse_time

# In lower case. Numbers are never among them: only --missing makes a number missing.
MISSING_MARKS = frozenset(
    {"", ".", "..", "...", "-", "--", "---", "-.-", "--.-", "\N{EN DASH}", "\N{EM DASH}", "?"}
    | {"na", "n/a", "n.a.", "n.a", "#n/a", "#na", "#nv", "<na>", "nan", "-nan", "nat"}
    | {"null", "(null)", "none", "nil", "missing", "mm", "\\n", ":", "n/d", "n.d."}
    | {"unavailable", "unknown", "undefined", "no data", "nodata", "no value"}
    | {"#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!", "#error!", "#spill!", "#calc!"}
    | {"#wert!", "#zahl!", "#bezug!"}
)
_IN_ONE_WORD = re.compile(r"[0-9]+ ?[a-z]+")  # "7 days" names a row or a column as often as not


class Kind(Enum):
    MISSING = auto()
    NUMBER = auto()
    QUANTITY = auto()  # a number with its unit
    DATE = auto()
    CLOCK = auto()
    TEXT = auto()

    @property
    def is_data(self) -> bool:
        return self not in (Kind.MISSING, Kind.TEXT)


NUMERIC = (Kind.NUMBER, Kind.QUANTITY)
TEMPORAL = (Kind.DATE, Kind.CLOCK)


def missing_marks(declared: Iterable[str]) -> frozenset[str]:
    return MISSING_MARKS | {mark.strip().lower() for mark in declared}


def label_of(text: str, declared: list[str]) -> str | None:
    """Only an empty label or a declared one is missing: NA may be Namibia."""
    label = unicodedata.normalize("NFC", text.strip())
    return label if label and label not in declared else None


def warn_of_lists(declared: Iterable[str], has_commas: Callable[[], bool]) -> None:
    """``--missing 99,999`` is one mark, since a mark may have a comma. Say so if no cell has."""
    lists = [text for text in declared if "," in text.rpartition("=")[2]]
    if lists and not has_commas():
        name, sign, marks = lists[0].rpartition("=")
        flags = " ".join(f"--missing {name}{sign}{mark.strip()}" for mark in marks.split(","))
        warn(f"--missing {quoted(lists[0])} is one mark; for several, write {flags}")


@lru_cache(maxsize=2**14)
def kind_of(cell: str, marks: frozenset[str] = MISSING_MARKS) -> Kind:
    if numeral := scan_number(cell):
        return Kind.QUANTITY if numeral.unit else Kind.NUMBER
    if cell.strip().lower() in marks and cell != "mm":  # NDBC's mark is MM, and this a unit
        return Kind.MISSING
    try:
        return Kind.DATE if parse_time(cell).dated else Kind.CLOCK
    except Ambiguous:
        return Kind.CLOCK if TWO_FIELDS.fullmatch(cell.strip()) else Kind.DATE
    except InputError:
        is_label = _IN_ONE_WORD.fullmatch(cell.strip())
        return Kind.TEXT if is_label or seconds_in(cell) is None else Kind.QUANTITY


def has_data(cells: Iterable[str], marks: frozenset[str] = MISSING_MARKS) -> bool:
    return any(kind_of(cell, marks).is_data for cell in cells)


def has_text(cells: Iterable[str], marks: frozenset[str] = MISSING_MARKS) -> bool:
    return any(kind_of(cell, marks) is Kind.TEXT for cell in cells)


def column_kind(cells: Iterable[str], marks: frozenset[str] = MISSING_MARKS) -> Kind:
    """The commonest kind among the cells that hold something. Data wins a tie with text."""
    counts = Counter(kind_of(cell, marks) for cell in cells)
    del counts[Kind.MISSING]
    return max(counts, key=lambda kind: (counts[kind], kind.is_data), default=Kind.MISSING)


def numbers_among(samples: Iterable[list[str]]) -> list[str]:
    """The cells of those columns that hold numbers."""
    return [cell for cells in samples if column_kind(cells) in NUMERIC for cell in cells]
