"""What stands before the record on a line of a log: a time, a level, the name of a service."""

import re
from collections.abc import Sequence
from functools import lru_cache

from ordstat._cli.reading.cells import NUMERIC, Kind, kind_of
from ordstat._cli.reading.keyed.records import Record

_MONTH = "(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)"
_DAY = r"[0-9]{4}[-/.][0-9]{2}[-/.][0-9]{2}|[0-9]{1,2}[-/.][0-9]{1,2}[-/.][0-9]{4}"
_WORDED_DAY = rf"[0-9]{{1,2}}[-/ ]{_MONTH}[-/ ][0-9]{{4}}|{_MONTH} +[0-9]{{1,2}}(?:,? [0-9]{{4}})?"
_CLOCK = r"[0-9]{1,2}:[0-9]{2}(?::[0-9]{2}(?:[.,][0-9]+)?)?(?: ?[AP]M)?"
_ZONE = r"Z| ?[-+][0-9]{2}(?::?[0-9]{2})?| (?:UTC|GMT|[A-Z][SD]T|[CEW]ES?T|A[CEW][SD]T)"
# Polars uses this too, so it has only what both kinds of regular expression know.
TIME = re.compile(
    rf"(?:\B[01][0-9][0-3][0-9] |\b[01][0-9]-[0-3][0-9]\|)[0-9:]{{8}}\.[0-9]+"  # klog; log15
    rf"|\b(?:[A-Z][a-z]{{2}} {_MONTH} +[0-9]{{1,2}} {_CLOCK} [0-9]{{4}}"
    rf"|(?:(?:{_DAY}|{_WORDED_DAY})(?:[T:]|,? ))?{_CLOCK}(?:{_ZONE})?|{_DAY}"
    r"|^1[0-9]{9}(?:[0-9]{3}){0,3}(?:\.[0-9]+)?)\b"
)
_LEVELS = "TRACE|DEBUG|INFO|NOTICE|WARN|WARNING|ERROR|CRITICAL|FATAL|PANIC|DBG|INF|WRN|ERR"
_PARTS = [
    re.compile(pattern)
    for pattern in (
        r"^(?P<service>[\w.-]+) +\|",  # Docker Compose
        r"^\[(?P<service>pod/[^\]]+)\]",  # kubectl logs --prefix
        r"^<[0-9]+>1 +(?P<host>\S+) (?P<service>\S+) \S+ \S+",  # syslog, as in RFC 5424
        r"^(?P<stream>stdout|stderr) F\b",  # a container's log on a node of Kubernetes
        r"^(?:(?P<host>[\w.-]+) )?(?P<service>[\w./-]+(?:\[[a-z][\w.-]*\])?)(?:\[[0-9]+\])?:(?!\S)",
        rf"(?<!\S)\[?(?P<level>{_LEVELS}|(?<=\[)(?i:{_LEVELS})|^(?i:{_LEVELS})) *\]?(?![^\s:\[])",
    )
]
_STARTS_WITH_LEVEL = re.compile(rf"(?i)(?:{_LEVELS})\b")
_NAMES = ("time", "host", "service", "stream", "level", "message")
_TIME_KEY = re.compile(r"(?i)@?(?:time|timestamp|datetime|ts|t)")
_DECORATION = re.compile(r"\x1b\[[0-9;]*m|\[\]|^<[0-9]+>(?= )")  # colours; what enclosed the time
_PADDING = " \t|:-"


class Prefixes:
    """The columns of a log's prefixes. One whose name the records use is called ``prefix.NAME``."""

    def __init__(self, records: Sequence[Record], typed_names: list[str]) -> None:
        taken = {key for record in records for key in record}
        self.titles = {
            name: other if name in taken or other in typed_names else name
            for name in _NAMES
            for other in [f"prefix.{name}"]
        }
        if all(map(_has_time, records)) and self.titles["time"] not in typed_names:
            del self.titles["time"]  # it is the same time again, as whoever collects the log saw it

    def cells(self, prefix: str) -> Record:
        """
        >>> Prefixes([{"ms": "5"}], []).cells("web-1  | 2025-03-01 10:00:00 INFO served ")
        {'time': '2025-03-01 10:00:00', 'service': 'web-1', 'level': 'INFO', 'message': 'served'}
        """
        time = TIME.search(prefix)
        parts = {"time": time[0]} if time else {}
        parts.update(parts_of(TIME.sub("", prefix, count=1) if time else prefix))
        return {self.titles[name]: cell for name, cell in parts.items() if name in self.titles}


@lru_cache(maxsize=2**12)
def parts_of(untimed: str) -> Record:
    """The parts of a prefix from which the time has been taken."""
    parts: Record = {}
    rest = _DECORATION.sub("", untimed).lstrip(_PADDING)
    for pattern in _PARTS:
        found = pattern.search(rest)
        is_tag = "host" in pattern.groupindex  # syslog's, which neither repeats nor is a level
        if found and not (is_tag and (parts or _STARTS_WITH_LEVEL.match(rest))):
            parts.update((name, cell) for name, cell in found.groupdict().items() if cell)
            around = rest[: found.start()], rest[found.end() :]
            rest = " ".join(text.strip(_PADDING) for text in around).lstrip()
    return parts | {"message": rest} if (rest := rest.strip(_PADDING)) else parts


def is_bare_message(text: str) -> bool:
    """Whether a line is all prefix, as ``2025-03-01 10:00:00 INFO shutting down`` is."""
    return bool(TIME.match(text.lstrip("["))) and "level" in parts_of(TIME.sub("", text, count=1))


def has_number(prefix: str) -> bool:
    """Whether a number stands in it that is no part of a time, as in a row of a table."""
    words = re.split(r"[\s,;|]+", parts_of(TIME.sub("", prefix, count=1)).get("message", ""))
    return any(kind_of(word) in NUMERIC for word in words)


def _has_time(record: Record) -> bool:
    return any(_TIME_KEY.fullmatch(k) and kind_of(cell) is Kind.DATE for k, cell in record.items())
