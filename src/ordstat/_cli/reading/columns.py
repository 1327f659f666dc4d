"""Which columns are the values, the time and the groups."""

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from enum import Enum, auto
from functools import cache

from ordstat._cli.messages import InputError, listed, quoted, warn
from ordstat._cli.reading import names
from ordstat._cli.reading.cells import NUMERIC, Kind, column_kind, missing_marks
from ordstat._cli.reading.times import COMPACT, parse_formatted
from ordstat._cli.settings import Settings

Sample = Callable[[int], list[str]]  # some cells of the column at a position

_ONLY_TIME = re.compile(r"@?(date|time|stamp|datum|zeit|stempel|y+m+d+[hms]*)+")
_TIME_NAME = re.compile(
    rf"{_ONLY_TIME.pattern}|.*(time|date|stamp|epoch|datum|zeit).*|t|ts|day|(created|updated)(at)?"
)
_HAS_CLOCK = re.compile(r".*[0-9]:[0-9]{2}\b.*")
_FOR_LOGS = "choose with --column, or if this is a log, pick out its fields with --pattern"
_INDEX_NAME = re.compile(r"id|index|idx|row|no\.?|nr\.?|#|unnamed:0|indexlevel0|column1")
_UNIX_TIME = re.compile(r"[1-3][0-9]{9}(?:[0-9]{3}){0,3}(\.[0-9]*)?")
# The months are looked for before the minutes, so NDBC's "MM" and "mm" each find their part.
_DAY_PARTS = (r"#?yy(yy)?|year|yr|jahr", r"mm|mo|mon|month|monat", r"dd|dy|day|tag")
_CLOCK_PARTS = (r"hh|hr|hour|stunde", r"mm|mn|min|minute", r"ss|sec|second|sekunde")
_NAMED_NUMBER = re.compile(r"\w+=-?[0-9]\S*")
_HOUR = re.compile(r"[01]?[0-9]|2[0-4]")
# How so many cells are joined.
_DAY_TEMPLATES = {1: "{}", 2: "{}-{}-1", 3: "{}-{}-{}"}
_CLOCK_TEMPLATES = {0: "", 1: " {}:00", 2: " {}:{}", 3: " {}:{}:{}"}


class TimeNeed(Enum):
    """What a command does with the time."""

    UNUSED = auto()
    OPTIONAL = auto()  # shows it, if there is one
    REQUIRED = auto()


@dataclass(frozen=True)
class TimeColumns:
    """The columns that spell the time, and how their cells are joined."""

    name: str
    columns: list[int]
    template: str = "{}"
    counted: bool = False  # plain numbers: Unix times, or a coordinate such as depth
    order: str | None = None

    def is_coordinate(self, settings: Settings, need: TimeNeed) -> bool:
        """Whether these are numbers to be used as they are."""
        as_dates = need is TimeNeed.REQUIRED or settings.time_unit or settings.time_format
        return self.counted and settings.by is not None and not as_dates


@dataclass(frozen=True)
class Choice:
    values: list[int]
    groups: list[int]
    weights: list[int]  # one or none
    times: list[TimeColumns]  # several, if the file leaves the choice open
    unread_times: list[TimeColumns]  # what is named or shaped like a time, and not spelled as one
    kind: Callable[[int], Kind]
    missing: dict[int, list[str]]  # what --missing declares for each column

    def needed(self, need: TimeNeed) -> set[int]:
        times = [] if need is TimeNeed.UNUSED else self._candidates(need)
        return {*self.values, *self.groups, *self.weights, *(c for t in times for c in t.columns)}

    def _candidates(self, need: TimeNeed) -> list[TimeColumns]:
        """Reading one of the `unread_times` names the cell, and the flag that it needs."""
        times = self.times or (self.unread_times[:1] if need is TimeNeed.REQUIRED else [])
        if need is TimeNeed.REQUIRED and len(times) != 1:
            found = listed([time.name for time in times])
            problem = f"there are several ({found})" if found else "none was found"
            raise InputError(f"this needs a time column, and {problem}; name it with --by")
        return times

    def the_time(self, need: TimeNeed, file: str) -> TimeColumns | None:
        times = [] if need is TimeNeed.UNUSED else self._candidates(need)
        if len(times) > 1:
            found = listed([time.name for time in times])
            warn(f"{file}: the time is taken from the first of {found}; --by names another")
        return times[0] if times else None


