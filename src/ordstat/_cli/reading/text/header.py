"""Finding the header and the first row of data among titles, comments and units.

The last rows of a sample show which columns hold data. The first row that agrees with them is
data, and the header is the row above it that names those columns best.
"""

import re
from collections import Counter
from functools import cached_property
from itertools import islice, pairwise, takewhile

from ordstat._cli.messages import Ambiguous, InputError
from ordstat._cli.reading import names
from ordstat._cli.reading.cells import (
    NUMERIC,
    TEMPORAL,
    Kind,
    column_kind,
    has_data,
    has_text,
    kind_of,
    missing_marks,
)
from ordstat._cli.reading.numeric.numbers import UNIT
from ordstat._cli.reading.text.numbered_header import may_be_header
from ordstat._cli.reading.text.rows import Row
from ordstat._cli.reading.text.shape import Shape, are_names
from ordstat._cli.settings import Settings

SAMPLE_ROWS = 300
_BODY_ROWS = 30
_BAD_CELL = re.compile(r"^#[A-Z]|: |\b(?!(?:19|20)[0-9]{2}\b)[0-9]")
_BRACKETED = re.compile(r"[(\[].*[)\]]")
_TIME_UNIT = r"(?:yyyy|dd|hh)\b.*|utc|gmt"
_UNITS = re.compile(
    rf"{_BRACKETED.pattern}|:?[-=+_]+:?|(?:{UNIT})[23²³]?(?:/\w+)?|{_TIME_UNIT}|yr|mo|dy|mn"
    r"|units?|percent|count|(?:milli|micro)?seconds|met(?:er|re)s|celsius",
    re.IGNORECASE,
)
_TIME_UNITS = re.compile(rf"[(\[]?(?:{_TIME_UNIT})[)\]]?", re.IGNORECASE)
_RDB_FORMAT = re.compile("[0-9]+[sdn]")  # USGS gives each column's width and type


def _may_hold_number(cell: str) -> bool:
    """Whether it may be a value, such as ``<0.5``, ``12..5`` or ``5ms``, sooner than a name."""
    is_bare = re.fullmatch(r"[-+<>~. ]*[0-9][0-9Ol.,*+ -]*", cell)
    return bool(is_bare) or kind_of(cell) is Kind.QUANTITY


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
    doubts = sample.doubts(header, above) if settings.header_line is None else []
    worded = [row for row in above + between if header and has_text(row.cells, sample.marks)]
    heading = [row.cells for row in worded if not sample.is_clean(row)]
    pairs = pairwise(above if header else [])
    others = [a.cells for a, b in pairs if are_names(a.cells) and _is_row_below(a, b)]
    if header and not all(kind_of(cell).is_data for cell in header.cells):
        heading.append(header.cells)
    is_header_odd = header is not None and sample.is_one_of_a_list(header, first_line)
    units = between[0].cells if between else []
    return Shape(
        header, titles, units, first_line, sample.body, doubts, heading, others, is_header_odd,
        sample.kinds, sample.marks,
    )  # fmt: skip


def _is_row_below(header: Row, row: Row) -> bool:
    is_as_wide = 0 <= len(header.cells) - len(row.cells) <= 1  # iostat's has a title in front
    return is_as_wide and any(kind_of(cell) in NUMERIC for cell in row.cells)


