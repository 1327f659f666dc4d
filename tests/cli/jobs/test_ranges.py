import random
from datetime import datetime, timedelta

import numpy as np
import polars as pl
import pytest

from tests.cli.reading.test_formats import xlsx

ROWS = [f"2024-01-{12 + i // 2} {12 * (i % 2):02}:00,{x}" for i, x in enumerate([5, 1, 4, 1, 9, 2])]
TABLE = "\n".join(["t,x", *ROWS])


def test_no_range_is_the_whole_column(cli):
    assert cli("ranges data", TABLE).out == "start,end,count,min,median,max\n1,6,6,1,3.0,9\n"


@pytest.mark.parametrize(
    ("text", "count", "last"),
    [
        ("2..4", 3, 4), ("3", 1, 4), ("5..", 2, 9), ("..2", 2, 5),
        ("2024-01-12..2024-01-13", 4, 5), ("2024-01-13", 2, 4), ("2024-01", 6, 9),
        ("2024-01-12T12:00..2024-01-14T00:00", 4, 9), ("13.01.2024..", 4, 9),
        ("..12/01/2024 --date-order dmy", 2, 5), ("2030-01-01..9999-12-31", 0, None),
    ],
)  # fmt: skip
def test_both_ends_are_included_and_a_date_is_its_whole_day(cli, text, count, last):
    run = cli(f"ranges data -s count,max --range {text}", TABLE)
    assert (run.numbers("count"), run.numbers("max")) == ([count], [last])


def test_ranges_of_rows_and_times_in_groups_agree_with_a_plain_search(cli):
    rng = random.Random(1)
    times = [datetime(2024, 1, 1, 1) + timedelta(hours=h) for h in rng.sample(range(200), 60)]
    rows = [(i, time, rng.choice("abc"), rng.randrange(9)) for i, time in enumerate(times, 1)]
    ranges = [sorted(rng.sample(rng.choice([times, range(1, 61)]), 2)) for _ in range(20)]
    flags = " ".join(f"-r '{first}..{last}'" for first, last in ranges)
    text = "t,g,x\n" + "".join(f"{time},{group},{x}\n" for _, time, group, x in rows)
    run = cli(f"ranges data -g g -s count,at:k2 {flags}", text)

    expected = []
    for first, last in ranges:
        key = 1 if isinstance(first, datetime) else 0
        for group in dict.fromkeys(row[2] for row in rows):
            inside = [row for row in rows if row[2] == group and first <= row[key] <= last]
            inside.sort(key=lambda row, key=key: (row[3], row[key]))
            expected.append((group, len(inside), inside[1][0] if len(inside) > 1 else None))
    found = zip(run.columns["g"], run.numbers("count"), run.numbers("at:k2"), strict=True)
    assert list(found) == expected


def test_ranges_run_along_by_numbers(cli):
    run = cli("ranges data --by depth -r 0.5..9 -r 20.. -s count", "depth,x\n9,1\n0,2\n1,3\n")
    assert run.numbers("count") == [2, 0]


def test_bounds_without_a_zone_go_by_the_clock_of_the_times_unless_a_zone_is_named(cli):
    text = "t,x\n2024-01-01T23:30Z,1\n"
    run = cli("ranges data -s count -r 2024-01-02", text)
    assert (run.numbers("count"), run.err) == ([0], "")
    assert cli("ranges data -s count -r 2024-01-02 --timezone CET").numbers("count") == [1]


RANGE_FILES = {
    "rows": "start,end\n1,2\n3,6\n",
    "no header": "1,2\n3,6\n",
    "spaces": "1 2\n3 6\n",
    "a list": "# two ranges\n1..2\n\n2024-01-13..\n",
    "any order and case": "ID;To;From\n7;12.01.2024;12.01.2024\n8;14.01.2024;13.01.2024\n",
    "other names": "opened,closed,n\n12/01/2024,12/01/2024,1\n13/01/2024,14/01/2024,2\n",
    "an open end": "startTime,endTime\n2024-01-12 00:00,2024-01-12 12:00\n2024-01-13 00:00,\n",
    "json": '{"start": 1, "end": 2}\n{"start": 3, "end": 6}\n',
    "xlsx": xlsx(
        s=[["a", "b"], *[[datetime(2024, 1, d) for d in p] for p in [(12, 12), (13, 14)]]]
    ),
}


