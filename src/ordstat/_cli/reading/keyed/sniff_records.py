"""Working out from its first lines whether a text holds records, and in which format."""

import re
from collections.abc import Iterable
from contextlib import suppress
from itertools import chain, islice

from ordstat._cli.messages import InputError
from ordstat._cli.reading import names
from ordstat._cli.reading.cells import NUMERIC, Kind, numbers_among
from ordstat._cli.reading.keyed.json_records import Json
from ordstat._cli.reading.keyed.json_text import looks_like_json, spans_lines
from ordstat._cli.reading.keyed.log_formats import Log, Logfmt, Ltsv, PrefixedJson
from ordstat._cli.reading.keyed.prefixes import has_number
from ordstat._cli.reading.keyed.records import NO_RECORD, RecordFormat, samples_of
from ordstat._cli.reading.named import has_values
from ordstat._cli.reading.text.header import SAMPLE_ROWS
from ordstat._cli.reading.text.sniff import sample_of, sniff
from ordstat._cli.settings import Settings

_PRETTY_OBJECT = re.compile(r'^\{\n[ \t]+"[^"\n]+":', re.MULTILINE)


def sniff_records(lines: Iterable[str], settings: Settings) -> RecordFormat | None:
    """None if the text is a table, though its cells may hold pairs or JSON."""
    top = list(islice(lines := iter(lines), SAMPLE_ROWS))
    start, lines = "\n".join(top), chain(top, lines)
    is_json = looks_like_json(start)
    if spans_lines(start):
        # Of an array with a record on each line, a bad one can be left out.
        is_by_line = settings.skip_bad_lines and re.match(r'\[\n\s*\{".*\},?(\n|$)', start)
        return Json(lines, settings, not is_by_line)
    if start.lstrip().startswith("{") and not settings.skip_bad_lines:
        return Json(lines, settings, False)
    if log := _log_in(top, start, settings):
        bare = sum(not prefix.strip() for prefix, _ in log.top.values())
        is_plain = isinstance(log, PrefixedJson) and 2 * bare > len(log.top)
        is_array = is_json and start.lstrip().startswith("[{")
        return Json(lines, settings, False) if is_plain or is_array else log
    if is_json:
        return Json(lines, settings, False)
    return Json(lines, settings, True) if _PRETTY_OBJECT.search(start) else None


def _log_in(top: list[str], start: str, settings: Settings) -> Log | None:
    def is_named(log: Log) -> bool:
        return has_values(settings, log.keys)

    if settings.separator or settings.header_line is not None:
        return None
    logs = [form(top, settings) for form in (Ltsv, Logfmt, PrefixedJson) if form.mark in start]
    log = max(logs, key=lambda log: (is_named(log), len(log.top)), default=None)
    if log is None or not log.top or _is_table(top, log, settings):
        return None
    if is_named(log):
        return log
    prefixes, records = zip(*log.top.values(), strict=True)
    unindented = [text for text in top if not (NO_RECORD.match(text) or text[0].isspace())]
    is_most = (2 if log.is_settled else 1) * len(records) >= len(unindented)
    is_most &= 2 * sum(map(has_number, prefixes)) < len(records)
    has_numbers = settings.columns or numbers_among(samples_of(records).values())
    return log if is_most and has_numbers else None


def _is_table(top: list[str], log: Log, settings: Settings) -> bool:
    """Whether the lines make a table that has the wanted columns, or a header above numbers."""
    with suppress(InputError):
        shape = sniff(sample_of(top, settings), settings).shape
        with suppress(InputError):
            wanted = names.find_all(settings.columns, shape.names)
            if wanted and not (shape.header and shape.header.line in log.top):
                return not set(wanted).isdisjoint(shape.kinds)
        if shape.header and shape.body and not has_values(settings, log.keys):
            is_above = shape.header.line < min(log.top)
            has_numbers = not {*NUMERIC, Kind.CLOCK}.isdisjoint(shape.kinds.values())
            return is_above and has_numbers and len(shape.names) == len(shape.body[0].cells)
    return False
