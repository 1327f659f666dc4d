import polars as pl
import pytest


@pytest.mark.parametrize(
    ("text", "sign"),
    [
        ("host,ms\na,1\nb,2\nc,4\n,7\n", "ms is the sum of the rows above"),
        ("host,ms\na,1\nb,2\nc,4\nAll 3 hosts,7\n", "ms is the sum of the rows above"),
        ("ms\n10.33\n10.33\n10.33\n31.00\n", "ms is the sum of the rows above"),
        ("day,ms\n2024-01-01,1\n2024-01-02,2\n2024-01-03,6\n,3\n", "the only row with no day"),
    ],
)
def test_a_last_row_that_may_be_a_total_is_counted_with_a_warning(cli, text, sign):
    run = cli("ranges data", text)
    assert run.numbers("count") == [4]
    assert f"data, line 5 ({sign}) looks like a total, but is counted" in run.err


@pytest.mark.parametrize(
    "text",
    [
        "1\n2\n3\n",
        "0\n5\n0\n5\n",
        "host,ms\na,1\n,2\nc,4\n,8\n",
        "day,ms\n2024-01-01,1\n2024-01-02,2\n2024-01-03,4\n2024-01-04,7\n",
    ],
)
def test_an_ordinary_last_row_is_no_total(cli, text):
    assert cli("ranges data", text).err == ""


def test_a_total_that_is_in_no_window_is_not_said_to_be_counted(cli):
    run = cli("rolling data -w 9d", "day,ms\n2024-01-01,1\n2024-01-02,2\n2024-01-03,4\n,7\n")
    assert run.err.splitlines() == [
        "ordstat: warning: data, line 5: a row with no day counts nowhere (1 row in all)"
    ]


@pytest.mark.parametrize("label", ["Gesamtergebnis", "Mittelwert", "Totaal", "AVG:"])
def test_a_labelled_total_is_left_out(cli, label):
    run = cli("ranges data", f"host;ms\na;1\nb;2\n{label};3\n")
    assert run.numbers("max") == [2]
    assert "left out" in run.err


def test_a_stream_points_out_a_total(cli):
    run = cli("stream -w 2", stdin="host,ms\na,1\nTotal,1\nb,2\nTotal,2\n")
    assert run.err.count("looks like a total") == 1
    assert 'line 3 ("Total")' in run.err


def test_a_missing_value_in_the_first_column_is_no_missing_label(cli):
    assert cli("ranges data -c a,b", "a,b\n1,5\n2,5\n3,5\n,5\n").err == ""


@pytest.mark.parametrize("cell", [[1, 2], b"\xff", {"a": 1}])
def test_the_first_column_may_be_of_any_type(cli, cell):
    pl.DataFrame({"first": [cell] * 4, "n": [1, 2, 3, 4]}).write_parquet("data")
    run = cli("ranges data -c n")
    assert (run.numbers("max"), run.err) == ([4], "")
