"""Finding a column, or a sheet, by the name that the user typed."""

import difflib
import re
import unicodedata
from collections.abc import Callable, Iterable

from ordstat._cli.messages import InputError, listed, quoted


def simplified(name: str) -> str:
    """The name without what people vary: letter case, spacing, and how accents are stored."""
    return re.sub(r"[\s_-]", "", unicodedata.normalize("NFKC", name).casefold())


def _without_unit(name: str) -> str:
    return re.split(r"[(\[]", simplified(name))[0]


def matches(wanted: str, names: list[str]) -> list[int]:
    """Positions of the names that fit `wanted` best, if any does."""
    tests: list[Callable[[str], bool]] = [
        lambda name: name == wanted,
        lambda name: "#" + name == wanted,  # the first name in a header that is a comment
        lambda name: simplified(name) == simplified(wanted),
        lambda name: _without_unit(name) == simplified(wanted) != "",
    ]
    for test in tests:
        if found := [i for i, name in enumerate(names) if test(name)]:
            return found
    return []


def is_position(wanted: str) -> bool:
    return bool(re.fullmatch("[0-9]{1,9}", wanted))


def find_all(texts: Iterable[str], names: list[str]) -> list[int]:
    """The positions of the columns in `texts`, each a name or several with commas between."""
    lists = ([text] if matches(text, names) else re.split(r"\s*,\s*", text) for text in texts)
    return list(dict.fromkeys(find(wanted, names) for parts in lists for wanted in parts))


def find(wanted: str, names: list[str], noun: str = "column") -> int:
    """The position of `wanted`, which is a name or else a number from 1."""
    found = matches(wanted, names)
    if len(found) == 1:
        return found[0]
    if found:
        numbers = " or ".join(str(i + 1) for i in found)
        raise InputError(f"{quoted(wanted)} names several {noun}s; give its number: {numbers}")
    if is_position(wanted) and 1 <= int(wanted) <= len(names):
        return int(wanted) - 1
    key = simplified(wanted)
    short = {_without_unit(name): name for name in names}
    near = [short[close] for close in difflib.get_close_matches(key, short)]
    near += [name for name in names if key in simplified(name) and name not in near]
    hint = f"the nearest: {listed(near)}" if near else f"it has {listed(names)}"
    raise InputError(f"no {noun} {quoted(wanted)}; {hint}")
