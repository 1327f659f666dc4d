"""The file of a saved index: a header, then its arrays. docs/index-file.md has the format."""

from __future__ import annotations

import json
import math
import mmap
import os
import struct
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from ordstat._core.column import UINT64, Array
from ordstat._engines import native
from ordstat._evaluate.threads import run_all
from ordstat._inputs.arguments import check_threads
from ordstat._storage.header import decode, encode
from ordstat._storage.replacing import is_special, replacing

VERSION = 2
"""Version 2 adds runs. A file without them is written as version 1, which older releases read."""
_MAGIC = b"\x89ORDSTAT"
_PREFACE = struct.Struct("<8sIIQ")
"""The magic bytes, the version, and the header's CRC-32 and length."""
_ALIGNMENT = 64
_PIECE = 1 << 22
_COLUMNS = 512


def write(path: Path, state: dict[str, Any], threads: int | None) -> None:
    arrays: list[Array] = []
    content = encode(state, arrays)
    pieces = [piece for array in arrays for piece in _padded_pieces(array.view(np.uint8))]
    sizes = [array.nbytes for array in arrays]
    header = json.dumps(
        {"content": content, "sizes": sizes, "checksums": _checksums(pieces, threads)}
    ).encode()
    header += b" " * _padding(_PREFACE.size + len(header))
    version = VERSION if "until" in state else 1
    with replacing(path) as stream:
        stream.write(_PREFACE.pack(_MAGIC, version, zlib.crc32(header), len(header)) + header)
        for piece in pieces:
            stream.write(piece.data)
        stream.flush()
        if not is_special(path):
            os.fsync(stream.fileno())  # or a power cut could leave the name on half a file


def read(path: Path, *, mapped: bool) -> dict[str, Any]:
    """The state that `write` was given. Every byte of the file is checked."""
    with path.open("rb") as stream:
        preface = stream.read(_PREFACE.size)
        if not preface.startswith(_MAGIC):
            raise ValueError(f"{path} is not a saved index: it does not begin as Index.save's do")
        if len(preface) < _PREFACE.size:
            raise ValueError(f"{path} is damaged: it is cut short")
        _, version, checksum, length = _PREFACE.unpack(preface)
        if version > VERSION:
            raise ValueError(
                f"{path} was saved in format version {version}, and this ordstat reads up to "
                f"version {VERSION}: upgrade ordstat to open it"
            )
        stream.seek(0)
        whole = (
            np.frombuffer(mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ), np.uint8)
            if mapped
            else np.fromfile(stream, np.uint8)
        )
    with blaming(path):
        text, body = np.split(whole[_PREFACE.size :], [min(length, len(whole))])
        if not version or zlib.crc32(text.data) != checksum:
            raise ValueError("its header is not as it was written")
        header = json.loads(text.tobytes())
        arrays, pieces, end = [], [], 0
        for size in header["sizes"]:
            start, end = end, end + size + _padding(size)
            arrays.append(body[start : start + size])
            pieces += _pieces(body[start:end])
        if end != len(body):
            raise ValueError(f"its arrays take {len(body):,} bytes instead of {end:,}")
    with blaming(path, "cannot be opened here"):
        state: dict[str, Any] = decode(header["content"], arrays)
    with blaming(path):
        if _checksums(pieces, check_threads(state["threads"])) != header["checksums"]:
            raise ValueError("its arrays are not as they were written")
    return state


@contextmanager
def blaming(path: Path, verdict: str = "is damaged") -> Iterator[None]:
    """Blames the file for whatever its content makes go wrong."""
    try:
        yield
    except MemoryError:
        raise
    except Exception as error:
        raise ValueError(f"{path} {verdict}: {error}") from error


def _padding(size: int) -> int:
    return -size % _ALIGNMENT


def _pieces(data: Array) -> list[Array]:
    return [data[start : start + _PIECE] for start in range(0, len(data), _PIECE)]


def _padded_pieces(data: Array) -> list[Array]:
    pieces = _pieces(data)
    return pieces[:-1] + [np.pad(last, (0, _padding(len(last)))) for last in pieces[-1:]]


def _checksums(pieces: list[Array], threads: int | None) -> list[int]:
    found = [0] * len(pieces)

    def check(i: int) -> None:
        words = pieces[i].view("<u8").astype(UINT64, copy=False)
        sums = np.empty(_COLUMNS + math.ceil(len(words) / _COLUMNS), UINT64)
        native.kernels.sum_both_ways(words, sums)
        found[i] = zlib.crc32(sums.astype("<u8").data)

    is_large = sum(map(len, pieces)) > 2 * _PIECE
    run_all(check, range(len(pieces)), threads if is_large else 1)
    return found
