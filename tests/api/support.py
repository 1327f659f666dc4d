"""Which statistic works on which span, found by trying each: `python -m tests.api.support`.

It rewrites the table in docs/api.md.
"""

import re
from pathlib import Path

import dask.array as da
import numpy as np

import ordstat

PAGE = Path(__file__).parents[2] / "docs" / "api.md"
TABLE = re.compile(r"(?<=support`\. -->\n).*?(?=<!-- End of the table)", re.S)

X = np.array([3.0, 1.0, 4.0, 1.0])
LAZY, GROUPS, WEIGHTS = da.from_array(X, 2), [0, 1, 0, 1], [1, 2, 1, 3]
ARGUMENTS = {
    "kth": 0,
    "argkth": 0,
    "quantile": 0.3,
    "argquantile": 0.3,
    "count_below": 2,
    "share_below": 2,
    **dict.fromkeys(["largest", "smallest", "arglargest", "argsmallest", "qcut"], 2),
    "winsorize": 0.1,
    "sum_smallest": 1,
    "sum_largest": 1,
    "trimmed_mean": 0.1,
    "agg": ["count", "p50"],
}


def stream():
    fed = ordstat.Stream(3)
    fed.extend(X)
    return fed


def windows(values=X, **options):
    return [
        ordstat.rolling(values, 2, **options),
        ordstat.rolling(values, 2, by=range(4), **options),
    ]


def buckets(values=X, **options):
    return [
        ordstat.grouped(values, GROUPS, **options),
        ordstat.grouped(values, GROUPS, per_row=True, **options),
        ordstat.resample(values, 2, **options),
        ordstat.along(values, **options),
    ]


def overlapping(**options):
    return [
        ordstat.grouped(X, GROUPS, window=2, **options),
        ordstat.resample(X, 2, window=3, **options),
    ]


def ranges(**options):
    index = ordstat.Index(X, by=range(4), **options)
    return [ordstat.ranges(X, [0], [3], **options), index[1:], index.between([0], [3])]


KINDS = {
    "windows and `local`, also on Dask; `Stream`": [
        *windows(),
        ordstat.expanding(X),
        *windows(LAZY),
        *(ordstat.local(each.reshape(2, 2), 3) for each in (X, LAZY)),
        stream(),
    ],
    "buckets, also on Dask": [*buckets(), *buckets(LAZY)],
    "buckets with a `window`": overlapping(),
    "ranges; `Index`, `MutableIndex`": [*ranges(), ordstat.MutableIndex(X)[1:]],
    "ranges on Dask": [ordstat.ranges(LAZY, [0], [3])],
}
MAKERS = (windows, buckets, overlapping, ranges)
WEIGHTED = [pair for make in MAKERS for pair in zip(make(), make(weights=WEIGHTS), strict=True)]


def statistics():
    names = {*dir(ordstat.Windows), *dir(ordstat.Buckets)} - {"labels"}
    return sorted(name for name in names if not name.startswith("_"))


def works(spans, name):
    if not hasattr(spans, name):
        return False
    try:
        getattr(spans, name)(*[ARGUMENTS[name]] if name in ARGUMENTS else [])
    except ValueError as refusal:
        if name not in str(refusal):
            raise
        return False
    return True


def table():
    """Statistics that work on the same spans share a row."""
    rows = {}
    for name in statistics():
        verdicts = [{works(spans, name) for spans in kind} for kind in KINDS.values()]
        verdicts.append({works(spans, name) for plain, spans in WEIGHTED if works(plain, name)})
        assert all(len(each) == 1 for each in verdicts), f"spans of one kind disagree on {name}"
        cells = tuple("yes" if each.pop() else "no" for each in verdicts)
        rows.setdefault(cells, []).append(f"`{name}`")
    body = [(", ".join(names), *cells) for cells, names in sorted(rows.items(), reverse=True)]
    lines = [
        f"| {' | '.join(cells)} |\n"
        for cells in [("statistic", *KINDS, "those with weights"), *body]
    ]
    return "\n" + lines[0] + "|---" * (len(KINDS) + 2) + "|\n" + "".join(lines[1:]) + "\n"


if __name__ == "__main__":
    PAGE.write_text(TABLE.sub(table(), PAGE.read_text("utf-8")), "utf-8")
