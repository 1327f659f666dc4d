"""Values such as 5:50, and the choice of the column where durations stand beside numbers."""

import pytest


def results(*cells):
    return "runner,finish\n" + "".join(f"a,{cell}\n" for cell in cells)


@pytest.mark.parametrize(
    ("cells", "figures"),
    [
        (["22:10", "19:40", "1:02:30"], "19:40,22:10,1:02:30"),
        (["0:45", "58:20", "1:02:30"], "0:45,58:20,1:02:30"),
        (["5:10", "5:51"], "5:10,5:30.5,5:51"),
        (["05:10", "NA", "06:00", "05:50"], "05:10,05:50,06:00"),
        (["15:10", "128:45", "41:00"], "15:10,41:00,128:45"),
        (["-0:30", "1:30"], "-0:30,0:30,1:30"),
        (["1:46.70", "1:50"], "1:46.7,1:48.35,1:50"),
        (["0:19:40", "1:02:30"], "00:19:40,00:41:05,01:02:30"),
    ],
)
def test_minutes_and_seconds_are_shown_as_they_were_typed(cli, cells, figures):
    run = cli("ranges data -s min,median,max", results(*cells))
    assert (run.out.splitlines()[1].split(",", 2)[2], run.err) == (figures, "")


@pytest.mark.parametrize(
    "cells", [["19:30", "19:45:30"], ["9:00", "10:00", "9:30:15"], ["15:10", "28:45:00"]]
)
def test_two_fields_beside_three_that_prove_nothing_need_the_unit(cli, cells):
    assert "hours with --time-unit h:mm" in cli("ranges data", results(*cells)).refusal
    first = cells[0].zfill(5)
    assert cli("ranges data --time-unit h:mm").columns["min"] == [f"{first}:00"]
    assert cli("ranges data --time-unit m:ss").columns["min"] == [f"00:{first}"]


def test_the_unit_is_settled_by_a_cell_far_down(cli):
    assert cli("ranges data", results(*["19:40"] * 3000, "1:02:30")).columns["max"] == ["1:02:30"]


@pytest.mark.parametrize("line", ["rolling -w 1", "outliers -w 1 --all", "resample -e 1d"])
def test_a_pace_is_not_the_time_of_day_of_its_date(cli, line):
    found = cli(f"{line} data", "Date,Avg Pace\n2025-03-01,5:10\n2025-03-03,5:50\n").columns
    assert (found["Date"], found["median"]) == (["2025-03-01", "2025-03-03"], ["5:10", "5:50"])


def test_elapsed_minutes_as_the_time_need_the_unit(cli):
    line = "rolling data -w 45s -s count"
    assert "--time-unit m:ss" in cli(line, "t,x\n23:30,1\n24:00,2\n24:30,3\n").refusal
    assert cli(f"{line} --time-unit m:ss").numbers("count") == [1, 2, 2]


@pytest.mark.parametrize("command", ["rolling", "stream"])
@pytest.mark.parametrize("time", ["2025-03-01T10:00:00,", "2025-03-01,", "10:00:00,", ""])
@pytest.mark.parametrize("name", ["took", "rt"])
@pytest.mark.parametrize("cell", ["00:00:00.035", "1m30s", "PT4M10S", "0 days 00:00:01"])
def test_durations_are_candidates_for_the_values(cli, command, time, name, cell):
    text = f"{'time,' * bool(time)}status,{name}\n" + f"{time}200,{cell}\n" * 2
    refusal = cli(f"{command} data -w 1", text).refusal
    assert f'several columns hold numbers: "status", "{name}"' in refusal


@pytest.mark.parametrize("name", ["time", "finish"])
def test_the_times_of_a_race_are_not_its_time_axis(cli, name):
    rows = f",{name}\n1,19:40\n2,22:10\n"
    assert cli("ranges data", "bib" + rows).columns["min"] == ["19:40"]
    assert "choose with --column" in cli("ranges data", "place" + rows).refusal


def test_durations_beside_labels_alone_are_the_values(cli):
    assert cli("ranges data", "finish,runner\n19:40,a\n22:10,b\n").columns["min"] == ["19:40"]


def test_a_time_after_names_may_be_their_result(cli):
    assert cli("ranges data", "Name,Time\nA,19:40\nB,21:30\n").columns["max"] == ["21:30"]
    for text in (
        "Name,Age,Time\nA,41,19:40\n",
        "Age,Time,Club\n41,45:30,x\n27,1:02:30,y\n",
        "Run,Time\n1,0:58\n2,1:10\n3,1:02\n",
        "date,calories,Time\n2024-01-01,300,25:10\n2024-01-02,600,52:00\n",
    ):
        assert "choose with --column" in cli("ranges data", text).refusal
    assert cli("resample data -e 1h", "host,ms,time\na,5,10:30\n").numbers("median") == [5]
