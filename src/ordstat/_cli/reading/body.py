"""The rows of data below a header, with a warning wherever one may have been lost."""

from collections.abc import Iterable, Iterator
from itertools import islice

from ordstat._cli.messages import warn
from ordstat._cli.reading.cells import Kind, kind_of
from ordstat._cli.reading.rows import ALIGNED, fit, split_rows
from ordstat._cli.reading.sniff import Layout

Cells = tuple[int, list[str]]  # a row, and the number of its line


def data_rows(lines: Iterable[str], layout: Layout, file: str) -> Iterator[Cells]:
    """The rows in all the `lines` of a file, each as wide as the table."""
    shape, separator, width = layout.shape, layout.separator, len(layout.shape.names)
    said: set[str] = set()

    def doubt(line: int, problem: str) -> None:
        if problem not in said:
            said.add(problem)
            warn(f"{file}, line {line}: {problem} (only the first such line is named)")

    for row in split_rows(islice(enumerate(lines, 1), shape.first_line - 1, None), separator):
        cells = row.cells
        if row.comment:
            if len(cells) == width and any(kind_of(cell).is_data for cell in cells):
                doubt(row.line, "this looks like a row, but starts like a comment and is left out")
            continue
        if len(cells) != width:
            if len(cells) < width and separator not in ALIGNED:
                doubt(row.line, f"fewer cells than the table's {width}, so the rest are missing")
            cells = fit(row, width, separator, shape.header)
        if '"' in row.text and _swallows_rows(cells, separator):
            doubt(row.line, "a quoted cell runs over what look like rows")
        yield row.line, cells


def _swallows_rows(cells: list[str], separator: str) -> bool:
    later = (line for cell in cells for line in cell.split("\n")[1:] if separator in line)
    return any(kind_of(part) is Kind.NUMBER for line in later for part in line.split(separator))
