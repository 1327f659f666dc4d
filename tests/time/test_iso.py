"""Many ISO 8601 texts are read as each would be alone."""

import numpy as np
import pytest

import ordstat
from ordstat._core.column import Column
from ordstat._inputs import converting
from ordstat._inputs.reading import read_column
from ordstat._time import iso
from tests.awkward import pick, seeded

DATES = ["%Y-%m-%d", "%Y%m%d"]
CLOCKS = ["T%H", " %H:%M", "T%H:%M:%S", "t%H%M%S", "_%H:%M:%S.%f", "T%H:%M:%S,5", "T%H:%M:%S.%f123"]
OFFSETS = ["Z", " UTC", "+01:00", "+02:00", "-0330", "+05", "+01:00:30"]
ODD = [
    "",
    "NaT",
    None,
    " 2024-03-01 ",
    "2024",
    "2024-03",
    "2024-W09-5",
    "2023-02-29",
    "2024-03-01T24",
    "2024-03-01T12:00+01:60",
    "2024-03-01T12:00+99:00",
    "3000-01-01T00:00:00.123456789",
    "x",
    "٢٠٢٤",
    "2024-03-01T12:00:00.1234567890",
    "2024-03-01T12:00:00.1234567891",
    "2024-03-01\0",
    "2024-03-01T23:59:60",
]


def texts(rng):
    offsets = pick(rng, [[""], [""], OFFSETS[:1], OFFSETS])
    forms = [
        pick(rng, DATES) + pick(rng, [pick(rng, CLOCKS) + pick(rng, offsets)] * 5 + [""])
        for _ in range(pick(rng, [1, 1, 3]))
    ]
    times = rng.integers(-(2**51), 2**52, 20).astype("M8[us]").tolist()
    found = [time.strftime(pick(rng, forms)) for time in times]
    if rng.random() < 0.5:
        found[rng.integers(20)] = pick(rng, ODD)
    return found


def outcome(given):
    try:
        column = converting.times_from_text(read_column(given, "by"), np.dtype("M8[s]"), "by")
    except (TypeError, ValueError) as error:
        return str(error)
    plain = Column(column.values, column.missing()).plain()
    return column.values.dtype, plain.tolist(), repr(column.zone)


def test_texts_in_bulk_give_what_they_give_one_by_one(monkeypatch):
    rng, in_bulk = seeded("iso"), []
    read = iso.parse_times
    monkeypatch.setattr(
        converting, "parse_times", lambda *a: in_bulk.append(read(*a)) or in_bulk[-1]
    )
    for _ in range(600):
        given = texts(rng)
        found = outcome(given)
        with monkeypatch.context() as one_by_one:
            one_by_one.setattr(converting, "_FEWEST_IN_BULK", 10**9)
            assert found == outcome(given), given
    assert sum(each is not None for each in in_bulk) > 300


@pytest.mark.parametrize("convert", [list, np.array, lambda x: np.array(x, object)])
def test_a_column_of_one_form_is_matched_once(monkeypatch, convert):
    times = np.datetime64("2024-02-28T22:00:00") + np.arange(500) * np.timedelta64(7, "m")
    matched, match = [], iso._match
    monkeypatch.setattr(iso, "_match", lambda text: matched.append(text) or match(text))
    bins = ordstat.resample(np.ones(500), "1d", by=convert(times.astype(str).tolist()))
    assert bins.count().tolist() == [18, 205, 206, 71]
    assert len(matched) == 1
