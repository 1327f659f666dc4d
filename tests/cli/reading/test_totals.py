"""A total is left out where the arithmetic proves it. A doubt is refused. Streams agree."""

import polars as pl
import pytest

from ordstat._cli.reading.arriving import live_text
from ordstat._cli.reading.files import source
from tests.cli.reading.test_formats import xlsx

DAYS = "day,ms\n2024-01-01,1\n2024-01-02,2\n2024-01-03,6\n"


@pytest.fixture(params=["file", "file in blocks", "stream", "stream by line", "stream in bulk"])
def values(request, cli, monkeypatch):
    """The run that lists the column ms."""
    if request.param in ("file in blocks", "stream by line"):
        monkeypatch.setattr(source, "BLOCK", 12)
    if request.param == "stream in bulk":
        monkeypatch.setattr(live_text, "FEWEST_IN_BULK", 2)
    command = "rolling" if "file" in request.param else "stream"
    return lambda text, flags="": cli(f"{command} data -w 1 -c ms {flags}", text)


@pytest.mark.parametrize(
    ("text", "data"),
    [
        *((f"host;ms\na;1\nb;2\n{label};3\n", [1, 2]) for label in ("Gesamtergebnis", "Totaal")),
        ("host,ms\na,1\nb,2\nAVG:,1.5\n", [1, 2]),
        ("host,ms\na,1\nb,2\nc,2\nAverage,1.67\n", [1, 2, 2]),
        ("host,ms\na,33.3\nb,33.3\nc,33.3\nTotal,100\n", [33.3] * 3),
        ("host,ms\na,1\nb,2\nTotal,3 ms\n", [1, 2]),
        ("host,ms\na,1\nb,2\nTotal,3\nMin,1\nMax,2\n", [1, 2]),
        ("host,ms\na,1\nb,2\nTotal,3\nc,4\nd,5\nTotal,9\nGrand Total,12\n", [1, 2, 4, 5]),
        ("host,ms\na,1\nb,2\nNorth Total,3\nc,4\nSouth Total,4\n", [1, 2, 4]),
        ("host,ms\na,1\nb,2\nc,4\n,7\n", [1, 2, 4]),
        ("host,ms\na,12\nb,25\nc,94\nWorld,131\n", [12, 25, 94]),
        ("host,ms\na,1204\nb,25310\nc,947\nEU,27461\n", [1204, 25310, 947]),
        ("host,ms\na,120.5\nb,310.25\nc,90.75\nOverall,173.8\n", [120.5, 310.25, 90.75]),
        ("host,ms\na,1\nb,2\nTotal,3\nNew York,8\n", [1, 2, 8]),
        ("host,ms\na,1\nb,2\nc,4\nWorld,7\n", [1, 2, 4]),
        ("ms,host\n1,a\n2,b\n3,Total\n", [1, 2]),
        ("ms,day\n1,2024-01-01\n2,2024-01-02\n4,2024-01-03\n7,\n", [1, 2, 4]),
        ("host,ms\na,1\nb,2\nSubtotal,3\nTotal,6\n", [1, 2]),
        ("host,ms\nTotal,\na,1\nb,2\nTotal,3\n", [1, 2]),
        ("host,ms\na,12\nb,7\nAll,19\n", [12, 7]),
        ("host,ms\na,12\nb,7\nc,2\nAll,7.0\n", [12, 7, 2]),
        ("age,ms\nyoung,12040\nold,37180\nAll ages,49230\n", [12040, 37180]),
        ("host,ms\na,12\nb,7\n合計,19\n", [12, 7]),
        ("host,ms\na,12\nb,7\nMean,9.5\nSD,3.5\nN,2\n", [12, 7]),
        (DAYS + "Total,9\nMedian,2\nSource: our buoy,\n", [1, 2, 6]),
        (DAYS + "Subtotal,9\n2024-01-04,5\n", [1, 2, 6, 5]),
        ("day;ms\n1.1.2025;8,5\n2.1.2025;6,25\n3.1.2025;9,5\n1.1.2025;24,25\n", [8.5, 6.25, 9.5]),
    ],
)
def test_a_proven_total_is_left_out(values, text, data):
    run = values(text)
    assert run.numbers("ms") == data
    assert "left out" in run.err


