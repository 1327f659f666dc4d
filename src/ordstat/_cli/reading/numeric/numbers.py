"""Numbers as people write them: either decimal mark, thousands marks, signs and units."""

import math
import re
from collections.abc import Iterable
from contextlib import suppress
from typing import NamedTuple, cast

from ordstat._cli.messages import Ambiguous, InputError

POINT, COMMA = "point", "comma"
INT64, UINT64 = range(-(2**63), 2**63), range(2**64)
EXACT_IN_FLOAT = 2**53
TYPED = "e-0000"
"""Follows a fraction that its file stores as a number, so that no decimal mark applies to it."""

UNIT = (
    r"%|‰|[$€£¥₹]|usd|eur|gbp|chf|°\s?[cfkt]?|deg\w{0,5}|[nµμum]?s|m?secs?|min|h|hr|d|[nµμumck]?m"
    r"|ft|in|n?mi|[mk]?g|lbs?|m?l|[kmgt]?i?b(?:ps|its?)?|[kmg]?hz|[mk]?[va]|[kmgt]?wh?|[hkm]?pa"
    r"|m?bar|psi|kts?|mph|pp[mb]|dbm?|[br]pm|c|k|[kgt]i|req(?=/)|ops(?=/)|[rq]ps"
)
_LONGEST = 400
_LOOKALIKES = str.maketrans(
    {chr(code + 0xFEE0): chr(code) for code in range(0x21, 0x7F)}  # full-width forms
    | dict.fromkeys("\N{MINUS SIGN}\N{EN DASH}", "-")
    | dict.fromkeys("\N{NO-BREAK SPACE}\N{NARROW NO-BREAK SPACE}\N{THIN SPACE}", " ")
    | {"\N{RIGHT SINGLE QUOTATION MARK}": "'"}
)
_NUMBER = re.compile(
    rf"""(?P<sign>[+-])? (?:(?P<currency>[$€£¥₹])\ ?(?(sign)|(?P<inner>-)?))?
    (?P<digits>[.,]?[0-9](?:[0-9.,' ]*[0-9])?\.?) (?P<exponent>e[+-]?[0-9]+)? (?P<trailing>-)?
    (?:\ ?(?P<unit>(?:{UNIT})(?:/(?:{UNIT}))?))?""",
    re.IGNORECASE | re.VERBOSE,
)
# The usual case, taken first for speed. Three decimals might be thousands.
_PLAIN = re.compile(r"-?[0-9]{1,30}(?:\.(?:[0-9]{1,2}|[0-9]{4,30}))?")
_INFINITY = re.compile(r"([+-]?)(?:inf|infinity|∞)", re.IGNORECASE)
_DIGITS = {
    mark: re.compile(
        rf"([0-9]* | [1-9][0-9]{{0,2}} ([{thousands}'\ ]) (?:[0-9]{{3}}\2)* [0-9]{{3}} {indian})"
        rf"(?:[{decimal}]([0-9]*))?",
        re.VERBOSE,
    )
    for mark, decimal, thousands, indian in [
        (POINT, ".", ",", "| [1-9][0-9]?(?:,[0-9]{2})+,[0-9]{3}"),
        (COMMA, ",", ".", ""),
    ]
}


class Numeral(NamedTuple):
    """A written number: its plain spelling under each decimal mark that fits, and its unit."""

    readings: dict[str, str]
    unit: str = ""

    @property
    def ambiguous(self) -> bool:
        return len(set(self.readings.values())) > 1

    def doubt(self) -> Ambiguous:
        return Ambiguous({f"--decimal {mark}": plain for mark, plain in self.readings.items()})


def scan_number(text: str) -> Numeral | None:
    """Every way to read `text` as a number, or None if there is none.

    >>> scan_number("1,234 ms")
    Numeral(readings={'point': '1234', 'comma': '1.234'}, unit='ms')
    """
    if _PLAIN.fullmatch(text):
        return Numeral({POINT: text} if "." in text else {POINT: text, COMMA: text})
    text = text.translate(_LOOKALIKES).strip()
    if text.startswith("(") and text.endswith(")"):  # an accountant's negative
        text = "-" + text[1:-1]
    if infinity := _INFINITY.fullmatch(text):
        return Numeral(dict.fromkeys(_DIGITS, infinity[1] + "inf"))
    match = _NUMBER.fullmatch(text) if len(text) <= _LONGEST else None
    if not match or (match["trailing"] and (match["sign"] or match["inner"])):
        return None
    sign = "-" if "-" in match.group("sign", "inner", "trailing") else ""
    readings = {}
    for mark, pattern in _DIGITS.items():
        digits = match["digits"]
        if match["exponent"] and re.fullmatch("[0-9]*[.,][0-9]*", digits):  # never of thousands
            digits = re.sub("[.,]", "." if mark == POINT else ",", digits)
        if parts := pattern.fullmatch(digits):
            whole = re.sub("[^0-9]", "", parts[1]) or "0"
            fraction = "" if parts[3] is None else "." + parts[3]
            readings[mark] = sign + whole + fraction + (match["exponent"] or "")
    unit = (match["currency"] or "") + (match["unit"] or "")
    return Numeral(readings, unit) if readings else None


def proven_mark(texts: Iterable[str]) -> str | None:
    """The decimal mark of the first text that can be read in only one way."""
    numerals = filter(None, map(scan_number, texts))
    return next((mark for x in numerals if len(x.readings) == 1 for mark in x.readings), None)


def borrowed_mark(text: str, others: Iterable[str], suggests_commas: bool) -> str:
    """The decimal mark of a text such as 1,234 whose column proves none. `others` stand beside it.

    It is the mark that they prove. Failing that it is a point, unless semicolons suggest commas.
    """
    marks = {proven_mark([cell]) for cell in others} - {None}
    is_dotted = "," not in text.translate(_LOOKALIKES)
    if marks == {COMMA} and (suggests_commas or not is_dotted):
        return COMMA
    if marks == {POINT} or (is_dotted and not suggests_commas and marks != {COMMA}):
        return POINT
    raise cast("Numeral", scan_number(text)).doubt()


def parse_number(text: str, mark: str | None = None) -> tuple[int | float, str]:
    """The value and the unit of `text`. An error's message goes on from the text: "is not ...".

    Without a decimal `mark`, 1.234 has a decimal point and 1,234 is refused.
    """
    numeral = scan_number(text)
    if numeral is None:
        raise InputError("is not a number")
    if mark is None and numeral.ambiguous and "," in text.translate(_LOOKALIKES):
        raise numeral.doubt()
    plain = numeral.readings.get(mark or next(iter(numeral.readings)))
    if plain is None:
        raise InputError(f"is not a number with a decimal {mark}")
    if plain.lstrip("-").isdigit():
        if int(plain) not in INT64 and int(plain) not in UINT64:
            raise InputError("is an integer of more than 64 bits, which cannot be kept exact")
        return int(plain), numeral.unit
    if math.isinf(float(plain)) and "inf" not in plain:
        raise InputError("is too large for a 64-bit float")
    return float(plain), numeral.unit


def declared_numbers(marks: Iterable[str], mark: str | None) -> list[int | float]:
    """The numbers among the --missing marks, so that 99 also stands for 99.00."""
    numbers: list[int | float] = []
    for text in marks:
        with suppress(InputError):
            number, _ = parse_number(text, mark if "," in text else POINT)
            numbers.append(int(number) if number % 1 == 0 else number)
    return numbers
