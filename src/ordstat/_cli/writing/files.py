"""Output files, which are replaced whole or not at all."""

import os
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO, TextIO

from ordstat._cli.messages import InputError, quoted
from ordstat._saving import replacing as whole

TABLE_FORMATS = ("csv", "tsv", "jsonl", "ndjson", "parquet")
PLOT_FORMATS = ("png", "svg", "pdf")


def format_of(path: Path) -> str:
    """A device or a pipe, such as /dev/null, takes CSV."""
    return "csv" if whole.is_special(path) and not path.suffix else path.suffix[1:].lower()


def check_target(path: Path, formats: tuple[str, ...]) -> Path:
    """Refuse, before any work, a file that could not be written."""
    if format_of(path) not in formats:
        endings = ", ".join(f".{name}" for name in formats)
        raise InputError(f"{quoted(str(path))} must end in one of {endings}")
    if not path.parent.is_dir():
        raise InputError(f"there is no folder {quoted(str(path.parent))}")
    if not os.access(path if path.exists() else path.parent, os.W_OK):
        raise InputError(f"{quoted(str(path))} may not be written")
    return path


def standard_output() -> TextIO:
    if sys.stdout is None:
        raise InputError("standard output is closed")
    return sys.stdout


@contextmanager
def ending_cleanly() -> Iterator[None]:
    """Let a signal to terminate unwind the block, as Ctrl-C does, so that it can tidy up."""
    is_main = threading.current_thread() is threading.main_thread()
    numbers = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]
    taken = [n for n in numbers if is_main and signal.getsignal(n) == signal.SIG_DFL]
    for number in taken:
        signal.signal(number, lambda caught, _: sys.exit(128 + caught))
    try:
        yield
    finally:
        for number in taken:
            signal.signal(number, signal.SIG_DFL)


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """Write beside `path`, and take its place only if the block ends well."""
    try:
        with ending_cleanly(), whole.replacing(path) as stream:
            yield stream
    except BrokenPipeError:
        raise
    except OSError as error:
        raise InputError(f"{path} was not written: {error.strerror or error}") from None
