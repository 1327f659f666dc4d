"""From a path or standard input to bytes, and from bytes to blocks of whole lines."""

import codecs
import io
import re
import select
import sys
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, nullcontext, suppress
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

from ordstat._cli.messages import InputError, name_of
from ordstat._cli.reading.files.packing import in_memory, packing_of, peeked, unpacked
from ordstat._cli.reading.text import rows

BLOCK = 2**22  # bytes that are read at a time, at most
LONGEST_BLANK = 2**21  # bytes of nothing but empty lines and spaces
PACKED_ENDING = r"\.(?:gz|bz2|xz|zst|zip)"  # of a file's name, which never decides how it is read

# A header such as PAR1,PAR2 starts as Parquet does, but no control character follows.
_MAGIC = {
    rb"(?s)PAR1.{0,8}[\0-\x08\x0e-\x1a]": "parquet",
    rb"ARROW1\0\0": "arrow",
    rb"(?s)\xff{4}...\0": "arrow stream",
    b"PK\3\4": "xlsx",
    b"\xd0\xcf\x11\xe0\xa1\xb1": "xls",
    b"\x93NUMPY": "npy",
}
_FOREIGN = {
    b"FEA1\0": "Feather of version 1; save it as version 2",
    rb"(?s).{257}ustar(\x0000|  \0)": "a tar archive; unpack it first",
    rb"7z\xbc\xaf|Rar!\x1a|\x04\x22M\x18|\x1f\x9d": "7z, RAR, LZ4 or .Z data; unpack it first",
}
_ENCODINGS = (  # given all that it knows, chardet misreads the sign of degrees or of micro
    "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-le", "utf-32-be",
    "cp1252", "cp1251", "cp1253", "cp932", "gb18030", "cp949",
)  # fmt: skip
# Logs have escape codes and DOS files end in Ctrl-Z, which chardet takes for signs of binary data.
_WITHOUT_CONTROLS = bytes(32 if 0 < code < 9 or 13 < code < 32 else code for code in range(256))
# A word has no digits, but some letters of GB18030 have two among their four bytes.
_WORD = re.compile(rb"[@-\xff]+(?:[0-9][\x81-\xfe][0-9][@-\xff]*)*")
_SAMPLE = 2**18  # bytes


class Source(NamedTuple):
    """Content that can be read more than once. A file stays on the disk."""

    name: str
    content: Path | bytes  # as it is stored, so perhaps packed
    encoding: str | None = None

    def _open(self) -> BinaryIO:
        content = self.content
        return content.open("rb") if isinstance(content, Path) else io.BytesIO(content)

    def chunks(self, size: int | None = None) -> Iterator[bytes]:
        size = size or BLOCK
        with self._open() as file:
            yield from unpacked(iter(partial(file.read, size), b""), size, file)

    def form(self) -> str:
        return _format_of(next(self.chunks(2**9), b""))

    def whole(self) -> BinaryIO:
        """For the formats that are not read from start to end."""
        with self._open() as file:
            is_packed = packing_of(file.read(2**9))
        return in_memory(self.chunks()) if is_packed else self._open()

    def blocks(self) -> Iterator[bytes]:
        return _blocks(self.chunks(), self.encoding)

    def lines(self) -> Iterator[str]:
        """Most callers want only the first few, so little is read ahead."""
        blocks = _blocks(self.chunks(min(BLOCK, 2 * _SAMPLE)), self.encoding)
        return chain.from_iterable(map(lines_of, blocks))


def load(path: str, encoding: str | None) -> Source:
    """A file, or standard input if `path` is "-". What cannot be read again is kept in memory."""
    if path == "-" and sys.stdin and sys.stdin.isatty():
        raise InputError("nothing is piped in; name a file, or see --help")
    with _opened(path) as stream:
        if path != "-" and Path(path).is_file():
            return Source(name_of(path), Path(path), encoding)
        content = in_memory(iter(partial(stream.read, BLOCK), b""))
    return Source(name_of(path), content.getvalue(), encoding)


def arriving(path: str, encoding: str | None) -> Iterator[bytes]:
    """Blocks of whole lines, each handed on as soon as it has arrived."""
    with _opened(path) as stream:
        yield from _blocks(unpacked(_arriving_chunks(stream), BLOCK), encoding)


