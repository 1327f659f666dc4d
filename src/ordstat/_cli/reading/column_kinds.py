"""What the columns of a table hold."""

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import cache

from ordstat._cli.messages import FOR_LOGS, InputError
from ordstat._cli.reading import names
from ordstat._cli.reading.cells import NUMERIC, Kind, column_kind, missing_marks
from ordstat._cli.reading.temporal.time_formats import parse_formatted
from ordstat._cli.reading.temporal.time_reader import TimeColumns, TimeReader
from ordstat._cli.reading.temporal.times import COMPACT, parse_time
from ordstat._cli.settings import Settings

Sample = Callable[[int], list[str]]  # some cells of the column at a position

ONLY_TIME = re.compile(r"@?(date|time|stamp|datum|zeit|stempel|y+m+d+[hms]*)+")
_TIME_NAME = re.compile(
    rf"{ONLY_TIME.pattern}|.*(time|date|stamp|epoch|datum|zeit).*|t|ts|day|(created|updated)(at)?"
)
HAS_CLOCK = re.compile(r".*[0-9]:[0-9]{2}\b.*")
_UNIX_TIME = re.compile(r"[1-3][0-9]{9}(?:[0-9]{3}){0,3}(\.[0-9]*)?")


class Columns:
    """What each column holds, to judge by a `sample` of it."""

    def __init__(self, titles: list[str], sample: Sample, settings: Settings) -> None:
        self.titles, self.sample, self.settings = titles, sample, settings
        self.missing = _declared_missing(titles, settings.missing)
        self.kind = cache(self._kind)
        self._is_headless = all(title == f"column_{i}" for i, title in enumerate(titles, 1))

    def named_in_condition(self, name: str) -> int:
        try:
            return names.find(name, self.titles)
        except InputError as error:
            raise InputError(f"--where: {error}; text goes in single quotes") from None

    def time_reader(self, column: int, settings: Settings) -> TimeReader:
        """--time-format is for the columns that fit it."""
        if settings.time_format and not self._fits_format(column):
            settings = replace(settings, time_format=None)
        return TimeReader(self._single(column), settings)

    def _kind(self, column: int) -> Kind:
        cells = self.sample(column)
        kind = column_kind(cells, missing_marks(self.missing[column]))
        if kind is Kind.TEXT and self.settings.timezone:  # it gives meaning to names such as BST
            for cell in filter(HAS_CLOCK.fullmatch, cells[:5]):
                with suppress(InputError):
                    moment = parse_time(cell, self.settings.date_order or "dmy", self.settings)
                    return Kind.DATE if moment.dated else Kind.CLOCK
        return kind

    def _find(self, *texts: str) -> list[int]:
        try:
            return names.find_all(texts, self.titles)
        except InputError as error:
            is_table = any(self.kind(i).is_data for i in range(len(self.titles)))
            raise InputError(f"{error}{FOR_LOGS * (self._is_headless or not is_table)}") from None

    def _single(self, column: int) -> TimeColumns:
        counted = self.kind(column) in NUMERIC and not self._mostly(COMPACT, column)
        return TimeColumns(self.titles[column], [column], counted=counted)

    def _fits_format(self, column: int) -> bool:
        for cell in self.sample(column):
            with suppress(InputError):
                return bool(parse_formatted(cell, replace(self.settings, first_year=1970)))
        return False

    def counts_time(self, column: int) -> bool:
        is_named = self.titles[column] == "column_1" or self._is_named(_TIME_NAME, column)
        return is_named and (self._mostly(_UNIX_TIME, column) or self._mostly(COMPACT, column))

    def _is_named(self, pattern: re.Pattern[str], column: int) -> bool:
        return bool(pattern.fullmatch(names.simplified(self.titles[column])))

    def _mostly(self, pattern: re.Pattern[str], column: int) -> bool:
        filled = [cell.strip() for cell in self.sample(column) if cell.strip()]
        if len(filled) > 1 and not any(map(str.isdigit, filled[-1])):  # it may label a total
            del filled[-1]
        return sum(bool(pattern.fullmatch(cell)) for cell in filled) > 0.8 * len(filled)


def _declared_missing(titles: list[str], declared: tuple[str, ...]) -> dict[int, list[str]]:
    missing: dict[int, list[str]] = {column: [] for column in range(len(titles))}
    for text in declared:
        name, _, mark = text.rpartition("=")
        for column in [names.find(name, titles)] if name and mark else missing:
            missing[column].append(mark if name and mark else text)
    return missing