@pytest.mark.parametrize("name", RANGE_FILES)
def test_forms_of_a_file_of_ranges(cli, name):
    run = cli("ranges data --ranges spans -s count", TABLE, spans=RANGE_FILES[name])
    assert run.numbers("count") == [2, 4]


def test_a_file_of_one_range_needs_no_header(cli):
    assert cli("ranges data --ranges spans -s count", TABLE, spans="2,5\n").numbers("count") == [4]


def test_labels_from_the_file_of_ranges_are_carried_along(cli):
    run = cli("ranges data -r 1 --ranges spans -s min", TABLE, spans="name,start,end\nlull,2,4\n")
    assert run.out == "name,start,end,min\n,1,1,5\nlull,2,4,1\n"


def test_nan_policy_raise_looks_only_inside_the_ranges(cli):
    assert cli("ranges data --nan-policy raise -r 1 -r 3", "1\nNA\n3\n").numbers("min") == [1, 3]
    assert "row 2: value is missing" in cli("ranges data --nan-policy raise -r 2..3").refusal


@pytest.mark.parametrize(
    ("flags", "spans", "message"),
    [
        ("-r 0..3", "", "--range 0..3: there is no row 0; the rows are 1 to 6"),
        ("-r 2..7", "", "there is no row 7"),
        ("-r 1.5..2", "", "there is no row 1.5"),
        ("-r 4..2", "", "it ends before it starts"),
        ("-r 2024-01-14..2024-01-13", "", "it ends before it starts"),
        ("-r 1..2024-01-13", "", "one end is a time and the other a number"),
        ("-r 1-3", "", "write a range as FIRST..LAST"),
        ("-r 1:3", "", "write a range as FIRST..LAST"),
        ("-r 1,3", "", "write a range as FIRST..LAST"),
        ("-r 1..x", "", '"x" is not a row number or a date'),
        ("--ranges spans --ranges data", "1..2", 'give one file, not "spans", "data"'),
        ("-r 1...3", "", "write a range as FIRST..LAST"),
        ("-r 01/02/2024", "", "--date-order"),
        ("-r 10:00..11:00", "", "column t has dates"),
        ("-r 2024-01-13T00:00Z", "", "give it one with --timezone"),
        ("-s rank", "", "a range has none"),
        ("-s at:max:time", "", "leave out :time"),
        ("--ranges spans", "start,end\n1,2\n3,x\n", 'spans, line 3: "x" is not a row number'),
        ("--ranges spans", "start,end\n1,2\n3,9\n", "spans, line 3: there is no row 9"),
        ("--ranges spans", "a,1..2\nb,2..3\n", 'name two columns "start" and "end"'),
        ("--ranges spans", "a,b,c\n1,2,3\n", 'name two columns "start" and "end"'),
    ],
)
def test_a_wrong_range_is_refused(cli, flags, spans, message):
    assert message in cli(f"ranges data {flags}", TABLE, spans=spans).refusal


@pytest.mark.parametrize(
    "spans",
    [
        "name,range\n#1 outage,1..3\n#2: slow,2024-01-13..\n",
        "name,from,to\n#1 outage,2024-01-12,2024-01-13 00:00\n#2: slow,2024-01-13,2024-01-14\n",
        "name,lo,hi,severity\n#1 outage,1,3,7\n#2: slow,3,6,8\n",
    ],
)
def test_every_named_range_is_answered(cli, spans):
    found = cli("ranges data --ranges spans -s count", TABLE, spans=spans).columns
    assert (found["name"], found["count"]) == (["#1 outage", "#2: slow"], ["3", "4"])


