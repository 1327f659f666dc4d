import random
from fractions import Fraction

import pytest

from ordstat._cli.reading.arriving import live_text
from ordstat._cli.reading.files import source
from ordstat._cli.reading.numeric.units import seconds_in


def column(cells):
    return "job;x\n" + "".join(f"j;{cell}\n" for cell in cells.split("|"))


@pytest.mark.parametrize("command", ["rolling", "stream"])
@pytest.mark.parametrize(
    ("cells", "numbers", "unit"),
    [
        ("900ms|1.2s|250.5µs|0|7ms", [900, 1200, 0.2505, 0, 7], "ms"),
        ("1m30s|45s|1h2m3.5s|-2m|500ms|3s", [90, 45, 3723.5, -120, 0.5, 3], "s"),
        ("2 min|100 s|3 min", [120, 100, 180], "s"),
        ("1 hour 5 mins|2 days|30 seconds", [3900, 172800, 30], "s"),
        ("PT4M10S|P1DT2H|PT0.5S", [250, 93600, 0.5], "s"),
        ("0 days 00:01:30|1 days 02:00:00|-1 days +23:59:00|NaT", [90, 93600, -60, None], "s"),
        ('0:01:30|0:00:05.250000|"1 day, 2:00:00"', [90, 5.25, 93600], "s"),
        ("00:05:00|00:07:00|1-02:00:00|2.00:00:01", [300, 420, 93600, 172801], "s"),
        ("58.31|1:46.70|59.9", [58.31, 106.7, 59.9], "s"),
        ("1:46.70|1:47.00|58.31", [106.7, 107, 58.31], "s"),
        ("900 MiB|1.25 GiB|1000 MiB|512 KiB", [900, 1280, 1000, 0.5], "MiB"),
        ("900 kb/s|1,2 Mb/s|7 kb/s|500 bps", [900, 1200, 7, 0.5], "kb/s"),
        ("512Mi|2Gi|100Mi", [512, 2048, 100], "Mi"),
        ("1d 2h|-1m -30s", [93600, -90], "s"),
        ("1.5 kB|20 B|3 MB|2 kB", [1.5, 0.02, 3000, 2], "kB"),
        ("5 mW|2 MW|7 mW", [5, 2e9, 7], "mW"),
        ("800 m|1.5 km|20 m", [800, 1500, 20], "m"),
    ],
)
def test_units_are_converted_to_one_that_the_output_names(cli, command, cells, numbers, unit):
    run = cli(f"{command} data -w 1", column(cells))
    assert (run.numbers("x"), set(run.columns["unit"])) == (numbers, {unit})


@pytest.mark.parametrize("command", ["rolling", "stream"])
def test_conversion_rounds_once(cli, monkeypatch, command):
    rng, sizes = random.Random(1), {"ns": "1e-6", "µs": "1e-3", "ms": 1, "s": 1000, "min": 60_000}
    units = rng.choices(list(sizes), [1, 1, 9, 1, 1], k=900)
    cells = [(f"{rng.uniform(0, 999):.6f}", unit) for unit in units]
    monkeypatch.setattr(source, "BLOCK", 4000)
    monkeypatch.setattr(live_text, "FEWEST_IN_BULK", 20)
    run = cli(f"{command} data -w 1", column("|".join(x + unit for x, unit in cells)))
    assert run.numbers("x") == [float(Fraction(x) * Fraction(sizes[unit])) for x, unit in cells]


@pytest.mark.parametrize("command", ["rolling", "stream"])
@pytest.mark.parametrize(
    ("cells", "message"),
    [
        ("900 KB|900 KB|1.2 MB", "KB may be 1000 bytes (kB) or 1024 (KiB)"),
        ("4.0K|8.0K|1.5M", "may go by 1000 or by 1024"),
        ("4|8|9 apples", 'with a known unit; --pattern can leave "apples" out'),
        ("5 Mb|5 Mb|2 MB", "which are in Mb"),
        ("5 kB|5 kB|2 kB/s", "which are in kB"),
        ("5ms|6ms|7", "which are in ms"),
        ("5ms|6ms|10:05:00", "which are in ms"),
        ("1500|1600|1:46.70", "which have no unit"),
        ("PT1M|PT2M|P1M", "is not a number"),
        ("5.1|4.8|6.5 p", '"p" is a flag or a unit'),
        ("5.1|4.8|7.0 b", '"b" is a flag or a unit'),
    ],
)
def test_what_does_not_convert_is_refused(cli, command, cells, message):
    assert message in cli(f"{command} data -w 1", column(cells)).refusal


