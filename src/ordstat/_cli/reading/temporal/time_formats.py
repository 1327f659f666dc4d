"""Times in the user's own --time-format."""

import re
from datetime import datetime, timedelta

from ordstat._cli.messages import Ambiguous, InputError
from ordstat._cli.reading.temporal.moments import (
    EPOCH,
    SECOND,
    Moment,
    named_offset,
    nanoseconds_in,
)
from ordstat._cli.reading.temporal.times import SHORT_YEARS, full_year
from ordstat._cli.settings import Settings

LEAP_YEAR = 1904


def parse_formatted(text: str, settings: Settings) -> Moment:
    """Read a time with the user's own ``strptime`` format. Without a year, it is in LEAP_YEAR."""
    text, form = text.strip(), settings.time_format or ""
    if re.search("%[UWV]", form) and not re.search("%[aAuwdj]", form):  # or the week is ignored
        text, form = f"{text} {int('%U' not in form)}", f"{form} %w"
    form = form.replace("%Y", "%G") if "%V" in form else form
    if not _has_year(form):
        text, form = f"{LEAP_YEAR} {text}", f"%Y {form}"
    # strptime knows few names of zones, and ignores even those.
    for name in re.findall("[A-Za-z]+", text) if "%Z" in form else [""]:
        try:
            time = datetime.strptime(text, form.replace("%Z", name))
            if "%y" in form and (settings.first_year or time.year >= SHORT_YEARS.stop):
                time = time.replace(full_year(time.year % 100, settings.first_year))
        except Ambiguous:
            raise
        except (ValueError, re.error):
            continue
        shown, ahead = nanoseconds_in(time.replace(tzinfo=None) - EPOCH), time.utcoffset()
        if ahead is None and name:
            ahead = timedelta(seconds=named_offset(name, settings.timezone, shown))
        offset = nanoseconds_in(ahead or timedelta())
        return Moment(shown - offset, zoned=ahead is not None, offset=offset // SECOND)
    raise InputError(f"does not fit --time-format {settings.time_format}")


def has_day(time_format: str) -> bool:
    return _has_year(time_format) or bool(re.search("%[bBmdjUWV]", time_format))


def _has_year(time_format: str) -> bool:
    return bool(re.search("%[YyGcxFD]", time_format))


def require_year(settings: Settings, what: str) -> None:
    if lacks_year(settings) and not settings.first_year:
        raise InputError(f"{what} on the year, which --time-format lacks; add --first-year")


def lacks_year(settings: Settings) -> bool:
    form = settings.time_format
    return bool(form and has_day(form) and not _has_year(form))
