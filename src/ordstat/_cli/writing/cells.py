"""Output cells and column names."""

import re
from collections.abc import Sequence

# A spreadsheet runs a cell that starts like this as a formula, unless it is a plain number.
FORMULA = r"^\s*[=+\-@]|^[\t\r]"
PLAIN_NUMBER = r"^[+-]?[0-9]+(\.[0-9]+)?$"


def inert(text: str) -> str:
    """Text that stays text when a CSV file is opened in a spreadsheet."""
    is_formula = re.search(FORMULA, text) and not re.search(PLAIN_NUMBER, text)
    return "'" + text if is_formula else text


def shown(value: object) -> str:
    """A value for a person to read: floats lose the noise in their last digits."""
    if isinstance(value, float):
        return str(float(f"{value:.15g}"))
    return "" if value is None else str(value).lower() if isinstance(value, bool) else str(value)


def answer_name(stat: str, column: str, column_count: int) -> str:
    return stat if column_count == 1 else f"{column}:{stat}"


def distinct(names: Sequence[str]) -> list[str]:
    """Answers come last and keep their names; an input column of the same name gives way."""
    taken: dict[str, None] = {}
    for name in reversed(names):
        while name in taken:
            name += "_input"
        taken[name] = None
    return list(reversed(taken))
