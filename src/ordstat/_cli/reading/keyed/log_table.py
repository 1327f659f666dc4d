"""A block of a log, cut up by Polars where that gives the same cells as ``Log.records``."""

from collections.abc import Callable

import polars as pl

from ordstat._cli.reading.keyed.log_formats import KEY, LTSV_LINE, QUOTED, Log, Logfmt, Ltsv
from ordstat._cli.reading.keyed.prefixes import TIME, parts_of
from ordstat._cli.reading.keyed.records import NO_RECORD
from ordstat._cli.reading.text.gathering import lines_of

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
    text = lines_of(block)
    parts = {} if isinstance(log, Ltsv) else {t: name for name, t in log.prefixes.titles.items()}
    prefixed = {i: parts[title] for i, title in titles.items() if title in parts}
    own = {i: title for i, title in titles.items() if i not in prefixed}
    # A record's own key would take the place of a part of the prefix.
    keys = (rf'(?:^|[ \t"]){pl.escape_regex(titles[i])}(?:=|"\s*:)' for i in prefixed)
    if not own or _any(text, [_LINE.contains(pattern) for pattern in (NO_RECORD.pattern, *keys)]):
        return None
    if isinstance(log, Ltsv):
        cells = _ltsv(text, own)
    elif isinstance(log, Logfmt):
        cells = _logfmt(text, own, log.bare_keys & {*titles.values()})
        prefix = _LINE.extract(_PREFIX, 0)
    else:
        halves = _LINE.splitn("{", 2).struct
        objects = text.select(("{" + halves[1]).fill_null("?").str.join("\n").cast(pl.Binary))
        cells = read_json(titles=own, block=objects.item() + b"\n")
        prefix = halves[0]
    if cells is None:
        return None
    columns = [
        *cells.drop("line", strict=False),
        *(_parts(text.select(prefix), prefixed) if prefixed else ()),
    ]
    return pl.DataFrame(columns).with_row_index("line", lines.start)


def _ltsv(text: pl.DataFrame, titles: dict[int, str]) -> pl.DataFrame | None:
    labels = {str(i): rf"\t{pl.escape_regex(title)}:" for i, title in titles.items()}
    repeats = [_LINE.contains(rf"{label}.*{label}") for label in labels.values()]
    # A pattern that starts with plain text is found fastest.
    tabbed = text.select("\t" + pl.first())
    if _any(text, [~_LINE.contains(LTSV_LINE.pattern)]) or _any(tabbed, repeats):
        return None
    cells = {name: _LINE.extract(rf"{label}([^\t]*)") for name, label in labels.items()}
    return tabbed.select(**cells).fill_null("")


def _logfmt(text: pl.DataFrame, titles: dict[int, str], bare: set[str]) -> pl.DataFrame | None:
    keys = {str(i): pl.escape_regex(title) + "=" for i, title in titles.items()}
    any_key = f"(?:{'|'.join(keys.values())})"
    irregular = [
        *(rf"[ \t]{pl.escape_regex(key)}(?:[ \t]|$)" for key in bare),
        *(rf" {key}.* {key}" for key in keys.values()),
        rf"\t{any_key}",
        rf'^(?:[^"]|{QUOTED})*"(?:[^"\\]|\\.)*\\? {any_key}',  # it is inside a quoted text
        rf' {any_key}"[^"]*\\',  # its value has an escape
        rf" {any_key}[-0-9][^ \t]*[ \t]+{_WORD}(?:[ \t]|$)",  # its value may go on, with a unit
    ]
    spaced, is_irregular = text.select(" " + pl.first()), _LINE.contains("|".join(irregular))
    if _any(text, [~_LINE.contains(_LOGFMT_LINE)]) or _any(spaced, [is_irregular]):
        return None
    values = {name: _LINE.extract(rf' {key}("[^"]*"|[^ \t]*)') for name, key in keys.items()}
    unquoted = pl.all().str.strip_chars_end(",;").str.strip_chars('"').fill_null("")
    return spaced.select(**values).select(unquoted)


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
