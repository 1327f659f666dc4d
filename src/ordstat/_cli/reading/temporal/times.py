"""Dates and times as people write them."""

import calendar
import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import date
from functools import lru_cache
from itertools import takewhile
from time import time_ns
from typing import Any

from ordstat._cli.messages import Ambiguous, InputError
from ordstat._cli.reading.temporal.moments import (
    DAY,
    EPOCH,
    SECOND,
    Moment,
    is_name_in,
    named_offset,
    offset_in,
)
from ordstat._cli.settings import HOURS, MINUTES, Settings

EARLIEST_YEAR = 1000
SHORT_YEARS = range(1970, 2040)  # what two digits mean without --first-year
TWO_FIELDS = re.compile(r"(-?)([0-9]{1,6}):([0-5][0-9])([.,][0-9]+)?")
EITHER_UNIT = {f"--time-unit {HOURS}": "hours", f"--time-unit {MINUTES}": "minutes"}

_MONTH_NAMES = (
    "january januar", "february februar", "march märz mär mrz", "april", "may mai", "june juni",
    "july juli", "august", "september sept", "october oktober", "november", "december dezember",
)  # fmt: skip
_MONTHS = {
    spelling: month
    for month, names in enumerate(_MONTH_NAMES, 1)
    for name in names.split()
    for spelling in (name, name[:3])
}
_WEEKDAY = re.compile(r"(?:mon|tue|wed|thu|fri|sat|sun)(?:[a-z]{0,3}day)?\b", re.IGNORECASE)
_OFFSET = r"[+-](?:[01][0-9]|2[0-3])(?::?[0-5][0-9])?"
_CLOCK = re.compile(
    rf"""(?<![0-9])(?P<H>[0-9]{{1,2}}):(?P<M>[0-9]{{1,2}})(?::(?P<S>[0-9]{{1,2}})(?P<f>[.,][0-9]+)?)?
    (?![0-9:]) (?:\s?(?P<p>[ap]\.?m\.?) | \s?uhr\b)?
    (?:\s?(?P<zone>z|[a-z]{{3,4}})\b)? (?:\s?(?P<z>{_OFFSET}))?""",
    re.IGNORECASE | re.VERBOSE,
)
_COMPACT_DAY = r"((?:19|20)[0-9]{2})(0[1-9]|1[0-2])(0[1-9]|[12][0-9]|3[01])"
_COMPACT_CLOCK = (
    r"(?P<H>[01][0-9]|2[0-3])(?:(?P<M>[0-5][0-9])(?:(?P<S>[0-5][0-9])(?P<f>[.,][0-9]+)?)?)?"
    rf"(?P<p>)(?P<zone>[Zz])?(?P<z>{_OFFSET})?"
)
COMPACT = re.compile(rf"{_COMPACT_DAY}(?:[Tt_ :]?{_COMPACT_CLOCK})?")
_ISO_HOUR = re.compile(rf"([0-9]{{4}})-([0-9]{{2}})-([0-9]{{2}})[Tt]{_COMPACT_CLOCK}")
_ELAPSED = re.compile(r"(-?)([0-9]{1,6})(:[0-9]{2}:[0-9]{2}(?:[.,][0-9]+)?)")
_FIELD = re.compile(r"([0-9]+)(?:st|nd|rd|th)?|(?![年月日]|at \0)[^\W\d_]{2,}")
_BETWEEN_FIELDS = re.compile(r"(?:[-/.,:\sTt_@\[\]年月日\0]|at(?= \0))*")
NUMERIC_DATE = r"\b[0-9]{1,2}[-/.][0-9]{1,2}[-/.][0-9]{2,4}"
_ALL_NUMBERS = {
    "Yn": r"^[0-9]{4}[-/][0-9]{2}$",
    "nY": r"^[0-9]{2}/[0-9]{4}$",
    "Ynn": r"[0-9]+([-/._])[0-9]+\1[0-9]|年[0-9]+月[0-9]",
    "nnY": r"[0-9]+([-/.])[0-9]+\1[0-9]+",
    "nnn": r"[0-9]+([-/.])[0-9]+\1[0-9]+",
}
_ROLES = {"Ynn": "ymd", "YMn": "ymd", "nMY": "dmy", "nMn": "dmy", "MnY": "mdy", "Mnn": "mdy"}
_ROLES |= {"Yn": "ym", "YM": "ym", "MY": "my", "nY": "my"}
_GIN = "[GIN] "  # before each time in the log of that web framework
_LONGEST = 80
_NO_FLAGS = Settings()


class NotADate(InputError):
    def __init__(self) -> None:
        super().__init__("is not a date")


