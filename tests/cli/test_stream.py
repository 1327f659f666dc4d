import polars as pl
import pytest

from tests.cli.test_layouts import FORMS
from tests.cli.test_rolling import table


@pytest.mark.parametrize(
    "flags", ["-w 3", "-w 2 -g site", "-w 3h", "-w 3h --closed both -g site", "-w 1h --closed left"]
)
def test_a_stream_agrees_with_rolling(cli, flags):
    flags += " --min-count 1 -s count,p50,p99,k2,mad,trim25,at:min,at:max"
    arrival = "--duplicates arrival" if "h " in flags else ""
    assert (
        cli(f"stream {flags}", stdin=table()).out
        == cli(f"rolling data {flags} {arrival}", table()).out
    )


@pytest.mark.parametrize("form", FORMS)
def test_each_form_of_text_can_be_streamed(cli, form):
    assert cli("stream -w 1", stdin=FORMS[form]).numbers("median") == [1.5, 1022.25, None, -3]


def test_the_first_line_already_has_an_answer(cli):
    assert cli("stream -w 1000", stdin="4\n8\n").numbers("median") == [4, 6]
    assert cli("stream -w 1000 --min-count 2", stdin="4\n8\n").numbers("median") == [None, 6]


def test_json_records(cli):
    lines = '{"ts": 1709546400, "ms": 4}\n{"ts": 1709546401}\n{"ms": 8, "ts": 1709546461}\n'
    assert cli("stream -w 1min -s max", stdin=lines).numbers("max") == [4, 4, 8]


def test_a_bad_line_ends_the_stream_after_the_answers_so_far(cli):
    run = cli("stream -w 2", stdin="1\n3\noops\n4\n")
    assert run.refusal.startswith('standard input, line 3: "oops" in column value is not a number')
    assert run.out == "row,value,median\n1,1,1.0\n2,3,2.0\n"


def test_a_time_that_goes_back_is_refused(cli):
    run = cli("stream -w 1d", stdin="2024-01-02,1\n2024-01-01,2\n")
    assert "line 2: the time goes back to 2024-01-01" in run.refusal


def test_a_file_is_written_when_the_input_ends(cli):
    assert cli("stream -w 2 -g site -s k2 -o out.parquet", stdin=table()).out == ""
    cli("rolling data -w 2 -g site -s k2 -o whole.parquet", table())
    assert pl.read_parquet("out.parquet").equals(pl.read_parquet("whole.parquet"))


def test_input_that_ends_before_any_row_is_refused(cli):
    assert cli("stream -w 2", stdin="").refusal == "standard input: it has no data"