@pytest.mark.parametrize(
    ("text", "line", "data"),
    [
        ("host,ms\na,10\nb,20\nTotal,90\n", 4, [10, 20]),
        ("host,ms\na,10\nb,20\nAverage,90\n", 4, [10, 20]),
        ("host,ms\na,10\nTotal,90\nb,20\n", 3, [10, 20]),
        ("host,ms\na,10\nb,20\nc,5\n,90\n", 5, [10, 20, 5]),
        ("host,ms\na,10\nb,20\nMedian,15\n", 4, [10, 20]),
        ("host,ms\na,10\nb,20\nSource: census,2020\n", 4, [10, 20]),
        ("host,ms\na,1\nb,2\nc,4\nEU,7\n", 5, [1, 2, 4]),
        ("day,ms\nMon,120\nTue,135\nWed,110\nThu,365\n", 5, [120, 135, 110]),
        ("ms\n1200\n1500\n1350\n4050\n", 5, [1200, 1500, 1350]),
        ("host,ms\na,12.5\nb,30.1\n\nCopyright Met Office, 2024\n", 5, [12.5, 30.1]),
        ("host,ms\na,12.5\nb,30.1\n,\nRecord count,2\n", 5, [12.5, 30.1]),
        ("ms\n10.33\n10.33\n10.33\n31.00\n", 5, [10.33] * 3),
        (DAYS + "2024-01-01,9\n", 5, [1, 2, 6]),
        (DAYS + "Total,90\n", 5, [1, 2, 6]),
        (DAYS + ",3\n", 5, [1, 2, 6]),
        ("day,ms\n2024-01-01,120\n2024-01-02,31\n2024-01-03,6\n2024-01-04,157\n", 5, [120, 31, 6]),
        ("rating,ms\nTop,12\nGood,31\nAverage,21\nPoor,8\n", 4, [12, 31, 8]),
        ("host,ms\na,10\nb,20\nTotal (kWh),90\n", 4, [10, 20]),
        ("host,ms\na,10\nb,20\nTotal use,90\n", 4, [10, 20]),
    ],
)
def test_a_row_that_may_be_a_total_needs_the_flag(values, text, line, data):
    refusal = values(text).refusal
    assert refusal.startswith(f"data, line {line}: ")
    assert "data with --doubtful-rows keep" in refusal
    assert values(text, "--doubtful-rows drop").numbers("ms") == data
    kept = values(text, "--doubtful-rows keep --no-time")
    assert len(kept.numbers("ms")) == len(data) + 1


@pytest.mark.parametrize(
    ("text", "flags"),
    [
        ("ms\n1\n2\n3\n", ""),
        ("ms\n0\n5\n0\n5\n", ""),
        ("ms\n1\n2\n4\n7\n8\n", ""),
        ("ms\n5\n-2\n4\n7\n", ""),
        ("host,ms\na,1\n,2\nc,4\n,8\n", ""),
        ("host,ms\nTotal Energies,9\nShell,1\nMax,4\n", ""),
        ("host,ms\nTotal,5\nTotal,6\n", ""),
        ("stat,ms\nmin,1\nmax,9\nmin,2\n", ""),
        ("site,kind,ms\nN,Part,1\nN,Total,9\nS,Total,4\n", ""),
        ("phase,ms\ndns,1\ntls,2\ntotal,3\ndns,2\ntls,2\ntotal,4\n", "-g phase"),
        ("a,ms\n1,5\n2,5\n3,5\n,5\n", "-c a"),
        (DAYS + "2024-01-04,9\n", ""),
        ("ms\n1\n1\n2\n3\n5\n8\n13\n21\n34\n55\n89\n144\n233\n377\n610\n", ""),
        ("state,ms\nNY,5\nSD,6\n", ""),
        ("wind,ms\n1.5,5\n2.5,6\n,70\n", ""),
    ],
)
def test_an_ordinary_row_is_no_total(values, text, flags):
    run = values(text, flags)
    assert (len(run.numbers("ms")), run.err) == (text.count("\n") - 1, "")


def test_a_row_that_is_in_no_window_leaves_no_doubt(cli):
    run = cli("rolling data -w 9d", DAYS + ",70\n")
    assert run.err.splitlines() == [
        "ordstat: warning: data, line 5: a row with no day counts nowhere (1 row in all)"
    ]


@pytest.mark.parametrize(
    "text", ["host,ms\nTotal,131\na,12\nb,25\nc,94\n", "host,ms\nWorld,131\na,12\nb,25\nc,94\n"]
)
def test_a_total_above_its_parts_is_left_out_of_a_file_and_ends_a_stream(cli, text):
    assert cli("rolling data -w 1", text).numbers("ms") == [12, 25, 94]
    assert "line 2: " in cli("stream data -w 1").refusal


@pytest.mark.parametrize("command", ["rolling", "stream"])
def test_a_subtotal_may_have_its_label_in_the_second_column(cli, command):
    text = "site,host,ms\nN,a,1\nN,b,2\nN,Total,3\nS,c,4\nS,Total,4\n"
    assert cli(f"{command} data -w 1", text).numbers("ms") == [1, 2, 4]


