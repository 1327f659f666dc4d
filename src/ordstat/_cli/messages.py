"""Refusals and warnings, and how text from the input is shown in them."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import click

LONGEST_QUOTE = 60
LONGEST_LIST = 20
FOR_LOGS = "; if it is a log, pick out its fields with --pattern"
NO_ROWS = "it has no rows of data" + FOR_LOGS


class InputError(ValueError):
    """Input that cannot be used. The message names the thing, the value and the way out."""


class NoData(InputError):
    """A file is empty, or has only a header."""


def bad_cell(place: str, column: str, text: str, problem: str) -> InputError:
    return InputError(f"{place}: {quoted(text)} in column {column} {problem}")


def name_of(path: str) -> str:
    return "standard input" if path == "-" else click.format_filename(path)


@contextmanager
def blaming(name: str) -> Iterator[None]:
    """Put the file's name before every refusal."""
    try:
        yield
    except InputError as error:
        has_place = str(error).startswith(("line ", "row ", "record ", "item ", "sheet "))
        raise InputError(f"{name}{', ' if has_place else ': '}{error}") from None


def say(message: str) -> None:
    """Print one line on standard error."""
    click.echo("ordstat: " + printable(message), err=True)


def warn(message: str) -> None:
    """Give a warning, unless this command has given it already."""
    context = click.get_current_context(silent=True)
    given = context.meta.setdefault("warnings", set()) if context else set()
    if message not in given:
        given.add(message)
        say("warning: " + message)


def warn_of_total(file: str, place: str, sign: str) -> None:
    warn(f"{file}, {place} ({sign}) looks like a total, but is counted as a row of data")


def warn_of_note(file: str, place: str, cells: list[str], more: str = "") -> None:
    text = quoted(" ".join(cells).strip())
    warn(f"{file}, {place} ({text}) is taken for a total or a note, and left out{more}")


@dataclass
class Tally:
    """Lines that share a fate. The first is named, and the others are counted."""

    file: str
    fate: str
    is_live: bool = False  # so that the first is named at once
    count: int = 0
    first: str = ""

    def add(self, problem: object) -> None:
        self.count, self.first = self.count + 1, self.first or str(problem)
        if self.is_live and self.count == 1:
            warn(f"{self.file}, {problem}; such lines are {self.fate}, and counted at the end")

    def refuse_all(self) -> None:
        """For when these lines, which do not match, are all there are."""
        if self.count:
            raise InputError(f"{self.first}, nor does any other")

    def report(self) -> None:
        if self.count:
            warn(f"{self.file}: {counted(self.count, 'line')} {self.fate}, first {self.first}")


def printable(text: str) -> str:
    """Spell out control characters, so that a terminal shows them and does not obey them."""
    return "".join(c if c.isprintable() or c == "\xa0" else ascii(c)[1:-1] for c in text)


def quoted(text: str) -> str:
    return f'"{text}"' if len(text) <= LONGEST_QUOTE else f'"{text[:LONGEST_QUOTE]}..."'


def listed(texts: list[str]) -> str:
    more = len(texts) - LONGEST_LIST
    return ", ".join(map(quoted, texts[:LONGEST_LIST])) + (f" and {more} more" if more > 0 else "")


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}" + ("" if count == 1 else "s")
