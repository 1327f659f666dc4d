import math

import polars as pl
import pytest

from ordstat._cli.reading.files import source


def column(*cells):
    return "key\tx\n" + "".join(f"a\t{cell}\n" for cell in cells)


@pytest.mark.parametrize("command", ["rolling", "stream"])
@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["+1", "1e3", ".5", "5.", "-2.5E-1"], [1, 1000, 0.5, 5, -0.25]),
        (["\N{MINUS SIGN}1.5", "(2.5)", "3.5-", "\uff11\uff12"], [-1.5, -2.5, -3.5, 12]),
        (["1,234.5", "1,234", "1,234,567", "12,34,567"], [1234.5, 1234, 1234567, 1234567]),
        (["0,5", "1.234", "1.234,5", "1,234", "1,5e3"], [0.5, 1234, 1234.5, 1.234, 1500]),
        (["1 234,5", "1\u00a0234", "1\u202f234"], [1234.5, 1234, 1234]),
        (["1'234.5", "1\u2019234"], [1234.5, 1234]),
        (["1.234", "2.345"], [1.234, 2.345]),
        (["$1,200.50", "-$3", "($4)"], [1200.5, -3, -4]),
        (["35ms", "40 ms"], [35, 40]),
        (["12,5 %", "7%"], [12.5, 7]),
        (["inf", "-Infinity", "1"], [math.inf, -math.inf, 1]),
        (["1", "NA", "n/a", "#N/A", "MM", ".", "-", "null", "NaN", ""], [1] + [None] * 9),
    ],
)
def test_spellings_of_numbers(cli, command, cells, values):
    assert cli(f"{command} data -w 1 -c x", column(*cells)).numbers("x") == values


@pytest.mark.parametrize("command", ["rolling", "stream"])
@pytest.mark.parametrize("big", [2**53 + 1, 2**63 - 1, -(2**63), 2**64 - 1])
def test_integers_stay_exact(cli, command, big):
    run = cli(f"{command} data -w 1 -s max", column(big, "NaN", f"{big:,}", "", 7))
    assert run.columns["max"] == [str(big), "", str(big), "", "7"]


@pytest.mark.parametrize(
    ("last", "first", "values"),
    [("2.5", "1", [1, 2.5]), ("0,5", "1.234", [1234, 0.5]), ("0.5", "1,234", [1234, 0.5])],
)
def test_the_last_row_counts_as_much_as_the_first(read, last, first, values):
    found = read(column(*[first] * 3000, last)).numbers("x")
    assert [found[0], found[-1]] == values


@pytest.mark.parametrize(
    ("first", "last", "problem"),
    [("0.5", 2**53 + 1, "cannot stay exact"), ("0.5", "1e999", "too large"), (1, "0x1", "not a")],
)
def test_a_bad_cell_far_below_plain_numbers_is_named(read, first, last, problem):
    refusal = read(column(*[first] * 3000, last)).refusal
    assert f'line 3002: "{last}" in column x' in refusal
    assert problem in refusal


@pytest.mark.parametrize("last", ["NaN", "NA", "", " "])
def test_integers_stay_integers_beside_a_gap_far_down(read, last):
    assert read(column(*[7] * 3000, last)).columns["x"][-2:] == ["7", ""]


def test_a_column_that_starts_empty_is_found(read):
    assert read(column(*["NA"] * 3001, 5, "NA")).numbers("x")[-2] == 5


def test_1_comma_234_alone_needs_the_flag(read):
    text = column("987", "1,234")
    assert read(text).refusal == (
        'data, line 3: "1,234" in column x is ambiguous: '
        "1234 with --decimal point, or 1.234 with --decimal comma"
    )
    assert read(text, "--decimal point").columns["x"] == ["987", "1234"]
    assert read(text, "--decimal ,").numbers("x") == [987, 1.234]


def test_1_point_234_beside_decimal_commas_needs_the_flag(read):
    assert "1234 with --decimal comma" in read("a\tx\n0,5\t1.234\n", "-c x").refusal


@pytest.mark.parametrize("command", ["rolling", "stream"])
@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("a;x\n0,5;1,234\n", 1.234),
        ("a;x\n0,5;1.234\n", 1234),
        ("a;x\n0.5;1.234\n", 1.234),
        ("a;x\n0,5;1.234e1\n", 12.34),
        ("a;x\n1;1.234\n", None),
        ("a;b;x\n0,5;0.5;1,234\n", None),
        ("a;x\nv1;1,234\nv2;7\n1.5;8\n", None),
    ],
)
def test_the_other_columns_of_numbers_may_prove_the_mark(cli, command, text, value):
    run = cli(f"{command} data -w 1 -c x", text)
    assert (run.numbers("x"), run.err) == ([value], "") if value else "--decimal" in run.refusal