def choose_columns(titles: list[str], sample: Sample, settings: Settings) -> Choice:
    """Follow the flags, and fill in what they leave out from a `sample` of each column."""
    missing = _declared_missing(titles, settings.missing)

    @cache
    def kind(column: int) -> Kind:
        return column_kind(sample(column), missing_marks(missing[column]))

    values = names.find_all(settings.columns, titles)
    groups = names.find_all(settings.groups, titles)
    weights = [names.find(settings.weights, titles)] if settings.weights else []
    free = [i for i in range(len(titles)) if i not in values + groups + weights]
    if settings.by is not None:
        times = [_named_time(settings.by, titles, sample, kind, bool(settings.time_format))]
    elif form := settings.time_format:
        fitting = [i for i in free if any(_fits_format(cell, form) for cell in sample(i))]
        times = [TimeColumns(titles[i], [i]) for i in fitting]
    else:
        times = _obvious_times(free, titles, sample, kind, spare_numbers=bool(values))
    if settings.time_unit and not times:
        times = [time for time in _unread_times(free, titles, sample, kind) if time.counted]
    if not values:
        taken = {column for time in times for column in time.columns}
        values = [_obvious_value([i for i in free if i not in taken] or free, titles, sample, kind)]
    times = [time for time in times if settings.by or not set(time.columns) & set(values)]
    unread = _unread_times([i for i in free if i not in values], titles, sample, kind)
    if settings.no_time:
        times, unread = [], []
    return Choice(values, groups, weights, times, unread, kind, missing)


def require_same_time(first: str | None, own: str | None, first_file: str) -> None:
    if names.simplified(first or "") != names.simplified(own or ""):
        raise InputError(
            f"its time column is {own or 'missing'}, and that of {first_file} is "
            f"{first or 'missing'}; see --by and --no-time"
        )


def _declared_missing(titles: list[str], declared: tuple[str, ...]) -> dict[int, list[str]]:
    missing: dict[int, list[str]] = {column: [] for column in range(len(titles))}
    for text in declared:
        name, _, mark = text.rpartition("=")
        for column in [names.find(name, titles)] if name and mark else missing:
            missing[column].append(mark if name and mark else text)
    return missing


def _obvious_value(
    free: list[int], titles: list[str], sample: Sample, kind: Callable[[int], Kind]
) -> int:
    numeric = free if len(free) == 1 else [i for i in free if kind(i) in NUMERIC]
    headless = all(title == f"column_{i}" for i, title in enumerate(titles, 1))
    # In a log line such as ping's "64 bytes ... time=11.2 ms", 64 is not the obvious value.
    for column in reversed(free):
        is_named = titles[column] != f"column_{column + 1}" and (
            len(sample(column)) < 2 or any(len(set(sample(i))) > 1 for i in numeric)
        )
        if not is_named and _mostly(_NAMED_NUMBER, cells := sample(column)):
            raise InputError(
                f"words such as {quoted(max(cells))} are not read as numbers; {_FOR_LOGS}"
            )
    simple = {i: names.simplified(titles[i]) for i in numeric}
    measures = [i for i in numeric if headless or not _INDEX_NAME.fullmatch(simple[i])]
    for candidates in (numeric, measures):
        if len(candidates) == 1:
            return candidates[0]
    if numeric:
        found = listed([titles[i] for i in numeric])
        raise InputError(f"several columns hold numbers: {found}; choose with --column")
    raise InputError(f"no column of numbers among {listed(titles)}; {_FOR_LOGS}")


def _unread_times(
    free: list[int], titles: list[str], sample: Sample, kind: Callable[[int], Kind]
) -> list[TimeColumns]:
    named = [i for i in free if _ONLY_TIME.fullmatch(names.simplified(titles[i]))]
    shaped = [i for i in free if _mostly(_HAS_CLOCK, sample(i))]
    return [_single(column, titles, sample, kind) for column in named or shaped]


