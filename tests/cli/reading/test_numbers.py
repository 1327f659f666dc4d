import math

import pytest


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


@pytest.mark.parametrize(
    ("text", "value"),
    [("a;x\n0,5;1,234\n", 1.234), ("a;x\n0,5;1.234\n", 1234), ("a;x\n1;1.234\n", 1.234)],
)
def test_a_mark_taken_from_outside_the_column_is_announced(read, text, value):
    run = read(text, "-c x")
    assert run.numbers("x") == [value]
    assert "--decimal" in run.err


@pytest.mark.parametrize(
    ("cells", "problem"),
    [
        (["1", "1,2,3"], 'is not a number (declare it with --missing "1,2,3")'),
        (["1", "#DIV/0!"], "is not a number"),
        (["1", "1_000"], "is not a number"),
        (["1.5", "2,5"], "is not a number with a decimal point"),
        (["1,5", "2.5"], "is not a number with a decimal comma"),
        (["35ms", "2s"], "which are in ms"),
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
    ("cell", "mark"),
    [("99.00", "99"), ("-99.9", "-99.9"), ("-999,99", "-999.99"), ("9999", "9999")],
)
def test_a_stand_in_is_missing_only_when_declared(cli, command, cell, mark):
    run = cli(f"{command} data -w 1", column(1, cell))
    assert run.numbers("x") == [1, float(mark)]
    assert f"add --missing {mark}\n" in run.err
    run = cli(f"{command} data -w 1 --missing {mark}", column(1, cell))
    assert (run.numbers("x"), run.err) == ([1, None], "")


def test_99_among_larger_values_is_no_stand_in(read):
    assert read(column(1, 99, 360)).err == ""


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