def parse_time(text: str, order: str | None = None, settings: Settings = _NO_FLAGS) -> Moment:
    """Read a date, a time of day or both. An error's message goes on from the text: "is not ...".

    `order` ("dmy", "mdy" or "ymd") is for dates that do not show their own.

    >>> parse_time("2 Jan 1970 00:00:01").nanoseconds
    86401000000000
    """
    text = text.strip()
    if len(text) > _LONGEST or "\0" in text:
        raise NotADate
    if compact := COMPACT.fullmatch(text) or _ISO_HOUR.fullmatch(text):
        return _compact(compact)
    if fields := TWO_FIELDS.fullmatch(text):
        return _two_fields(fields, settings.clock_unit)
    if elapsed := _ELAPSED.fullmatch(text):  # the hours may go on past 24
        ticks = int(elapsed[2]) * 3600 * SECOND + _clock(_CLOCK.match("0" + elapsed[3]))[0]
        return Moment(-ticks if elapsed[1] else ticks, dated=False)
    if (clock := _CLOCK.search(text)) is None:
        return _date(text, order, settings.first_year)
    if clock[0] == text:
        if clock["z"] or (clock["zone"] and not is_name_in(clock["zone"], settings.timezone)):
            raise NotADate
        return _clock(_CLOCK.match(text[: clock.start("zone")] if clock["zone"] else text))
    day = _date(text[: clock.start()] + "\0" + text[clock.end() :], order, settings.first_year)
    if day.length != DAY:
        raise NotADate
    time = _clock(clock, day.nanoseconds, settings.timezone)
    return time._replace(dated=True, pattern=day.pattern.replace("\0", time.pattern))


def proven_order(texts: Iterable[str]) -> str | None:
    """The order of day, month and year, if the dates in `texts` leave only one."""
    possible = {"dmy", "mdy", "ymd"}
    for text in texts:
        if found := re.search(NUMERIC_DATE, text):
            fitting = {order for order in _usual_orders(found[0]) if fits(found[0], order)}
            possible = (possible & fitting) or possible
            if len(possible) == 1:
                return possible.pop()
    return None


def may_have_year_first(dates: list[str], order: str) -> bool:
    """Whether dates such as 24/03/01, which fit this `order`, are as likely to begin with the year.

    They are not if one is no date that way, or if only that way they lie in the future. Nor are
    they if this order has them closer together, as 14/03/24 and 15/03/24, or a lone one later.
    """
    if not dates or not all(re.fullmatch("[0-9]{2}/[0-9]+/[0-9]{2}", text) for text in dates):
        return False
    readings = []
    for each in ("ymd", order):
        days = list(takewhile(bool, (fits(text, each) for text in dates)))
        if len(days) < len(dates):
            return False
        readings.append([day.nanoseconds for day in days if day])
    first, last = readings
    is_first_future, is_last_future = (min(days) > time_ns() + 366 * DAY for days in readings)
    if is_first_future != is_last_future:
        return is_last_future
    if len(dates) == 1:
        return first > last
    return first != last and max(last) - min(last) >= (max(first) - min(first)) / 2


def _two_fields(match: re.Match[str], unit: str | None) -> Moment:
    """Such as 5:50. Without a `unit`, it is a time of day if it can be."""
    sign, first, second, fraction = match.groups("")
    if unit is None and not fraction and (sign or (int(first), second) > (24, "00")):
        raise Ambiguous(EITHER_UNIT)
    ticks = (int(first) * 60 + int(second)) * SECOND + int(fraction[1:10].ljust(9, "0"))
    ticks *= 1 if unit == MINUTES or (fraction and unit is None) else 60
    return Moment(-ticks if sign else ticks, dated=False)


def _compact(match: re.Match[str]) -> Moment:
    start = _midnight(*map(int, match.group(1, 2, 3)))
    if not match["H"]:
        return Moment(start, DAY, pattern="%Y%m%d")
    time = _clock(match, start)
    day = "%Y%m%d" if match.re is COMPACT else "%Y-%m-%d"
    pattern = day + time.pattern[match.end(3) :] if match["M"] else ""
    return time._replace(dated=True, pattern=pattern)


def _clock(match: Any, midnight: int = 0, zone: str | None = None) -> Moment:
    """A time of day after `midnight`. An offset from UTC wins over the name of a zone."""
    hour, minute, second = (int(match[name] or 0) for name in "HMS")
    if match["p"]:
        if not 1 <= hour <= 12:
            raise NotADate
        hour = hour % 12 + (12 if match["p"][0] in "pP" else 0)
    if minute > 59 or second > 60 or (hour, minute, second) > (24, 0, 0):
        raise NotADate
    fraction = int((match["f"] or ".")[1:10].ljust(9, "0"))
    time = midnight + (hour * 3600 + minute * 60 + second) * SECOND + fraction
    offset = offset_in(match["z"]) if match["z"] else 0
    if match["zone"] and not match["z"]:
        offset = named_offset(match["zone"], zone, time)

    hours = "%I" if match["p"] else "%H"
    digits = len(match["f"] or ".") - 1  # Polars is several times faster with a fixed number
    parts = f"{match['f'][0]}%{digits}f" if digits in (3, 6, 9) else "%.f"
    directives = {"z": "%#z", "p": "%p", "f": parts, "S": "%S", "M": "%M", "H": hours}
    spans = [(match.span(name), code) for name, code in directives.items() if match[name]]
    pattern = _spliced(match.string[: match.end()], spans)[match.start() :]
    is_zoned = bool(match["z"] or match["zone"])
    return Moment(time - offset * SECOND, 1, False, is_zoned, pattern, offset)


