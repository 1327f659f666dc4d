"""Whether some titles have the columns that the flags name, which tells two readings apart."""

from collections.abc import Iterable
from contextlib import suppress

from ordstat._cli.messages import InputError
from ordstat._cli.reading.names import find_all, matches
from ordstat._cli.settings import Settings


def has_named(settings: Settings, titles: list[str]) -> bool:
    """Whether each flag that names columns would find them, by name or by number."""
    with suppress(InputError):
        names = [*settings.columns, *settings.groups, *settings.keep, settings.by]
        find_all(filter(None, [*names, *settings.tested_names]), titles)
        return True
    return False


def has_values(settings: Settings, titles: Iterable[str]) -> bool:
    """Whether --column has the name of any."""
    titles = list(titles)
    return any(matches(name, titles) for name in value_names(settings))


def value_names(settings: Settings) -> list[str]:
    return Settings(settings.columns).typed_names
