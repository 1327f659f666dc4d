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


class Ambiguous(InputError):
    """The rule against guessing.

    A part of a file is reinterpreted or left out only if the file proves that right, or a flag
    says so. Where two readings give different figures, the command stops, shows the line, and
    names the flag for each reading. So a warning only reports what is certainly right.

    >>> doubt = Ambiguous({"--decimal point": "1234", "--decimal comma": "1.234"})
    >>> print(doubt.at("line 2", "1,234"))
    line 2: "1,234" is ambiguous: 1234 with --decimal point, or 1.234 with --decimal comma
    """

    def __init__(self, readings: dict[str, str]) -> None:
        ways = (f"{reading} with {flag}" for flag, reading in readings.items())
        super().__init__("is ambiguous: " + ", or ".join(ways))

    def at(self, location: str, text: str) -> InputError:
        return InputError(f"{location}: {quoted(text)} {self}")


def is_kept(rule: str | None, location: str, text: str, otherwise: str) -> bool:
    """Whether a row that may be something else is data. Only --doubtful-rows, the `rule`, knows."""
    if rule is None:
        readings = {"--doubtful-rows keep": "data", "--doubtful-rows drop": otherwise}
        raise Ambiguous(readings).at(location, text)
    return rule == "keep"


def bad_cell(location: str, column: str, text: str, problem: str) -> InputError:
    return InputError(f"{location}: {quoted(text)} in column {column} {problem}")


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
    """Report what is certain, unless this command has done so already. A doubt is `Ambiguous`."""
    context = click.get_current_context(silent=True)
    given = context.meta.setdefault("warnings", set()) if context else set()
    if message not in given:
        given.add(message)
        say("warning: " + message)


def warn_of_note(file: str, location: str, cells: list[str], more: str = "") -> None:
    text = quoted(" ".join(cells).strip())
    warn(f"{file}, {location} ({text}) is no row of the table, and is left out{more}")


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


@dataclass
class BadLines(Tally):
    """Lines that cannot be read. With --skip-bad-lines they are counted, and else refused."""

    file: str = ""
    fate: str = "left out"
    are_skipped: bool = False

    def refuse(self, error: InputError) -> None:
        if not self.are_skipped:
            raise error
        self.add(error)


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
