"""Contest input: integers separated by white space, with every fault traced to its line."""

import itertools
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO

from ordstat._engines import native
from ordstat.problems._checks import QUERY_LENGTH, Integers, OutOfRange

MAX_BYTES = 1 << 30
CHUNK_BYTES = 1 << 24
LONGEST_QUOTE = 40


class Reader:
    """Hands out the integers of a file in order, and remembers where each argument began.

    The file is parsed whole before any count in it is believed, so memory follows the size of
    the file. Lines are counted only when there is a fault to report.
    """

    def __init__(self, file: IO[bytes], source: str) -> None:
        self._source = source
        self._text = _as_plain_utf8(_read(file, source))
        self._numbers, stopped_at = native.kernels.parse_integers(self._text)
        self._taken = 0
        self._starts: dict[str, int] = {}
        if stopped_at >= 0:
            word = self._text[stopped_at:].split(maxsplit=1)[0]
            raise self._fault_at_byte(stopped_at, _why_not_int64(word))
        if len(self._numbers) == 0:
            raise self._fault_at_byte(0, "the input is empty")

    def count(self, argument: str, *, least: int = 1) -> int:
        """The next number, which says how many of something there are."""
        if self._taken == len(self._numbers):
            raise self._fault(self._taken - 1, f"the input ends before {argument}")
        value = int(self.sequence(argument, 1)[0])
        if value < least:
            cause = f"{argument} is {value}, but must be at least {least}"
            raise self._fault(self._taken - 1, cause)
        return value

    def sequence(self, argument: str, length: int, *, each: int = 1) -> Integers:
        """The next ``length`` items, of ``each`` numbers apiece."""
        start, stop = self._taken, self._taken + length * each
        if stop > len(self._numbers):
            found = (len(self._numbers) - start) // each
            cause = f"the input ends after {found} of {length} {argument}"
            raise self._fault(len(self._numbers) - 1, cause)
        self._starts[argument] = start
        self._taken = stop
        return self._numbers[start:stop]

    def queries(self, length: int) -> Integers:
        """The next ``length`` queries, a row for each."""
        return self.sequence("queries", length, each=QUERY_LENGTH).reshape(-1, QUERY_LENGTH)

    @contextmanager
    def finished(self) -> Iterator[None]:
        """Refuse any numbers left over, then give a line to each range error in the block."""
        if self._taken < len(self._numbers):
            cause = (
                f"the input is too long: its counts call for {self._taken} numbers, "
                f"and it has {len(self._numbers)}"
            )
            raise self._fault(self._taken, cause)
        try:
            yield
        except OutOfRange as error:
            raise self._fault(self._starts[error.argument] + error.offset, str(error)) from None

    def _fault(self, number: int, cause: str) -> ValueError:
        word = next(itertools.islice(re.finditer(rb"\S+", self._text), number, None))
        return self._fault_at_byte(word.start(), cause)

    def _fault_at_byte(self, offset: int, cause: str) -> ValueError:
        lf, cr, crlf = (self._text.count(end, 0, offset) for end in (b"\n", b"\r", b"\r\n"))
        return ValueError(f"{self._source}, line {1 + lf + cr - crlf}: {cause}")


def _read(file: IO[bytes], source: str) -> bytes:
    chunks = [file.read(CHUNK_BYTES)]
    while len(chunks[-1]) == CHUNK_BYTES and len(chunks) * CHUNK_BYTES <= MAX_BYTES:
        chunks.append(file.read(CHUNK_BYTES))
    if sum(map(len, chunks)) > MAX_BYTES:
        raise ValueError(f"{source}: the input is longer than the limit of {MAX_BYTES:,} bytes")
    return b"".join(chunks)


def _as_plain_utf8(data: bytes) -> bytes:
    """``data`` in UTF-8, with no byte order mark and only ASCII's white space."""
    if data.isascii() and b"\0" not in data[:2]:
        return data
    import json  # only here, so that plain input does not wait for it

    # JSON's rule fits any text that starts in ASCII: it tells UTF-8, 16 and 32, marked or not.
    encoding = json.detect_encoding(data)
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError:
        text = data.decode("cp1252" if encoding == "utf-8" else encoding, errors="replace")
    if not text.isascii():
        text = re.sub(r"[^\S\0-\x7f]", " ", re.sub("[\x85\u2028\u2029]", "\n", text))
    return text.encode(errors="replace")


def _why_not_int64(word: bytes) -> str:
    text = word.decode()
    quote = repr(text[:LONGEST_QUOTE] + "..." if len(text) > LONGEST_QUOTE else text)
    if re.fullmatch(rb"[+-]?[0-9]+", word):
        return f"{quote} is beyond int64"
    return f"{quote} is not an integer"
