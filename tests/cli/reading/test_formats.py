"""JSON Lines, Parquet, xlsx and npy."""

import gzip
import json
from datetime import datetime, time
from decimal import Decimal
from functools import partial

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import xlsxwriter

from ordstat._cli.reading.columns import Choice, TimeNeed
from ordstat._cli.reading.files import packing, source
from ordstat._cli.reading.files.formats import read_table
from ordstat._cli.settings import Settings
from tests.cli.reading.files import npy, saved, xlsx
from tests.versions import needs

BIG = 2**53 + 1


FORMATS = {
    "jsonl": f'{{"x": {BIG}}}\n\n{{"y": "a"}}\n{{"y": "b", "x": 7}}\n'.encode(),
    "json": f'[\n {{"x": {BIG}}},\n {{"x": null}},\n {{"x": "7"}}\n]'.encode(),
    "parquet": saved(pl.DataFrame({"x": [BIG, None, 7], "y": [[1], [2], []]}).write_parquet),
    "parquet of text": saved(pl.DataFrame({"x": [str(BIG), "NA", "7"]}).write_parquet),
    "npy": npy(np.array([(BIG,), (-1,), (7,)], [("x", ">i8")])),
    "xlsx": xlsx(data=[["x", "y"], [str(BIG), "a"], [None, "b"], [7, "c"]]),
}


@pytest.mark.parametrize("name", FORMATS)
def test_each_format_is_known_by_its_content_and_keeps_integers_exact(cli, name):
    content, line = FORMATS[name], "rolling -w 1 -s max --missing -1"
    for run in (cli(f"{line} data", content), cli(line, stdin=gzip.compress(content))):
        assert run.columns["max"] == [str(BIG), "", "7"]


def test_a_json_key_may_first_come_far_down_or_nested(read):
    run = read('{"a": "x"}\n' * 2000 + '{"took": {"ms": 2.5}}\n', "-c took.ms")
    assert run.numbers("took.ms")[-2:] == [None, 2.5]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('{"x": 1}\n\n{"x": \n', 'data, line 3: "{"x":" is not JSON'),
        ('{"x": 1}\n\n{"x": "a"}\n', 'data, line 3: "a" in column x is not a number'),
        ('{"x": 1}\n{"x": ' + "[" * 10**6, "line 2: the JSON is nested too deeply"),
        (FORMATS["parquet"][:-9], "not a readable Parquet file"),
        (FORMATS["npy"][:-9], "not a readable npy file"),
        (FORMATS["xlsx"][:-90], "the zip data is damaged or cut short"),
        (npy(np.array([{}])), "not a readable npy file"),
        (npy(np.zeros((2, 2, 2))), "its shape is (2, 2, 2)"),
        (npy(np.array([1j])), "complex128"),
        (xlsx(S=[["x"], [1], [], ["oops"], [2]]), 'data, sheet "S", row 4: "oops" in column x'),
    ],
    ids=range(10),
)
def test_damage_is_named(read, content, message):
    assert message in read(content).refusal


def test_parquet_keeps_its_types(read):
    times = pl.Series([datetime(2024, 1, 1, 9)] * 2).dt.replace_time_zone("Asia/Tokyo")
    frame = pl.DataFrame(
        {"t": times, "x": np.float32([-99.9, 0.1]), "d": [Decimal("1.10"), Decimal("2.25")]}
    )
    run = read(saved(frame.write_parquet), "-c x -c d --missing -99.9")
    assert run.columns["t"][0] == "2024-01-01 09:00:00+09:00"
    assert (run.columns["x"], run.columns["d"]) == (["", "0.1"], ["1.1", "2.25"])


@pytest.mark.parametrize("dtype", ["f2", "f4", ">f8", "u1", "?"])
def test_npy_columns_go_by_number(read, dtype):
    content = npy(np.asfortranarray([[1, 0], [1, 1]], dtype))
    assert read(content, "-c 2").numbers("column_2") == [0, 1]


