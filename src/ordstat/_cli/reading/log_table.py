"""A block of a log, cut up by Polars where that gives the same cells as ``Log.records``."""

from collections.abc import Callable

import polars as pl

from ordstat._cli.reading.log_formats import KEY, LTSV_LINE, QUOTED, Log, Logfmt, Ltsv
from ordstat._cli.reading.prefixes import TIME, parts_of
from ordstat._cli.reading.records import NO_RECORD

_LINE = pl.first().str
_WORD = rf'(?:[^ \t"=]|{QUOTED})+'
_PAIR = rf"""{KEY}=(?:{QUOTED}|[^ \t"'][^ \t"]*)?"""
_PREFIX = rf"^(?:{_WORD}[ \t]+)*"
_LOGFMT_LINE = rf"{_PREFIX}{_PAIR}(?:[ \t]+(?:{_PAIR}|{_WORD}))*[ \t]*$"


def read_block(
    log: Log,
    titles: dict[int, str],
    block: bytes,
    lines: range,
    read_json: Callable[..., pl.DataFrame | None],
) -> pl.DataFrame | None:
    text = pl.Series([block[:-1]]).cast(pl.String).str.split("\n").explode().to_frame()
    parts = {title: name for name, title in log.prefixes.titles.items()}
    prefixed = {i: parts[title] for i, title in titles.items() if title in parts}
    if isinstance(log, Ltsv):
        prefixed = {}
    own = {i: title for i, title in titles.items() if i not in prefixed}
    # A record's own key would take the place of a part of the prefix.
    keys = (rf'(?:^|[ \t"]){pl.escape_regex(titles[i])}(?:=|"\s*:)' for i in prefixed)
    if _any(text, [_LINE.contains(pattern) for pattern in (NO_RECORD.pattern, *keys)]):
        return None
    if isinstance(log, Ltsv):
        cells = _ltsv(text, own)
    elif isinstance(log, Logfmt):
        cells = _logfmt(text, own, log.bare_keys & {*titles.values()})
        prefix = _LINE.extract(_PREFIX, 0)
    else:
        halves = _LINE.splitn("{", 2).struct
        objects = text.select(("{" + halves[1]).fill_null("?").str.join("\n").cast(pl.Binary))
        cells = read_json(titles=own, block=objects.item() + b"\n") if own else None
        prefix = halves[0]
    if cells is None:
        return None
    if prefixed:
        cells = (
            cells.hstack(_parts(text.select(prefix), prefixed))
            if cells.width
            else _parts(text.select(prefix), prefixed)
        )
    return cells.drop("line", strict=False).with_row_index("line", lines.start)


def _ltsv(text: pl.DataFrame, titles: dict[int, str]) -> pl.DataFrame | None:
    labels = {str(i): rf"(?:^|\t){pl.escape_regex(title)}:" for i, title in titles.items()}
    repeats = [_LINE.contains(rf"{label}.*{label}") for label in labels.values()]
    if _any(text, [~_LINE.contains(LTSV_LINE.pattern), *repeats]):
        return None
    cells = {name: _LINE.extract(rf"{label}([^\t]*)") for name, label in labels.items()}
    return text.select(**cells).fill_null("")


def _logfmt(text: pl.DataFrame, titles: dict[int, str], bare: set[str]) -> pl.DataFrame | None:
    keys = {str(i): rf"(?:^|[ \t]){pl.escape_regex(title)}=" for i, title in titles.items()}
    irregular = [rf"(?:^|[ \t]){pl.escape_regex(key)}(?:[ \t]|$)" for key in bare]
    for key in keys.values():
        irregular += [
            rf"{key}.*{key}",
            rf'^(?:[^"]|{QUOTED})*"(?:[^"\\]|\\.)*\\?{key}',  # it is inside a quoted text
            rf'{key}"[^"]*\\',  # its value has an escape
            rf"{key}[-0-9][^ \t]*[ \t]+{_WORD}(?:[ \t]|$)",  # its value may go on, with a unit
        ]
    if _any(text, [~_LINE.contains(_LOGFMT_LINE), *map(_LINE.contains, irregular)]):
        return None
    values = {name: _LINE.extract(rf'{key}("[^"]*"|[^ \t]*)') for name, key in keys.items()}
    bare_values = pl.all().str.strip_chars_end(",;").str.strip_chars('"').fill_null("")
    return text.select(**values).select(bare_values)


def _parts(prefixes: pl.DataFrame, names: dict[int, str]) -> pl.DataFrame:
    """Without their times, few prefixes differ."""
    cells = {str(i): _LINE.extract(TIME.pattern, 0) for i, name in names.items() if name == "time"}
    if len(cells) < len(names):
        untimed = prefixes.select(_LINE.replace(TIME.pattern, "")).to_series()
        distinct = untimed.unique()
        parts = list(map(parts_of, distinct))
        for i, name in names.items():
            found = pl.Series([each.get(name, "") for each in parts])
            cells.setdefault(str(i), pl.lit(untimed.replace_strict(distinct, found)))
    return prefixes.select(**cells).fill_null("")


def _any(text: pl.DataFrame, tests: list[pl.Expr]) -> bool:
    return bool(text.select(pl.any_horizontal(tests).any()).item())
