"""A whole table without the notes or the legend below it."""

import re
from dataclasses import replace

from ordstat._cli.messages import is_kept, warn_of_note
from ordstat._cli.reading.cells import Kind, has_text, kind_of
from ordstat._cli.reading.summaries.totals import is_note
from ordstat._cli.reading.table import Table
from ordstat._cli.reading.text.shape import Shape

LONGEST_LEGEND = 200  # rows

_FLAWED_VALUE = re.compile(r"\W*[0-9][\W0-9]*+\w{0,3}\W*")  # such as <0.5 or 6.5 (p)
_SYMBOL = re.compile(r"\W{1,3}")


def without_notes(table: Table) -> Table:
    end = height = table.cells.height
    starts_with_data = end > 0 and kind_of(_row(table, 0)[0]).is_data
    while starts_with_data and end > 1 and is_note(row := _row(table, end - 1)):
        end -= 1
        warn_of_note(table.name, table.location(end), row)
    return table.without(list(range(end, height)))


def without_legend(table: Table, shape: Shape, rule: str | None) -> Table:
    """A sheet without its last rows, if they hold no values and have words where values belong.

    An empty row above them proves that they are no data. Without one, a row that explains a
    symbol is a doubt for the `rule` of --doubtful-rows.
    """
    height, lines = table.cells.height, table.locations
    rows: dict[int, list[str]] = {}
    for row in range(height - 1, max(0, height - LONGEST_LEGEND), -1):
        if _may_hold_values(cells := _row(table, row), shape):
            break
        rows = {row: cells} | rows
    worded = [r for r in rows if has_text((rows[r][i] for i in shape.kinds), shape.marks)]
    gaps = [row for row in rows if lines[row] > lines[row - 1] + 1]
    starts = [max(above) for row in worded if (above := [gap for gap in gaps if gap <= row])]
    if not starts and (keys := [row for row in worded if _SYMBOL.fullmatch(rows[row][0])]):
        location, text = table.location(keys[0]), " ".join(rows[keys[0]]).strip()
        starts = [] if is_kept(rule, location, text, "part of a legend") else worded
    if not starts:
        return table
    first, *others = left_out = list(range(starts[0], height))
    more = f", with {len(others)} more below it" if others else ""
    warn_of_note(table.name, table.location(first), rows[first], more)
    return table.without(left_out)


def _may_hold_values(cells: list[str], shape: Shape) -> bool:
    """A date under numbers is that of a note, and 1) in the first column marks a footnote."""
    for i, cell in enumerate(cells):
        kind = kind_of(cell, shape.marks)
        if kind is Kind.DATE and shape.kinds.get(i, kind) is not kind:
            continue
        if kind.is_data or (_FLAWED_VALUE.fullmatch(cell) and (i or len(cells) == 1)):
            return True
    return False


def _row(table: Table, row: int) -> list[str]:
    one = replace(table, cells=table.cells.slice(row, 1))
    return [one.text(int(name)).item() or "" for name in one.cells.columns]
