"""A frame's columns of one type are one array to the evaluator, and keep their own answers."""

import sys

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from pandas.testing import assert_frame_equal, assert_series_equal
from polars.testing import assert_frame_equal as assert_polars_equal

import ordstat
from ordstat._query import query
from tests.awkward import pick, seeded

ROWS = 12
KEYS, WEIGHTS = np.arange(ROWS) % 3, np.arange(ROWS) % 4
TYPES = ["f8", "f8", "f4", "i8", "u1", "Int64", "Float64", "bool", "m8[s]", "float64[pyarrow]"]
SPANS = [
    lambda frame: ordstat.rolling(frame, 3),
    lambda frame: ordstat.rolling(frame, 3, min_count=1, step=2, edges="constant"),
    lambda frame: ordstat.rolling(frame, 2, groups="key", weights=WEIGHTS, min_count=1),
    lambda frame: ordstat.rolling(frame, 2, by="key"),
    lambda frame: ordstat.grouped(frame, "key"),
    lambda frame: ordstat.grouped(frame, "key", per_row=True, min_count=4),
    lambda frame: ordstat.grouped(frame, KEYS, weights="key"),
    lambda frame: ordstat.resample(frame, 5),
    lambda frame: ordstat.along(frame),
    lambda frame: ordstat.along(frame, min_count=ROWS),
    lambda frame: ordstat.ranges(frame, pd.Series([0, 4, 7], list("xyz")), [9, 4, 12]),
    lambda frame: ordstat.ranges(frame, 2, 9),
]
QUESTIONS = [
    lambda spans: spans.median(),
    lambda spans: spans.count(),
    lambda spans: spans.min(),
    lambda spans: spans.argmax(),
    lambda spans: spans.kth(1),
    lambda spans: spans.kth(ROWS),
    lambda spans: spans.mad(),
    lambda spans: spans.count_below(3),
    lambda spans: spans.quantile([0.1, 0.9], "lower"),
    lambda spans: spans.quantile([0.5]),
    lambda spans: spans.agg(["p10", "p90", "at:min"]),
    lambda spans: spans.rank(),
]


def random_frame(rng):
    types, columns = [pick(rng, TYPES) for _ in range(pick(rng, [1, 2, 3]))], {}
    for i in range(pick(rng, [2, 5])):
        column = pd.Series(rng.integers(0, 9, ROWS)).astype(dtype := pick(rng, types))
        has_gaps = dtype not in ("i8", "u1", "bool") and rng.random() < 0.5
        columns[f"c{i}"] = column.mask(rng.random(ROWS) < 0.3) if has_gaps else column
    frame = pd.DataFrame(columns)
    frame.insert(int(rng.integers(len(columns) + 1)), "key", KEYS)
    return frame.set_axis(pd.Index(np.arange(ROWS) * 2, name="row"))


def outcome(call):
    try:
        return call()
    except (TypeError, ValueError, IndexError, AttributeError) as error:
        return type(error)


def assert_same(found, expected):
    assert type(found) is type(expected)
    if isinstance(found, pd.DataFrame):
        assert_frame_equal(found, expected, check_exact=True)
    elif isinstance(found, pd.Series):
        assert_series_equal(found, expected, check_exact=True)
    elif isinstance(found, pl.DataFrame):
        assert_polars_equal(found, expected, check_exact=True)
    else:
        assert found == expected


@pytest.mark.parametrize("may_copy", [True, False])
@pytest.mark.parametrize("library", ["pandas", "polars", "arrow"])
def test_stacked_columns_get_the_answers_that_they_get_one_by_one(monkeypatch, library, may_copy):
    rng, answered = seeded("stacks", library, may_copy), 0
    monkeypatch.setattr(query, "_MOST_STACKED_VALUES", 10**6 * may_copy)
    for _ in range(250):
        frame, make, ask = random_frame(rng), pick(rng, SPANS), pick(rng, QUESTIONS)
        if library != "pandas":
            frame = pa.Table.from_pandas(frame, preserve_index=False)
            frame = pl.from_arrow(frame) if library == "polars" else frame

        def call(frame=frame, make=make, ask=ask):
            return ask(make(frame))

        found = outcome(call)
        with monkeypatch.context() as one_by_one:
            one_by_one.setattr(query, "_stacked", lambda *_: None)
            assert_same(found, outcome(call))
        answered += not isinstance(found, type)
    assert answered > 150