def test_a_sheet_is_read_like_a_text_file_with_every_digit(read):
    numbers = [0.1234567890123456, 1e-12, 1e300]
    rows = [["Report"], [], ["when", "x"], [None, "m"]]
    rows += [[datetime(2024, 1, day, 6), x] for day, x in enumerate(numbers, 1)]
    run = read(xlsx(corner=(2, 1), notes=[["Read me"]], data=rows))
    assert (run.numbers("x"), run.err) == (numbers, "")
    assert run.columns["when"][0] == "2024-01-01 06:00:00"


def test_a_sheet_may_hold_the_date_and_the_time_apart(read):
    content = xlsx(data=[["day", "at", "x"], [datetime(2024, 1, 2), time(19, 30), 1]])
    assert read(content).columns["time"] == ["2024-01-02 19:30:00"]


def test_any_sheet_can_be_chosen(read):
    content = xlsx(January=[["x"], [1]], February=[["x"], [2]], Other=[["y"], [3]])
    assert '--sheet "January", or' in read(content).refusal
    assert '"Other"' not in read(content, "-c x").refusal
    assert read(content, "--sheet february").columns["x"] == ["2"]
    assert read(content, "--sheet 2").columns["x"] == ["2"]
    assert read(content, "--column y").columns["y"] == ["3"]
    assert read(content, "--sheet Febuary").refusal.count('the nearest: "February"') == 1


def test_a_failed_formula_is_announced(read):
    assert "#DIV/0! in A3" in read(xlsx(data=[["x"], [1], ["#DIV/0!"], [2]])).err


def test_a_sheet_that_spans_too_many_cells_is_refused(read):
    def write(stream):
        with xlsxwriter.Workbook(stream) as book:
            sheet = book.add_worksheet()
            sheet.write("A1", 1)
            sheet.write("XFD20000", 2)

    assert "reaches to cell XFD20000, beyond the limit" in read(saved(write)).refusal


def test_a_workbook_that_unpacks_past_the_limit_is_refused(read, monkeypatch):
    monkeypatch.setattr(packing, "LARGEST_UNPACKED", len(FORMATS["xlsx"]))
    assert "unpacks to more than the limit" in read(FORMATS["xlsx"]).refusal


def test_keys_that_nobody_asked_for_never_become_columns(cli, monkeypatch):
    widths, read_ndjson = [], pl.read_ndjson

    def spy(*arguments, **options):
        widths.append(len(options["schema"]))
        return read_ndjson(*arguments, **options)

    monkeypatch.setattr(pl, "read_ndjson", spy)
    records = "".join(f'{{"n": {i}, "seen": {{"user{i}": 1}}}}\n' for i in range(3000))
    assert cli("ranges data -c n -s count,max", records).out.endswith("3000,2999\n")
    assert widths == [1]


@needs(pyarrow="19")
def test_parquet_columns_of_types_that_polars_lacks_are_passed_over(read):
    frame = pd.DataFrame(
        {
            "month": pd.period_range("2024-01", periods=2, freq="M"),
            "band": pd.interval_range(0, 2),
            "x": [3, 4],
        }
    )
    table = pa.table(frame).append_column("doc", pa.array(["{}", "[]"], pa.json_()))
    assert read(saved(lambda stream: pq.write_table(table, stream)), "-c x").numbers("x") == [3, 4]


def test_parquet_with_an_offset_for_its_zone(read):
    table = pa.table({"t": pa.array([0], pa.timestamp("ms", "-03:30")), "x": [1]})
    run = read(saved(lambda stream: pq.write_table(table, stream)))
    assert run.columns["t"] == ["1970-01-01 00:00:00+00:00"]


@pytest.mark.parametrize(
    ("count", "unit", "length"),
    [
        (7, "m8[100ns]", "00:00:00.000000700"),
        (3000, "m8[ps]", "00:00:00.000000003"),
        (2, "m8[15m]", "00:30:00"),
        (1, "m8[ps]", None),
        (10**16, "m8[s]", None),
        (1, "m8[M]", None),
    ],
)
def test_npy_durations_are_exact_or_refused(cli, count, unit, length):
    run = cli("ranges data -s max", npy(np.array([count], unit)))
    assert run.columns["max"] == [length] if length else "exactly" in run.refusal


