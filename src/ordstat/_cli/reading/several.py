"""Several files, or folders of them, as the parts of one table."""

import re
from collections.abc import Callable, Sequence
from pathlib import Path

from ordstat._cli.messages import InputError, NoData, counted, warn
from ordstat._cli.reading.source import blaming, name_of


def files_in(paths: Sequence[str]) -> list[str]:
    """Each file once. A folder gives those below it by name, with part-2 before part-10."""
    files: dict[Path, str] = {}
    for path in paths or ["-"]:
        found = [path]
        if path != "-" and Path(path).is_dir():
            below = (file.relative_to(path) for file in Path(path).rglob("*") if file.is_file())
            shown = (
                f for f in below if not any(part.startswith((".", "_", "~$")) for part in f.parts)
            )
            found = sorted((str(path / file) for file in shown), key=in_natural_order)
            if not found:
                raise InputError(f"{name_of(path)}: the folder has no files")
        for file in found:
            files.setdefault(Path(file).resolve(), file)
    return list(files.values())


def in_natural_order(text: str) -> list[str | tuple[int, str]]:
    """A key for sorting that takes runs of digits for numbers."""
    parts = re.split("([0-9]+)", text)
    return [(len(p.lstrip("0")), p.lstrip("0")) if i % 2 else p for i, p in enumerate(parts)]


def each_file(paths: Sequence[str], read: Callable[[str], None]) -> None:
    """One that is empty, as a log is after its rotation, is passed over if any other is not."""
    files, empty = files_in(paths), 0
    for path in files:
        with blaming(name_of(path)):
            try:
                read(path)
            except NoData as error:
                if (empty := empty + 1) == len(files):
                    raise
                warn(f"{name_of(path)} is left out: {error}")


def name_of_all(paths: Sequence[str]) -> str:
    return name_of(paths[0]) + (
        f" and {counted(len(paths) - 1, 'other file')}" if paths[1:] else ""
    )
