"""The labels that totals and other summaries have."""

import re
from enum import Enum
from functools import lru_cache

_MEAN = "average|avg|mean|moyenne|mittelwert|durchschnitt"
_NAME = (
    r"(grand |sub-? ?)?totals?|sum|summa|totaal|totale|somme|(gesamt|zwischen)?summe|(ins)?gesamt"
    rf"|gesamtergebnis|итого|всего|[合総總总小][計计]|합계|{_MEAN}"
)
_WHOLE = "all|overall|annual|summary|world"
_MAY_BE_NAME = "max|n|sd|se|var|range|mode"  # of a person, or of a place
_STATISTIC = "min(imum)?|maximum|median|count|variance|st(an)?d(ard)?[. ]*(dev(iation)?)?|stdev"

WORDS = [
    "total", "sum", "totaal", "somme", "gesamt", "average", "avg", "mean", "moyenne", "mittelwert",
    "durchschnitt", "all", "annual", "world", "min", "max", "median", "count", "std", "source",
    "note", "quelle", "計", "计", "합계",
    *(spell(word) for word in ("итого", "всего") for spell in (str.lower, str.title, str.upper)),
]  # fmt: skip
"""A label with a `Sign` is empty or holds one of these, unless it only counts at a table's end."""


class Sign(Enum):
    """What makes a row a suspect, and the pattern of its label."""

    NAME = rf"({_NAME})(:| ?\(.*| [0-9].*| for .*)?"
    HINT = rf"({_NAME}|{_WHOLE})([ :].*)?|.* ({_NAME}):?"  # as in Total Energies
    STATISTIC = rf"({_STATISTIC}|{_MAY_BE_NAME}):?|(sources?|notes?|quelle) ?:.*"
    EMPTY = ""


@lru_cache(maxsize=2**12)
def sign_of(label: str) -> Sign | None:
    return next((sign for sign in Sign if re.fullmatch(sign.value, label, re.IGNORECASE)), None)


def is_total_label(label: str) -> bool:
    return sign_of(label.strip()) is Sign.NAME


def may_be_name(label: str) -> bool:
    return bool(re.fullmatch(_MAY_BE_NAME, label.lower()))


def may_be_mean(label: str) -> bool:
    """pandas calls the mean of a pivot table "All"."""
    return bool(re.search(f"{_MEAN}|^(over)?all$", label.lower()))
