"""Working out from its first lines how a text file is laid out."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import NamedTuple

from ordstat._cli.messages import Ambiguous, BadLines, InputError, NoData
from ordstat._cli.reading import names
from ordstat._cli.reading.cells import Kind, has_data, kind_of
from ordstat._cli.reading.named import has_named
from ordstat._cli.reading.numeric.numbers import scan_number
from ordstat._cli.reading.text.header import SAMPLE_ROWS, find_header
from ordstat._cli.reading.text.last_column import LastColumn, find_last_column
from ordstat._cli.reading.text.rows import ALIGNED, SPACES, UNSPLIT, Lines, Row, split_rows
from ordstat._cli.reading.text.shape import Shape
from ordstat._cli.settings import Settings

_DELIMITERS = ("\t", ";", ",", "|")
_SEPARATOR_LINE = re.compile(r'"?sep=([^"\r\n])"?[\s,;]*', re.IGNORECASE)
_SAMPLE_CHARACTERS = 2**18
_QUOTED_WORD = re.compile(r'(?<!\S)"[^"]*"(?!\S)')
_TAB_IN_CELL = re.compile(r"[^\s,;|] *\t\s*[^\s,;|]")


class Layout(NamedTuple):
    separator: str
    shape: Shape
    last_column: LastColumn | None = None

    def rows(self, lines: Lines, bad_lines: BadLines) -> Iterator[Row]:
        rows = split_rows(lines, self.separator, bad_lines, len(self.shape.names))
        return map(self.last_column.joined, rows) if self.last_column else rows


def sample_of(lines: Iterable[str], settings: Settings) -> list[str]:
    """Enough of the first lines to reach well into the data."""
    sample: list[str] = []
    rows = size = 0
    for line in lines:
        sample.append(line)
        if len(sample) > (settings.header_line or 0) and line.strip()[:1] not in ("", "#"):
            rows, size = rows + 1, size + len(line)
        if rows >= SAMPLE_ROWS or (size > _SAMPLE_CHARACTERS and rows > 10):
            break
    return sample


def is_settled(lines: list[str], settings: Settings) -> bool:
    """Whether live input need not wait for another line to be sure of the layout."""
    sample = sample_of(lines, settings)
    if len(sample) < len(lines):
        return True
    if not any(map(str.strip, sample[settings.header_line or 0 :])):
        return False
    try:
        shape = sniff(sample, settings).shape
    except InputError:
        if settings.skip_bad_lines:
            return False
        raise
    is_named, widths = has_named(settings, shape.names), [len(row.cells) for row in shape.body]
    if not settings.skip_bad_lines:  # a banner may look like a row, above a log that has the names
        return shape.is_settled and bool(is_named or shape.header or widths[2:])
    is_proven = widths[1:] or (shape.header and widths == [len(shape.names)])
    return shape.is_settled and is_named and bool(is_proven)


def bare_list(sample: list[str]) -> list[str] | None:
    """The numbers, if the whole `sample` is one line such as ``3, 1, 4`` or ``3 1 4``."""
    lines = [line.strip() for line in sample if line.strip()]
    if len(lines) != 1 or scan_number(lines[0]):
        return None
    cells = re.split(r"\s*;\s*|,?\s+" if re.search(r"[\s;]", lines[0]) else ",", lines[0])
    kinds = set(map(kind_of, cells))
    return cells if kinds - {Kind.MISSING} == {Kind.NUMBER} else None


def sniff(sample: list[str], settings: Settings) -> Layout:
    """Try each separator, and keep the one that makes the best table.

    >>> layout = sniff(["Prices", "day;price", "01.02.2024;1,5"], Settings())
    >>> layout.separator, layout.shape.names, layout.shape.first_line
    (';', ['day', 'price'], 3)
    """
    lines = [(number, line) for number, line in enumerate(sample, 1) if line.strip()]
    given = settings.separator
    if sample and (declared := _SEPARATOR_LINE.fullmatch(sample[0])):
        lines, given = lines[1:], given or declared[1].replace(" ", SPACES)
    if given:
        separators = list(ALIGNED) if given == SPACES else [given]
    elif bars := _bars_between_words(lines):  # the flags may count the words all the same
        positions = [int(name) for name in settings.typed_names if names.is_position(name)]
        separators = ["|" if max(positions, default=0) <= bars + 1 else SPACES]
    else:
        separators = [*_delimiters_in([line for _, line in lines]), *ALIGNED, UNSPLIT]

    tables, layouts, joined = {}, {}, []
    for separator in separators:
        if words := _rows(lines, separator, settings):
            last = find_last_column(words, separator)
            rows = list(map(last.joined, words)) if last else words
            layout = Layout(separator, find_header(rows, settings), last)
            if _splits(layout) and min(_merit(layout, rows)) == 1:  # no other can be better
                return layout
            tables[separator], layouts[separator] = rows, layout
            joined += [separator] * (rows != words)
    if not layouts:
        list(split_rows(lines, separators[0]))  # raises if a quote swallowed every row
        raise NoData("it has no data")
    for separator in joined[:1]:  # marks or wide gaps in that last column make uneven rows
        below = (r for r in tables[separator] if r.line >= layouts[separator].shape.first_line)
        body = {row.line for row in below if not row.comment and has_data(row.cells)}
        for other in tables.keys() - joined:
            if len({len(row.cells) for row in tables[other] if row.line in body}) > 1:
                del layouts[other]
    splitting = [x for s, x in layouts.items() if given or s == UNSPLIT or _splits(x)]

    def rank(layout: Layout) -> tuple[bool, tuple[float, ...], bool]:
        rows = tables[layout.separator]
        is_likely = settings.skip_bad_lines and _survives_bad_lines(layout.shape, rows, settings)
        return is_likely, _merit(layout, rows), layout.separator not in joined

    best = max(splitting or layouts.values(), key=rank)
    if len(best.shape.names) == 1 and best.shape.header:
        # The header id,ms has two names, even if some rows are short and the others look like 1,5.
        for mark in filter(layouts.__contains__, _DELIMITERS):
            if re.search(rf"\S\{mark}\S", best.shape.header.text):
                return layouts[mark]
    whole = layouts.get(UNSPLIT, best)
    are_data = {kind_of(cell).is_data for row in whole.shape.body for cell in row.cells}
    # One line that is cut short, and so reads as a number, does not make the others so.
    are_whole = [has_data([sample[row.line - 1].strip()]) for row in best.shape.body]
    may_be_whole = are_data == {True} and 2 * sum(are_whole) >= len(are_whole)
    if best is not whole and best.shape.header is None and may_be_whole:
        return _one_or_several(whole, best, tables[best.separator], settings)
    return best


def _bars_between_words(lines: list[tuple[int, str]]) -> int:
    """How many nearly every line has, as in the logs of Gin and Fiber, or else 0."""
    last = [line for _, line in lines[-20:]]
    counts = Counter(line.count(" | ") for line in last if not re.match("[^|]*[\t;,]", line))
    return next((bars for bars in counts if bars > 2 and counts[bars] > 0.8 * len(last)), 0)


def _delimiters_in(lines: list[str]) -> list[str]:
    """Those outside quoted words. If every row has tabs, other marks are inside its cells."""
    bare = [_QUOTED_WORD.sub("_", line) for line in lines]
    present = [mark for mark in _DELIMITERS if any(mark in line for line in bare)]
    rows = [line for line in bare if not line.startswith("#")][-20:]
    tabbed = [line for line in rows if _TAB_IN_CELL.search(re.sub('"[^"]*"', "_", line))]
    first = rows.index(tabbed[0]) if tabbed else 0
    is_headed = not any(mark in line for line in rows[:first][-1:] for mark in present)
    return ["\t"] if tabbed and tabbed == rows[first:] and is_headed else present


def _rows(lines: list[tuple[int, str]], separator: str, settings: Settings) -> list[Row]:
    rows: list[Row] = []
    bad_lines = BadLines(are_skipped=settings.skip_bad_lines)
    with suppress(InputError):  # the sample may end inside a quoted cell
        rows.extend(row for row in split_rows(lines, separator, bad_lines) if row.cells)
    return rows


def _splits(layout: Layout) -> bool:
    shape = layout.shape
    return len(shape.body[0].cells if shape.body else shape.names) > 1


def _survives_bad_lines(shape: Shape, rows: list[Row], settings: Settings) -> bool:
    """They make the right table uneven, but leave it the named columns and most of its rows."""
    last = [row.cells for row in rows[-20:] if not row.comment and row is not shape.header]
    whole = sum(len(cells) == len(shape.names) and has_data(cells) for cells in last)
    return 2 * whole >= len(last) and has_named(settings, shape.names)


def _merit(layout: Layout, rows: list[Row]) -> tuple[float, ...]:
    """How good a table this is: the most telling test first, and each at most 1."""
    shape = layout.shape
    below = [row for row in rows if row.line >= shape.first_line and not row.comment]
    data = [row for row in below if row.cells != shape.names][-20:]
    cells = [(kind_of(cell), sum(map(str.isalnum, cell))) for row in data for cell in row.cells]
    understood = sum(size for kind, size in cells if kind is not Kind.TEXT)
    above = [r for r in rows[-20:] if r.line < shape.first_line and r is not shape.header]
    wordless = (row.text for row in above if not any(map(str.isalpha, row.text)))
    lost = sum(sum(map(str.isdigit, text)) for text in wordless)
    share = understood / max(1, lost + sum(size for _, size in cells))
    units = [row for row in above if shape.header and row.line > shape.header.line]
    widths = {len(row.cells) for row in data + units if not row.comment}
    delimited = layout.separator in _DELIMITERS
    headed = shape.header is not None and (bool(shape.body) or layout.separator != UNSPLIT)
    if headed and not shape.body:
        headed = widths <= {len(shape.names)}
    elif headed:
        cells_below, named = shape.body[0].cells, len(shape.names)
        headed = not any(cells_below[named:]) if delimited else named == len(cells_below)
    regular = headed and len(widths) == 1
    is_too_wide = layout.separator in ALIGNED and min(widths, default=0) > len(shape.names)
    is_clear = share > 0.95 and not is_too_wide
    return is_clear, headed, regular, bool(shape.body), headed and delimited, share


def _one_or_several(whole: Layout, split: Layout, rows: list[Row], settings: Settings) -> Layout:
    """Decide on lines such as ``1,5``, which are one number or two."""
    example = whole.shape.body[-1]
    widths = {len(row.cells) for row in rows if not row.comment}
    if any(names.is_position(name) and int(name) > 1 for name in settings.columns):
        return split
    numeral = scan_number(example.cells[0])
    after_seconds = [re.search(r":[0-9]{2},([0-9]+)$", row.cells[0]) for row in whole.shape.body]
    if len(widths) > 1 or not (numeral or all(after_seconds)):
        return whole
    if any(digits and len(digits[1]) % 3 for digits in after_seconds):  # so no milliseconds
        return split
    if settings.decimal and numeral:
        return whole if settings.decimal in numeral.readings else split
    separator = SPACES if split.separator in ALIGNED else split.separator
    readings = {f"--separator {separator!r}": "several columns"}
    for flag in [f"--decimal {m}" for m in numeral.readings] if numeral else ["--separator none"]:
        readings[flag] = "one number" if numeral else "one time"
    raise Ambiguous(readings).at(f"line {example.line}", example.cells[0])
