"""The ranges of ``--range``, and of a file: a table with a start and an end, or ``FIRST..LAST``."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import islice

import polars as pl

from ordstat._cli.messages import InputError, blaming, listed, name_of
from ordstat._cli.reading.cells import Kind, column_kind
from ordstat._cli.reading.columns import CHROMOSOME_NAME
from ordstat._cli.reading.files.formats import read_table
from ordstat._cli.reading.files.source import PACKED_ENDING, Source, load
from ordstat._cli.reading.selecting.range_text import split_range
from ordstat._cli.reading.summaries.total_labels import is_total_label
from ordstat._cli.reading.table import Table, without_marks
from ordstat._cli.reading.text.header import SAMPLE_ROWS
from ordstat._cli.settings import Settings

_START = re.compile(r"\b(start(ed|s)?|from|beginn?|first|since|von|lo)\b|^start")
_END = re.compile(r"\b(end(ed|s|e)?|stop|to|last|until|finish|bis|hi)\b|^end(time|date|row)")
_RANGE_LINE = re.compile(r'"?(?:[0-9][^,;\t]*)?(?<!\.)\.\.(?!\.)[^,;\t]*')
_BED_LINE = re.compile(r"\S+\s+[0-9]+\s+[0-9]+(\s|$)")
_BED_ENDING = rf"(?i)\.(bed|bedgraph|narrowpeak|broadpeak)({PACKED_ENDING})?$"
_CHROMOSOME = re.compile(r"(?i)(chr|scaffold|contig|n[ctw]_).*|[0-9]{1,2}[LR]?|[XY]|MT?")


@dataclass(frozen=True)
class Written:
    """Ranges as text. An open end is empty."""

    firsts: pl.Series
    lasts: pl.Series
    location: Callable[[int], str]
    others: list[pl.Series]  # the other columns of a table
    names: list[pl.Series]  # those of them that name the ranges in the output
    is_bed: bool = False  # the first of the others is the chromosome, and positions count from 0


def read_ranges(texts: tuple[str, ...], path: str | None, settings: Settings) -> Written:
    """Those of the flags, and then those of the file."""
    typed = _from_texts([(f"--range {text}", text) for text in texts])
    if path is None:
        return typed
    with blaming(name_of(path)):
        source = load(path, settings.encoding)
        filed = _from_lines(source) if _is_list(source) else _from_table(source, settings)

    def location(row: int) -> str:
        above = len(texts)
        return (
            typed.location(row) if row < above else f"{source.name}, {filed.location(row - above)}"
        )

    others, names = (
        [c.clear(len(texts)).append(c) for c in cs] for cs in (filed.others, filed.names)
    )
    return Written(
        typed.firsts.append(filed.firsts),
        typed.lasts.append(filed.lasts),
        location,
        others,
        names,
        filed.is_bed,
    )


def _from_texts(placed: list[tuple[str, str]]) -> Written:
    locations, ends = (
        [location for location, _ in placed],
        [split_range(t, location) for location, t in placed],
    )
    firsts, lasts = (
        pl.Series([pair[side].strip() for pair in ends], dtype=pl.String) for side in (0, 1)
    )
    return Written(firsts, lasts, locations.__getitem__, [], [])


def _is_list(source: Source) -> bool:
    lines = islice(source.lines(), 20 if source.form() == "text" else 0)
    return any(_RANGE_LINE.fullmatch(line.strip()) for line in lines)


def _from_lines(source: Source) -> Written:
    lines = (line.partition("#")[0].strip('" \t') for line in source.lines())
    filled = [(f"line {number}", line) for number, line in enumerate(lines, 1) if line]
    has_header = bool(filled) and filled[0][1].isalpha()
    return _from_texts(filled[has_header:])


def _from_table(source: Source, settings: Settings) -> Written:
    # There is a second column, so 1,5 is no decimal. Numbers never name the ends, as in "X 0 100".
    flags = Settings(columns=("2",), doubtful_rows=settings.doubtful_rows, has_worded_header=True)
    table = read_table(source, flags)
    if len(table.titles) > 2 and all(map(str.isdigit, table.titles[1:3])):
        table = read_table(source, replace(flags, header_line=0))
    if table.cells.is_empty():
        raise InputError("it has no ranges")
    kinds = [column_kind(table.sample(i)) for i in range(len(table.titles))]
    ends = _end_columns(table, kinds, bool(settings.groups or settings.until))
    firsts, lasts = _end_texts(table, kinds, ends)
    label = table.text(0)[-1] or ""
    if is_total_label(label) and len(firsts) > 1 and {firsts[-1], lasts[-1]} <= {label, ""}:
        table, firsts, lasts = table.without([len(firsts) - 1]), firsts[:-1], lasts[:-1]
    for row in ((firsts == "") & (lasts == "")).arg_true().head(1):
        raise InputError(f"{table.location(row)}: the range has neither a start nor an end")
    others = {
        i: table.text(i).str.strip_chars().alias(title)
        for i, title in enumerate(table.titles)
        if i not in ends
    }
    names = [c for i, c in others.items() if kinds[i] is Kind.TEXT or c.name.lower() == "id"]
    is_bed = ends == [1, 2] and _is_bed(source, table, bool(settings.groups or settings.until))
    return Written(firsts, lasts, table.location, list(others.values()), names, is_bed)


def _is_bed(source: Source, table: Table, has_groups: bool) -> bool:
    if [title.lower() for title in table.titles[1:3]] == ["chromstart", "chromend"]:
        return True
    has_names = bool(CHROMOSOME_NAME.fullmatch(table.titles[0]))
    if not (has_names or table.titles[0] == "column_1") or source.form() != "text":
        return False
    is_named = bool(re.search(_BED_ENDING, source.name))
    is_genome = (
        is_named or has_names or has_groups or all(map(_CHROMOSOME.fullmatch, table.sample(0)))
    )
    return is_genome and any(map(_BED_LINE.match, islice(source.lines(), SAMPLE_ROWS)))


def _end_columns(table: Table, kinds: list[Kind], has_groups: bool) -> list[int]:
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
    is_bed = table.titles[0] == "column_1" and kinds[1:3] == [Kind.NUMBER] * 2
    if is_bed and (has_groups or kinds[0] is Kind.TEXT):
        return [1, 2]
    raise InputError(f'name two columns "start" and "end"; it has {listed(table.titles)}')


def _named_ends(table: Table) -> list[list[int]]:
    """The columns that are named like a start, and those named like an end."""
    words = [re.sub(r"[\W_]+|(?<=[a-z])(?=[A-Z])", " ", title).lower() for title in table.titles]
    return [[i for i, word in enumerate(words) if end.search(word)] for end in (_START, _END)]


def _end_texts(table: Table, kinds: list[Kind], ends: list[int]) -> list[pl.Series]:
    """The starts and the ends. A date and a time of day in two columns are joined."""
    if len(ends) == 1:
        both = _texts(table, ends[0]).str.splitn("..", 2).struct.unnest()
        return [side.str.strip_chars() for side in both]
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


def _joined(table: Table, date: int, clock: int) -> pl.Series:
    days = _texts(table, date).str.strip_suffix(" 00:00:00")
    return (days + " " + _texts(table, clock)).str.strip_chars()


def _texts(table: Table, column: int) -> pl.Series:
    return without_marks(table.text(column), []).fill_null("")
