"""JSON records as rows of text, so that their numbers stay exact."""

import json
import re
from collections.abc import Iterable, Iterator
from typing import Any

from ordstat._cli.messages import InputError, quoted
from ordstat._cli.reading.numbers import TYPED

_START = re.compile(
    r"""\s*+(?:(?://|#|```).*+\s++)*+(?:\{|\[\s*+(?:[{\]"]|null|[-0-9.e+]++\s*+[,\]]))"""
)
_SAMPLE = 40
_NOT_A_RECORD = re.compile(r"\s*(?://|#|```|$)")
_DECODER = json.JSONDecoder(
    parse_int=str,
    parse_float=lambda text: text if "e" in text.lower() else text + TYPED,
    parse_constant=str,
)


def looks_like_json(start: str) -> bool:
    return bool(_START.match(start))


def parse_records(text: str, line: int) -> list[dict[str, str]]:
    """The record on one line, or the records of one array. Nested keys are joined by dots.

    Of a key that repeats, the last value counts, as in JavaScript, jq and pandas.

    >>> parse_records('{"at": {"ms": 9007199254740993}, "ok": true}', 1)
    [{'at.ms': '9007199254740993', 'ok': 'true'}]
    """
    if "\n" not in text and _NOT_A_RECORD.match(text):
        return []
    try:
        value = _DECODER.decode(text.rstrip().removesuffix(","))
        records = [_flat(item, "") for item in (value if isinstance(value, list) else [value])]
    except json.JSONDecodeError as error:
        found = quoted(text.split("\n")[error.lineno - 1].strip())
        location = f"line {line + error.lineno - 1}"
        raise InputError(f"{location}: {found} is not JSON ({error.msg})") from None
    except RecursionError:
        raise InputError(f"line {line}: the JSON is nested too deeply") from None
    if "\\u" in text:  # cutting a text short can leave half of a surrogate pair
        return [{_whole(key): _whole(cell) for key, cell in row.items()} for row in records]
    return records


def record_rows(lines: Iterable[tuple[int, str]], titles: dict[int, str]) -> Iterator[Any]:
    """Each record after the number of its line, with the cells under some titles by position."""
    for number, text in lines:
        for record in parse_records(text, number):
            yield number, {column: record.get(title, "") for column, title in titles.items()}


def samples_of(records: Iterable[dict[str, str]]) -> dict[str, list[str]]:
    """Every key, with its first cells that are not empty."""
    samples: dict[str, list[str]] = {}
    for key, cell in (pair for record in records for pair in record.items()):
        if len(samples.setdefault(key, [])) < _SAMPLE and cell:
            samples[key].append(cell.removesuffix(TYPED))
    return samples or {"value": []}


def _flat(value: object, name: str) -> dict[str, str]:
    if not isinstance(value, dict):
        text = "" if value is None else json.dumps(value).replace(TYPED, "")
        return {name or "value": value if isinstance(value, str) else text}
    cells: dict[str, str] = {}
    for key, item in value.items():
        inner = f"{name}.{key}" if name else key
        cells.update({inner: item} if isinstance(item, str) else _flat(item, inner))
    return cells


def _whole(text: str) -> str:
    return text.encode(errors="replace").decode()
