"""Edit logs: one edit or question a line."""

import difflib
import re
from collections.abc import Iterable
from dataclasses import dataclass, field

from ordstat._cli.messages import InputError, quoted
from ordstat._cli.questions import parse_stats
from ordstat._cli.reading.selecting.range_text import Range, parse_range
from ordstat._statistics.names import Stat

FORMS = {
    "set": "set ROW VALUE",
    "withdraw": "withdraw ROW",
    "restore": "restore ROW",
    "append": "append VALUE",
    "check": "check ROW VALUE",
    "range": "range FIRST..LAST [STATS]",
}
_GAP = r"[\s,;=]+"
_ROW = r"(?P<rows>[0-9]+)"
_VALUE = r"(?P<value>[^\s,;=].*)"
_ARGUMENTS = {
    "set": re.compile(_ROW + _GAP + _VALUE),
    "withdraw": re.compile(_ROW),
    "restore": re.compile(_ROW),
    "append": re.compile(_VALUE),
    "check": re.compile(_ROW + _GAP + _VALUE),
    "range": re.compile(
        rf"(?:(?P<rows>[0-9]*\s*\.\.\s*[0-9]*|[0-9]+(?:{_GAP}[0-9]+)?)(?:{_GAP}|$))?"
        rf"(?:(?:--)?stats?{_GAP})?(?P<stats>[a-zA-Z].*)?"
    ),
}
_NO_STEP = re.compile(r'#|//|```|^"?sep=')  # a comment, a fence, or a spreadsheet's separator
_LONGEST = 10_000


@dataclass(frozen=True)
class Step:
    """One line of the log."""

    line: int
    action: str
    rows: Range = field(default_factory=Range)
    value: str = ""
    stats: tuple[Stat, ...] = ()


def parse_edits(lines: Iterable[str]) -> list[Step]:
    """Read a whole log. Empty lines and comments are passed over.

    >>> [step.action for step in parse_edits(["set 2 25  # moved", "", "RANGE 1..4 median"])]
    ['set', 'range']
    """
    steps: list[Step] = []
    for number, line in enumerate(lines, 1):
        text = _NO_STEP.split(line)[0].replace('"', "").strip().strip(",; \t")
        is_header = not steps and re.fullmatch(r"(action|op|operation|command)\W\D*", text.lower())
        if text and not is_header:
            steps.append(_parse_step(text, number))
    if not steps:
        raise InputError("it has no edits or questions")
    return steps


def _parse_step(text: str, line: int) -> Step:
    location = f"line {line}"
    word, *rest = re.split(_GAP, text, maxsplit=1)
    action = word.lower()
    if action not in FORMS:
        near = difflib.get_close_matches(action[:40], FORMS, n=1)
        hint = f"did you mean {near[0]}?" if near else f"choose from {', '.join(FORMS)}"
        raise InputError(f"{location}: {quoted(word)} is not an edit or a question; {hint}")
    match = _ARGUMENTS[action].fullmatch("".join(rest)) if len(text) <= _LONGEST else None
    if match is None:
        raise InputError(f"{location}: {quoted(text)} is not of the form {FORMS[action]}")
    found = match.groupdict("")
    try:
        stats = parse_stats(found["stats"].replace(";", ",")) if found.get("stats") else []
    except InputError as error:
        raise InputError(f"{location}: {error}") from None
    bounds = found.get("rows") or ".."
    rows = parse_range(bounds if ".." in bounds else re.sub(_GAP, "..", bounds), location)
    return Step(line, action, rows, found.get("value", ""), tuple(stats))
