"""Putting a list of statistics to the library's spans, of whatever kind."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, get_args

import numpy as np

from ordstat._cli.messages import InputError
from ordstat._statistics.names import Stat
from ordstat._statistics.quantiles import PickingMethod
from ordstat._values.errors import arguments_of, warning_once

_ARGUMENTS_WITH_FLAGS = {
    "by", "center", "closed", "cval", "duplicates", "edges", "min_count", "n_sigmas", "nan_policy",
    "step", "threads", "window",
}  # fmt: skip


@contextmanager
def in_flags() -> Iterator[None]:
    """Pass on what the library refuses, with its arguments spelled as flags.

    The command gives its own warnings, in place of the library's.
    """
    try:
        with warning_once(None):
            yield
    except InputError:
        raise
    except (ValueError, TypeError, IndexError) as error:
        message = str(error)
        for name in _ARGUMENTS_WITH_FLAGS.intersection(arguments_of(error)):
            spelled = f"`{name}`" if f"`{name}`" in message else name
            message = message.replace(spelled, "--" + name.replace("_", "-"), 1)
        raise InputError(message) from None


def given(**arguments: Any) -> dict[str, Any]:
    """The arguments whose flags were given; the library has the defaults."""
    return {name: value for name, value in arguments.items() if value is not None}


def ask(spans: Any, stats: list[Stat], method: str) -> list[Any]:
    """The answer to each statistic: values, or positions from 0 for ``at:``."""
    return list(spans.agg([stat.name for stat in stats], method).values())


def ask_one(span: Any, stats: list[Stat], method: str) -> list[Any]:
    """The same for a single span, with None where it has no answer."""
    answers = []
    for stat in stats:
        try:
            answer = _ask(span, stat, method)
        except IndexError:  # fewer than k values
            answer = None
        missing = answer is np.ma.masked or answer != answer or (stat.at and answer == -1)
        answers.append(None if missing else answer)
    return answers


def _ask(spans: Any, stat: Stat, method: str) -> Any:
    if stat.method == "quantile":
        if not stat.at:
            return spans.quantile(*stat.arguments, method=method)
        return spans.argquantile(
            *stat.arguments, method=method if method in get_args(PickingMethod) else "lower"
        )
    if stat.name == "at:max":
        return spans.argmax()
    return getattr(spans, "argkth" if stat.at else stat.method)(*stat.arguments)
