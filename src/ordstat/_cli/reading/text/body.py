"""From numbered lines to rows of data."""

import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress

import numpy as np

from ordstat._cli.messages import (
    BadLines,
    InputError,
    Tally,
    is_kept,
    listed,
    quoted,
    warn,
    warn_of_note,
)
from ordstat._cli.reading.cells import NUMERIC, Kind, has_data, kind_of
from ordstat._cli.reading.files.source import lines_of
from ordstat._cli.reading.text.rows import ALIGNED, Lines, Row, as_data, fit, leave_out
from ordstat._cli.reading.text.sniff import Layout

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
        is_between_rows, taken = True, b""
        for block, numbers in blocks:
            if (above := min(first_line - numbers.start, len(numbers))) > 0:
                block, numbers = block.split(b"\n", above)[-1], numbers[above:]
            if block and is_between_rows and in_bulk(block, numbers):
                taken = block
            elif block:
                if taken and not taken[taken.rfind(b"\n", 0, -1) + 1 :].strip(b" ,;|\t\n"):
                    yield numbers.start - 1, ""  # an empty row sets a note apart
                taken = b""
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


def data_rows(
    lines: Lines, layout: Layout, rule: str | None, bad_lines: BadLines
) -> Iterator[Cells]:
    """The rows below a header, each as wide as the table. `rule` is that of --doubtful-rows.

    Words that do not fit the table are held back. They are left out if the header follows them
    again, or nothing does. A table that stood above the header may come again too, as in iostat.
    If `bad_lines` are skipped, a row of another length is one, even if it is only short.
    """
    shape, separator, width = layout.shape, layout.separator, len(layout.shape.names)
    file, is_strict = bad_lines.file, bad_lines.are_skipped
    held: list[Row] = []
    lines_since_row, has_short_rows, is_held_apart = 0, False, False

    def fitted(rows: Iterable[Row]) -> Iterator[Cells]:
        nonlocal has_short_rows
        for row in rows:
            try:
                if len(row.cells) < width and separator not in ALIGNED:
                    problem = f"line {row.line}: fewer cells than the table's {width}"
                    if is_strict:
                        raise InputError(problem)
                    if not has_short_rows:
                        rest = "so the rest are missing (only the first such line is named)"
                        warn(f"{file}, {problem}, {rest}")
                    has_short_rows = True
                yield row.line, fit(row, width, separator, shape.header)
            except InputError as error:
                leave_out(error, bad_lines)

    def is_held(row: Row, is_apart: bool) -> bool:
        """Among bad lines, only words that are set apart or share a name may be a header."""
        may_be = len(row.cells) == width and (is_apart or not {*row.cells}.isdisjoint(shape.names))
        return (may_be or not is_strict) and shape.is_words(row.cells, is_apart)

    def settle_held() -> Iterator[Cells]:
        while held and not is_held_apart and _may_be_short_row(held[0], layout):
            if not is_kept(rule, f"line {held[0].line}", held[0].text, "a note"):
                break
            yield from fitted([held.pop(0)])
        for row in held[:1]:
            more = f", with {len(held) - 1} more below it" if held[1:] else ""
            warn_of_note(file, f"line {row.line}", row.cells, more)
        held.clear()

    def counted() -> Iterator[tuple[int, str]]:  # the lines of other blocks leave no gap
        nonlocal lines_since_row
        for line in lines:
            lines_since_row += 1
            yield line

    known, is_other_table = shape.heading + shape.other_headers, False
    for row in _settled_rows(layout.rows(counted(), bad_lines), layout, rule):
        follows_gap = lines_since_row > 1 and lines_since_row > row.text.count("\n") + 1
        lines_since_row = 0
        if row.cells in known:
            if shape.is_header(row.cells) and held and shape.retitles(held[-1]) and rule is None:
                other = f"{quoted(held[-1].text)} may begin a table of something else"
                ways = "save it as a file of its own, or join the two with --doubtful-rows drop"
                raise InputError(f"line {held[-1].line}: {other}; {ways}")
            yield from settle_held()
            is_other_table = shape.is_other_table_below(row.cells, is_other_table)
        elif row.comment or is_other_table:
            continue
        elif held and shape.starts_other_table(held[-1], row):
            other = f"another table starts here, with other names ({listed(held[-1].cells)})"
            raise InputError(f"line {held[-1].line}: {other}; save it as a file of its own")
        elif is_held(row, is_apart=follows_gap or bool(held)):
            is_held_apart = is_held_apart if held else follows_gap
            held.append(row)
        else:
            yield from fitted([*held, row])
            held.clear()
    yield from settle_held()


def _settled_rows(rows: Iterable[Row], layout: Layout, rule: str | None) -> Iterator[Row]:
    """The rows, once the `rule` has settled those that a comment mark or a quote may hide."""
    separator, width = layout.separator, len(layout.shape.names)
    for row in rows:
        if "#" not in row.text and '"' not in row.text and not row.comment:
            yield row
        elif (row.comment or row.text.startswith("#")) and _may_be_row(row, layout):
            is_data = is_kept(rule, f"line {row.line}", row.text, "a comment")
            yield as_data(row, separator) if is_data else row._replace(comment=True)
        elif hidden := _hidden_rows(row, separator, width):
            is_data = is_kept(rule, f"line {row.line}", row.text, "one quoted cell")
            yield from hidden if is_data else [row]
        else:
            yield row


def _may_be_row(row: Row, layout: Layout) -> bool:
    """Whether a line that starts like a comment is as likely a row, as ``# of items,70`` is."""
    shape = layout.shape
    has_labels = 0 not in shape.kinds
    if not row.comment:  # such as #12,5
        return not has_labels and row.text[1:2].isdigit()
    cells = as_data(row, layout.separator).cells
    if len(cells) != len(shape.names) or row.cells in shape.heading:
        return False
    # No comment mark starts a date or a number, but a spreadsheet shows ##### for one.
    can_start = has_labels or (set(cells[0]) == {"#"} and len(cells[0]) > 2)
    numbers = (cells[i] for i, kind in shape.kinds.items() if i and kind in NUMERIC)
    return can_start and any(kind_of(cell) in NUMERIC for cell in numbers)


def _may_be_short_row(words: Row, layout: Layout) -> bool:
    """Whether a note is as likely a row with a bad cell, as ``pump,ERR,70`` is."""
    shape, width = layout.shape, len(layout.shape.names)
    with suppress(InputError):
        found = [kind_of(c, shape.marks) for c in fit(words, width, layout.separator, shape.header)]
        agree = {i: found[i] is k for i, k in shape.kinds.items() if found[i] is not Kind.MISSING}
        return agree.get(0, True) and 2 * sum(agree.values()) >= len(agree) > 0
    return False


def _hidden_rows(row: Row, separator: str, width: int) -> list[Row]:
    """The rows that its lines would be if its quotes were ditto marks, unless they are not."""
    if row.comment or ("\n" not in row.text and len(row.cells) >= width):
        return []
    lines = enumerate(row.text.split("\n"), row.line)
    rows = [Row(n, [c.strip() for c in text.split(separator)], False, text) for n, text in lines]
    first, *later = (
        len(r.cells) >= width and has_data(cell.replace('"', "") for cell in r.cells) for r in rows
    )
    return rows if first and (any(later) if later else '"' in rows[0].cells) else []
