"""From numbered lines to rows of data, with a warning wherever one may have been lost."""

import re
from collections.abc import Callable, Iterable, Iterator

import numpy as np

from ordstat._cli.messages import InputError, Tally, listed, quoted, warn
from ordstat._cli.reading.cells import Kind, kind_of
from ordstat._cli.reading.rows import ALIGNED, Row, fit, split_rows
from ordstat._cli.reading.sniff import Layout
from ordstat._cli.reading.source import lines_of

Lines = Iterable[tuple[int, str]]
Cells = tuple[int, list[str]]  # a row, after the number of its line


def numbered(blocks: Iterable[bytes], first_line: int) -> Iterator[tuple[bytes, range]]:
    """The blocks from `first_line` on, each with the numbers of its lines."""
    lines = range(1, 1)
    for block in blocks:
        lines = range(lines.stop, lines.stop + count_of(b"\n", block))
        if (above := min(first_line - lines.start, len(lines))) > 0:
            block, lines = block.split(b"\n", above)[-1], lines[above:]
        if block:
            yield block, lines


def walk(
    blocks: Iterable[tuple[bytes, range]],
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
            if not (is_between_rows and in_bulk(block, numbers)):
                yield from zip(numbers, lines_of(block), strict=True)
                is_between_rows = bool(rows) and rows[-1][0] == numbers[-1]
                hand_over()

    try:
        for row in by_line(declined()):
            rows.append(row)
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
    said: set[str] = set()
    held: list[Row] = []

    def doubt(line: int, problem: str) -> None:
        if problem not in said:
            said.add(problem)
            warn(f"{file}, line {line}: {problem} (only the first such line is named)")

    def fitted(row: Row) -> Cells:
        cells = row.cells
        if len(cells) != width:
            if len(cells) < width and separator not in ALIGNED:
                doubt(row.line, f"fewer cells than the table's {width}, so the rest are missing")
            cells = fit(row, width, separator, shape.header)
        if '"' in row.text and _swallows_rows(cells, separator):
            doubt(row.line, "a quoted cell runs over what look like rows")
        return row.line, cells

    def leave_out_held() -> None:
        for row in held[:1]:
            more = f", with {len(held) - 1} more below it" if held[1:] else ""
            warn_of_note(file, f"line {row.line}", row.cells, more)
        held.clear()

    previous = None
    for row in split_rows(lines, separator):
        follows_gap = previous is not None and row.line > previous.line + 1
        if row.comment:
            if len(row.cells) == width and any(kind_of(cell).is_data for cell in row.cells):
                doubt(row.line, "this looks like a row, but starts like a comment and is left out")
        elif row.cells in shape.heading:
            leave_out_held()
        elif held and shape.starts_other_table(held[-1], row):
            raise InputError(
                f"line {held[-1].line}: another table starts here, with other names "
                f"({listed(held[-1].cells)}); save it as a file of its own"
            )
        elif shape.is_words(row.cells, is_apart=follows_gap or bool(held)):
            held.append(row)
        else:
            yield from map(fitted, [*held, row])
            held.clear()
        previous = row
    leave_out_held()


def lone_row(number: int, text: str, layout: Layout) -> Iterator[Cells]:
    """The row on one line of a log, which has to be whole by itself."""
    shape, width = layout.shape, len(layout.shape.names)
    for row in split_rows([(number, text)], layout.separator):
        if not row.comment and row.cells not in shape.heading:
            if len(row.cells) < width and layout.separator not in ALIGNED:
                raise InputError(f"line {number}: fewer cells than the table's {width}")
            yield number, fit(row, width, layout.separator, shape.header)


def warn_of_note(file: str, place: str, cells: list[str], more: str = "") -> None:
    text = quoted(" ".join(cells).strip())
    warn(f"{file}, {place} ({text}) is taken for a total or a note, and left out{more}")


def _swallows_rows(cells: list[str], separator: str) -> bool:
    lines = (line for cell in cells if "\n" in cell for line in cell.split("\n"))
    parts = (part for line in lines if separator in line for part in line.split(separator))
    return any(kind_of(part) is Kind.NUMBER for part in parts)
