"""From a path or standard input to bytes, and from bytes in any encoding to lines."""

import codecs
import gzip
import io
import re
import sys
import zlib
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import cast

import click
import numpy as np

from ordstat._cli.messages import InputError, warn
from ordstat._cli.reading import rows

LARGEST_UNPACKED = 4 * 2**30  # bytes
CHUNK = 2**18

MAGIC = {b"PAR1": "parquet", b"PK\x03\x04": "xlsx", b"\x93NUMPY": "npy"}
_FOREIGN = {
    b"\xd0\xcf\x11\xe0": "an old or password-protected workbook; save it as plain xlsx",
    b"BZh91AY": "packed with bzip2; unpack it first",
    b"\xfd7zXZ": "packed with xz; unpack it first",
    b"\x28\xb5\x2f\xfd": "packed with zstd; unpack it first",
}
_BOMS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
    codecs.BOM_UTF8: "utf-8-sig",
}


@dataclass(frozen=True)
class Source:
    """Content that can be read more than once: a plain file stays on the disk."""

    name: str
    content: Path | bytes

    def open(self) -> io.BufferedIOBase:
        content = self.content
        return content.open("rb") if isinstance(content, Path) else io.BytesIO(content)

    def chunks(self) -> Iterator[bytes]:
        with self.open() as stream:
            yield from iter(lambda: stream.read(CHUNK), b"")

    def start(self) -> bytes:
        with self.open() as stream:
            return stream.read(4096)

    def lines(self, encoding: str | None) -> Iterator[str]:
        return chain.from_iterable(decode_lines(self.chunks(), self.name, encoding))

    def count(self, byte: bytes) -> int:
        found = (np.frombuffer(chunk, np.uint8) == ord(byte) for chunk in self.chunks())
        return sum(int(np.count_nonzero(flags)) for flags in found)


def name_of(path: str) -> str:
    return "standard input" if path == "-" else click.format_filename(path)


@contextmanager
def blaming(name: str) -> Iterator[None]:
    """Put the file's name before every refusal."""
    try:
        yield
    except InputError as error:
        joint = (
            ", " if str(error).startswith(("line ", "row ", "record ", "item ", "sheet ")) else ": "
        )
        raise InputError(f"{name}{joint}{error}") from None


def load(path: str) -> Source:
    """The unpacked content of a file, or of standard input if `path` is "-"."""
    if path != "-" and Path(path).is_file():
        whole = Path(path).absolute()
        suits_polars = not re.search(r"[*?\[\ud800-\udfff]", str(whole))  # no pattern, and Unicode
        source = Source(name_of(path), whole if suits_polars else whole.read_bytes())
        if not _is_gzip(source.start()):
            return source
    if path == "-" and sys.stdin and sys.stdin.isatty():
        raise InputError("nothing is piped in; name a file, or see --help")
    content = io.BytesIO()
    binary, run = None, 0
    for chunk in arriving(path):
        binary = format_of(chunk) != "text" if binary is None else binary
        run = 0 if binary else line_run(run, chunk)
        if content.write(chunk) and content.tell() > LARGEST_UNPACKED:
            raise too_large()
    return Source(name_of(path), content.getvalue())


def arriving(path: str) -> Iterator[bytes]:
    """Unpacked chunks, each handed on as soon as it has arrived."""
    with ExitStack() as stack:
        if path == "-" and sys.stdin is None:
            raise InputError("it is closed")
        raw = sys.stdin.buffer if path == "-" else stack.enter_context(open(path, "rb"))
        stream = cast(io.BufferedIOBase, raw)
        chunks = iter(lambda: stream.read1(CHUNK), b"")
        start = b""
        for chunk in chunks:
            start += chunk
            if len(start) >= 8 or b"\n" in start:
                break
        if not _is_gzip(start):
            yield from chain([start], chunks)
            return
        try:
            unpacked = gzip.GzipFile(fileobj=_Resumed(start, stream))
            yield from iter(lambda: unpacked.read1(CHUNK), b"")
        except (gzip.BadGzipFile, EOFError, zlib.error) as error:
            raise InputError(f"the gzip data is damaged or cut short ({error})") from None


def format_of(start: bytes) -> str:
    for magic, description in _FOREIGN.items():
        if start.startswith(magic):
            raise InputError(f"it is {description}")
    return next((name for magic, name in MAGIC.items() if start.startswith(magic)), "text")


def too_large() -> InputError:
    return InputError(f"it unpacks to more than the limit of {LARGEST_UNPACKED / 2**30:g} GiB")


def line_run(run: int, chunk: bytes) -> int:
    """The length of the unfinished line after `chunk`, given the length `run` before it."""
    end = max(chunk.rfind(b"\n"), chunk.rfind(b"\r"))
    run = run + len(chunk) if end < 0 else len(chunk) - end - 1
    if run > rows.LONGEST_LINE:
        raise InputError(f"a line is longer than the limit of {rows.LONGEST_LINE / 2**20:g} MiB")
    return run


def marked_encoding(start: bytes) -> str | None:
    """The encoding that a byte-order mark, or the zero bytes of UTF-16, give away."""
    for bom, encoding in _BOMS.items():
        if start.startswith(bom):
            return encoding
    for zeros, others, encoding in [(1, 0, "utf-16-le"), (0, 1, "utf-16-be")]:
        if start[zeros::2].count(0) > len(start) / 4 > 4 * start[others::2].count(0):
            return encoding
    return None


def decode_lines(chunks: Iterable[bytes], name: str, encoding: str | None) -> Iterator[list[str]]:
    """The whole lines that each chunk completes, without their line ends."""
    chunks = iter(chunks)
    start = next(chunks, b"")
    if format_of(start) != "text":
        raise InputError(f"it is {format_of(start)}, where lines of text are wanted")
    encoding = marked_encoding(start[:4096]) or encoding
    if encoding is None and start[:4096].count(0) > 8:
        raise InputError("it is not text, Parquet, xlsx, npy or gzip")
    decoder = codecs.getincrementaldecoder(encoding or "utf-8")()
    unfinished, run, after_return = "", 0, False
    for chunk in chain(filter(None, [start]), chunks, [b""]):
        run = line_run(run, chunk)
        held = decoder.getstate()[0]
        try:
            text = decoder.decode(chunk, final=not chunk)
        except UnicodeError:
            if encoding:
                raise InputError(f"it is not {encoding} text throughout") from None
            warn(f"{name} is not UTF-8, so it is read as Windows-1252; --encoding names another")
            decoder = codecs.getincrementaldecoder("cp1252")("replace")
            text = decoder.decode(held + chunk)
        if text:  # a CRLF may be cut in two between chunks
            text, after_return = text.removeprefix("\n" * after_return), text.endswith("\r")
        lines = text.replace("\r\n", "\n").replace("\r", "\n").replace("\ufeff", "").split("\n")
        lines[0] = unfinished + lines[0]
        unfinished = lines.pop()
        yield lines
    if unfinished.strip("\x1a"):  # DOS ends a file with Ctrl-Z
        yield [unfinished]


def _is_gzip(start: bytes) -> bool:
    return start.startswith(b"\x1f\x8b")


class _Resumed(io.BytesIO):
    """A stream with the bytes that were already taken from it put back in front."""

    def __init__(self, start: bytes, rest: io.BufferedIOBase) -> None:
        super().__init__(start)
        self._rest = rest

    def read(self, size: int | None = -1, /) -> bytes:
        return super().read(size) or self._rest.read(size)