class _Sample:
    def __init__(self, rows: list[Row], settings: Settings) -> None:
        self.rows, self.plain = rows, [row for row in rows if not row.comment]
        self.marks, self.header_line = missing_marks(settings.missing), settings.header_line
        self._may_have_bad_lines = settings.skip_bad_lines
        self._has_worded_header = settings.has_worded_header
        self.typed = settings.typed_names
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
                return row.line + 1 + row.text.count("\n")
        return 1

    def units_below(self, header: Row) -> list[Row]:
        found: list[Row] = []
        for row in (row for row in self.plain if row.line > header.line):
            if self._may_have_bad_lines and len(row.cells) != len(header.cells):
                break
            if not found and self._is_surely_units(row):
                found.append(row)
                continue
            kinds = set(self._kinds_in(row))
            is_data = has_data(row.cells, self.marks) and not self._could_name(row)
            is_data = is_data or any(map(_may_hold_number, self._numeric_cells(row)))
            if not self.kinds or is_data or kinds & set(self.kinds.values()):
                break
            # One word in the only column of data is more likely a bad cell than a second header.
            is_second_header = len(self.kinds) > 1 and kinds & {Kind.TEXT, Kind.QUANTITY}
            if not (self.is_units(row) or (is_second_header and not self._has_data_label(row))):
                break
            found.append(row)
        return found

    def is_units(self, row: Row) -> bool:
        words = [cell for cell in row.cells if cell not in ("", "-")]
        if not words:  # a row of data would at least have its time
            return not set(TEMPORAL).isdisjoint(self.kinds.values())
        has_gap = any(kind_of(w) is Kind.MISSING and w.strip("-") for w in words)
        return not has_gap and sum(bool(_UNITS.fullmatch(word)) for word in words) > len(words) / 2

    def _is_surely_units(self, row: Row) -> bool:
        """Even if some look like numbers, as in ``UTC,1e-3`` and ``(s),(1)``."""
        times = [cell for i, cell in enumerate(row.cells) if self.kinds.get(i) in TEMPORAL]
        if any(map(_TIME_UNITS.fullmatch, times)):
            return True
        if times and all(map(_RDB_FORMAT.fullmatch, row.cells)):
            return True
        return all(map(_BRACKETED.fullmatch, row.cells)) and Kind.TEXT in self._kinds_in(row)

    def _has_data_label(self, row: Row) -> bool:
        """Whether a row is labelled as those of the table are, as web1 is beside web2."""
        own = self._labels_in(row)
        return bool(own) and own <= self._data_labels

    @cached_property
    def _data_labels(self) -> set[tuple[int, str]]:
        return set().union(*map(self._labels_in, self.body))

    def _labels_in(self, row: Row) -> set[tuple[int, str]]:
        cells = enumerate(row.cells)
        return {(i, re.sub("[0-9]+", "0", c)) for i, c in cells if c and i not in self.kinds}

    def doubts(self, header: Row | None, above: list[Row]) -> list[tuple[Row, Ambiguous]]:
        """Where another line as the header, or none, would give other figures."""

        def either(row: Row, line: int, reading: str) -> tuple[Row, Ambiguous]:
            return row, Ambiguous({f"--header-line {line}": reading, "--header-line 0": "data"})

        if header is None:
            rows = [row for row in self.plain if len(row.cells) == self.width][:_BODY_ROWS]
            for row in rows:  # below details such as Depth,80
                if are_names(row.cells) and 0 not in self.kinds and not self._has_data_label(row):
                    return [either(row, row.line, "the header")]
            columns = [i for i, kind in self.kinds.items() if kind is Kind.NUMBER]
            if (
                not columns
                or self._has_worded_header
                or set(TEMPORAL) & set(self._kinds_in(rows[0]))
            ):
                return []
            is_doubtful = may_be_header(
                [[row.cells[i] for i in columns] for row in rows], self.width
            )
            return [either(rows[0], rows[0].line, "the header")] if is_doubtful else []
        if self.width == 1 and _may_hold_number(header.cells[0]) and not self._is_wanted(header):
            return [either(header, header.line, "the header")]
        if not above or above[-1].line + 1 < header.line:
            return []
        # Rows below a line of names are those of another table.
        unheaded = takewhile(lambda row: not are_names(row.cells), above)
        return [either(row, header.line, "no data") for row in unheaded if self._is_like_data(row)]

    def is_one_of_a_list(self, header: Row, first_line: int) -> bool:
        """Whether the next line has words where data should be, or a neighbour begins alike."""
        at = next(i for i, row in enumerate(self.rows) if row is header)
        beside = self.rows[max(0, at - 1) : at] + self.rows[at + 1 : at + 2]
        first = [
            next(filter(None, row.cells), "")
            for row in (header, *beside)
            if sum(map(bool, row.cells)) > 1
        ]
        below = next((row for row in self.plain if row.line >= first_line), None)
        is_wordy = below is not None and set(self._kinds_in(below)) == {Kind.TEXT}
        return is_wordy or len(set(first)) < len(first)

    def _is_like_data(self, row: Row) -> bool:
        """Whether a row is like those of the table, and not a detail such as ``Depth,80``."""
        fits = len(row.cells) == self.width and self.is_clean(row)
        has_label = 0 in self.kinds or any(row.cells[0] == other.cells[0] for other in self.body)
        return fits and has_label and has_data(self._numeric_cells(row))

    def _numeric_cells(self, row: Row) -> list[str]:
        return [cell for i, cell in enumerate(row.cells) if self.kinds.get(i) is Kind.NUMBER]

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
        if self._may_have_bad_lines and self.body and any(self.body[0].cells[len(row.cells) :]):
            return False  # below it, every row would be too long
        is_title = self.width > 1 and row.cells[0] and not any(row.cells[1:])
        if is_title and (len(row.cells) == 1 or list(self.kinds) != [0]):
            return False
        if row.cells[0].endswith(":") and sum(map(bool, row.cells)) == 2 < self.width:
            return False  # a detail, such as Last updated:,02/05/2024
        worded = has_text(row.cells, self.marks) or Kind.QUANTITY in self._kinds_in(row)
        return worded and self._named(row) >= len(self.kinds) / 2

    def _is_wanted(self, row: Row) -> bool:
        return any(names.matches(name, row.cells) for name in self.wanted)

    def _merit(self, row: Row) -> tuple[int, ...]:
        # Above a single column of data, "about 12" is a bad cell sooner than a name.
        cells = [row.cells[i] for i in self.kinds if i < len(row.cells)]
        is_bad = len(cells) == 1 and _BAD_CELL.search(cells[0])
        is_doubtful = is_bad or self.is_units(row) or all(c[:1].isdigit() for c in row.cells)
        is_doubtful = is_doubtful or self._has_data_label(row)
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
        positions = [str(i + 1) for i in range(self.width)]

        def is_named(row: Row) -> bool:
            return any(name in row.cells and name not in positions for name in self.typed)

        for row in above[-1:]:
            complete = len(row.cells) == self.width and not row.comment
            is_worded = self._kinds_in(row)[0] is Kind.TEXT and row.cells[0].isalpha()
            if complete and (is_worded or is_named(row)):
                return row
        first = next(row for row in self.plain if row.line >= start or row is self.plain[-1])
        counting = ["", *map(str, range(self.width - 1))]
        return first if first.cells == counting or is_named(first) else None
