"""A last column whose cells have spaces, such as the commands of ``ps`` or the names of ``ls -l``.

Only alignment proves one: its text starts at the same place in most rows, and in the header.
"""

import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from ordstat._cli.reading.cells import Kind, column_kind, has_data, kind_of
from ordstat._cli.reading.text.rows import ALIGNED, SPACES, SPACES_OUTSIDE_TIMES, Row, split_line

_WORD = re.compile(r"(?<!\S)\S+")
_BLOCKS_IN_FOLDER = re.compile(r"total [0-9.,]+[KMGT]?")  # the first line of ls -l
_ROWS = 30
_MOST_TRIES = 20


class LastColumn(NamedTuple):
    separator: str
    position: int  # among the columns
    start: int  # in a line
    data: list[int]  # the columns before it that hold data
    header: str

    def joined(self, row: Row) -> Row:
        """The row with the rest of its line as one cell, if it is aligned as the others are."""
        if row.comment or (len(row.cells) == self.position + 1 and " " not in row.cells[-2]):
            return row
        if self.position > 2 and not self.header and _BLOCKS_IN_FOLDER.fullmatch(row.text):
            return row._replace(comment=True)
        for word in _WORD.finditer(row.text, self.start):
            cells = split_line(row.text[: word.start()], self.separator)
            is_aligned, is_text = word.start() == self.start, kind_of(word[0]) is Kind.TEXT
            if len(cells) == self.position:
                are_data = [_may_be_figure(cells[i]) for i in self.data]
                # A number that is too wide for its column pushes the rest of its row to the right.
                fits = any(are_data) if is_aligned else is_text and all(are_data)
                if fits or row.text == self.header:
                    return row._replace(cells=[*cells, row.text[word.start() :].rstrip()])
            is_after_gap = is_aligned and is_text and len(cells) > self.data[-1]
            if len(cells) >= self.position or is_after_gap:
                break
        return row


def find_last_column(rows: list[Row], separator: str) -> LastColumn | None:
    """In the first rows of a text, if the `separator` cuts them at every space."""
    if separator not in (SPACES, SPACES_OUTSIDE_TIMES):
        return None
    rows = [r for r in rows if not (r.comment or _BLOCKS_IN_FOLDER.fullmatch(r.text))]
    body = [row for row in rows if has_data(row.cells)]
    if not body:
        return None
    above = [r for r in rows if r.line < body[-1].line and r.cells[1:] and not has_data(r.cells)]
    header = above[-1] if above else None
    body = [row for row in body if not header or row.line > header.line][-_ROWS:]
    places = _under_header(header, body, separator) if header else _by_rows(body, separator)
    for position, start in places:
        aligned = [
            cells
            for row in body
            if row.text[start - 1 : start].isspace() and (rest := row.text[start:])[:1].strip()
            if len(cells := [*split_line(row.text[:start], separator), rest]) == position + 1
        ]
        if len(aligned) <= len(body) * (0.5 if header else 0.9):
            continue
        *columns, last = zip(*aligned, strict=True)
        data = [i for i, c in enumerate(columns) if has_data(c) and all(map(_may_be_figure, c))]
        if data and column_kind(cell.split()[0] for cell in last) is Kind.TEXT:
            return LastColumn(separator, position, start, data, header.text if header else "")
    return None


def _may_be_figure(cell: str) -> bool:
    """top shows 1.2g among its numbers, and ps 1112:03 among its times."""
    return cell[:1].isdigit() or kind_of(cell) is not Kind.TEXT


def _under_header(header: Row, body: list[Row], separator: str) -> Iterator[tuple[int, int]]:
    """The place of the last name, which may have two words, as df's "Mounted on" has."""
    *_, first, second = ALIGNED[separator].finditer(header.text)
    position = len(header.cells) - 1
    yield position, second.start()
    is_phrase = first[0].istitle() and second[0].islower() and first.end() + 1 == second.start()
    if is_phrase and 2 * sum(len(row.cells) == position for row in body) >= len(body):
        yield position - 1, first.start()


def _by_rows(body: list[Row], separator: str) -> Iterator[tuple[int, int]]:
    """Without a header: the places of the shortest row's words, from the last, in padded text."""
    shortest = min(body, key=lambda row: len(row.cells))
    [(_, usual)] = Counter(len(row.cells) for row in body).most_common(1)
    places = list(enumerate(word.start() for word in ALIGNED[separator].finditer(shortest.text)))
    for position, start in places[::-1][: 1 if usual > 0.8 * len(body) else _MOST_TRIES]:
        if any("  " in row.text[:start] for row in body):
            yield position, start
        if column_kind(row.cells[position] for row in body).is_data:
            return