def _named_time(
    by: str,
    titles: list[str],
    sample: Sample,
    kind: Callable[[int], Kind],
    has_format: bool,
) -> TimeColumns:
    columns = names.find_all([by], titles)
    if len(columns) == 1:
        return _single(columns[0], titles, sample, kind)
    if has_format:
        return TimeColumns("time", columns, " ".join(["{}"] * len(columns)))
    starts_with_year = kind(columns[0]) is Kind.NUMBER and not _mostly(COMPACT, sample(columns[0]))
    day_length = len(_DAY_PARTS) if starts_with_year else 1
    day, clock = columns[:day_length], columns[day_length:]
    if len(clock) not in _CLOCK_TEMPLATES:
        raise InputError(f"--by {quoted(by)} has more parts than year, month, ... and second")
    return _joined(day, clock, kind)


def _joined(day: list[int], clock: list[int], kind: Callable[[int], Kind]) -> TimeColumns:
    """A day and a time of day, each in one column or as numbers in several."""
    in_numbers = all(kind(column) is Kind.NUMBER for column in clock)
    rest = _CLOCK_TEMPLATES[len(clock)] if in_numbers else " {}" * len(clock)
    order = "ymd" if len(day) > 1 else None
    return TimeColumns("time", day + clock, _DAY_TEMPLATES[len(day)] + rest, order=order)


def _single(
    column: int, titles: list[str], sample: Sample, kind: Callable[[int], Kind]
) -> TimeColumns:
    counted = kind(column) in NUMERIC and not _mostly(COMPACT, sample(column))
    return TimeColumns(titles[column], [column], counted=counted)


def _obvious_times(
    free: list[int],
    titles: list[str],
    sample: Sample,
    kind: Callable[[int], Kind],
    spare_numbers: bool,
) -> list[TimeColumns]:
    dates = [i for i in free if kind(i) is Kind.DATE]
    clocks = [i for i in free if kind(i) is Kind.CLOCK]
    numbers = [i for i in free if kind(i) is Kind.NUMBER]
    if not dates and (spare_numbers or sum(kind(i) is not Kind.TEXT for i in free) > 1):
        dates = [i for i in numbers if _counts_time(titles[i], sample(i))]
    day = dates or _named_parts(_DAY_PARTS, numbers, titles)
    rest = [i for i in numbers if i not in day]
    hours = _named_parts(_CLOCK_PARTS, rest, titles)
    if hours and not (_mostly(_HOUR, sample(hours[0])) and (spare_numbers or hours != rest)):
        hours = []  # "HR" may be a heart rate
    clock = clocks if len(clocks) == 1 else hours
    if len(dates) == 1 and clock and not any(":" in cell for cell in sample(dates[0])):
        return [_joined(dates, clock, kind)]
    if not dates and len(day) > 1:
        return [_joined(day, clock if len(day) == len(_DAY_PARTS) else [], kind)]
    return [_single(column, titles, sample, kind) for column in dates or clocks]


def _fits_format(cell: str, time_format: str) -> bool:
    with suppress(InputError):
        return bool(parse_formatted(cell, time_format))
    return False


def _counts_time(title: str, cells: list[str]) -> bool:
    name = names.simplified(title)
    named = name == "column1" or bool(_TIME_NAME.fullmatch(name))
    return named and (_mostly(_UNIX_TIME, cells) or _mostly(COMPACT, cells))


def _mostly(pattern: re.Pattern[str], cells: list[str]) -> bool:
    filled = [cell.strip() for cell in cells if cell.strip()]
    return sum(bool(pattern.fullmatch(cell)) for cell in filled) > 0.8 * len(filled)


def _named_parts(patterns: tuple[str, ...], numbers: list[int], titles: list[str]) -> list[int]:
    """The columns named year, month and day, or hour, minute and second, as far as they go."""
    parts: list[int] = []
    for pattern in patterns:
        found = [i for i in numbers if i not in parts and re.fullmatch(pattern, titles[i].lower())]
        # "min" is the minute only beside the hour: elsewhere it is a minimum.
        if not found or (patterns is _CLOCK_PARTS and parts and abs(found[0] - parts[-1]) > 1):
            break
        parts.append(found[0])
    return parts
