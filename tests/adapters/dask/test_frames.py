"""Dask's DataFrame and Series, against the same call in memory."""

from decimal import Decimal
from fractions import Fraction

import dask
import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest

import ordstat
from tests.adapters.dask.frames import BUCKET_CALLS, LOG, ROW_CALLS, assert_same
from tests.adapters.dask.test_lazy_answers import never

LAZY = dd.from_pandas(LOG, 5)


@pytest.fixture(autouse=True)
def in_this_thread():
    with dask.config.set(scheduler="sync"):
        yield


@pytest.mark.parametrize("call", BUCKET_CALLS + ROW_CALLS)
@pytest.mark.parametrize("known", [True, False])
def test_the_answers_are_those_in_memory_and_have_the_declared_types(call, known):
    frame = LAZY if known else LAZY.clear_divisions()
    with dask.config.set(scheduler=never):
        lazy = call(frame)
    assert_same(lazy.compute(), call(LOG))
    assert_same(lazy.compute().iloc[:0], dd.utils.make_meta(lazy), check_index_type=False)


@pytest.mark.parametrize("call", [BUCKET_CALLS[0], BUCKET_CALLS[3], ROW_CALLS[0]])
@pytest.mark.parametrize(
    "rows", [lambda f: f.ms > 99, lambda f: f.t.dt.day > 8, lambda f: f.ms > 0]
)
def test_partitions_may_be_empty_and_labels_of_rows_repeat(call, rows):
    frame = LAZY[rows(LAZY)].reset_index(drop=True)
    assert_same(call(frame).compute(), call(frame.compute()), check_index_type=False)


def test_answers_for_rows_keep_the_divisions_so_they_can_be_assigned():
    lazy = ROW_CALLS[0](LAZY)
    assert lazy.divisions == LAZY.divisions
    assert_same(LAZY.assign(low=lazy).compute(), LOG.assign(low=ROW_CALLS[0](LOG)))
    assert_same(lazy.loc[100:300].compute(), ROW_CALLS[0](LOG).loc[100:300])


def test_an_index_of_times_serves_durations():
    timed = LOG.dropna(subset="t").set_index("t").sort_index()[["endpoint", "ms"]]
    lazy = dd.from_pandas(timed, 4)
    for call in (
        lambda f: ordstat.resample(f.ms, "1d").median(),
        lambda f: ordstat.rolling(f, "1d", groups="endpoint").median(),
    ):
        assert_same(call(lazy).compute(), call(timed))


@pytest.mark.parametrize("call", [BUCKET_CALLS[0], BUCKET_CALLS[1], ROW_CALLS[1]])
def test_parquet_whose_partitions_dask_merges_and_whose_categories_it_does_not_know(call, tmp_path):
    wide = LOG.assign(**{f"unused{i}": 0.0 for i in range(20)}).reset_index(drop=True)
    for i, rows in enumerate(np.array_split(np.arange(len(wide)), 9)):
        part = wide.iloc[rows]
        names = part.endpoint.dropna().unique().astype(str)
        part.astype({"endpoint": pd.CategoricalDtype(names)}).to_parquet(tmp_path / f"{i}.parquet")
    frame = dd.read_parquet(tmp_path)
    expected = frame.compute()
    expected["endpoint"] = expected.endpoint.cat.reorder_categories(["a", "b", "c"])
    assert_same(call(frame).compute(), call(expected))


def test_categories_may_differ_from_partition_to_partition():
    frame = pd.DataFrame({"g": list("ccaabb"), "v": np.arange(6.0)})
    lazy = dd.from_pandas(frame, 3).astype({"g": "category"})
    frame = frame.astype({"g": pd.CategoricalDtype(pd.Index(list("abc"), dtype="string[pyarrow]"))})
    assert_same(ordstat.grouped(lazy, "g").max().compute(), ordstat.grouped(frame, "g").max())
    found = ordstat.rolling(lazy, 2, groups="g").max().compute()
    assert_same(found, ordstat.rolling(frame, 2, groups="g").max(), check_categorical=False)


def test_columns_named_by_numbers_are_keys_in_a_partition_of_any_length():
    frame = pd.DataFrame({0: [1, 1, 2, 2], 1: [5, 6, 5, 5], 2: [1.0, 2, 3, 4]})
    found = ordstat.grouped(dd.from_pandas(frame, 2), [0, 1]).max().compute()
    assert_same(found, ordstat.grouped(frame, [0, 1]).max())


