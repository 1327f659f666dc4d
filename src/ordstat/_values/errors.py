"""The warning, and errors that know their arguments, so that the command can name its flags."""

from __future__ import annotations

import inspect
import warnings
from typing import TypeVar

Error = TypeVar("Error", bound=Exception)


def about(error: Error, *arguments: str) -> Error:
    """Note on an error the arguments that its message names. Its type stays the built-in one."""
    vars(error)["arguments"] = arguments
    return error


def arguments_of(error: Exception) -> tuple[str, ...]:
    """The arguments that `about` noted, if any."""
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