def test_a_stream_keeps_the_mark_that_it_has_read_with(cli, monkeypatch):
    monkeypatch.setattr(source, "BLOCK", 6)
    assert "with a decimal point" in cli("stream -w 1", stdin=column("1.234", "0,5")).refusal


@pytest.mark.parametrize(
    ("cells", "problem"),
    [
        (["1", "1,2,3"], 'is not a number (declare it with --missing "1,2,3")'),
        (["1", "#OOPS!"], "is not a number"),
        (["1", "1_000"], "is not a number"),
        (["1.5", "2,5"], "is not a number with a decimal point"),
        (["1,5", "2.5"], "is not a number with a decimal comma"),
        (["35ms", "2kg"], "which are in ms"),
        (["35", "2k"], "which have no unit"),
        (["1", "1e999"], "is too large for a 64-bit float"),
        (["1", str(2**64)], "more than 64 bits"),
        (["0.5", str(2**53 + 1)], "cannot stay exact"),
    ],
)
def test_a_bad_cell_is_named(read, cells, problem):
    refusal = read(column(*cells), "-c x").refusal
    assert refusal.startswith(f'data, line 3: "{cells[1]}" in column x ')
    assert problem in refusal


@pytest.mark.parametrize("command", ["rolling", "stream"])
@pytest.mark.parametrize(
    ("cells", "mark"),
    [
        ([1.5, "99.00", 2, "99.00"], "99"),
        ([20, "-99.9", 25], "-99.9"),
        ([1, "-999,99"], "-999.99"),
        ([1, 9999], "9999"),
        ([5, 999, 355], "999"),
        ([0, -999, 5000], "-999"),
        ([-9999, -9999], "-9999"),
        ([7, "-32768"], "-32768"),
        ([7, "1e20"], "1e+20"),
    ],
)
def test_a_placeholder_far_from_the_other_values_needs_a_flag(cli, command, cells, mark):
    line = f"{command} data -w 1 -s max"
    assert (
        f"a gap with --missing {mark}, or a value with --not-missing {mark}"
        in cli(line, column(*cells)).refusal
    )
    real, gaps = (cli(f"{line} --{flag} {mark}") for flag in ("not-missing", "missing"))
    assert (float(mark) in real.numbers("x"), real.err) == (True, "")
    assert gaps.numbers("x") == [None if x == float(mark) else x for x in real.numbers("x")]


@pytest.mark.parametrize("command", ["rolling", "stream"])
@pytest.mark.parametrize(
    "cells",
    [[1, 2, 99], [99], [99, 99], [96, 99, 97, 99], [1, 99, 99, 360], [640, 999], [5, -1, -1]],
)
def test_a_lone_99_or_one_among_its_like_is_a_value(cli, command, cells):
    run = cli(f"{command} data -w 1", column(*cells))
    assert (run.numbers("x"), run.err) == (cells, "")


def test_one_placeholder_does_not_hide_another(read):
    text = column(5, -9999, -8888, 6)
    assert "--missing -" in read(text).refusal
    assert "--missing -8888" in read(text, "--missing -9999").refusal
    for codes in [(-9999, -6999), (-999, -996), (-999.25,)]:
        assert "--not-missing -" in read(column(5, *codes, 6)).refusal


def test_a_placeholder_in_a_column_that_is_not_used_is_no_doubt(read):
    assert read("a,b\n1,-9999\n2,5\n", "-c a").err == ""
    assert "--missing 9999" in read("a,b\n1,9999\n2,5\n", "-c a --weights b").refusal


def test_a_placeholder_in_float32_has_its_short_form(cli):
    pl.DataFrame({"x": pl.Series([1.5, -99.9], dtype=pl.Float32)}).write_parquet("data")
    assert "--not-missing -99.9" in cli("ranges data").refusal
    assert cli("ranges data --not-missing -99.9").numbers("count") == [2]


def test_missing_can_be_text_or_for_one_column(read):
    run = read("a,b\n99,99\n1,Broken\n", "-c a -c b --missing b=99 --missing broken")
    assert (run.columns["a"], run.columns["b"]) == (["99", "1"], ["", ""])


@pytest.mark.parametrize("command", ["rolling", "stream"])
def test_a_list_of_missing_marks_gets_a_hint(cli, command):
    run = cli(f"{command} data -w 1 --missing 99,999", column(1, 99))
    assert "is one mark; for several, write --missing 99 --missing 999\n" in run.err
    run = cli(f"{command} data -w 1 --missing x=ERR,off", column(1, "off"))
    assert "write --missing x=ERR --missing x=off\n" in run.err


@pytest.mark.parametrize("command", ["rolling", "stream"])
@pytest.mark.parametrize("mark", ["-99,9", "-99,900"])
def test_a_missing_mark_may_have_the_decimal_comma_of_its_column(cli, command, mark):
    run = cli(f"{command} data -w 1 --missing {mark}", column("1,5", "-99,90"))
    assert (run.numbers("x"), run.err) == ([1.5, None], "")