def test_elapsed_times_of_a_day_or_more_are_durations(cli):
    def write(stream):
        with xlsxwriter.Workbook(stream) as book:
            sheet, elapsed = book.add_worksheet(), book.add_format({"num_format": "[h]:mm"})
            sheet.write("A1", "took")
            sheet.write_column("A2", [0.25, 1.5, 70], elapsed)

    found = cli("ranges data -s min,median,max", saved(write)).out
    assert found.endswith("06:00:00,36:00:00,1680:00:00\n")


@pytest.mark.parametrize(("from_1904", "day"), [(False, "2020-03-03"), (True, "2024-03-04")])
def test_day_numbers_count_from_the_workbooks_own_start(read, from_1904, day):
    def write(stream):
        with xlsxwriter.Workbook(stream, {"date_1904": from_1904}) as book:
            sheet = book.add_worksheet()
            sheet.write_row("A1", ["t", "x"])
            sheet.write_row("A2", [43893, 1])

    assert read(saved(write), "--by t --time-unit excel").columns["t"] == [day]


@pytest.mark.parametrize("later", ["7", '"7"', "7.0", "null"])
def test_json_blocks_of_different_types_never_round_an_integer(cli, monkeypatch, later):
    monkeypatch.setattr(source, "BLOCK", 64)
    records = [f'{{"a": {{"x": {x}}}}}\n' for x in [BIG] * 9 + [later] * 9]
    run = cli("ranges data -s max", "".join(records))
    assert "cannot stay exact" in run.refusal if "." in later else run.columns["max"] == [str(BIG)]


def test_columns_that_are_not_needed_are_not_kept(monkeypatch):
    monkeypatch.setattr(source, "BLOCK", 64)
    settings = Settings(columns=("c",))
    choose = partial(Choice, settings=settings, need=TimeNeed.UNUSED)
    frame = pl.DataFrame({name: range(100) for name in "abcd"})
    for write in (frame.write_csv, frame.write_ndjson, frame.write_parquet):
        table = read_table(source.Source("data", saved(write)), settings, choose)
        assert (table.cells.columns, table.cells.height) == (["0", "2"], 100)


def test_the_sheet_is_the_one_with_values_under_the_name(read):
    places = [[None, "Place", name] for name in ("East", "West", "North")]
    years = [[None, "Time", year] for year in (2021, 2022, 2023)]
    data = [["Year", "East", "West"], [2021, 1.5, 7], [2022, 2.5, 8]]
    for codes in (places + years, places[:2] + years):
        run = read(xlsx(Codes=[["Codes"], *codes], Data=data), "-c West")
        assert (run.numbers("West"), run.err) == ([7, 8], "")


def test_a_sheet_of_notes_leaves_no_doubt(read):
    notes = [["Made by us"], ["Version", 3]]
    assert read(xlsx(Notes=notes, Data=[["x"], [5], [6]])).numbers("x") == [5, 6]


def test_a_hidden_sheet_is_read_only_by_its_name(read):
    def write(stream):
        with xlsxwriter.Workbook(stream) as book:
            old, new = book.add_worksheet("Old"), book.add_worksheet("New")
            old.write_column("A1", ["x", 1])
            new.write_column("A1", ["x", 2])
            new.activate()
            old.hide()

    assert read(saved(write)).numbers("x") == [2]
    assert read(None, "--sheet old").numbers("x") == [1]


