"""Each function of `ordstat.compat` against its original."""

from collections.abc import Callable, Iterator
from functools import partial
from types import ModuleType
from typing import Any

import bottleneck
import numpy as np
from scipy import ndimage, signal, stats

from benchmarks import data
from benchmarks.measure import NS_A_VALUE, OURS, Scale, agree, naming, race
from benchmarks.results import Result, Section
from benchmarks.sections.windows import ROUNDING
from ordstat import compat
from ordstat.compat import bottleneck as our_bottleneck

Ask = Callable[[ModuleType, data.Array, int], Any]
"""From a library, an array and an axis to the answers."""

TOTAL = 200_000
ARRAYS = [
    ("1,000 float64", (1_000,), 0, "float64"),
    ("1,000 int64", (1_000,), 0, "int64"),
    ("1,000 with gaps", (1_000,), 0, "gaps"),
    ("100 rows of 10", (100, 10), 1, "float64"),
    ("200,000 float32", (TOTAL,), 0, "float32"),
    ("400 columns of 500", (500, 400), 0, "float64"),
]
LIBRARIES = {
    bottleneck: "Bottleneck",
    ndimage: "SciPy",
    signal: "SciPy",
    stats: "SciPy",
    np: "NumPy",
}


def _moving(name: str, width: int) -> Ask:
    return lambda library, a, axis: getattr(library, name)(a, width, width // 2, axis)


def _filter(name: str, width: int, *first: float) -> Ask:
    return lambda library, a, axis: getattr(library, name)(a, *first, width, axes=(axis,))


def _medfilt(library: ModuleType, a: data.Array, axis: int) -> Any:
    return library.medfilt(a, [5 if each == axis else 1 for each in range(a.ndim)])


def _weighted(library: ModuleType, a: data.Array, axis: int) -> Any:
    weights = np.full(a.shape, 2)
    return library.nanquantile(a, 0.3, axis, method="inverted_cdf", weights=weights)


# The name of each call, its original, its width, and how to make it.
CALLS: list[tuple[str, ModuleType, int, Ask]] = [
    *(
        (name, bottleneck, width, _moving(name, width))
        for name in ("move_median", "move_min", "move_argmax", "move_rank")
        for width in (5, 300)
    ),
    ("median_filter", ndimage, 5, _filter("median_filter", 5)),
    ("percentile_filter", ndimage, 101, _filter("percentile_filter", 101, 10)),
    ("rank_filter of 0", ndimage, 5, _filter("rank_filter", 5, 0)),
    ("medfilt", signal, 5, _medfilt),
    ("nanmedian", np, 0, lambda library, a, axis: library.nanmedian(a, axis)),
    ("nanquantile", np, 0, lambda library, a, axis: library.nanquantile(a, 0.3, axis)),
    ("101 percentiles", np, 0, lambda library, a, axis: library.nanpercentile(a, range(101), axis)),
    ("nanquantile with weights", np, 0, _weighted),
]

# The same for statistics of whole series, which are timed on arrays of their own.
WHOLE_CALLS: list[tuple[str, ModuleType, Ask]] = [
    ("median", np, lambda library, a, axis: library.median(a, axis)),
    ("3 percentiles", np, lambda library, a, axis: library.percentile(a, [5, 50, 95], axis)),
    ("Bottleneck's nanmedian", bottleneck, lambda library, a, axis: library.nanmedian(a, axis)),
    ("rankdata", stats, lambda library, a, axis: library.rankdata(a, axis=axis)),
    ("median_abs_deviation", stats, lambda library, a, axis: library.median_abs_deviation(a, axis)),
    ("iqr", stats, lambda library, a, axis: library.iqr(a, axis)),
    ("trim_mean", stats, lambda library, a, axis: library.trim_mean(a, 0.1, axis)),
]
WHOLE_ARRAYS = [
    ("100 float64", (100,), 0, "float64"),
    ("3,000 float32", (3_000,), 0, "float32"),
    ("10,000 with ties", (10_000,), 0, "ties"),
    ("100,001 int64", (100_001,), 0, "int64"),
    ("400 columns of 500", (500, 400), 0, "float64"),
    ("a stack of 5 images of 40,000", (5, 40_000), 0, "float32"),
]
BLANK_SERIES = 500_000


def _draw(count: int, shape: tuple[int, ...], kind: str) -> data.Array:
    rng = np.random.default_rng(count)
    values = rng.normal(0, 1e4, (count, *shape))
    if kind == "ties":
        return np.round(values / 5e3)
    if kind == "gaps":
        return np.where(rng.random(values.shape) < 0.05, np.nan, values)
    return values.astype(kind)


def _on_each(ask: Ask, library: ModuleType, arrays: list[data.Array], axis: int) -> Any:
    for each in arrays[1:]:
        ask(library, each, axis)
    return np.atleast_1d(ask(library, arrays[0], axis))


def _race(
    case: str, scale: Scale, ask: Ask, original: ModuleType, arrays: list[data.Array], axis: int
) -> Result:
    ours = our_bottleneck if original is bottleneck else compat
    calls = {
        OURS: partial(_on_each, ask, ours, arrays, axis),
        LIBRARIES[original]: partial(_on_each, ask, original, arrays, axis),
    }
    # Bottleneck's ranks of integers are rounded twice.
    check = partial(agree, tolerance=ROUNDING if case.startswith("move_rank") else 0)
    if case.startswith(("iqr", "trim_mean")):  # SciPy rounds at more steps
        check = partial(agree, tolerance=1e4 * 100 * np.finfo(np.result_type(arrays[0], 1.0)).eps)
    elif "all NaN" in case:
        check = partial(agree, may_be_empty=True)
    with naming(case):
        times = race(calls, check, rounds=scale.rounds, per=len(arrays) * arrays[0].size)
    return Result.of(case, NS_A_VALUE, times)


def _drop_ins(scale: Scale) -> Iterator[Result]:
    for label, full, axis, kind in ARRAYS:
        shape = (*full[:-1], scale.size(full[-1])) if np.prod(full) == TOTAL else full
        count = max(1, scale.size(TOTAL // 2) // int(np.prod(shape)))
        arrays = list(_draw(count, shape, kind))
        for name, original, width, ask in CALLS:
            has_no_answer = kind == "gaps" and LIBRARIES[original] == "SciPy"
            if width <= shape[axis] and not has_no_answer:
                case = f"{name}, w = {width}, {label}" if width else f"{name}, {label}"
                some = arrays[:5] if original is np and len(shape) > 1 else arrays
                yield _race(case, scale, ask, original, some, axis)
        if shape[axis] <= 1_000 and np.prod(full) < TOTAL and kind != "gaps":
            case = f"move_min, w = 5, {label}, the same array again and again"
            yield _race(case, scale, _moving("move_min", 5), bottleneck, arrays[:1] * count, axis)
    yield from _whole_series(scale)


def _whole_series(scale: Scale) -> Iterator[Result]:
    for label, full, axis, kind in WHOLE_ARRAYS:
        shape = (*full[:-1], max(100, scale.size(full[-1])))
        count = min(100, max(1, scale.size(TOTAL) // int(np.prod(shape))))
        arrays = list(_draw(count, shape, kind))
        for name, original, ask in WHOLE_CALLS:
            yield _race(f"{name}, {label}", scale, ask, original, arrays, axis)
    name, original, ask = WHOLE_CALLS[2]
    blank = np.full((scale.size(BLANK_SERIES), 5), np.nan)
    yield _race(f"{name}, {BLANK_SERIES:,} series of 5, all NaN", scale, ask, original, [blank], 1)


DROP_INS = Section(
    "drop-ins",
    "Drop-ins",
    "`ordstat.compat` against the functions that it replaces, on noise and on one thread. Small "
    "arrays come one after another, all of one shape. Where one array is repeated instead, the "
    "processor learns Bottleneck's branches by heart, which makes it about twice as quick.",
    _drop_ins,
)