@pytest.mark.parametrize("name", ["trim20", "trim20%", "trim:20", "trimmed20", "trimmed_mean:20"])
def test_a_trimmed_mean_has_its_usual_spellings(cli, name):
    run = cli(f"ranges data -s {name}", "1 2 3 4 100")
    assert (run.numbers(name), run.err) == ([3], "")


def test_a_share_that_may_be_meant_as_a_fraction_is_pointed_out(cli):
    assert "cuts less than 1%" in cli("ranges data -s trim0.2", "1 2 3").err
    assert cli("ranges data -s trim0.2%").err == ""


HOURLY = "time,n\n" + "".join(f"2024-03-14 {hour:02}:00,{hour}\n" for hour in range(24))


@pytest.mark.parametrize(
    "spans",
    [
        "Start Date,Start Time,End Date,End Time\n2024-03-14,01:00,2024-03-14,03:00\n",
        "Start Date,End Date,Start Time,End Time\n2024-03-14,2024-03-14,01:00,03:00\n",
        "von;Uhrzeit;bis;Uhrzeit\n14.03.2024;01:00;14.03.2024;03:00\n",
        "2024-03-14,01:00,2024-03-14,03:00\n",
        "date,start,end\n2024-03-14,01:00,03:00\n",
        "start,end,time\n2024-03-14 01:00,2024-03-14 03:00,02:00\n",
    ],
)
def test_the_date_and_the_time_of_an_end_may_be_two_columns(cli, spans):
    run = cli("ranges data --ranges spans", HOURLY, spans=spans)
    assert (run.numbers("min"), run.numbers("max")) == ([1], [3])


def test_a_duration_beside_the_end_is_not_its_time_of_day(cli):
    spans = "start,end,time to fix\n2024-03-14,2024-03-14,02:00\n"
    assert cli("ranges data --ranges spans", HOURLY, spans=spans).numbers("count") == [24]


@pytest.mark.parametrize("flags", ["-r 1.000..2.000", "--ranges lines", "--ranges table"])
def test_a_row_number_with_a_thousands_mark_needs_the_flag(cli, flags):
    files = {"lines": "1.000..2.000\n", "table": "start;end\n1.000;2.000\n"}
    assert '"1.000" is ambiguous' in cli(f"ranges data {flags}", "1\n" * 2000, **files).refusal
    assert cli(f"ranges data {flags} --decimal comma").numbers("count") == [1001]


def test_a_coordinate_may_have_three_decimals(cli):
    run = cli("ranges data --by x -r 1.000..2.000", "x,n\n0.5,1\n1.5,2\n2.5,3\n")
    assert run.numbers("max") == [2]


DEPTHS = "chrom,pos,depth\n" + "".join(
    f"{chrom},{pos},{base + pos}\n"
    for chrom, base in [("chr1", 0), ("chr2", 50)]
    for pos in (1, 2, 3)
)


def test_a_range_with_a_group_is_measured_on_that_group_alone(cli):
    genes = "gene,Chrom,start,end\nA,chr2,1,2\nB,chr1,2,3\nC,,3,3\nD,chr9,1,3\n"
    run = cli("ranges data --by pos -g chrom --ranges genes -s max", DEPTHS, genes=genes)
    assert run.out.splitlines() == [
        "gene,start,end,chrom,max",
        *["A,1,2,chr2,52", "B,2,3,chr1,3", "C,3,3,chr1,3", "C,3,3,chr2,53", "D,1,3,chr9,"],
    ]
    assert 'groups that it lacks: "chr9"' in run.err


@pytest.mark.parametrize("header", ["", "#chrom\tchromStart\tchromEnd\tstrand\n"])
def test_bed_intervals_on_data_without_a_header(cli, header):
    line = "ranges data -g 1 --by 2 -c 3 --ranges bed --closed left -s max"
    run = cli(line, "1\t1\t5\n1\t2\t6\nX\t1\t7\n", bed=header + "X\t0\t2\t+\n1\t0\t2\t-\n")
    assert run.numbers("max") == [7, 5]
    assert "'" not in run.out


