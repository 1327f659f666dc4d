import itertools
import random
from types import SimpleNamespace

import numpy as np
import pytest

from ordstat._cli.jobs import followers
from ordstat._cli.reading.arriving import live_text
from ordstat._cli.reading.files import source
from tests.cli.jobs import test_resample
from tests.cli.jobs.test_rolling import table
from tests.cli.reading.test_layouts import FORMS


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


def test_input_that_ends_before_any_row_is_refused(cli):
    assert cli("stream -w 2", stdin="").refusal == "standard input: it has no data"


def busy_log(values):
    """Two sites, with equal times, gaps, and rows that have no site or no time."""
    rng = random.Random(1)
    lines, minute = ["time,site,a,b"], 0
    for row in range(120):
        minute += rng.choice([0, 1, 1, 7])
        time = f"2024-03-04 {minute // 60:02}:{minute % 60:02}" if row % 41 != 40 else ""
        site = rng.choice("xxxxyyy ")
        a, b = ("" if rng.random() < 0.1 else values(rng, row) for _ in "ab")
        lines.append(f"{time},{site},{a},{b}")
    return "\n".join(lines)


VALUES = {
    "ties": lambda rng, row: rng.randrange(5),
    "floats": lambda rng, row: rng.gauss(0, 1),
    "integers, then a float": lambda rng, row: 0.5 if row in range(40, 45) else rng.randrange(50),
    "late start": lambda rng, row: rng.randrange(50) if row > 50 else "",
    "large integers": lambda rng, row: 2**62 + rng.randrange(50),
    "beyond int64": lambda rng, row: 2**63 + 1 if row in range(40, 45) else rng.randrange(50),
    "an inexact mix": lambda rng, row: 2**53 + 1 if row in range(90, 95) else rng.random(),
    "infinities": lambda rng, row: rng.choice([1.5, -2.5, 0.0, "inf", "-inf"]),
}
WINDOWS = [
    "-w 2",
    "-w 50 -g site --method nearest",
    "-w 10min -g site",
    "-w 8min --closed both --nan-policy propagate",
    "-w 8min --closed left",
    "-w 9 --nan-policy raise",
]


@pytest.mark.parametrize(
    ("values", "flags"),
    [(values, "-w 9 --min-count 3") for values in VALUES] + [("ties", w) for w in WINDOWS],
)
def test_waiting_lines_get_the_answers_of_lone_ones(cli, monkeypatch, values, flags):
    line = f"stream {flags} -c a,b -s count,min,p90,k3,mean,iqr,mad,rank,trim25,at:max,at:median"
    log = busy_log(VALUES[values])
    monkeypatch.setattr(source, "BLOCK", 400)
    monkeypatch.setattr(live_text, "FEWEST_IN_BULK", 2)
    together = cli(line, stdin=log)
    monkeypatch.setattr(source, "BLOCK", 7)
    alone = cli(line, stdin=log)
    assert together == alone


LATE = "t,x\n2024-01-01 10:00:05,1\n2024-01-01 10:00:04.999,7\n2024-01-01 10:00:06,2\n"


@pytest.mark.parametrize(("rule", "highest"), [("clamp", [1, 7, 7]), ("drop", [1, 2])])
def test_a_late_line_can_count_as_the_newest_or_be_dropped(cli, rule, highest):
    run = cli(f"stream -w 1001ms -s max --late {rule}", stdin=LATE)
    assert run.numbers("max") == highest
    assert "1 line late" in run.err
    assert "--late clamp or --late drop" in cli("stream -w 1s", stdin=LATE).refusal


@pytest.mark.parametrize("length", [3, 700])
@pytest.mark.parametrize(
    ("header", "good", "bad"),
    [
        ("t,x\n", "2024-01-01 10:00,5\n", ["2024-01-01 10:00,oops", "never,5", '"cut', "1,2,3"]),
        ("", '{"t": 1709546400, "x": 5}\n', ['{"t": 17095', "Traceback:", '{"x": "a"}', "[[["]),
    ],
    ids=["csv", "json"],
)
def test_bad_lines_can_be_skipped_and_are_counted(cli, header, good, bad, length):
    log = header + "".join(good * length + line + "\n" for line in bad) + good
    run = cli("stream -w 1h -s count --skip-bad-lines", stdin=log)
    assert run.numbers("count") == list(range(1, 4 * length + 2))
    assert "4 lines left out" in run.err


