"""Expressions and lazy frames give what the same call gives on the collected data."""

from datetime import datetime

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal, assert_series_equal

import ordstat
from tests.awkward import seeded

ROWS, RNG = 300, seeded("lazy")
FRAME = pl.DataFrame(
    {
        "x": pl.Series(RNG.integers(0, 9, ROWS)).scatter([3, 4, 50], None),
        "y": RNG.random(ROWS).astype("f4"),
        "g": pl.Series(RNG.choice(list("abc"), ROWS)).scatter([7, 8], None),
        "t": RNG.integers(0, 10**7, ROWS).astype("M8[ms]"),
        "w": RNG.integers(0, 4, ROWS),
    }
).with_columns(pl.col("t").dt.replace_time_zone("Europe/Oslo"))
PIECES = pl.concat([FRAME[i : i + 37].lazy() for i in range(0, ROWS, 37)])
ENGINES = pytest.mark.parametrize("engine", ["in-memory", "streaming"])

ROW_CALLS = [
    lambda c: ordstat.rolling(c("x"), 5, groups=c("g")).quantile(0.05),
    lambda c: ordstat.rolling(c("x"), 4, center=True).kth(1),
    lambda c: ordstat.rolling(c("y"), "10min", by=c("t"), groups=(c("g"), c("w"))).median(),
    lambda c: ordstat.rolling(c("t"), 3).iqr(),
    lambda c: ordstat.rolling(c("t"), 3, edges="constant", cval=datetime(1970, 1, 1)).max(),
    lambda c: ordstat.rolling(c("x"), 3, fill_value=-1).min(),
    lambda c: ordstat.rolling(c("x"), 9, weights=c("w"), min_count=1).argmax(),
    lambda c: ordstat.rolling(c("y"), (5, -1)).count_below(c("y")),
    lambda c: ordstat.rolling(c("x").cast(pl.Int128), 2, min_count=1).max(),
    lambda c: ordstat.expanding(c("x")).rank(pct=True),
    lambda c: ordstat.grouped(c("x"), c("g"), per_row=True).sum_largest(2),
    lambda c: ordstat.grouped(c("y"), c("g")).robust_zscore(),
    lambda c: ordstat.along(c("y")).rank(),
    lambda c: ordstat.hampel(c("y"), 5, 1, groups=c("g")).outliers,
    lambda c: ordstat.rolling(c("y"), 5).quantile([0.1, 0.9]),
    lambda c: ordstat.rolling(c("x"), 5).agg(["count", "p50"]),
]
OTHER_CALLS = [
    lambda c: ordstat.rolling(c("x"), 3, groups=list("xy") * (ROWS // 2)).kth([0, -1] * 150),
    lambda c: ordstat.grouped(c("x"), c("g")).median(),
    lambda c: ordstat.resample(c("y"), "15min", by=c("t"), groups=c("g")).agg(["count", "p99"]),
    lambda c: ordstat.rolling(c("x"), 3, step=4, edges="valid").max(),
]


def as_series(found):
    return found.to_struct() if isinstance(found, pl.DataFrame) else found


@ENGINES
@pytest.mark.parametrize("call", ROW_CALLS + OTHER_CALLS)
def test_an_expression_gives_the_answers_of_its_series_and_declares_their_type(call, engine):
    expression, expected = call(pl.col), as_series(call(FRAME.get_column))
    assert isinstance(expression, pl.Expr)
    lazy = PIECES.select(expression)
    assert lazy.collect_schema().dtypes() == [expected.dtype]
    assert_series_equal(
        lazy.collect(engine=engine).to_series(), expected, check_exact=True, check_names=False
    )
    assert lazy.collect_schema().names()[0] in ("x", "y", "t")


@ENGINES
@pytest.mark.parametrize("call", ROW_CALLS)
def test_under_over_each_group_is_a_series_of_its_own(call, engine):
    parts = FRAME.with_row_index().partition_by("w")
    answers = [part.select("index", found=as_series(call(part.get_column))) for part in parts]
    found = PIECES.select(found=call(pl.col).over("w")).collect(engine=engine)
    assert_frame_equal(found, pl.concat(answers).sort("index").drop("index"), check_exact=True)


@ENGINES
def test_later_filters_and_slices_do_not_change_the_windows(engine):
    expected = FRAME.with_columns(ordstat.rolling(FRAME["y"], 9, center=True).median())
    for lazy in (
        PIECES.with_columns(ordstat.rolling(pl.col("y"), 9, center=True).median()),
        ordstat.rolling(PIECES, 9, center=True, groups=pl.col("w") * 0)[["y"]].median(),
    ):
        wanted = expected.filter(pl.col("y") > 0.5).select("y")
        found = lazy.filter(pl.col("y") > 0.5).select("y").collect(engine=engine)
        assert_frame_equal(found, wanted, check_exact=True)
        assert lazy.head(20).collect(engine=engine)["y"].equals(expected["y"].head(20))


@ENGINES
def test_a_whole_series_is_an_aggregation(engine):
    whole, x = ordstat.along(pl.col("x")), pl.col("x")
    ours = PIECES.group_by("g").agg(whole.median(), third=whole.kth(2)).sort("g")
    third = x.drop_nulls().sort().slice(2, 1).first()
    assert_frame_equal(
        ours.collect(engine=engine), FRAME.group_by("g").agg(x.median(), third=third).sort("g")
    )
    assert_frame_equal(FRAME.select(x - whole.max().over("w")), FRAME.select(x - x.max().over("w")))
    assert_frame_equal(
        FRAME.group_by("g", maintain_order=True).agg(whole.count_below(x.mean())),
        FRAME.group_by("g", maintain_order=True).agg((x < x.mean()).sum().cast(pl.Int64)),
    )
    assert FRAME.select(whole.quantile([0, 1])).item() == {"0.0": 0, "1.0": 8}


@ENGINES
def test_an_expression_of_several_columns_answers_for_each(engine):
    lazy = PIECES.select(ordstat.rolling(pl.col("x", "y"), 3, groups="g").median())
    expected = ordstat.rolling(FRAME, 3, groups="g")[["x", "y"]].median()
    assert lazy.collect_schema() == expected.schema
    assert_frame_equal(lazy.collect(engine=engine), expected, check_exact=True)


@pytest.mark.parametrize("groups", [["g", "w"], (FRAME["g"], FRAME["w"].to_numpy())])
def test_the_keys_of_an_expression_may_be_names_or_data(groups):
    expected = ordstat.rolling(FRAME, 3, groups=["g", "w"])["x"].max()
    assert FRAME.select(ordstat.rolling(pl.col("x"), 3, groups=groups).max())["x"].equals(expected)


@ENGINES
@pytest.mark.parametrize(
    "call",
    [
        lambda f: ordstat.rolling(f, "10min", by="t", groups="g", weights="w").median(),
        lambda f: ordstat.rolling(f, 3, groups=pl.col("g"))[["g", "x"]].quantile([0.1, 0.5]),
        lambda f: ordstat.rolling(f, 3, groups=np.arange(ROWS) % 2)["x"].kth(0),
        lambda f: ordstat.rolling(f, (3, -1))["y"].count_below(pl.col("x") / 9),
        lambda f: ordstat.grouped(f, ["g", pl.col("t").dt.hour()])["y"].agg(["count", "p50"]),
        lambda f: ordstat.resample(f, "1h", by="t", groups="g", empty="keep").max(),
        lambda f: ordstat.along(f, weights=pl.sum_horizontal("^x.*$", "w"))[["y"]].mean(),
        lambda f: ordstat.rolling(f, 3, groups=list("xy") * (ROWS // 2))["x"].kth([0, -1] * 150),
        lambda f: ordstat.along(f.select("x", "y")).kth(3),
        lambda f: ordstat.along(f.select("x", "w"), axis=1).median(),
        lambda f: ordstat.hampel(f.select("g", "y"), 5, 1, groups="g").cleaned,
    ],
)
def test_a_lazy_frame_gives_a_lazy_frame(call, engine):
    lazy, expected = call(PIECES), pl.DataFrame(call(FRAME))
    assert isinstance(lazy, pl.LazyFrame)
    assert lazy.collect_schema() == expected.schema
    assert_frame_equal(lazy.collect(engine=engine), expected, check_exact=True)


def test_a_mistake_that_depends_on_the_types_is_not_hidden_by_polars():
    with pytest.raises(TypeError, match="cannot be compared"):
        FRAME.select(ordstat.rolling(pl.col("x"), 2).count_below("high"))


def test_a_column_of_text_is_named_when_it_is_read():
    with pytest.raises(TypeError, match="column 'g' must be"):
        ordstat.rolling(PIECES.drop("t"), 2).max().collect()


def test_nothing_is_read_before_it_is_collected_and_then_only_what_is_picked():
    def never(series):
        raise AssertionError("a column was computed")

    lazy = FRAME.lazy().with_columns(z=pl.col("x").map_batches(never, pl.Int64))
    assert ordstat.rolling(lazy, 3)["z"].max().collect_schema() == {"z": pl.Int64}
    assert len(ordstat.rolling(lazy, 3, groups="g")["x"].max().collect()) == ROWS


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: ordstat.rolling(pl.col("x"), 0), "window must be at least 1"),
        (lambda: ordstat.rolling(pl.col("x"), "1h"), "give them as `by`"),
        (lambda: ordstat.rolling(pl.col("x"), 2, groups=pl.col("g", "w")), "must be one column"),
        (lambda: ordstat.rolling(pl.col("x"), (2, -1)).rank(), "includes its own row"),
        (lambda: ordstat.rolling(pl.col("x"), 2)["x"], "only the spans of a frame"),
        (lambda: ordstat.ranges(PIECES, 0, 2), "collect the frame"),
        (lambda: ordstat.Index(PIECES), "collect the frame"),
        (lambda: ordstat.rolling(PIECES, 2, groups="h"), "not one of the columns"),
        (lambda: ordstat.grouped(PIECES, "g").labels, "not known before"),
    ],
)
def test_mistakes_are_named_before_anything_is_collected(call, cause):
    with pytest.raises((TypeError, ValueError), match=cause):
        call()


@pytest.mark.parametrize(
    "job",
    [
        lambda frame: ordstat.grouped(frame, ["a", "b", "a"]).max(),
        lambda frame: ordstat.grouped(frame, np.array(["a", "b", "a"])).max(),
        lambda frame: ordstat.rolling(frame, 2).count_below(range(3)),
        lambda frame: ordstat.rolling(frame.select(pl.all().cast(pl.Int128)), 2).max(),
    ],
)
def test_a_lazy_frame_declares_the_types_that_it_then_gives(job):
    frame = pl.DataFrame({"v": [3, 0, 1]})
    assert job(frame.lazy()).collect().equals(job(frame))


def test_lazy_bins_need_times_and_not_text():
    frame = pl.DataFrame({"t": ["2024-01-01T00:00:00Z"], "v": [1]})
    with pytest.raises(TypeError, match="to_datetime"):
        ordstat.resample(frame.lazy(), "1h", by="t")
    with pytest.raises(TypeError, match="to_datetime"):
        frame.select(ordstat.resample(pl.col("v"), "1h", by="t").max())


@pytest.mark.parametrize(
    "ask",
    [
        lambda frame: ordstat.along(frame, axis=1, weights=[1, 1, 5]).median(),
        lambda frame: ordstat.along(frame, axis=1).count_below([3, 9]),
        lambda frame: ordstat.along(frame, axis=1).count_below(pl.col("b")),
    ],
)
def test_a_lazy_frame_takes_weights_and_limits_across_its_rows(ask):
    frame = pl.DataFrame({"a": [1.0, 2], "b": [3.0, 4], "c": [5.0, 0]})
    assert ask(frame.lazy()).collect().to_series().to_list() == ask(frame).to_list()


def test_limits_whose_number_polars_cannot_know_are_refused():
    frame, a = pl.LazyFrame({"a": [1.0, 2]}), pl.col("a")
    with pytest.raises(ValueError, match="has to know beforehand"):
        ordstat.along(frame).count_below(a)
    with pytest.raises(ValueError, match="has to know beforehand"):
        frame.select(ordstat.along(a).count_below(a)).collect()
    assert frame.select(ordstat.along(a).count_below(a.mean())).collect().item() == 1
