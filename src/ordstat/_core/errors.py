"""Errors that several modules raise, and the warning.

An error can remember the arguments that it names, so that the command can spell them as flags.
"""

from __future__ import annotations

import inspect
import warnings
from typing import TypeVar

Error = TypeVar("Error", bound=Exception)


def bad_value(message: str, *arguments: str) -> ValueError:
    """A plain ValueError that remembers which arguments its message names."""
    return note_arguments(ValueError(message), arguments)


def bad_type(message: str, *arguments: str) -> TypeError:
    """A plain TypeError that remembers which arguments its message names."""
    return note_arguments(TypeError(message), arguments)


def note_arguments(error: Error, arguments: tuple[str, ...]) -> Error:
    """Makes an error remember these arguments."""
    vars(error)["arguments"] = arguments
    return error


def arguments_of(error: Exception) -> tuple[str, ...]:
    """The arguments that an error from `bad_value` or `bad_type` names."""
    return tuple(vars(error).get("arguments", ()))


class AmbiguityWarning(UserWarning):
    """A call gets the right answers, but in a shape that is seldom the one that was meant."""

    __module__ = "ordstat"


def warn_of(message: str) -> None:
    """Give an `AmbiguityWarning` at the line that called into the library."""
    frame, level = inspect.currentframe(), 1
    while frame and str(frame.f_globals.get("__name__")).partition(".")[0] == "ordstat":
        frame, level = frame.f_back, level + 1
    warnings.warn(message, AmbiguityWarning, stacklevel=level)


def unmatched(name: str, of: str, cause: str) -> ValueError:
    """The error for an argument whose labels do not say which entry goes where."""
    return ValueError(
        f"{name} is matched to {of} by label, but {cause}: give it the same labels, or pass it "
        "with .to_numpy() if it is to be matched by position"
    )


def one_for_each_row(name: str) -> ValueError:
    """The error for an argument of buckets that belongs to the rows."""
    return ValueError(
        f"{name} has an entry for each row, and each bucket takes one: give it by the buckets' "
        "keys, as their answers have them, or ask `grouped` for per_row=True"
    )


def refuse_periods(name: str) -> TypeError:
    """The error for pandas' periods in another library's column, which holds only their numbers."""
    return TypeError(
        f"{name} holds pandas' periods, which only pandas can read: convert them to times there "
        "first, with .dt.to_timestamp()"
    )


def refuse_frame(name: str) -> TypeError:
    """The error for a frame that is given where one column belongs."""
    return TypeError(f"{name} must be one column, not a whole frame")
