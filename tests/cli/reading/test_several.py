"""Several files, or a folder, are one table."""

import gzip
from pathlib import Path

import polars as pl
import pytest

from tests.cli.reading.test_formats import saved

COMMANDS = ["rolling", "stream"]
FIRST = "t,site,x\n2024-01-01 10:00,a,1\n"


@pytest.mark.parametrize("command", COMMANDS)
def test_columns_are_matched_by_name_whatever_the_layout(cli, command):
    second = gzip.compress(b"X;note;Site;T\n2,5;hi;b;01.01.2024 11:00\n")
    third = '{"site": "a", "x": 7, "t": "2024-01-01T12:00"}\n'
    run = cli(f"{command} a b c -w 9h -g site -s max", a=FIRST, b=second, c=third)
    assert (run.numbers("x"), run.numbers("max"), run.err) == ([1, 2.5, 7], [1, 2.5, 7], "")
    assert run.columns["t"] == [f"2024-01-01 {hour}:00:00" for hour in (10, 11, 12)]


@pytest.mark.parametrize("command", COMMANDS)
def test_a_folder_is_read_in_the_order_of_its_names_without_its_hidden_files(cli, command):
    Path("logs/old").mkdir(parents=True)
    files = {"part-10": 3, "part-2": 2, "old/part-5": 1, ".DS_Store": 9, "_SUCCESS": 9}
    for name, value in files.items():
        Path("logs", name).write_text(f"x\n{value}\n")
    Path("logs/part-3").touch()
    run = cli(f"{command} logs logs/part-2 -w 1")
    assert run.numbers("x") == [1, 2, 3]
    assert "part-3 is left out: it has no data" in run.err


@pytest.mark.parametrize("command", COMMANDS)
@pytest.mark.parametrize(
    ("second", "message"),
    [
        ("t,site,y\n2024-01-01 11:00,a,1\n", 'b: no column "x"'),
        ("site,x\na,1\n", "b: its time column is missing, and that of a is t"),
        ("t,x\n2024-01-01 11:00,1\n2024-01-01 12:00,oops\n", 'b, line 3: "oops"'),
        ("t,x\n2024-01-01 11:00Z,1\n", "zone"),
    ],
)
def test_a_file_that_does_not_fit_is_named(cli, command, second, message):
    assert message in cli(f"{command} a b -w 1", a=FIRST, b=second).refusal


def test_integers_stay_exact_across_files_or_are_refused(cli):
    big = saved(pl.DataFrame({"x": [2**53 + 1]}).write_parquet)
    assert cli("ranges a b -s max", a="x\n-1\n", b=big).columns["max"] == [str(2**53 + 1)]
    assert "column x is Float64 and Int64" in cli("ranges a b", a="x\n0.5\n").refusal


def test_the_output_may_not_go_into_a_folder_that_is_read(cli):
    assert "write to another folder" in cli("ranges . -o out.csv", FIRST).refusal
