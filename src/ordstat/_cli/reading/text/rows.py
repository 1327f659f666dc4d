"""Cutting lines into cells."""

import csv
import re
from collections import deque
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ordstat._cli.messages import FOR_LOGS, BadLines, InputError, counted
from ordstat._cli.reading.cells import Kind, has_data, kind_of
from ordstat._cli.reading.temporal.times import NUMERIC_DATE

LONGEST_LINE = 16 * 2**20  # bytes
_MOST_ROWS_IN_CELL = 20

# A separator is one character, or one of these names.
UNSPLIT = "none"
SPACES = "space"
SPACES_OUTSIDE_TIMES = "space, but not between a date and its time"
WIDE_SPACES = "two spaces"

# A quoted text, a time in brackets, and a name with its unit, as in "Hs (m)", are one word each.
_WORD = r'"[^"]*"(?!\S)|\[[0-9][^\]]{1,40}\](?!\S)|\S+(?: [(\[][^\s\d]{1,20}[)\]](?!\S))?'
_DATE = rf"(?:[0-9]{{4}}[-/.][0-9]{{1,2}}[-/.][0-9]{{1,2}}|{NUMERIC_DATE})"
ALIGNED = {
    SPACES: re.compile(_WORD),
    SPACES_OUTSIDE_TIMES: re.compile(rf"{_DATE} [0-9]{{1,2}}:\S+(?: (?:[AP]M|UTC)\b)?|{_WORD}"),
    WIDE_SPACES: re.compile(r"\S+(?: \S+)*"),
}
_COMMENT = re.compile(r"\s*(?:#(?!N/?[AV]\b|[A-Z/0]+[!?])#*|//|```)")
_FIELDS = re.compile(r"#(?i:fields)(?:: *|\t)")  # how web servers and Zeek mark their header
_HASH_LABEL = re.compile(r"#\w+")
_NUMBERED_LABEL = re.compile(r"#[0-9]+(:? .*)?")
_NOT_PLAIN = re.compile(r'["(\[]')


Lines = Iterable[tuple[int, str]]  # each after its number


class Row(NamedTuple):
    line: int  # where it starts, from 1
    cells: list[str]
    comment: bool = False  # if so, `cells` are what follows the comment mark
    text: str = ""  # all of its lines


def leave_out(error: InputError, bad_lines: BadLines) -> None:
    """Count a line that cannot be cut into cells, or refuse it and name the flag that would."""
    way_out = "" if bad_lines.are_skipped else "; --skip-bad-lines leaves such lines out"
    bad_lines.refuse(InputError(f"{error}{way_out}"))


def split_rows(
    lines: Lines, separator: str, bad_lines: BadLines | None = None, width: int = 0
) -> Iterator[Row]:
    """The rows in numbered lines that have no line ends. Empty rows are left out.

    If `bad_lines` are skipped, so is a line whose quote stays open, and the lines that it ran on
    into are read again. `width` is that of the table, if it is known.
    """
    csv.field_size_limit(LONGEST_LINE)
    bad_lines, again, source = bad_lines or BadLines(), deque[tuple[int, str]](), iter(lines)

    def unread() -> Iterator[tuple[int, str]]:
        while line := again.popleft() if again else next(source, None):
            yield line

    for number, text in unread():
        if (mark := _COMMENT.match(text)) and (label := _FIELDS.match(text)):
            mark, text = None, text[label.end() :]
        if (
            mark
            and separator not in mark[0].rstrip("#/`")
            and not _starts_with_label(text, separator)
        ):
            bare = _without_mark(text).replace('"', "")
            yield Row(number, split_line(bare, separator), True, text)
            continue
        spanned: list[tuple[int, str]] = []
        try:
            later = _run_on(unread(), spanned, separator, width if bad_lines.are_skipped else 0)
            cells = split_line(text, separator, later)
            if spanned:
                text = "\n".join([text, *(more for _, more in spanned)])
                if bad_lines.are_skipped and not _closes_cleanly(text, separator):
                    raise csv.Error
        except csv.Error:
            leave_out(
                InputError(f"line {number}: a quote opens here and is never closed"), bad_lines
            )
            again.extendleft(reversed(spanned))
            continue
        if any(cells) or text.strip() == '""':  # that is how a lone empty cell is written
            yield Row(number, cells, False, text)


