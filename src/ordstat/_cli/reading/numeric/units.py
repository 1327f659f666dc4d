"""Units that convert exactly into one another, and durations that are spelled out."""

import re
from collections.abc import Mapping
from fractions import Fraction

_SECONDS = {
    spelling: Fraction(str(size))
    for spellings, size in {
        "ns nsec nanosecond": "1e-9",
        "us µs μs usec microsecond": "1e-6",
        "ms msec millisecond": "1e-3",
        "s sec second": 1,
        "m min minute": 60,
        "h hr hour": 3600,
        "d day": 86_400,
        "w week": 604_800,
    }.items()
    for word in spellings.split()
    for spelling in ([word, word + "s"] if len(word) > 2 or word == "hr" else [word])
}
_LARGE = {"": 1, "k": 10**3, "M": 10**6, "G": 10**9, "T": 10**12}
_BINARY = {prefix + "i": 1024**power for power, prefix in enumerate("KMGT", 1)}
_METRIC = _LARGE | {"K": 1000, "h": 100, "c": "1e-2", "m": "1e-3", "n": "1e-9"}
_METRIC |= dict.fromkeys("uµμ", "1e-6")


def _prefixed(prefixes: Mapping[str, object], *bases: str) -> dict[str, Fraction]:
    return {name + base: Fraction(str(size)) for name, size in prefixes.items() for base in bases}


# The sizes of the units of each quantity. KB is in none, since it may be 1000 or 1024 bytes.
_QUANTITIES = [
    _SECONDS,
    _prefixed(_LARGE | _BINARY, "B") | _prefixed(_BINARY, ""),  # Kubernetes writes 512Mi
    _prefixed(_LARGE | _BINARY | {"K": 1000}, "b", "bit", "bits"),
    *(_prefixed(_METRIC, base) for base in ["m", "g", "W", "Wh", "V", "A", "Hz", "Pa", "bar"]),
    _prefixed(_METRIC, "l", "L"),
]
_PER_SECOND = re.compile("/s(ec)?$|(?<=[bB])ps$")

_AMOUNT = r"[0-9]{1,18}(?:[.,][0-9]{1,18})?"
_PART = re.compile(rf"({_AMOUNT}) ?([^\W\d_]+)(?:,? )?")
_IN_WORDS = re.compile(f"(-?)((?:{_PART.pattern}){{1,8}})")
_ISO = re.compile(
    f"(-?)P(?=T?[0-9])(?:({_AMOUNT})W)?(?:({_AMOUNT})D)?(?:T(?:({_AMOUNT})H)?(?:({_AMOUNT})M)?(?:({_AMOUNT})S)?)?"
)
# Days come first in pandas and Python, in Slurm and ps, and in .NET.
_CLOCK = re.compile(
    r"(-?)(?:([0-9]{1,9})( days?,? \+?|[-.](?=[0-9]{2}:[0-9]{2}:)))?"
    r"(?:([0-9]{1,9}):|(?=.*[.,]))([0-9]{1,9}):([0-5][0-9](?:[.,][0-9]{1,18})?)"
)


def ratio(unit: str, other: str) -> Fraction | None:
    """How many of the `other` unit one `unit` is, or None if they measure different things.

    >>> ratio("GiB", "MiB"), ratio("kb/s", "Mbps"), ratio("s", "kg")
    (Fraction(1024, 1), Fraction(1, 1000), None)
    """
    if unit == other:
        return Fraction(1)
    (name, _, per), (other_name, _, other_per) = (
        _PER_SECOND.sub("/s", each).partition("/") for each in (unit, other)
    )
    shared = (sizes for sizes in _QUANTITIES if name in sizes and other_name in sizes)
    sizes = next(shared, None) if per == other_per else None
    return sizes[name] / sizes[other_name] if sizes else None


def common_unit(counts: Mapping[str, int]) -> str:
    """The commonest unit. Seconds stand in for longer ones, which would leave endless decimals."""
    unit = max(counts, key=counts.__getitem__)
    is_long = (ratio(unit, "s") or 0) > 1 and all(ratio(other, "s") for other in counts)
    return "s" if is_long and len(counts) > 1 else unit


def seconds_in(text: str) -> Fraction | None:
    """The length of a duration, or None if the text is none. 5:50 is none: it has two lengths.

    >>> [float(seconds_in(text)) for text in ("1m30s", "PT4M10S", "1 days 02:00:00", "1:46.70")]
    [90.0, 250.0, 93600.0, 106.7]
    """
    text = text.strip()
    text = text.replace(" -", " ") if text.startswith("-") else text  # Polars writes -1m -30s
    if match := _CLOCK.fullmatch(text):
        sign, days, after_days, *clock = match.groups()
        whole, rest = _added([days], ["d"]), _added(clock, ["h", "m", "s"])
        if sign and "day" in (after_days or ""):  # only the days are negative
            return rest - whole
        return -(whole + rest) if sign else whole + rest
    if match := _ISO.fullmatch(text):
        length = _added(list(match.groups()[1:]), ["w", "d", "h", "m", "s"])
    elif match := _IN_WORDS.fullmatch(text):
        amounts, units = map(list, zip(*_PART.findall(match[2]), strict=True))
        sizes = [_SECONDS.get(unit, 0) for unit in units]
        if not all(sizes) or sizes != sorted(set(sizes), reverse=True):
            return None
        length = _added(amounts, units)
    else:
        return None
    return -length if match[1] else length


def _added(amounts: list[str], units: list[str]) -> Fraction:
    pairs = zip(amounts, units, strict=True)
    lengths = (Fraction(x.replace(",", ".")) * _SECONDS[unit] for x, unit in pairs if x)
    return sum(lengths, Fraction(0))
