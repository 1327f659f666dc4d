"""Where the output goes. A file is replaced whole or not at all."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO, TextIO

import click

from ordstat._cli.messages import InputError, printable, quoted, say
from ordstat._cli.writing.signals import ending_cleanly
from ordstat._storage import replacing as whole

TABLE_FORMATS = ("csv", "tsv", "jsonl", "ndjson", "parquet")
SEPARATORS = {"csv": ",", "tsv": "\t"}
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


def name_column(name: str | None, output: Path | None) -> None:
    """Tell a person at a terminal which column was chosen, where the answers do not show it."""
    if name is not None and output is None and standard_output().isatty():
        click.echo(printable(f"column: {name}").encode(sys.stdout.encoding, "backslashreplace"))
    elif name is not None and sys.stderr and sys.stderr.isatty():
        say(f"the values are those of column {name}")


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """Write beside `path`, and take its place only if the block ends well."""
    with naming_failure(path), ending_cleanly(), whole.replacing(path) as stream:
        yield stream


@contextmanager
def naming_failure(path: Path) -> Iterator[None]:
    """It is no `InputError`, which would be blamed on the input."""
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        raise ValueError(f"{path} was not written: {error.strerror or error}") from None
