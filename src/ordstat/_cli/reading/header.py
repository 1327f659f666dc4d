"""Finding the header and the first row of data among titles, comments and units.

The last rows of a sample show which columns hold data. The first row that agrees with them is
data, and the header is the row above it that names those columns best.
"""

import re
from collections import Counter
from itertools import islice, pairwise
from typing import NamedTuple

from ordstat._cli.messages import InputError, quoted, warn
from ordstat._cli.reading import names
from ordstat._cli.reading.cells import Kind, column_kind, has_data, has_text, kind_of, missing_marks
from ordstat._cli.reading.numbers import UNIT
from ordstat._cli.reading.rows import Row
from ordstat._cli.settings import Settings

SAMPLE_ROWS = 300
_BODY_ROWS = 30
_BAD_CELL = re.compile(r"^#[A-Z]|: |\b(?!(?:19|20)[0-9]{2}\b)[0-9]")
_UNITS = re.compile(
    rf"[(\[].*[)\]]|:?[-=+_]+:?|(?:{UNIT})[23²³]?(?:/\w+)?|(?:yyyy|dd|hh)\b.*|utc|gmt|yr|mo|dy|mn"
    r"|units?|percent|count|(?:milli|micro)?seconds|met(?:er|re)s|celsius",
    re.IGNORECASE,
)


class Shape(NamedTuple):
    """Where a table stands in its file."""

    header: Row | None
    names: list[str]
    first_line: int  # the data starts here or below
    body: list[Row]  # some rows that are surely data
    remarks: list[str]  # what may have been misjudged
    heading: list[list[str]]  # the header and the lines around it, which a file may repeat
    kinds: dict[int, Kind]  # of the columns that hold data
    marks: frozenset[str]  # of missing values

    def warn(self, file: str) -> None:
        for remark in self.remarks:
            warn(f"{file}, {remark}")

    def is_words(self, cells: list[str], is_apart: bool) -> bool:
        """Whether a row may be a note or a header. `is_apart` says that a gap sets it off."""
        if cells[0] == self.names[0] and has_data(self.names):  # names such as land and 2020
            return has_text(cells[:1])
        data = [cells[i] for i in self.kinds if i < len(cells) and cells[i]]
        if not self.kinds or (data and all(cell[0] in "0123456789-" for cell in data)):
            return False
        if len(cells) != len(self.names):
            return has_text(data if has_data(data) else cells, self.marks)
        may_name = _are_names(cells) and (len(data) > 1 or not set(cells).isdisjoint(self.names))
        return (is_apart or may_name) and not has_data(data) and has_text(data, self.marks)

    def starts_other_table(self, words: Row, below: Row) -> bool:
        are_names = _are_names(words.cells) or words.cells[0] == self.names[0]
        return are_names and len(words.cells) == len(below.cells) and has_data(below.cells)


def _are_names(cells: list[str]) -> bool:
    words = [cell for cell in cells if cell]
    return len(set(words)) == len(words) > 1 and all(kind_of(c) is Kind.TEXT for c in words)


def find_header(rows: list[Row], settings: Settings) -> Shape:
    sample = _Sample(rows, settings)
    header = sample.header()
    if header is None:
        width = max(len(row.cells) for row in sample.body or rows)
        titles = [f"column_{i + 1}" for i in range(width)] if width > 1 else ["value"]
        first_line = 1 if settings.header_line == 0 else sample.first_data_line()
        above, between = [row for row in sample.plain if row.line < first_line], []
    else:
        titles = [name or f"column_{i + 1}" for i, name in enumerate(header.cells)]
        above = [row for row in sample.plain if row.line < header.line]
        between = sample.units_below(header)
        last = between[-1] if between else header
        first_line = last.line + 1 + last.text.count("\n")
    is_guess = settings.header_line is None
    doubtful = [row for row in above if is_guess and (header is None or sample.may_be_data(row))]
    if is_guess and header and sample.may_be_bad_number(header):
        doubtful.append(header)
    doubtful += [row for row in between if not sample.is_units(row)]
    remarks = [
        f"line {row.line} ({quoted(' '.join(row.cells).strip())}) is not read as data; "
        "--header-line says where the table starts"
        for row in doubtful[-1:]
    ]
    if is_guess and header is None and (first := sample.numbered_columns()):
        remarks.append(
            f"line {first.line} ({quoted(' '.join(first.cells))}) is read as data; if it is the "
            f"header, add --header-line {first.line}, and if not, --header-line 0"
        )
    worded = [row for row in above + between if header and has_text(row.cells, sample.marks)]
    heading = [row.cells for row in worded if not sample.is_clean(row)]
    if header and not all(kind_of(cell).is_data for cell in header.cells):
        heading.append(header.cells)
    body, kinds = sample.body, sample.kinds
    return Shape(header, titles, first_line, body, remarks, heading, kinds, sample.marks)