@lru_cache(maxsize=256)  # a log has the same day on line after line
def _date(text: str, order: str | None, first_year: int | None) -> Moment:
    """Read a day or a month. A NUL in `text` stands where the time of day was."""
    if text.startswith(_GIN):
        day = _date(text.removeprefix(_GIN), order, first_year)
        return day._replace(pattern=day.pattern and _GIN + day.pattern)
    if compact := COMPACT.fullmatch(text.rstrip("\0 Tt")):
        return _compact(compact)._replace(pattern="")  # Polars would not notice a lost digit
    spans = []
    fields = list(_FIELD.finditer(text))
    if fields and _WEEKDAY.fullmatch(fields[0][0]):
        spans.append((fields.pop(0).span(), "%a"))
    gaps = _FIELD.sub("", text)
    if not _BETWEEN_FIELDS.fullmatch(gaps) or text.strip(",-") != text:
        raise NotADate
    roles = _roles([field[1] or field[0] for field in fields], text, order)
    parts = {}
    for role, field in zip(roles, fields, strict=True):
        digits = field[1]
        if digits is None and role == "m" and field[0].lower() in _MONTHS:
            parts[role], code = _MONTHS[field[0].lower()], "%b" if len(field[0]) == 3 else "%B"
        elif digits and role == "y" and len(digits) == 4:
            parts[role], code = int(digits), "%Y"
        elif digits and role == "y" and len(digits) == 2:
            parts[role], code = full_year(int(digits), first_year), "%y"
        elif digits and role != "y" and len(digits) <= 2:
            parts[role], code = int(digits), "%" + role
        else:
            raise NotADate
        spans.append((field.span(), code))
    start = _midnight(parts["y"], parts["m"], parts.get("d", 1))
    if "d" not in parts:
        return Moment(start, calendar.monthrange(parts["y"], parts["m"])[1] * DAY)
    return Moment(start, DAY, pattern=_spliced(text, spans))


def _roles(fields: list[str], text: str, order: str | None) -> str:
    """Which of the `fields` is the day, the month and the year."""
    shape = "".join("M" if not f.isdigit() else "Y" if len(f) == 4 else "n" for f in fields)
    if shape in _ALL_NUMBERS:
        if not (numbers := re.search(_ALL_NUMBERS[shape], text)):
            raise NotADate
        if shape[:2] == "nn":
            return order or _only_order(numbers[0])
    if shape not in _ROLES:
        raise NotADate
    return _ROLES[shape]


def _usual_orders(text: str) -> list[str]:
    if "." in text:
        return ["dmy"]
    short_year = len(re.split("[-/]", text)[2]) == 2
    return ["dmy", "mdy", "ymd"] if short_year and "-" in text else ["dmy", "mdy"]


def fits(text: str, order: str) -> Moment | None:
    with suppress(InputError):
        return _date(text, order, SHORT_YEARS.start)
    return None


def _only_order(text: str) -> str:
    days = {order: day.nanoseconds for order in _usual_orders(text) if (day := fits(text, order))}
    if len(set(days.values())) > 1:
        raise doubt_of_order(text, list(days))
    return next(iter(days), "dmy")


def doubt_of_order(text: str, orders: list[str]) -> Ambiguous:
    return Ambiguous({f"--date-order {order}": str(fits(text, order)) for order in orders})


def full_year(digits: int, first_year: int | None) -> int:
    start = first_year or SHORT_YEARS.start
    year = start + (digits - start) % 100
    if first_year is None and year not in SHORT_YEARS:
        earlier = year - 100
        flags = {f"--first-year {earlier} or less": earlier, f"--first-year {start}": year}
        raise Ambiguous({flag: f"in {meant}" for flag, meant in flags.items()})
    return year


def _midnight(year: int, month: int, day: int) -> int:
    with suppress(ValueError):
        if year >= EARLIEST_YEAR:
            return (date(year, month, day) - EPOCH.date()).days * DAY
    raise NotADate


def _spliced(text: str, spans: list[tuple[tuple[int, int], str]]) -> str:
    for (start, end), replacement in sorted(spans, reverse=True):
        text = text[:start] + replacement + text[end:]
    return text
