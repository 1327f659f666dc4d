"""Several files, or folders of them, as the parts of one table."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from ordstat._cli.messages import InputError, NoData, blaming, counted, name_of, warn
from ordstat._cli.reading.columns import Choice
from ordstat._cli.reading.names import simplified
from ordstat._cli.settings import Settings


class Files:
    """The first says which columns are meant. From then on, the `settings` name them."""

    def __init__(self, paths: Sequence[str], settings: Settings) -> None:
        self.settings = settings
        self._first: tuple[str, str] | None = None  # its name, and its time column
        others = f" and {counted(len(paths) - 1, 'other file')}" if paths[1:] else ""
        self.name = name_of(paths[0]) + others
        once: dict[Path, str] = {}
        for file in (file for path in paths for file in _files_in(path)):
            once.setdefault(Path(file).resolve(), file)
        self._paths = list(once.values())

    def each(self, read: Callable[[str], None]) -> None:
        """One that is empty, as a log is after its rotation, is left out unless all are."""
        empty = 0
        for path in self._paths:
            with blaming(name_of(path)):
                try:
                    read(path)
                except NoData as error:
                    if (empty := empty + 1) == len(self._paths):
                        raise
                    warn(f"{name_of(path)} is left out: {error}")

    def agree(self, choice: Choice, titles: list[str], file: str) -> None:
        """Hold a file's `choice` to that of the first."""
        choice.warn_of_other_times(file)
        own = ",".join(titles[i] for i in choice.time.columns) if choice.time else "missing"
        first_file, first = self._first = self._first or (file, own)
        if simplified(first) != simplified(own):
            problem = f"its time column is {own}, and that of {first_file} is {first}"
            raise InputError(f"{problem}; see --by and --no-time")
        if first_file == file:
            values, groups = (tuple(titles[i] for i in c) for c in (choice.values, choice.groups))
            weights = next((titles[i] for i in choice.weights), None)
            self.settings = replace(self.settings, columns=values, groups=groups, weights=weights)


def _files_in(path: str) -> list[str]:
    if path == "-" or not Path(path).is_dir():
        return [path]
    below = (file.relative_to(path) for file in Path(path).rglob("*") if file.is_file())
    shown = [f for f in below if not any(part.startswith((".", "_", "~$")) for part in f.parts)]
    if not shown:
        raise InputError(f"{name_of(path)}: the folder has no files")
    return sorted((str(path / file) for file in shown), key=in_natural_order)


def in_natural_order(text: str) -> list[str | tuple[int, str]]:
    """A key for sorting that puts part-2 before part-10."""
    parts = re.split("([0-9]+)", text)
    return [(len(p.lstrip("0")), p.lstrip("0")) if i % 2 else p for i, p in enumerate(parts)]