class _Sample:
    def __init__(self, rows: list[Row], settings: Settings) -> None:
        self.rows, self.plain = rows, [row for row in rows if not row.comment]
        self.marks, self.header_line = missing_marks(settings.missing), settings.header_line
        singles = filter(None, [settings.by, settings.weights])
        flags = [*settings.columns, *settings.groups, *singles]
        self.typed = [name for text in flags for name in (text, *text.split(","))]
        self.wanted = [name for name in self.typed if not names.is_position(name)]
        self.body = self._body()
        self.width = len(self.body[0].cells) if self.body else 0
        columns = zip(*(row.cells for row in self.body), strict=True)
        kinds = enumerate(column_kind(cells, self.marks) for cells in columns)
        self.kinds = {i: kind for i, kind in kinds if kind.is_data}

    def _body(self) -> list[Row]:
        below = (row for row in reversed(self.plain) if row.line > (self.header_line or 0))
        tail = list(islice((r for r in below if has_data(r.cells, self.marks)), 2 * _BODY_ROWS))
        later = tail[: len(tail) // 2 + 1]
        widths = Counter(len(row.cells) for row in later)
        width = max(widths, key=lambda width: (widths[width], width), default=0)
        return [row for row in later if len(row.cells) == width]

    def header(self) -> Row | None:
        if self.header_line is not None:
            chosen = [row for row in self.rows if row.line == self.header_line]
            if self.header_line and not chosen:
                raise InputError(f"line {self.header_line} (--header-line) is empty")
            return chosen[0] if chosen else None
        if not self.kinds:
            top = self.plain[:_BODY_ROWS] or self.rows
            worded = [row for row in top if has_text(row.cells, self.marks)]
            return max(worded, key=lambda row: sum(map(bool, row.cells)), default=None)
        start = self._first_clean_line()
        above = [row for row in self.rows if row.line < start]
        if candidates := list(filter(self._could_name, above)):
            return max(candidates, key=self._merit)
        return self._header_below_details(start) or self._header_of_numbers(above, start)

    def first_data_line(self) -> int:
        """Where a table without a header starts: bad cells in its first rows are still cells."""
        start = self._first_clean_line()
        for row in reversed([row for row in self.plain if row.line < start]):
            is_words = has_text(row.cells, self.marks) and not has_data(row.cells, self.marks)
            if is_words or len(row.cells) != self.width:
                break
            start = row.line
        return start

    def units_below(self, header: Row) -> list[Row]:
        found = []
        for row in (row for row in self.plain if row.line > header.line):
            kinds = set(self._kinds_in(row))
            is_data = has_data(row.cells, self.marks) and not self._could_name(row)
            if not self.kinds or is_data or kinds & set(self.kinds.values()):
                break
            # One word in the only column of data is more likely a bad cell than a second header.
            is_second_header = len(self.kinds) > 1 and kinds & {Kind.TEXT, Kind.QUANTITY}
            if not (self.is_units(row) or is_second_header):
                break
            found.append(row)
        return found

    def is_units(self, row: Row) -> bool:
        words = [cell for cell in row.cells if cell not in ("", "-")]
        if not words:  # a row of data would at least have its time
            return not {Kind.DATE, Kind.CLOCK}.isdisjoint(self.kinds.values())
        has_gap = any(kind_of(w) is Kind.MISSING and w.strip("-") not in ("", "mm") for w in words)
        return not has_gap and sum(bool(_UNITS.fullmatch(word)) for word in words) > len(words) / 2

    def may_be_data(self, row: Row) -> bool:
        """Whether a row above the header is worth a warning: the header may be a bad row."""
        fits = self.is_clean(row) or (len(self.kinds) == 1 and self._could_name(row))
        return fits and len(row.cells) == self.width

    def may_be_bad_number(self, header: Row) -> bool:
        """Whether this may be the first line of a bare list, mistyped as in ``12..5``."""
        starts_as_number = re.match(r"[-+<>.]*[0-9]", header.cells[0])
        return self.width == 1 and bool(starts_as_number) and not self._is_wanted(header)

    def numbered_columns(self) -> Row | None:
        """The first row, if it has the looks of names such as 2023 and 2024, or 0, 1 and 2."""
        rows = [row for row in self.plain if len(row.cells) == self.width > 1]
        columns = [i for i, kind in self.kinds.items() if kind is Kind.NUMBER]
        if len(rows) < 2 or not columns or Kind.DATE in self._kinds_in(rows[0]):
            return None
        first, *below = ([row.cells[i] for i in columns] for row in rows[:_BODY_ROWS])
        stands_out = any(test(first) and not any(map(test, below)) for test in _SIGNS_OF_NAMES)
        return rows[0] if stands_out and len(set(first)) == len(first) else None

    def _kinds_in(self, row: Row) -> list[Kind]:
        """What `row` holds in the columns of data."""
        cells = row.cells + [""] * (self.width - len(row.cells))
        return [kind_of(cells[i], self.marks) for i in self.kinds]

    def is_clean(self, row: Row) -> bool:
        pairs = zip(found := self._kinds_in(row), self.kinds.values(), strict=True)
        agrees = all(kind in (usual, Kind.MISSING) for kind, usual in pairs)
        return agrees and any(kind.is_data for kind in found)

    def _first_clean_line(self) -> int:
        named = next((r.line for r in self.rows if self._is_wanted(r) and self._could_name(r)), 0)
        clean = (row.line for row in self.plain if row.line > named and self.is_clean(row))
        return next(clean, self.body[-1].line if self.body else 1)

    def _named(self, row: Row) -> int:
        """How many columns of data `row` has a name for. None, if it has data in any."""
        found = dict(zip(self.kinds, self._kinds_in(row), strict=True))
        if any(found[i] is usual for i, usual in self.kinds.items()):
            return 0
        named = sum(kind is not Kind.MISSING for kind in found.values())
        return named or len(self.kinds) * self._is_wanted(row)  # a column may be called MM

    def _could_name(self, row: Row) -> bool:
        if row.comment and (len(row.cells) != self.width or ":" in "".join(row.cells)):
            return False
        is_title = self.width > 1 and row.cells[0] and not any(row.cells[1:])
        if is_title and (len(row.cells) == 1 or list(self.kinds) != [0]):
            return False
        worded = has_text(row.cells, self.marks) or Kind.QUANTITY in self._kinds_in(row)
        return worded and self._named(row) >= len(self.kinds) / 2

    def _is_wanted(self, row: Row) -> bool:
        return any(names.matches(name, row.cells) for name in self.wanted)

    def _merit(self, row: Row) -> tuple[int, ...]:
        # Above a single column of data, "about 12" is a bad cell sooner than a name.
        cells = [row.cells[i] for i in self.kinds if i < len(row.cells)]
        is_bad = len(cells) == 1 and _BAD_CELL.search(cells[0])
        is_doubtful = is_bad or self.is_units(row) or all(c[:1].isdigit() for c in row.cells)
        return self._is_wanted(row), not row.comment, not is_doubtful, self._named(row), row.line

    def _header_below_details(self, start: int) -> Row | None:
        """A header set off by an empty line from details, such as ``Depth,80``, that hold data."""
        for before, row in zip(self.plain, self.plain[1:], strict=False):
            if kind_of(before.cells[0]) is not Kind.TEXT:
                break
            if row.line > max(start, before.line + 1) and self._could_name(row):
                return row
        return None

    def _header_of_numbers(self, above: list[Row], start: int) -> Row | None:
        """A header such as ``date,2023,2024``, or the ``,0,1`` of an unnamed data frame."""
        for row in above[-1:]:
            complete = len(row.cells) == self.width and not row.comment
            if complete and self._kinds_in(row)[0] is Kind.TEXT and row.cells[0].isalpha():
                return row
        first = next(row for row in self.plain if row.line >= start or row is self.plain[-1])
        counting = ["", *map(str, range(self.width - 1))]
        positions = [str(i + 1) for i in range(self.width)]
        is_named = any(name in first.cells and name not in positions for name in self.typed)
        return first if first.cells == counting or is_named else None


def _are_evenly_spaced(cells: list[str]) -> bool:
    if not all(re.fullmatch(r"[0-9]{1,9}([.,][0-9]+)?", cell) for cell in cells):
        return False
    steps = {round(b - a, 9) for a, b in pairwise(float(c.replace(",", ".")) for c in cells)}
    return steps == {1} or (len(cells) > 2 and len(steps) == 1)


_SIGNS_OF_NAMES = (
    _are_evenly_spaced,
    lambda cells: all(re.fullmatch("(19|20)[0-9]{2}", cell) for cell in cells),
    lambda cells: len(cells) > 1 and all(map(str.isdigit, cells)),
)