@pytest.mark.parametrize("convert", [pd.DataFrame, pl.DataFrame, pa.table])
def test_the_evaluator_is_called_once_for_each_type(monkeypatch, convert):
    frame = convert({f"c{i}": np.arange(ROWS, dtype=["f8", "i4"][i % 2]) for i in range(40)})
    shapes, evaluate = [], query.evaluate
    monkeypatch.setattr(
        query, "evaluate", lambda *a: shapes.append(a[1].values.shape) or evaluate(*a)
    )
    for spans in (ordstat.rolling(frame, 3), ordstat.grouped(frame, KEYS), ordstat.along(frame)):
        spans.median()
    assert shapes == [(ROWS, 20)] * 6


def test_a_missing_value_is_named_by_its_row():
    frame = pd.DataFrame({"a": [1.0, 2, 3], "b": [1.0, np.nan, 3]})
    with pytest.raises(ValueError, match="the value at position 1 is missing"):
        ordstat.rolling(frame, 2, nan_policy="raise").median()


@pytest.mark.parametrize(
    ("convert", "change"),
    [
        (pd.DataFrame, lambda frame: frame.sort_values("a", inplace=True)),
        (pd.DataFrame, lambda frame: frame.drop(index=[0, 1], inplace=True)),
        (pd.DataFrame, lambda frame: frame.insert(1, "c", 7)),
        (pd.DataFrame, lambda frame: frame.isetitem(1, frame["a"].astype("Float64"))),
        (pl.DataFrame, lambda frame: frame.insert_column(1, pl.Series("c", [7] * 4))),
    ],
)
@pytest.mark.filterwarnings("ignore:The inplace keyword")
@pytest.mark.parametrize("is_asked_before", [False, True])
def test_spans_keep_the_rows_and_columns_that_their_frame_had(convert, change, is_asked_before):
    frame = convert({"g": [0, 1, 0, 1], "a": [5.0, 1, 4, 2], "b": [10.0, 20, 30, 40]})
    groups = ordstat.grouped(frame, "g")
    if is_asked_before:
        groups.max()
    change(frame)
    assert (list(groups.max()["a"]), list(groups.max()["b"])) == ([5, 2], [30, 40])
    assert list(groups["b"].max().to_numpy().T.ravel()[-2:]) == [30, 40]


def steps_of(call):
    """How many functions it calls, those written in C included."""
    events = []
    sys.setprofile(lambda _, event, __: events.append(event))
    try:
        call()
    finally:
        sys.setprofile(None)
    return len(events)


def test_a_pandas_frame_takes_no_step_for_each_column():
    def steps(columns):
        frame = pd.DataFrame(np.zeros((5, columns)))
        ordstat.rolling(frame, 2).median(), ordstat.along(frame).median()
        return steps_of(lambda: (ordstat.rolling(frame, 2).median(), ordstat.along(frame).median()))

    assert steps(2000) < steps(20) + 100


@pytest.mark.parametrize("convert", [pl.DataFrame, pa.table])
def test_picking_columns_asks_for_the_names_only_a_few_times(monkeypatch, convert):
    names = [f"c{i}" for i in range(300)]
    spans = ordstat.rolling(convert({name: [1.0] for name in names}), 1)
    kind, asked = type(spans._query._layout.container), []
    names_in = kind._names_in
    monkeypatch.setattr(kind, "_names_in", lambda *a: asked.append(1) or names_in(*a))
    assert spans[names[1:]].median().shape == (1, 299)
    assert len(asked) < 5
