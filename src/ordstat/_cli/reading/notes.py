"""A whole table without the notes below it."""

from ordstat._cli.messages import warn_of_note
from ordstat._cli.reading.cells import kind_of
from ordstat._cli.reading.table import Table
from ordstat._cli.reading.totals import is_note


def without_notes(table: Table) -> Table:
    cells, end = table.cells, table.cells.height
    starts_with_data = end > 0 and kind_of(cells.item(0, 0) or "").is_data
    while starts_with_data and end > 1 and is_note(row := [c or "" for c in cells.row(end - 1)]):
        end -= 1
        warn_of_note(table.name, table.location(end), row)
    return table.without(list(range(end, cells.height)))
