"""Logs with one record a line, perhaps behind a prefix: logfmt, LTSV and JSON."""

import json
import re
from abc import abstractmethod
from collections.abc import Iterator
from contextlib import suppress

from ordstat._cli.messages import BadLines, InputError, quoted
from ordstat._cli.reading.cells import Kind, kind_of
from ordstat._cli.reading.keyed.json_records import Json
from ordstat._cli.reading.keyed.json_text import decode, flat
from ordstat._cli.reading.keyed.prefixes import Prefixes, is_bare_message
from ordstat._cli.reading.keyed.records import NO_RECORD, Record, RecordFormat
from ordstat._cli.reading.named import value_names
from ordstat._cli.reading.text.rows import Lines, leave_out
from ordstat._cli.settings import Settings

# Polars uses these too, so they have only what both kinds of regular expression know.
# Letters, digits, _, @ and all beyond ASCII; then also . # / -. Listing those compiles slowly.
KEY = r"[^\x00-/:-?\x5b-\x5e`{-\xa0][^\x00-\x22$-,:-?\x5b-\x5e`{-\xa0]*"
QUOTED = r'"(?:[^"\\]|\\.)*"'
LTSV_LINE = re.compile(rf"^{KEY}:[^\t]*(?:\t{KEY}:[^\t]*)+\t?$")

_QUOTED = r'"(?:[^"\\]++|\\.)*+"'
_TOKEN = re.compile(
    rf"""({KEY})=(?:({_QUOTED}|'[^']*+'(?![^ \t,;]))[,;]?|(?!")([^ \t]*+))"""
    rf'|((?:[^ \t"]++|{_QUOTED})++)|(".*)'
)
_OBJECT = re.compile(r'\{\s*+(?:"|\}\s*+$)')


class Log(RecordFormat):
    description: str  # of a line
    mark: str  # that each line has

    def __init__(self, top: list[str], settings: Settings) -> None:
        self.bare_keys = set(settings.typed_names) - set(value_names(settings))
        found = {n: self.cut(text) for n, text in enumerate(top, 1) if not NO_RECORD.match(text)}
        self.top = {number: cut for number, cut in found.items() if cut}
        """The prefix and the record of each of the first lines that has one, by its number."""
        records = [record for _, record in self.top.values()]
        keys = [key for record in records for key in record]
        self.keys = list(dict.fromkeys(keys))
        # Details such as rate=100 may stand above a table, but their keys do not repeat.
        self.is_settled = self.is_typed or bool(settings.columns) or len(self.keys) < len(keys)
        self.prefixes = Prefixes(records, settings.typed_names)

    @abstractmethod
    def cut(self, text: str) -> tuple[str, Record] | None:
        """The prefix of a line and its record. None for a line of another kind."""

    def records(self, lines: Lines, bad_lines: BadLines) -> Iterator[tuple[int, Record]]:
        for number, text in lines:
            if NO_RECORD.match(text):
                continue
            if found := self.cut(text):
                prefix, record = found
                yield number, self.prefixes.cells(prefix) | record if prefix else record
            elif self.mark not in text and is_bare_message(text):
                yield number, self.prefixes.cells(text)
            else:
                problem = f"line {number}: {quoted(text.strip())} is not {self.description}"
                leave_out(InputError(problem), bad_lines)


class Ltsv(Log):
    description = "LTSV (label:value, with tabs between)"
    mark = "\t"
    key = rf"[\t\n]({KEY}):"

    def cut(self, text: str) -> tuple[str, Record] | None:
        if not LTSV_LINE.match(text):
            return None
        return "", dict(field.split(":", 1) for field in text.split("\t") if field)


class Logfmt(Log):
    """A word without a value is a key only if a flag names it, since it may as well be prose."""

    description = "logfmt (key=value, with spaces between)"
    mark = "="
    key = rf"""\s({KEY})=["']?"""

    def cut(self, text: str) -> tuple[str, Record] | None:
        r"""
        >>> Logfmt([], Settings()).cut(r'INFO msg="say \"hi\"" took=5 ms')
        ('INFO ', {'msg': 'say "hi"', 'took': '5 ms'})
        """
        record: Record = {}
        start, unquoted = -1, ""  # of the first pair; the last key, if its value may go on
        for token in _TOKEN.finditer(text):
            key, enclosed, bare, word, open_quote = token.groups()
            if key:
                record[key] = _unescaped(enclosed) if enclosed else bare.rstrip(",;")
                start, unquoted = token.start() if start < 0 else start, key if bare else ""
            elif open_quote:
                return None
            elif unquoted and _is_one_value(longer := f"{record[unquoted]} {word.rstrip(',;')}"):
                record[unquoted] = longer
            else:
                unquoted = ""
                if word in self.bare_keys:
                    record.setdefault(word, "true")
        is_traceback = start > 0 and text[0] in " \t" and not text[:start].isspace()
        return None if start < 0 or is_traceback else (text[:start], record)


class PrefixedJson(Log):
    description = "JSON behind a prefix"
    mark = "{"
    is_typed = True
    key = Json.key

    def cut(self, text: str) -> tuple[str, Record] | None:
        with suppress(ValueError, RecursionError):  # it is no JSON, or several values
            if start := _OBJECT.search(text):
                [value] = decode(text[start.start() :], 0)
                return text[: start.start()], flat(value)
        return None


def _is_one_value(words: str) -> bool:
    """Whether it is a number and its unit, or a date and its time, that were not quoted."""
    return words[0] in "-0123456789" and kind_of(words) in (Kind.QUANTITY, Kind.DATE)


def _unescaped(enclosed: str) -> str:
    if "\\" in enclosed and enclosed[0] == '"':
        with suppress(ValueError):  # an escape that JSON lacks, as in a path of Windows
            return str(json.loads(enclosed, strict=False)).encode(errors="replace").decode()
        return re.sub(r'\\(["\\])', r"\1", enclosed[1:-1])
    return enclosed[1:-1]