def lines_of(block: bytes) -> list[str]:
    return block.decode().split("\n")[:-1]


def _opened(path: str) -> AbstractContextManager[BinaryIO]:
    if path == "-" and sys.stdin is None:
        raise InputError("it is closed")
    return nullcontext(sys.stdin.buffer) if path == "-" else open(path, "rb")


def _format_of(start: bytes) -> str:
    for magic, description in _FOREIGN.items():
        if re.match(magic, start):
            raise InputError(f"it is {description}")
    return next((name for magic, name in _MAGIC.items() if re.match(magic, start)), "text")


def _arriving_chunks(stream: BinaryIO) -> Iterator[bytes]:
    while chunk := _waiting(stream, BLOCK):
        yield chunk
        # A signal that comes just before a read would not end it, so wait in short steps.
        with suppress(OSError):
            while not select.select([stream], [], [], 0.2)[0]:
                pass


def _waiting(stream: Any, size: int) -> bytes:
    """What is there to read. A full pipe holds little, and its writer has more."""
    chunks = [stream.read1(size)]
    with suppress(OSError):  # not every stream can be asked
        while len(chunks[-1]) >= 2**12 and sum(map(len, chunks)) < size:
            is_ready = select.select([stream], [], [], 0.005)[0]
            chunks.append(stream.read1(size) if is_ready else b"")
    return b"".join(chunks)


def _blocks(chunks: Iterator[bytes], encoding: str | None) -> Iterator[bytes]:
    """The lines that each chunk completes, in UTF-8, each with a line feed at its end."""
    start, chunks = peeked(chunks)
    if (form := _format_of(start)) != "text":
        raise InputError(f"it is {form}, where lines of text are wanted")
    unfinished, after_return, blank = b"", False, 0
    for chunk in filter(None, _in_utf8(chunks, encoding)):
        if (blank := blank + len(chunk) if chunk.isspace() else 0) > LONGEST_BLANK:
            raise InputError(f"it is blank for more than the limit of {LONGEST_BLANK >> 20} MiB")
        # A CRLF may be cut in two between chunks.
        chunk, after_return = chunk.removeprefix(b"\n" * after_return), chunk.endswith(b"\r")
        if b"\r" in chunk:
            chunk = chunk.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
        if end := chunk.rfind(b"\n") + 1:
            yield b"".join([unfinished, memoryview(chunk)[:end]])
        unfinished = chunk[end:] if end else unfinished + chunk
        if len(unfinished) > rows.LONGEST_LINE:
            raise InputError(f"a line is longer than the limit of {rows.LONGEST_LINE >> 20} MiB")
    if unfinished.strip(b"\x1a"):
        yield unfinished + b"\n"


def _in_utf8(chunks: Iterator[bytes], encoding: str | None) -> Iterable[bytes]:
    """Plain ASCII is UTF-8 as it stands, so decoding begins at the first chunk with more."""
    while (start := next(chunks, b"")) and not encoding and start.isascii() and b"\0" not in start:
        yield start
    while not start[-1:].isascii() and (more := next(chunks, b"")):  # a character is cut in two
        start += more
    if not start:
        return
    if encoding is None:
        from chardet import detect

        sample = _sample_of(start)
        encoding = detect(sample, max_bytes=len(sample), include_encodings=_ENCODINGS)["encoding"]
    if encoding is None:
        raise InputError("it is not text, Parquet, Arrow, Excel or npy (for text, see --encoding)")
    try:
        for text in codecs.iterdecode(chain([start], chunks), encoding, "backslashreplace"):
            yield text.replace("\ufeff", "").encode(errors="replace")
    except UnicodeError as error:
        raise InputError(f"it is not {encoding} text ({error})") from None


def _sample_of(start: bytes) -> bytes:
    """Each word once. chardet knows prose, and a table's digits and repeated labels mislead it."""
    if b"\0" in start:  # UTF-16 and UTF-32 show in where these stand
        return start.translate(_WITHOUT_CONTROLS)
    first = len(start) - len(start.lstrip(bytes(range(128))))
    stop = start.find(b"\n", first + _SAMPLE) + 1 or len(start)  # so that no letter is cut in two
    return b",".join(dict.fromkeys(_WORD.findall(start, max(0, first - 2**10), stop)))