def test_faults_in_the_data_are_raised_on_compute():
    for lazy, cause in [
        (
            ordstat.rolling(LAZY.ms, 2, groups=LAZY.zone, nan_policy="raise").max(),
            "one of the spans",
        ),
        (ordstat.grouped(LAZY.ms, LAZY[LAZY.ms > 3].zone).max(), "other rows than the values"),
        (ordstat.grouped(LAZY, "zone", weights="share")["ms"].quantile(0.1), "must be whole"),
    ]:
        with pytest.raises(ValueError, match=cause):
            lazy.compute()


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: ordstat.rolling(LAZY.ms, 3), "needs groups.*any partition"),
        (lambda: ordstat.resample(LAZY.ms, 3), "needs groups"),
        (lambda: ordstat.along(LAZY.ms), "to_dask_array"),
        (lambda: ordstat.rolling(LAZY, 3, groups="zone", step=2), "step cannot go"),
        (lambda: ordstat.grouped(LAZY, "zone", window=3), "pools rows of other groups"),
        (lambda: ordstat.grouped(LAZY, LOG.zone), "names or Dask series"),
        (lambda: ordstat.grouped(LAZY, "zoen"), "not one of the columns"),
        (lambda: ordstat.grouped(LAZY, "zone").max(), "column 'endpoint' must be"),
        (lambda: ordstat.grouped(LAZY, "zone")["ms"].kth([0, 1]), "k must be one for all"),
        (
            lambda: ordstat.grouped(LAZY.ms, LAZY.zone.repartition(npartitions=2)).max(),
            "partitions",
        ),
        (lambda: ordstat.resample(LAZY, "1h", by="endpoint"), "dask.dataframe.to_datetime"),
    ],
)
def test_what_cannot_be_lazy_is_refused_with_the_reason(call, cause):
    with dask.config.set(scheduler=never), pytest.raises((TypeError, ValueError), match=cause):
        call()


def test_a_part_of_the_index_as_the_key():
    series = pd.Series(np.arange(6.0), pd.date_range("2024", periods=6, freq="30min"))
    lazy = dd.from_pandas(series, 2)
    assert ordstat.grouped(lazy, lazy.index.hour).max().compute().tolist() == [1, 3, 5]


@pytest.fixture(params=["csv", "parquet"])
def files(request, tmp_path):
    """A frame whose index starts again in each file, and of which Dask reads few columns."""
    wide = LOG[["zone", "ms"]].assign(g=np.arange(len(LOG)) % 3, v=np.arange(len(LOG)) * 1.0)
    wide = wide.assign(**{f"unused{i}": 0.0 for i in range(20)})
    for i, rows in enumerate(np.array_split(np.arange(len(wide)), 9)):
        getattr(wide.iloc[rows], f"to_{request.param}")(
            tmp_path / f"{i}.{request.param}", index=False
        )
    return getattr(dd, f"read_{request.param}")(str(tmp_path / f"*.{request.param}"))


@pytest.mark.parametrize(
    "use",
    [
        lambda f, m: f.assign(m=m),
        lambda f, m: f.assign(m=m)[["ms", "m"]],
        lambda f, m: f.assign(m=m).m,
        lambda f, m: f.assign(m=m, n=m + 1)[f.ms > 9][["n", "zone"]],
        lambda f, m: f.v - m,
        lambda f, m: m.map_partitions(abs) if isinstance(m, dd.Series) else m,
        lambda f, m: f[m % 2 == 0][["ms"]],
    ],
)
@pytest.mark.parametrize(
    "ask",
    [
        lambda f: ordstat.rolling(f, 2, groups="g", min_count=1)["v"].min(),
        lambda f: ordstat.rolling(f.v, 2, groups=f.g, min_count=1).min(),
        lambda f: ordstat.grouped(f[["v"]], f.g % 2, per_row=True).max().v,
    ],
)
def test_answers_for_rows_go_back_to_their_own_rows_of_files(files, ask, use):
    whole = files.compute().reset_index(drop=True)
    assert_same(
        use(files, ask(files)).compute().reset_index(drop=True),
        use(whole, ask(whole)).reset_index(drop=True),
    )


def test_head_tail_and_separate_keys_work_where_dask_merges_partitions(files):
    whole = files.compute().reset_index(drop=True)
    lazy, wanted = (ordstat.rolling(f, 2, groups="g")["v"].max() for f in (files, whole))
    assert lazy.tail(3).tolist() == wanted.tail(3).tolist()
    assert lazy.head(9).tolist()[3:] == wanted.head(9).tolist()[3:]
    assert_same(
        ordstat.grouped(files.v, files.g).max().compute(), ordstat.grouped(whole.v, whole.g).max()
    )