@pytest.mark.parametrize("flags", ["", "-g site", "-w 3min", "--closed right"])
def test_periods_are_the_bins_of_resample(cli, flags):
    flags = f"data -e 1min -c x -s count,p90,mad,at:min {flags}"
    streamed = cli(f"stream {flags}", test_resample.table(test_resample.requests())).out
    assert sorted(streamed.splitlines()) == sorted(cli(f"resample {flags}").out.splitlines())


@pytest.mark.parametrize(
    ("zone", "start"),
    [
        ("Europe/Berlin", "2024-03-27"),
        ("Europe/Berlin", "2024-10-23"),
        ("America/Santiago", "2024-09-04"),  # midnight is skipped
        ("America/Santiago", "2024-04-03"),
        ("America/Havana", "2024-10-30"),  # it comes twice
    ],
)
def test_days_follow_the_clocks_as_they_do_in_files(cli, zone, start):
    times = np.datetime64(start) + np.arange(9 * 48) * np.timedelta64(30, "m")
    log = "t,g,x\n" + "".join(f"{time}Z,{'ab'[i % 3 % 2]},{i}\n" for i, time in enumerate(times))
    common = f"data -g g -s count,min,at:max --timezone {zone}"
    periods = [
        "1d",
        "1d -w 3d",
        "2d -w 3d",
        "1w",
        "1d -w 6h",
        "1d --closed right",
        "6h",
        "6h -w 1d",
    ]
    for flags in periods:
        streamed, whole = (cli(f"{c} {common} -e {flags}", log) for c in ("stream", "resample"))
        assert (flags, streamed.status, streamed.err) == (flags, 0, "")
        assert (flags, sorted(streamed.out.splitlines())) == (flags, sorted(whole.out.splitlines()))
    rolled = cli(f"rolling {common} -w 2d --duplicates arrival")
    assert cli(f"stream {common} -w 2d").columns == rolled.columns


def test_a_line_for_a_period_that_was_answered_is_late(cli):
    log = "t,g,x\n2024-01-01 10:00:05,a,1\n2024-01-01 10:00:15,b,2\n2024-01-01 10:00:08,a,9\n"
    line = "stream -e 10s -g g -s max"
    assert "line 4: the time goes back" in cli(line, stdin=log).refusal
    assert cli(f"{line} --late drop", stdin=log).numbers("max") == [1, 2]
    assert cli(f"{line} --late clamp", stdin=log).numbers("max") == [1, 9, 2]


def test_the_clock_times_lines_by_their_arrival(cli, monkeypatch):
    ticks = itertools.count(1_709_546_400 * 10**9, 10**9)
    monkeypatch.setattr(followers, "time", SimpleNamespace(time_ns=lambda: next(ticks)))
    monkeypatch.setattr(source, "arriving", lambda *_: iter([b"4\n", b"8\n", b"2\n"]))
    run = cli("stream -w 2s --clock -s max")
    assert run.columns["time"] == [f"2024-03-04 10:00:0{second}+00:00" for second in range(3)]
    assert run.numbers("max") == [4, 8, 8]


def test_a_window_of_rows_only_warns_of_a_time_that_goes_back(cli):
    run = cli("stream -w 2 -s max", stdin=LATE)
    assert run.numbers("max") == [1, 7, 7]
    assert "line 3: the time goes back" in run.err


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("", "--window"),
        ("-e 100", "stream takes a duration"),
        ("-e 1mo", "--every"),
        ("-e 1s -s rank", "a period has none"),
        ("-w 1s --clock --by t", "cannot go with --by"),
    ],
)
def test_flags_that_do_not_fit_a_stream_are_named(cli, flags, message):
    assert message in cli(f"stream {flags}", stdin=LATE).refusal


def test_three_decimals_beside_a_column_that_is_not_read(cli):
    run = cli("stream -w 1 -c x", stdin="a,b,x\n" + "p,q,1.250\n" * 600)
    assert set(run.numbers("median")) == {1.25}


def test_periods_forget_groups_that_have_gone_quiet(cli, monkeypatch):
    log = "time,user,x\n" + "".join(f"{1_700_000_000 + i},u{i * 7 % 50},{i}\n" for i in range(300))
    line = "stream --every 2s --window 5s -g user -c x -s count,max,at:max"
    wanted, held = cli(line, stdin=log).columns, []
    flush = followers.EachPeriod._flush
    monkeypatch.setattr(
        followers.EachPeriod, "_flush", lambda self: (held.append(len(self._feeds)), flush(self))
    )
    monkeypatch.setattr(followers, "_SPARE_FEEDS", 0)
    monkeypatch.setattr(source, "BLOCK", 40)
    assert cli(line, stdin=log).columns == wanted
    assert max(held[len(held) // 2 :]) < 25
