import numpy as np
import polars as pl
import pytest

import ordstat
from ordstat._core.column import Column
from ordstat._engines import grouping, native
from ordstat._spans.row_order import order_rows
from tests import awkward, reference
from tests.api.checks import check, check_all, same
from tests.awkward import seeded

CODES = seeded("codes").integers(0, 700, 5000)
LABELS = {
    "dense": CODES,
    "with unused numbers": CODES * 3 - 1000,
    "far apart": CODES * 2**50 - 2**59,
    "unsigned": CODES.astype(np.uint64) + np.uint64(2**63),
    "narrow": (CODES % 256).astype(np.uint8),
    "floats, with both zeros": np.where(CODES < 50, CODES % 2 * -2.0 + 1, 1) * (CODES // 50) / 7,
    "floats, with NaN": np.where(CODES % 9, CODES / 7, np.nan),
    "times, with NaT": np.where(CODES % 9, CODES * 10**12, -(2**63)).view("M8[ns]"),
    "byte-swapped": (CODES * 2**40).astype(">i8"),
    "all missing": np.full(5000, np.nan),
}


@pytest.mark.parametrize("labels", LABELS.values(), ids=LABELS)
def test_groups_come_in_the_order_of_their_labels_and_keep_that_of_their_rows(labels):
    order = order_rows(len(labels), None, Column(labels))
    present = labels[labels == labels]
    assert np.array_equal(order.positions, np.argsort(labels, kind="stable"))
    assert np.array_equal(order.indices[order.positions], np.arange(len(labels)))
    sizes = np.unique(present, return_counts=True)[1] if len(present) else [0]
    assert np.array_equal(np.diff(order.offsets), sizes)


@pytest.mark.parametrize("dtype", ["S1", "S3", "S8", "S9", "U2", "U5", "U40"])
def test_text_of_any_width_is_numbered_by_first_appearance(dtype):
    size = np.dtype(dtype).itemsize // (4 if dtype[0] == "U" else 1)
    words = np.array([str(code).rjust(size, "x")[-size:] for code in CODES], dtype)[::2]
    numbers, firsts = grouping.numbered(words)
    assert words[firsts].tolist() == list(dict.fromkeys(words.tolist()))
    assert np.array_equal(words[firsts][numbers], words)


def test_polars_text_is_told_apart_even_if_its_hashes_are_equal(monkeypatch):
    values, words = (
        pl.Series(CODES * 1.0),
        pl.Series([f"site {c % 9}" if c % 50 else None for c in CODES]),
    )
    wanted = ordstat.rolling(
        values, 3, groups=np.ma.array(CODES % 9, mask=CODES % 50 == 0)
    ).median()
    own = words.cast(pl.Categorical(pl.Categories.random()))
    for labels in words, own:
        assert ordstat.rolling(values, 3, groups=labels).median().equals(wanted)
    monkeypatch.setattr(pl.Series, "hash", lambda self: pl.Series(np.arange(len(self)) * 0))
    assert ordstat.rolling(values, 3, groups=words).median().equals(wanted)


def test_a_second_statistic_does_not_order_the_groups_again(monkeypatch):
    windows = ordstat.rolling(CODES * 1.0, 2, groups=CODES % 50, min_count=1)
    first = windows.median(), windows.mad()
    for name in "count_groups", "deal", "number_items", "order":
        monkeypatch.delattr(native.kernels, name)
    same(windows.quantile(0.5), first[0])
    same(windows.iqr(), first[1])


@pytest.mark.parametrize("window", [1, 4, (2, 3), (5, -2), (-1, 3), 500], ids=str)
@pytest.mark.parametrize("arrange", [np.array, np.sort], ids=["interleaved", "in runs"])
def test_groups_that_are_spaced_apart_match_the_reference(every_path, window, arrange):
    rng = seeded("spaced", window, every_path)
    values, groups = awkward.array(rng, (2, 50)), arrange(rng.integers(0, 3, 50))
    options = {"groups": groups, "min_count": int(rng.integers(0, 2))}
    check_all(rng, *(x.rolling(values, window, **options) for x in (ordstat, reference)))


def test_a_sum_across_two_groups_cannot_overflow():
    values, groups = np.array([2**62, 0, 0, 2**62] * 2), np.array([0, 0, 0, 0, 1, 1, 1, 1])
    spans = (
        x.rolling(values, 3, center=True, groups=groups, min_count=1) for x in (ordstat, reference)
    )
    check(*spans, "sum_largest", 2)
