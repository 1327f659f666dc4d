"""A file of ranges: a table with a start and an end, or lines of ``FIRST..LAST``."""

import re
from dataclasses import replace
from itertools import islice

import polars as pl

from ordstat._cli.messages import InputError, listed
from ordstat._cli.reading.cells import MISSING_MARKS, Kind, column_kind
from ordstat._cli.reading.formats import read_table
from ordstat._cli.reading.range_text import Range, parse_bounds, parse_range
from ordstat._cli.reading.source import Source, blaming, format_of, load, name_of
from ordstat._cli.reading.table import Table
from ordstat._cli.reading.times import proven_order
from ordstat._cli.settings import Settings

_START = re.compile(r"\b(start(ed|s)?|from|beginn?|first|since|von|lo)\b|^start")
_END = re.compile(r"\b(end(ed|s|e)?|stop|to|last|until|finish|bis|hi)\b|^end(time|date|row)")
_RANGE_LINE = re.compile(r'"?(?:[0-9][^,;\t]*)?(?<!\.)\.\.(?!\.)[^,;\t]*')


def read_ranges(path: str, settings: Settings) -> tuple[list[Range], list[pl.Series]]:
    """The ranges, and the columns of text beside them, which name them in the output."""
    name = name_of(path)
    with blaming(name):
        source = load(path)
        if _is_list(source, settings):
            return _from_lines(source, settings), []
        # There is a second column, so "1,5" is no decimal.
        table = read_table(source, Settings(columns=("2",), encoding=settings.encoding))
        if table.cells.is_empty():
            raise InputError("it has no ranges")
        kinds = [column_kind(table.sample(i)) for i in range(len(table.titles))]
        ends = _end_columns(table, kinds)
        starts, stops = _end_texts(table, kinds, ends)
        order = settings.date_order or proven_order(starts + stops)
        ranges = []
        for row, (first, last) in enumerate(zip(starts, stops, strict=True)):
            found = parse_bounds(first, last, table.place(row), order, settings.decimal)
            if found.first is None and found.last is None:
                raise found.refusal("the range has neither a start nor an end")
            ranges.append(replace(found, place=f"{name}, {found.place}"))
    labels = [
        table.text(i).str.strip_chars().alias(title)
        for i, title in enumerate(table.titles)
        if i not in ends and (kinds[i] is Kind.TEXT or title.lower() == "id")
    ]
    return ranges, labels


def _is_list(source: Source, settings: Settings) -> bool:
    if format_of(source.start()) != "text":
        return False
    lines = (line.strip() for line in islice(source.lines(settings.encoding), 20))
    return any(_RANGE_LINE.fullmatch(line) for line in lines)


def _from_lines(source: Source, settings: Settings) -> list[Range]:
    lines = [line.partition("#")[0].strip('" \t') for line in source.lines(settings.encoding)]
    order = settings.date_order or proven_order(end for line in lines for end in line.split(".."))
    filled = [(number, line) for number, line in enumerate(lines, 1) if line]
    if filled and filled[0][1].isalpha():  # a header
        del filled[0]
    ranges = [
        parse_range(line, f"line {number}", order, settings.decimal) for number, line in filled
    ]
    return [replace(found, place=f"{source.name}, {found.place}") for found in ranges]


def _end_columns(table: Table, kinds: list[Kind]) -> list[int]:
    """The columns of starts and of ends, or the one column that has both."""
    named = _named_ends(table)
    if [len(found) for found in named] == [1, 1] and named[0] != named[1]:
        return named[0] + named[1]
    for column, title in enumerate(table.titles):
        is_name = not _RANGE_LINE.fullmatch(title)  # and not the first range, which would be lost
        if is_name and all(map(_RANGE_LINE.fullmatch, _texts(table, column))):
            return [column]
    for wanted in (Kind.DATE, Kind.CLOCK, Kind.NUMBER):
        if kinds.count(wanted) == 2:
            return [i for i, kind in enumerate(kinds) if kind is wanted]
    if len(kinds) == 2 and Kind.TEXT not in kinds:
        return [0, 1]
    raise InputError(f'name two columns "start" and "end"; it has {listed(table.titles)}')


def _named_ends(table: Table) -> list[list[int]]:
    """The columns that are named like a start, and those named like an end."""
    words = [re.sub(r"[\W_]+|(?<=[a-z])(?=[A-Z])", " ", title).lower() for title in table.titles]
    return [[i for i, word in enumerate(words) if end.search(word)] for end in (_START, _END)]


def _end_texts(table: Table, kinds: list[Kind], ends: list[int]) -> list[list[str]]:
    """The starts and the ends. A date and a time of day in two columns are joined."""
    if len(ends) == 1:
        both = _texts(table, ends[0])
        return [[text.split("..", 1)[side] for text in both] for side in (0, -1)]
    dates = [i for i, kind in enumerate(kinds) if kind is Kind.DATE and _has_no_clock(table, i)]
    clocks = [i for i, kind in enumerate(kinds) if kind is Kind.CLOCK]
    if len(dates) == 1 and set(ends) <= set(clocks):
        return [_joined(table, dates[0], clock) for clock in ends]
    beside = [[i for i in clocks if i == end + 1] for end in ends]
    named = [[i for i in found if i in clocks] for found in _named_ends(table)]
    for own in (named, beside):
        if all(own) and set(ends) <= set(dates):
            return [_joined(table, end, found[0]) for end, found in zip(ends, own, strict=True)]
    return [_texts(table, end) for end in ends]


def _has_no_clock(table: Table, column: int) -> bool:
    return not any(":" in text.removesuffix(" 00:00:00") for text in table.sample(column))


def _joined(table: Table, date: int, clock: int) -> list[str]:
    days = (text.removesuffix(" 00:00:00") for text in _texts(table, date))
    return [f"{day} {time}" for day, time in zip(days, _texts(table, clock), strict=True)]


def _texts(table: Table, column: int) -> list[str]:
    texts = [(text or "").strip() for text in table.text(column)]
    return ["" if text.lower() in MISSING_MARKS else text for text in texts]
