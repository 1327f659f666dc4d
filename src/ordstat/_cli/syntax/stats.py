"""The ``--stat`` flag."""

import re

from ordstat._cli.messages import InputError, quoted, warn
from ordstat._statistics.names import VOCABULARY, Stat, parse_stat


def parse_stats(text: str) -> list[Stat]:
    """Read a list of statistics. One that is named twice is kept once.

    >>> [(stat.method, stat.arguments) for stat in parse_stats("p99.9, k3")]
    [('quantile', (0.999,)), ('kth', (2,))]
    """
    words = text.lower().replace(",", " ").split()
    if not words:
        raise InputError(f"no statistic is named; choose from {VOCABULARY}")
    try:
        stats = [parse_stat(word, quoted) for word in dict.fromkeys(words)]
    except ValueError as error:
        raise InputError(str(error)) from None
    for name, method, shares, _ in stats:
        if method == "trimmed_mean" and 0 < max(shares) < 0.01 and not re.search("[%/]", name):
            warn(f"{quoted(name)} cuts less than 1%; a tenth from each end is trim10")
    return stats


def refuse_rank(stats: list[Stat]) -> None:
    if any(stat.method == "rank" for stat in stats):
        raise InputError("rank is a row's place in its own window, so a range has none")
