"""Files that are replaced whole or not at all."""

from __future__ import annotations

import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """Write beside `path`, and take its place only if the block ends well."""
    if is_special(path):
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
    except OSError as error:
        if error.filename == str(draft):
            error.filename = str(path)  # the name that the caller knows
        raise
    finally:
        with suppress(OSError):  # it is gone, or was never made for a reason that is being raised
            draft.unlink()


def is_special(path: Path) -> bool:
    """Whether it is a device or a pipe, which can only be written to."""
    return path.exists() and not path.is_file()
