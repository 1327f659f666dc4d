"""One quick pass over a text, which says what Polars can be trusted with."""

import codecs
import io
from dataclasses import dataclass

import numpy as np

from ordstat._cli.reading.source import Source, decode_lines, line_run, marked_encoding


@dataclass
class Survey:
    lines: int = 0
    quotes: bool = False
    comment_marks: bool = False

    def add(self, chunk: bytes) -> None:
        self.lines += int(np.count_nonzero(np.frombuffer(chunk, np.uint8) == ord("\n")))
        self.quotes |= b'"' in chunk
        self.comment_marks |= b"#" in chunk or b"`" in chunk or b"/" in chunk


def surveyed(source: Source, encoding: str | None) -> tuple[Source, Survey]:
    """The text as UTF-8 with LF or CRLF line ends: the source itself, if it is that already."""
    if encoding is None and (survey := _survey_if_plain(source)):
        return source, survey
    content, survey = io.BytesIO(), Survey()
    for lines in decode_lines(source.chunks(), source.name, encoding):
        chunk = "\n".join([*lines, ""]).encode(errors="replace")
        content.write(chunk)
        survey.add(chunk)
    return Source(source.name, content.getvalue()), survey


def _survey_if_plain(source: Source) -> Survey | None:
    if marked_encoding(source.start()) not in (None, "utf-8-sig"):
        return None
    decoder = codecs.getincrementaldecoder("utf-8-sig")()
    survey, run, last = Survey(), 0, b"\n"
    for chunk in source.chunks():
        run = line_run(run, chunk)
        if (b"\r" in chunk or last == b"\r") and _has_lone_return(last + chunk):
            return None
        if not survey.lines or not chunk.isascii() or decoder.getstate()[0]:
            try:
                if "\ufeff" in decoder.decode(chunk):  # files joined end to end
                    return None
            except UnicodeError:
                return None
        survey.add(chunk)
        last = chunk[-1:]
    survey.lines += last != b"\n"
    return None if decoder.getstate()[0] or last in b"\r\x1a" else survey


def _has_lone_return(chunk: bytes) -> bool:
    codes = np.frombuffer(chunk, np.uint8)
    return bool(((codes[:-1] == ord("\r")) & (codes[1:] != ord("\n"))).any())
