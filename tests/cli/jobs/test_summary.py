import numpy as np
import pytest

LOG = "time,path,ms,id\n" + "".join(
    f"2024-03-14 10:0{i}:00,{path},{ms},r{i}\n"
    for i, (path, ms) in enumerate(
        [("/p10", 40), ("/p9", 500), ("/p10", 10), ("", 7), ("/p9", ""), ("/p10", 320)]
    )
)


def test_a_column_gives_one_row(cli):
    assert cli("summary data", LOG).out == "count,min,median,max\n5,7,40.0,500\n"


def test_groups_give_a_row_each_in_natural_order(cli):
    run = cli("summary data -g path -s count,p75,sum,gt:300,le:40", LOG)
    assert run.columns["path"] == ["/p9", "/p10"]
    assert run.numbers("p75") == [500, np.quantile([40, 10, 320], 0.75)]
    assert [run.numbers(s) for s in ("sum", "gt:300", "le:40")] == [
        [500, 370],
        [1, 1 / 3],
        [0, 2 / 3],
    ]
    assert "a row with no path counts nowhere" in run.err


def test_weights_repeat_their_rows(cli):
    for flags in ("", "-g g"):
        run = cli(f"summary data -c x --weights n -s median {flags}", "g,x,n\na,1,1\na,2,1\na,9,5")
        assert run.numbers("median") == [9]


@pytest.mark.parametrize("command", ["summary", "ranges", "resample -e 1h", "stream -e 1h"])
def test_kept_columns_come_with_each_at(cli, command):
    found = cli(f"{command} data -s at:max --keep id --keep path", LOG).columns
    assert [found[f"at:max{part}"] for part in ("", ":time", ":id", ":path")] == [
        ["2"],
        ["2024-03-14 10:01:00"],
        ["r1"],
        ["/p9"],
    ]
    assert "needs a statistic such as at:max" in cli(f"{command} data --keep id").refusal


@pytest.mark.parametrize("command", ["rolling -w 2", "stream -w 2", "outliers -w 3 --all"])
def test_kept_columns_come_with_each_row_as_they_were_written(cli, command):
    run = cli(f"{command} data -c x --keep code,note", "code,x,note\n007,1,=1+1\n1.50,2,NA\n")
    assert (run.columns["code"], run.columns["note"]) == (["007", "1.50"], ["'=1+1", "NA"])


def test_a_missing_value_is_named_by_its_row_in_the_file(cli):
    assert "row 5: ms is missing" in cli("summary data --from 3 --nan-policy raise", LOG).refusal


def test_a_least_deviation_spares_steps_of_rounding(cli):
    data = "t\n" + "20.1\n" * 4 + "20.2\n" + "20.1\n" * 4 + "25.0\n" + "20.1\n" * 4
    assert cli("outliers data -w 5", data).numbers("row") == [5, 10]
    assert cli("outliers data -w 5 --min-mad 0.1 --plot p.svg").numbers("row") == [10]
    lengths = "took\n" + "00:00:05\n" * 3 + "00:00:06\n" + "00:00:05\n" * 3 + "00:09:00\n00:00:05\n"
    assert cli("outliers data -w 5 --min-mad 1s --plot p.svg", lengths).numbers("row") == [8]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("rolling -w 2,1 --center", "--center cannot go with --window 2,1, which sets both ends"),
        ("rolling -w 3 --min-count 9", "--min-count 9 can never be met"),
        ("stream -e 1mo", "--every 1mo: months and years vary in length"),
        ("resample -e 1h --origin 5", "--origin 5 cannot be compared with times"),
        ("summary --weights ms -s k1", "a k-th value has no meaning with --weights"),
        ("outliers -w 3 --sigmas -1", "--sigmas must be finite"),
    ],
)
def test_refusals_are_in_the_words_of_the_command(cli, line, message):
    assert cli(f"{line} data -c ms", LOG).refusal.startswith(message)


def test_help_lists_only_the_statistics_that_a_command_takes(cli):
    for command in ("summary", "resample", "ranges", "replay"):
        assert "robust_zscore" not in cli(f"{command} --help").out
    assert "robust_zscore" in cli("rolling --help").out
    assert "rank" not in cli("summary data -s nonsense", LOG).refusal