@pytest.mark.parametrize("command", ["rolling", "stream"])
def test_a_limit_is_converted_too_and_needs_its_unit(cli, command):
    data = column("900ms|1.2s|20ms")
    run = cli(f"{command} data -w 3 -s gt:1s,ge:900ms", data)
    assert (run.numbers("gt:1s")[-1], run.numbers("ge:900ms")[-1]) == (1 / 3, 2 / 3)
    assert "needs a unit, as in 300ms" in cli(f"{command} data -w 3 -s gt:300").refusal
    assert "have none" in cli(f"{command} data -w 3 -s gt:1s", column("1|2")).refusal
    run = cli(f"{command} data -w 2 -s gt:1MW,gt:1mW", column("5 W|7 W"))
    assert (run.numbers("gt:1MW")[-1], run.numbers("gt:1mW")[-1]) == (0, 1)
    assert "unit" not in run.columns


def test_a_stream_says_when_a_later_line_is_converted(cli, monkeypatch):
    monkeypatch.setattr(source, "arriving", lambda *_: iter([b"x\n5ms\n", b"2s\n"]))
    run = cli("stream -w 1")
    assert run.numbers("x") == [5, 2000]
    assert 'column x is shown in ms; "2s" and its like are converted' in run.err


def test_edits_are_converted_to_the_unit_of_the_column(cli):
    run = cli("replay data --edits log", column("5ms|7ms"), log="set 1 2s\nappend 9\nrange sum")
    assert run.numbers("sum") == [2016]


def test_weights_and_coordinates_are_not_converted(cli):
    data = "far,x\n800 m,1\n1.5 km,2\n"
    for line in ("summary --weights far", "rolling --by far -w 5", "stream --by far -w 5"):
        assert "only --column may have" in cli(f"{line} data -c x", data).refusal


@pytest.mark.parametrize("word", ["unavailable", "Unknown", "undefined", "#DIV/0!", "#VALUE!", ":"])
def test_words_for_missing_are_gaps(cli, word):
    for command in ("rolling", "stream"):
        assert cli(f"{command} data -w 1", column(f"1|{word}|3")).numbers("x") == [1, None, 3]


def test_the_flags_of_a_eurostat_table_are_no_part_of_its_figures(read):
    data = "geo\\TIME_PERIOD\t2019 \t2020 \nXA\t1.5 \t: c\nXB\t2 b\t4.5 ep\nXC\t3 d\t1 \n"
    assert read(data, "-c 2019").numbers("2019") == [1.5, 2, 3]
    assert read(data, "-c 2020").numbers("2020") == [None, 4.5, 1]


def test_minutes_and_seconds_are_proven_by_days(read):
    assert read(column("5:10|1-02:00:00|12:03:04")).numbers("x") == [310, 93600, 43384]


@pytest.mark.parametrize("command", ["resample", "stream", "resample --skip-bad-lines"])
def test_the_log_of_gin_is_cut_at_its_bars(cli, command):
    log = "".join(
        f'[GIN] 2024/05/06 - 07:0{i}:09 | 200 | {took:>9} | 10.0.0.1 | GET  "/p"\n'
        for i, took in enumerate(["750µs", "1m2s", "3.5ms", "8ms"])
    )
    run = cli(f"{command} data -c 3 -e 1h -s count,min,max", log)
    assert run.out.splitlines()[1] == "2024-05-06 07:00:00,4,0.75,62000.0,ms"
    assert cli(f"{command} data -c 8 -e 1h -s count").numbers("count") == [4]


def test_the_unit_of_picked_rows_is_named(cli):
    assert cli("top data -n 1", "x\n5ms\n7ms\n").out == "row,x,unit\n2,7,ms\n"


@pytest.mark.parametrize(
    "form", ["{} days {:02}:{:02}:{:02}{}", "P{}DT{}H{}M{}{}S", "{1}h{2}m{3}{4}s", "{2}m{3}{4}s"]
)
def test_spelled_durations_are_the_same_in_bulk_and_one_by_one(read, form):
    rng = random.Random(2)
    fields = (
        [*rng.choices(range(60), k=4), rng.choice(["", ".1", ".000000007"])] for _ in range(99)
    )
    cells = [form.format(*each) for each in fields]
    assert read(column("|".join(cells))).numbers("x") == [float(seconds_in(c)) for c in cells]
