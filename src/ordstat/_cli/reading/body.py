"""From numbered lines to rows of data, with a warning wherever one may have been lost."""

import re
from collections.abc import Callable, Iterable, Iterator

import numpy as np

from ordstat._cli.messages import InputError, Tally, listed, quoted, warn, warn_of_note
from ordstat._cli.reading.cells import has_data
from ordstat._cli.reading.rows import ALIGNED, Lines, Row, fit, split_rows
from ordstat._cli.reading.sniff import Layout
from ordstat._cli.reading.source import lines_of

Block = tuple[bytes, range]  # whole lines, and their numbers
Cells = tuple[int, list[str]]  # a row, after the number of its line


def numbered(blocks: Iterable[bytes]) -> Iterator[Block]:
    lines = range(1, 1)
    for block in blocks:
        yield block, (lines := range(lines.stop, lines.stop + count_of(b"\n", block)))


def walk(
    blocks: Iterable[Block],
    first_line: int,
    in_bulk: Callable[[bytes, range], bool],
    by_line: Callable[[Lines], Iterator[Cells]],
    take: Callable[[list[Cells]], None],
) -> None:
    """Offer each block to `in_bulk`. One that it declines goes through `by_line` to `take`."""
    rows: list[Cells] = []

    def hand_over() -> None:
        found, rows[:] = rows[:], []
        if found:
            take(found)

    def declined() -> Iterator[tuple[int, str]]:
        is_between_rows = True
        for block, numbers in blocks:
            if (above := min(first_line - numbers.start, len(numbers))) > 0:
                block, numbers = block.split(b"\n", above)[-1], numbers[above:]
            if block and not (is_between_rows and in_bulk(block, numbers)):
                yield from zip(numbers, lines_of(block), strict=True)
                is_between_rows = bool(rows) and rows[-1][0] == numbers[-1]
                hand_over()

    try:
        rows.extend(by_line(declined()))
    finally:  # a bad line comes after the rows above it
        hand_over()


def count_of(byte: bytes, block: bytes) -> int:
    """Several times as fast as `bytes.count`."""
    return int(np.count_nonzero(np.frombuffer(block, np.uint8) == ord(byte)))


def matching_rows(lines: Lines, pattern: re.Pattern[str], unmatched: Tally) -> Iterator[Cells]:
    """The named groups of each line in which --pattern is found."""
    for number, text in lines:
        if match := pattern.search(text):
            yield number, list(match.groupdict("").values())
        elif text.strip():
            unmatched.add(f"line {number}: {quoted(text)} does not match --pattern")


def data_rows(lines: Lines, layout: Layout, file: str) -> Iterator[Cells]:
    """The rows below a header, each as wide as the table.

    Words that do not fit the table are held back. They are left out if the header follows them
    again, or nothing does.
    """
    shape, separator, width = layout.shape, layout.separator, len(layout.shape.names)
    first_lines: dict[str, int] = {}
    held: list[Row] = []

    def doubt(line: int, problem: str) -> None:
        if first_lines.setdefault(problem, line) == line:
            warn(f"{file}, line {line}: {problem} (only the first such line is named)")

    def fitted(row: Row) -> Cells:
        if len(row.cells) < width and separator not in ALIGNED:
            doubt(row.line, f"fewer cells than the table's {width}, so the rest are missing")
        if "\n" in row.text and _swallows_rows(row, separator, width):
            doubt(row.line, "a quoted cell runs over what look like rows")
        return row.line, fit(row, width, separator, shape.header)

    def leave_out_held() -> None:
        for row in held[:1]:
            more = f", with {len(held) - 1} more below it" if held[1:] else ""
            warn_of_note(file, f"line {row.line}", row.cells, more)
        held.clear()

    previous: Row | None = None
    for row in split_rows(lines, separator):
        follows_gap, previous = row.line > (previous or row).line + 1, row
        if row.comment:
            if len(row.cells) == width and has_data(row.cells):
                doubt(row.line, "this looks like a row, but starts like a comment and is left out")
        elif row.cells in shape.heading:
            leave_out_held()
        elif held and shape.starts_other_table(held[-1], row):
            other = f"another table starts here, with other names ({listed(held[-1].cells)})"
            raise InputError(f"line {held[-1].line}: {other}; save it as a file of its own")
        elif shape.is_words(row.cells, is_apart=follows_gap or bool(held)):
            held.append(row)
        else:
            yield from map(fitted, [*held, row])
            held.clear()
    leave_out_held()


def lone_row(number: int, text: str, layout: Layout) -> Iterator[Cells]:
    """The row on one line of a log, which has to be whole by itself."""
    shape, width = layout.shape, len(layout.shape.names)
    for row in split_rows([(number, text)], layout.separator):
        if not row.comment and row.cells not in shape.heading:
            if len(row.cells) < width and layout.separator not in ALIGNED:
                raise InputError(f"line {number}: fewer cells than the table's {width}")
            yield number, fit(row, width, layout.separator, shape.header)


def _swallows_rows(row: Row, separator: str, width: int) -> bool:
    """Whether its first line and a later one would each be a row of data without the quotes."""
    lines = (line.split(separator) for line in row.text.replace('"', "").split("\n"))
    first, *later = (len(cells) >= width and has_data(cells) for cells in lines)
    return first and any(later)