def _run_on(
    lines: Lines, taken: list[tuple[int, str]], separator: str, width: int
) -> Iterator[str]:
    """The lines for an open quote, until so many are rows of a `width` that it will not close."""
    rows = 0
    for line in lines:
        taken.append(line)
        yield line[1]
        cells = line[1].split(separator)
        rows += len(cells) >= width > 0 and has_data(cells)
        if rows == _MOST_ROWS_IN_CELL:
            return


def _closes_cleanly(text: str, separator: str) -> bool:
    """Whether each quoted cell ends with its quote, and not at one that opens a later cell."""
    mark = re.escape(separator)
    cell = rf' *+(?:"(?:[^"]++|"")*+" *+|(?!")[^{mark}\n]*+)'
    return bool(re.fullmatch(rf"{cell}(?:{mark}{cell})*+", text))


def as_data(row: Row, separator: str) -> Row:
    """A comment as a row whose first cell begins with the mark."""
    if not row.comment:
        return row
    try:
        return row._replace(cells=split_line(row.text, separator), comment=False)
    except csv.Error:  # a quote is never closed
        return row._replace(cells=[], comment=False)


def _without_mark(comment: str) -> str:
    return _COMMENT.sub(lambda mark: " " * len(mark[0]), comment, count=1)


def fit(row: Row, width: int, separator: str, header: Row | None) -> list[str]:
    """Exactly `width` cells. Only empty cells are ever cut off."""
    if len(cells := row.cells) == width:
        return cells
    if len(cells) < width and separator in ALIGNED:
        cells = _under_names(row, header, ALIGNED[separator]) or cells
    if any(cells[width:]) or (len(cells) < width and separator in ALIGNED):
        problem = f"line {row.line}: {counted(len(cells), 'cell')} where the table has {width}"
        raise InputError(f"{problem} (see --separator and --header-line){FOR_LOGS}")
    return cells[:width] + [""] * (width - len(cells))


def _starts_with_label(text: str, separator: str) -> bool:
    """Whether this is a row such as ``#general,25`` or ``#12 outage,25``, and no comment."""
    first, *others = text.split(separator)
    if _NUMBERED_LABEL.fullmatch(first):
        return any(others)
    return bool(_HASH_LABEL.fullmatch(first)) and any(kind_of(c) is Kind.NUMBER for c in others)


def split_line(text: str, separator: str, later: Iterable[str] = ()) -> list[str]:
    """The cells of a line, to which an open quote adds `later` ones. Else it is a `csv.Error`."""
    if separator == UNSPLIT:
        return [_unquoted(text.strip())]
    if separator == SPACES and not _NOT_PLAIN.search(text):
        return text.split()
    if separator in ALIGNED:
        return [_unquoted(word) for word in ALIGNED[separator].findall(text)]
    if '"' not in text:
        return [cell.strip() for cell in text.split(separator)]

    def record() -> Iterator[str]:  # the reader asks for more only while a quote is open
        yield text + "\n"
        yield from (more + "\n" for more in later)
        raise csv.Error

    cells = next(csv.reader(record(), delimiter=separator, skipinitialspace=True))
    return [cell.strip() for cell in cells]


def _unquoted(word: str) -> str:
    enclosed = len(word) > 1 and word[0] == word[-1] == '"' and '"' not in word[1:-1]
    return word[1:-1].strip() if enclosed else word


def _under_names(row: Row, header: Row | None, words: re.Pattern[str]) -> list[str] | None:
    """Place each word of a short aligned row under the one name that it overlaps."""
    top = "" if header is None else _without_mark(header.text) if header.comment else header.text
    names = [name.span() for name in words.finditer(top)]
    cells = [""] * len(names)
    for word in words.finditer(row.text):
        above = [i for i, (a, b) in enumerate(names) if a < word.end() and word.start() < b]
        if len(above) != 1 or cells[above[0]]:
            return None
        cells[above[0]] = _unquoted(word[0])
    return cells
