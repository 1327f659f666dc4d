"""Output files, which are replaced whole or not at all."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from ordstat._cli.messages import InputError, quoted

TABLE_FORMATS = ("csv", "tsv", "jsonl", "ndjson", "parquet")
PLOT_FORMATS = ("png", "svg", "pdf")


def format_of(path: Path) -> str:
    """A device or a pipe, such as /dev/null, takes CSV."""
    return "csv" if _is_special(path) and not path.suffix else path.suffix[1:].lower()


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


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """Write beside `path`, and take its place only if the block ends well."""
    if _is_special(path):
        with path.open("wb") as stream:
            yield stream
        return
    target = path.resolve()
    draft = target.with_name(f".ordstat-{secrets.token_hex(8)}.part")
    try:
        with draft.open("xb") as stream:
            if target.exists():
                shutil.copymode(target, draft)
            yield stream
        draft.replace(target)
    except BrokenPipeError:
        raise
    except OSError as error:
        raise InputError(f"{path} was not written: {error.strerror or error}") from None
    finally:
        draft.unlink(missing_ok=True)


def _is_special(path: Path) -> bool:
    return path.exists() and not path.is_file()