def test_stored_numbers_have_no_decimal_mark(cli):
    cells = [1.234, 2.345, "1,5", "1.234", 0.5]
    records = [json.dumps({"x": cell}) for cell in cells]
    files = ["\n".join(records), f"[{','.join(records)}]", xlsx(s=[["x"], *zip(cells)])]
    runs = [cli("rolling data -w 1", file) for file in files] + [cli("stream data -w 1", files[0])]
    assert [run.numbers("x") for run in runs] == [[1.234, 2.345, 1.5, 1234, 0.5]] * 4
    for file in ('{"x": 1.234}', xlsx(s=[["x"], [1.234]])):
        assert cli("rolling data -w 1 --decimal comma", file).numbers("x") == [1.234]
    assert "--decimal" in cli("rolling data -w 1", '{"x": 0.5}\n{"x": "1,234"}').refusal


@pytest.mark.parametrize("command", ["rolling", "stream"])
@pytest.mark.parametrize("times", [1, 300])
def test_json_is_read_as_it_is_written(cli, command, times):
    def columns(flags, *records):
        found = cli(f"{command} data -w 1 {flags}", "\n".join(records * times)).columns
        return {name: cells[-len(records) :] for name, cells in found.items()}

    nested = '{"m": "timing.total", "timing": {"total": 5}}', '{"m": "a", "timing.total": 6}'
    assert columns("-c timing.total", *nested)["timing.total"] == ["5", "6"]
    assert columns("-c x -g v", '{"v": 3.10, "x": 1}', '{"v": 3.1, "x": 2}')["v"] == ["3.10", "3.1"]
    assert columns("-c x", '{"x": 1, "x": 2}', '{"x": 3}')["x"] == ["2", "3"]
    assert columns("-c ok", '{"ok": true}', '{"ok": false}')["ok"] == ["1", "0"]


def test_an_int96_time_beyond_nanoseconds_is_refused_if_it_is_used(cli):
    table = pa.table({"t": [datetime(2024, 1, 1), datetime(9999, 12, 31)], "x": [1, 2]})
    pq.write_table(table, "data", use_deprecated_int96_timestamps=True, store_schema=False)
    assert "row 2: column t is outside 1678 to 2262" in cli("rolling data -w 1").refusal
    assert cli("ranges data").numbers("count") == [2]


def test_days_of_parquet_follow_its_offset(cli):
    times = pa.array([0, 19 * 3600], pa.timestamp("s", "+05:30"))
    pq.write_table(pa.table({"t": times, "x": [1, 2]}), "data")
    days = cli("resample data -e 1d").columns["t"]
    assert days == ["1970-01-01 00:00:00+05:30", "1970-01-02 00:00:00+05:30"]


def test_a_key_that_first_comes_far_down_counts_in_the_choice_of_the_column(cli):
    log = '{"status": 200}\n' * 600 + '{"status": 200, "took": 0.5, "Status": 7}\n'
    assert "choose with --column" in cli("ranges data", log).refusal
    assert cli("ranges data -c Status").numbers("max") == [7]


def test_a_stream_waits_for_the_first_record_with_its_column(cli, monkeypatch):
    monkeypatch.setattr(source, "BLOCK", 8)
    run = cli("stream -w 2 -c ms", stdin='{"msg": "start"}\n{"ms": 5}\n')
    assert run.numbers("ms") == [None, 5]


@pytest.mark.parametrize(
    ("zones", "day"),
    [
        (("+05:30", "+05:30"), "1970-01-01 00:00:00+05:30"),
        (("Asia/Tokyo", "Asia/Tokyo"), "1970-01-01 00:00:00+09:00"),
        (("Asia/Tokyo", "+09:00"), "1970-01-01 00:00:00+09:00"),
        (("+05:30", "+09:30"), None),
        (("+05:30", "UTC"), None),
        (("Asia/Tokyo", "America/Lima"), None),
    ],
)
def test_days_of_several_parquet_files_need_one_clock(cli, zones, day):
    first, second = (pa.array([0], pa.timestamp("s", zone)) for zone in zones)
    pq.write_table(pa.table({"t": first, "x": [1]}), "a")
    pq.write_table(pa.table({"x": [2], "t": second}), "b")
    run = cli("resample a b -e 1d")
    assert run.columns["t"] == [day] if day else "--timezone" in run.refusal
    assert cli("resample a b -e 1d --timezone UTC").numbers("count") == [2]