def test_bed_intervals(cli):
    line = "ranges data --by pos -g chrom --ranges bed --closed right -s min,max"
    run = cli(line, DEPTHS, bed="track name=genes\nchr1\t0\t2\tA\t0\t+\nchr2\t2\t3\tB\t0\t-\n")
    assert (run.numbers("min"), run.numbers("max")) == ([1, 53], [2, 53])


@pytest.mark.parametrize(
    ("closed", "counts"),
    [("both", [3, 3, 6]), ("left", [2, 2, 4]), ("right", [2, 2, 4]), ("neither", [1, 1, 2])],
)
def test_closed_says_which_ends_count(cli, closed, counts):
    ranges = "-r 2..4 -r 2024-01-12T12:00..2024-01-13T12:00 -r 2024-01-12..2024-01-14"
    assert cli(f"ranges data {ranges} --closed {closed}", TABLE).numbers("count") == counts


@pytest.mark.parametrize(("own", "data"), [("chr2", DEPTHS), ("2", DEPTHS.replace("chr", ""))])
@pytest.mark.parametrize("name", ["chr", "seqid"])
def test_a_column_that_may_hold_the_groups_of_the_ranges_is_refused(cli, name, own, data):
    genes, data = f"{name},start,end\n{own},1,2\n", "chrom," + data.partition(",")[2]
    refusal = cli("ranges data --by pos -g chrom --ranges genes", data, genes=genes).refusal
    assert f"column {name} may hold their own chrom; if so, rename it to chrom" in refusal


@pytest.mark.parametrize(
    "bed",
    [
        "chr1\t0\t2\n",
        "chrom\tstart\tend\nchr1\t0\t2\n",
        "#chrom\tchromStart\tchromEnd\nchr1\t0\t2\n",
    ],
)
@pytest.mark.parametrize(
    ("flags", "named"),
    [
        ("--by pos --closed right", "--group"),
        ("-g chrom --closed right", "--by"),
        ("--by pos -g chrom", "from 0 with --closed left, or from 1"),
    ],
)
def test_a_bed_file_needs_its_flags(cli, bed, flags, named):
    assert named in cli(f"ranges data -c depth --ranges bed {flags}", DEPTHS, bed=bed).refusal


def test_a_bed_file_is_never_measured_on_chromosomes_of_other_names(cli):
    run = cli("ranges data --by pos -g chrom --closed right --ranges bed", DEPTHS, bed="1\t0\t2\n")
    assert run.numbers("count") == [0]
    assert "groups that it lacks" in run.err


def test_named_ranges_without_a_header_are_no_bed_file(cli):
    run = cli("ranges data --ranges spans", TABLE, spans="outage\t1\t3\nlull\t2\t6\n")
    assert run.numbers("count") == [3, 5]


def test_a_total_below_the_ranges_is_no_range(cli):
    spans = "name,start,end,hours\nlull,2,4,3\nTotal,,,3\n"
    assert cli("ranges data --ranges spans", TABLE, spans=spans).numbers("count") == [3]


def test_decimals_count_as_they_are_written(cli):
    depths = np.arange(1, 10) / 10
    pl.DataFrame({"depth": depths.astype("f4"), "x": range(9)}).write_parquet("narrow")
    run = cli("ranges narrow --by depth -r 0.7..0.8 -r 0.1..1 -r 0.3..", None)
    assert run.numbers("count") == [2, 9, 7]
    tenths = "depth,x\n" + "".join(f"{depth},5\n" for depth in depths)
    assert cli("resample data --by depth -e 0.1", tenths).numbers("count") == [1] * 9
    line = "ranges data -c x --weights w -s p50 --method inverted_cdf"
    assert cli(line, "x,w\n10,0.1\n20,0.2\n30,0.3\n").numbers("p50") == [20]


def test_a_column_that_both_files_have_needs_group(cli):
    run = cli(
        "ranges data -c depth --by pos --ranges spans", DEPTHS, spans="chrom,start,end\nchr1,1,2\n"
    )
    assert "add --group chrom" in run.refusal
