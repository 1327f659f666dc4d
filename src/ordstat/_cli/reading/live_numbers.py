"""The numbers of a column of live input."""

from collections.abc import Callable
from typing import Any

from ordstat._cli.reading import numbers, placeholders
from ordstat._cli.settings import Settings


class LiveNumbers(numbers.NumberReader):
    """A live column. After its first float, all its numbers are floats."""

    def __init__(
        self,
        position: int,
        sample: list[str],
        missing: list[str],
        settings: Settings,
        borrow: Callable[[str], str],
    ) -> None:
        super().__init__(settings.decimal or numbers.proven_mark(sample), borrow=borrow)
        self.position, self.has_floats = position, False
        self.placeholders = placeholders.Placeholders(settings.not_missing)
        self._declared = numbers.declared_numbers(missing, self.mark)

    def read(self, text: str) -> Any:
        number = super().read(text)
        self.has_floats |= isinstance(number, float)
        number = float(number) if self.has_floats and float(number) == number else number
        return None if number in self._declared else number
