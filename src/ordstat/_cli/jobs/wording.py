"""What the library refuses, in the command's words."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from ordstat._cli.messages import InputError
from ordstat._core.errors import arguments_of

_FLAGS = {
    name: "--" + name.replace("_", "-")
    for name in [
        "by", "center", "closed", "cval", "duplicates", "edges", "empty", "every", "label",
        "method", "min_count", "min_mad", "nan_policy", "origin", "step", "threads", "until",
        "weights", "window",
    ]
} | {"n_sigmas": "--sigmas", "groups": "--group"}  # fmt: skip
_NAME = "|".join(_FLAGS)
_PHRASES = {
    r"=True\b": "",
    r"=\('?([^(),']*)'?, '?([^(),']*)'?\)": r" \1,\2",
    r"(--[a-z-]+)=(?:'([^']*)')?": r"\1 \2",
    r"before,after": "BEFORE,AFTER",
    r"give text such as '6h', or a timedelta": "give a duration such as 6h",
    r"(values of type )?datetime64\[\w+\]( values)?": "times",
    r"(values of type )?timedelta64\[\w+\]( values)?": "durations",
    r"(values of type )?\bu?(int|float)[0-9]+\b( values)?": "numbers",
    r"^value=": "the limit ",
    r" at position [0-9]+": "",
    r"^kth\b": "a k-th value",
    r"^trimmed_mean\b": "a trimmed mean",
    r"with weights, which serve .*": "with --weights, which serve count, min, max, median, mean, "
    "sum, iqr, mad, percentiles and shares",
    r"for others use ": "for others use --method ",
}


@contextmanager
def in_flags() -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except (ValueError, TypeError, IndexError) as error:
        raise InputError(with_flags(error)) from None


def with_flags(error: Exception) -> str:
    """
    >>> with_flags(ValueError("center=True cannot go with window=(2, '1h')"))
    '--center cannot go with --window 2,1h'
    """
    message = re.sub(
        rf"`({_NAME})`|(?<![\w-])({_NAME})(?==)", lambda m: _FLAGS[m[1] or m[2]], str(error)
    )
    for name in _FLAGS.keys() & arguments_of(error):
        if _FLAGS[name] not in message:
            message = re.sub(rf"\b{name}\b", _FLAGS[name], message, count=1)
    for pattern, words in _PHRASES.items():
        message = re.sub(pattern, words, message)
    return message
