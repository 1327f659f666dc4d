"""Refusals and warnings, and how text from the input is shown in them."""

import click

LONGEST_QUOTE = 60
LONGEST_LIST = 20


class InputError(ValueError):
    """Input that cannot be used. The message names the thing, the value and the way out."""


def bad_cell(place: str, column: str, text: str, problem: str) -> InputError:
    return InputError(f"{place}: {quoted(text)} in column {column} {problem}")


def say(message: str) -> None:
    """Print one line on standard error."""
    click.echo("ordstat: " + printable(message), err=True)


def warn(message: str) -> None:
    say("warning: " + message)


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
