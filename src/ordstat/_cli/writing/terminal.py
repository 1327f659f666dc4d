"""The table that a person sees."""

import re
from collections.abc import Callable

import polars as pl
from rich import box
from rich.cells import cell_len
from rich.console import Console
from rich.table import Table
from rich.text import Text

from ordstat._cli.messages import counted, printable
from ordstat._cli.writing.cells import shown

MOST_ROWS = 200
ROWS_AT_EACH_END = 15
_DECIMAL = re.compile(r"-?[0-9]+\.[0-9]{1,6}")
_GAP = 3  # between two columns


def show(table: pl.DataFrame, as_text: Callable[[pl.Series], pl.Series]) -> None:
    """Print a short table whole and a long one's two ends. No number is ever cut to fit."""
    height = table.height
    if height > MOST_ROWS:
        table = pl.concat([table.head(ROWS_AT_EACH_END), table.tail(ROWS_AT_EACH_END)])
    columns = {column.name: _texts(as_text(column)) for column in table}
    console = Console(highlight=False)
    for texts in columns.values():  # what the terminal's encoding lacks is spelled out
        texts[:] = (
            t.encode(console.encoding, "backslashreplace").decode(console.encoding) for t in texts
        )
    for names in _side_by_side(columns, console.width):
        grid = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
        for name in names:
            numeric = table.schema[name].is_numeric()
            grid.add_column(
                Text(columns[name][0]), justify="right" if numeric else "left", overflow="fold"
            )
        for row in range(table.height):
            if row == ROWS_AT_EACH_END and height > MOST_ROWS:
                grid.add_row(*["..."] * len(names), style="dim")
            grid.add_row(*(Text(columns[name][row + 1]) for name in names))
        console.print(grid, "")
    if height > MOST_ROWS or height == 0:
        way_out = "; a pipe or -o gets them all" if height else ""
        console.print(counted(height, "row") + way_out, style="dim")


def _texts(column: pl.Series) -> list[str]:
    if not column.dtype.is_float():
        return [printable(text) for text in (column.name, *map(shown, column))]
    # By way of text, so that a float32 keeps its short form. Zeros line the decimal points up.
    texts = [shown(number) for number in column.cast(pl.String).cast(pl.Float64)]
    decimals = {text: len(text.split(".")[1]) for text in texts if _DECIMAL.fullmatch(text)}
    most = max(decimals.values(), default=0)
    padded = (text + "0" * (most - decimals.get(text, most)) for text in texts)
    return [printable(column.name), *padded]


def _side_by_side(columns: dict[str, list[str]], width: int) -> list[list[str]]:
    """As many columns as fit, then the next ones, each time beside the first."""
    widths = {name: max(map(cell_len, texts)) + _GAP for name, texts in columns.items()}
    first, *others = columns
    blocks = [[first]]
    for name in others:
        if len(blocks[-1]) > 1 and sum(widths[n] for n in [*blocks[-1], name]) - _GAP > width:
            blocks.append([first])
        blocks[-1].append(name)
    return blocks
