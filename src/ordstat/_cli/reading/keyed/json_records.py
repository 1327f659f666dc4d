"""JSON Lines, arrays of records, and pretty-printed objects."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import islice, tee
from typing import Any

from ordstat._cli.messages import BadLines, InputError
from ordstat._cli.reading.keyed import json_text, wrapped
from ordstat._cli.reading.keyed.records import NO_RECORD, Record, RecordFormat
from ordstat._cli.reading.summaries.totals import Origin
from ordstat._cli.reading.text.header import SAMPLE_ROWS
from ordstat._cli.reading.text.rows import Lines, leave_out
from ordstat._cli.settings import Settings

Decoded = Iterator[tuple[int, list[Any] | InputError]]  # each text, after its first line's number


class Json(RecordFormat):
    origin = Origin.RECORDS
    is_typed = True
    key = r'"([^"\\]*)" *: *"?'

    def __init__(self, lines: Iterable[str], settings: Settings, spans_lines: bool) -> None:
        self.spans_lines = spans_lines
        self.decoded, ahead = tee(self._decoded(enumerate(lines, 1)))
        """The `lines` that it was made from, so that a large array is decoded only once."""
        values = (value for _, found in ahead if isinstance(found, list) for value in found)
        top = list(islice(values, SAMPLE_ROWS))
        try:
            self._candidates = wrapped.candidates(top, settings)
        except RecursionError:
            raise json_text.too_deep(1) from None
        self.is_settled = len(top) > 1 or (bool(top) and not self._candidates)

    @cached_property
    def inner(self) -> wrapped.Inner | None:
        """Where the records are, if the outermost values only wrap them."""
        return wrapped.only(self._candidates)

    def records(self, lines: Lines, bad_lines: BadLines) -> Iterator[tuple[int, Record]]:
        return self.records_in(self._decoded(lines), bad_lines)

    def records_in(self, decoded: Decoded, bad_lines: BadLines) -> Iterator[tuple[int, Record]]:
        inner = self.inner
        for number, values in decoded:
            if isinstance(values, InputError):
                leave_out(values, bad_lines)
                continue
            try:
                found = list(inner.records(values) if inner else map(json_text.flat, values))
            except RecursionError:
                raise json_text.too_deep(number) from None
            for record in found:
                yield number, record

    def _decoded(self, lines: Lines) -> Decoded:
        for number, text in json_text.documents(lines) if self.spans_lines else lines:
            if not NO_RECORD.match(text) and (self.spans_lines or text not in ("[", "]")):
                try:
                    yield number, json_text.decode(text, number)
                except InputError as error:
                    yield number, error