ROWS = pd.DataFrame({"g": np.arange(90) % 4, "k": np.arange(90) % 7, "v": np.arange(90.0)})
PARTS = [
    lambda f: f.head(9, compute=False),
    lambda f: f.head(40, npartitions=-1, compute=False),
    lambda f: f[f.v > 0].head(2, compute=False),
    lambda f: f.tail(3, compute=False),
    lambda f: f.get_partition(1),
    lambda f: f.partitions[1:3],
    lambda f: f[[name for name in f.columns if name in ("v", "m")]],
]


def assert_own_answers(frame, part):
    """A window of one row gives each row its own value."""
    own = ordstat.rolling(frame, 1, groups="g")["v"].max()
    found = part(frame.assign(m=own)).compute(scheduler="threads")
    assert len(found) == len(part(frame).compute()) > 0
    assert found.m.tolist() == found.v.tolist()
    return own


@pytest.mark.parametrize("part", PARTS)
@pytest.mark.parametrize(
    "change",
    [
        lambda f: f,
        lambda f: f.reset_index(drop=True),
        lambda f: f.set_index("k"),
        lambda f: f.sort_values("k"),
        lambda f: f.assign(v=f.v % 3).set_index("k"),
        lambda f: f.merge(dd.from_pandas(pd.DataFrame({"k": range(7), "z": 1}), 2), on="k"),
    ],
)
def test_a_part_of_a_frame_keeps_the_answers_that_were_assigned_to_it(change, part):
    assert_own_answers(change(dd.from_pandas(ROWS, 3)), part)


@pytest.mark.parametrize("part", [*PARTS[2:], lambda f: f.partitions[8]])
def test_so_does_a_part_of_some_files(files, part):
    own = assert_own_answers(files, part)
    assert own.partitions[7].compute().tolist() == files.v.partitions[7].compute().tolist()


@pytest.mark.parametrize("key", ["k", "u"])
def test_so_does_a_range_of_its_index(key):
    frame = dd.from_pandas(ROWS.assign(u=ROWS.v / 9), 3).set_index(key)
    own = assert_own_answers(frame, lambda f: f.loc[2:4])
    assert (frame.v - own).head(3).tolist() == [0, 0, 0]


def test_the_ends_of_the_answers_are_those_of_all_of_them():
    frame = dd.from_pandas(ROWS.assign(v=ROWS.v % 2), 3)
    lazy = ordstat.expanding(frame, groups="g")["v"].count()
    assert_same(lazy.head(20), lazy.compute().head(20))
    assert_same(lazy.tail(20), lazy.compute().tail(20))


def test_each_column_may_have_its_own_limit():
    limits = pd.Series({"v": 50, "k": 3})
    for ask in (lambda f: ordstat.grouped(f, "g"), lambda f: ordstat.rolling(f, 2, groups="g")):
        lazy, wanted = (ask(f).count_below(limits) for f in (dd.from_pandas(ROWS, 3), ROWS))
        assert lazy.compute().astype(float).equals(wanted.astype(float))


@pytest.mark.parametrize(
    "labels",
    [
        [Decimal("1.0"), Decimal("1.00"), Decimal("1.000"), Decimal(1)],
        [1, 1.0, Fraction(1), Decimal(1)],
    ],
)
def test_equal_labels_are_one_group_however_they_are_spelt(labels):
    frame = pd.DataFrame({"g": pd.Series(labels * 3, dtype=object), "v": 1.0})
    with dask.config.set({"dataframe.convert-string": False}):
        found = ordstat.grouped(dd.from_pandas(frame, 12), "g").count().compute()
    assert found.v.tolist() == [12]


@pytest.mark.parametrize("others", [[1, 2, 3, 4], list(map(Decimal, "1234"))])
def test_a_group_is_whole_whatever_other_labels_its_partitions_have(others):
    labels = [*"abcdabcd", *"abcd", *others, *others, *others]
    frame = pd.DataFrame({"g": pd.Series(labels, dtype=object), "v": 1.0})
    with dask.config.set({"dataframe.convert-string": False}):
        found = ordstat.expanding(dd.from_pandas(frame, 3), groups="g")["v"].count().compute()
    assert found.tolist() == [count for count in (1, 2, 3, 1, 2, 3) for _ in range(4)]


@pytest.mark.filterwarnings("error")
def test_a_wide_frame_is_answered_quietly():
    wide = pd.DataFrame(np.arange(900.0).reshape(6, 150)).add_prefix("v").assign(g=[0, 1] * 3)
    lazy = dd.from_pandas(wide, 2)
    for ask in (
        lambda f: ordstat.grouped(f, "g").max(),
        lambda f: ordstat.rolling(f, 2, groups="g").max(),
    ):
        assert_same(ask(lazy).compute(), ask(wide))
