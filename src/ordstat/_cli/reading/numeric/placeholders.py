"""Numbers such as -9999 that loggers write where they have no value."""

import math
import re
from collections import Counter
from collections.abc import Iterable
from typing import Any

from ordstat._cli.messages import Ambiguous
from ordstat._cli.reading.numeric.numbers import declared_numbers

MOST_AT_AN_END = 4  # of a column's range, as in -9999, -8888 and -999

_FORM = re.compile(
    r"-?9{2,}(\.9+)?|-[5-8]9{3,}|-9{2,}[0-8]|-999\.25|-([678])\2{2,}"
    r"|-3276[78]|32767|65535|-214748364[78]|2147483647|4294967295"
    r"|-?(1e\+[23]0|9\.9692\d*e\+36|3\.4028\d*e\+38)"
)


def is_placeholder(number: Any) -> bool:
    return bool(_FORM.fullmatch(spelled(number)))


class Placeholders:
    """A column's range, and the placeholders outside it. Those in `real` are numbers like any."""

    def __init__(self, real: Iterable[str]) -> None:
        self._real = declared_numbers(real, None)
        self._low, self._high = math.inf, -math.inf
        self._counts = Counter[Any]()

    def doubtful_after(self, numbers: list[Any]) -> Any:
        """Take in more of the column. Returns a placeholder that now lies far out, if any."""
        known = [n for n in numbers if n is not None] if None in numbers else numbers
        for _ in range(MOST_AT_AN_END):
            ends = {min(known), max(known)} if known else set()
            odd = {n for n in ends if is_placeholder(n) and n not in self._real}
            if not odd:
                break
            self._counts.update(n for n in known if n in odd)
            known = [n for n in known if n not in odd]
        if known:
            self._low, self._high = min(self._low, min(known)), max(self._high, max(known))
        return next(filter(self._is_far, self._counts), None)

    def _is_far(self, number: Any) -> bool:
        low, high = self._low, self._high
        if number == 99 and self._counts[number] == 1:
            return False
        if low > high:  # there is nothing else
            return bool(number < 0 or number > 1000)
        gap = max(low - number, number - high)
        return bool(gap > abs(number) / 2 and (gap > (high - low) / 2 or number < 0 <= low))


def doubt_about(number: Any) -> Ambiguous:
    text = spelled(number)
    return Ambiguous({f"--missing {text}": "a gap", f"--not-missing {text}": "a value"})


def spelled(number: Any) -> str:
    return str(number).removesuffix(".0")