@pytest.mark.parametrize("order", [1, -1])
def test_subtotals_without_a_label_prove_each_other(cli, order):
    rain = [120.4, 30.1, 150.5, 110.4, 33.1, 71.7, 215.2]
    rows = [f"{month},{x}" for month, x in zip([1, 2, 13, 1, 2, 3, 13], rain, strict=True)][::order]
    text = "\n".join(["month,ms", *rows, "Total,365.7"])
    assert sorted(cli("rolling data -w 1 -c ms", text).numbers("ms")) == [
        30.1,
        33.1,
        71.7,
        110.4,
        120.4,
    ]
    assert "was counted" in cli("stream data -w 1 -c ms", text.rpartition("\n")[0]).refusal


def test_a_pivot_table_with_each_subtotal_above_its_group(cli):
    text = "area,n\nNorth,4215\na,1204\nb,3011\nSouth,2637\nc,707\nd,1930\nGrand Total,6852\n"
    assert cli("rolling data -w 1", text).numbers("n") == [1204, 3011, 707, 1930]


def test_a_lone_subtotal_without_a_label_needs_the_flag(cli):
    text = "month,ms\n" + "".join(f"{m},{m + 10}\n" for m in range(1, 13)) + "13,198\n1,5\n"
    assert "line 14: " in cli("ranges data -c ms", text).refusal
    assert cli("ranges data -c ms --doubtful-rows drop").numbers("max") == [22]


def test_max_below_a_total_may_be_a_person(values):
    assert "line 5: " in values("name,ms\nAnn,12\nBo,30\nTotal,42\nMax,55\n").refusal


def test_another_column_may_prove_a_total(cli):
    text = "land,people,rate\na,100,1.0\nb,300,5.0\nTotal,400,4.0\n"
    assert cli("ranges data -c rate", text).numbers("count") == [2]


def test_a_total_of_durations(cli):
    text = "task,took\na,1:30:00\nb,0:45:10\nTotal,2:15:10\n"
    assert cli("ranges data", text).columns["max"] == ["01:30:00"]


def test_a_total_in_a_workbook_below_an_empty_row(cli):
    rows = [["at", "gas"], *([f"2025-01-01 0{h}:00", h + 0.5] for h in range(3)), [], [None, 4.5]]
    assert cli("ranges data", xlsx(use=rows)).numbers("max") == [2.5]


@pytest.mark.parametrize("command", ["rolling", "stream"])
def test_in_records_the_word_total_alone_is_a_label(cli, command):
    log = "".join(f'{{"phase": "{p}", "ms": {x}}}\n' for p, x in [("dns", 1), ("total", 9)])
    assert cli(f"{command} data -w 1", log).numbers("ms") == [1, 9]


@pytest.mark.parametrize("cell", [[1, 2], b"\xff", {"a": 1}])
def test_the_first_column_may_be_of_any_type(cli, cell):
    pl.DataFrame({"first": [cell] * 4, "n": [1, 2, 3, 4]}).write_parquet("data")
    run = cli("ranges data -c n")
    assert (run.numbers("max"), run.err) == ([4], "")


def test_a_first_row_that_adds_up_a_few_others_needs_the_flag(cli):
    text = "item,price\nLunch,10.50\nTea,2.50\nCoffee,3.50\nCake,4.50\n"
    assert "line 2: " in cli("ranges data", text).refusal
    counts = [cli(f"ranges data --doubtful-rows {r}").numbers("count") for r in ("keep", "drop")]
    assert counts == [[4], [3]]


def test_subtotals_are_found_in_a_region_named_like_a_statistic(cli):
    text = "region,city,n\nN,a,120\nN,b,341\nN,c,17\nN,,478\nS,c,95\nS,d,210\nS,,305\n"
    assert cli("rolling data -w 1", text).numbers("n") == [120, 341, 17, 95, 210]


def test_a_footer_below_dates_that_are_not_used_is_still_in_doubt(cli):
    assert "line 6: " in cli("ranges data", DAYS + "\nBalance,1550.3\n").refusal
    assert cli("ranges data", DAYS + "pending,1550\n").numbers("count") == [4]


@pytest.mark.parametrize("rows", ["a,1\nb,5\n\nc,2\n", "a,1\n\nb,5\n\nNew York,2\n"])
def test_an_empty_line_alone_makes_no_footer(values, rows):
    assert values("host,ms\n" + rows).numbers("ms") == [1, 5, 2]
