import random
from collections import defaultdict
from datetime import datetime, timedelta

import numpy as np
import pytest

START = datetime(2024, 3, 4, 10)
MINUTE = timedelta(minutes=1)


def requests(shuffled=False):
    """(time, site, value, weight): equal times, times on the edges, and minutes with no rows."""
    rng = random.Random(3)
    seconds = np.cumsum(rng.choices([0, 10, 20, 150], [2, 8, 4, 1], k=90)).tolist()
    rows = [
        (START + timedelta(seconds=s), rng.choice("ab"), rng.randrange(20), rng.randrange(1, 4))
        for s in seconds
    ]
    return rng.sample(rows, len(rows)) if shuffled else rows


def table(rows):
    return "t,site,x,n\n" + "".join(",".join(map(str, row)) + "\n" for row in rows)


def by_minute(rows, closed="left", label="left", origin=0, minutes=1):
    """The values that each minute's window holds, by site and edge."""
    found, zero = defaultdict(list), START + timedelta(seconds=origin)
    for site in "ab":
        own = [row for row in rows if row[1] == site]
        shift = timedelta(microseconds=closed == "right")
        bins = [(row[0] - shift - zero) // MINUTE for row in own]
        for end in range(min(bins), max(bins) + 1):
            edge = zero + (end + (label == "right")) * MINUTE
            inside = zip(own, bins, strict=True)
            found[site, str(edge)] = [row for row, at in inside if end - minutes < at <= end]
    return found


@pytest.mark.parametrize("shuffled", [False, True])
@pytest.mark.parametrize(
    ("flags", "options"),
    [
        ("", {}),
        ("--closed right", {"closed": "right"}),
        ("--label right", {"label": "right"}),
        ("--origin '2024-03-04 09:00:20'", {"origin": 20}),
        ("--window 3min", {"minutes": 3}),
        ("--empty keep", {}),
    ],
)
def test_bins_agree_with_a_plain_loop(cli, shuffled, flags, options):
    rows = requests(shuffled)
    run = cli(f"resample data -e 1min -g site -c x -s count,p90 {flags}", table(rows))
    expected = {
        key: [row[2] for row in found]
        for key, found in by_minute(rows, **options).items()
        if found or "keep" in flags
    }
    assert list(zip(run.columns["site"], run.columns["t"], strict=True)) == list(expected)
    assert run.numbers("count") == list(map(len, expected.values()))
    assert run.numbers("p90") == [np.quantile(x, 0.9) if x else None for x in expected.values()]


@pytest.mark.parametrize("order", [1, -1])
def test_a_position_is_a_row_of_the_file(cli, order):
    rows = [(time, site, 7 * i % 91, n) for i, (time, site, _, n) in enumerate(requests())][::order]
    run = cli("resample data -e 1min -g site -c x -s at:max", table(rows))
    highest = [max(found, key=lambda row: row[2]) for found in by_minute(rows).values() if found]
    assert run.numbers("at:max") == [rows.index(row) + 1 for row in highest]
    assert run.columns["at:max:time"] == [str(row[0]) for row in highest]


@pytest.mark.parametrize(
    "line", ["resample data -e 1min -g site", "ranges data -r 2024-03-04T10:05..", "ranges data"]
)
def test_whole_weights_count_as_repeated_rows(cli, line):
    rows, line = requests(), f"{line} -c x -s p25,median,mad,mean"
    weighted = cli(f"{line} --weights n", table(rows)).columns
    repeated = cli(line, table([row for row in rows for _ in range(row[3])])).columns
    assert all(weighted[stat] == repeated[stat] for stat in ("p25", "median", "mad", "mean"))


def test_weights_in_a_rolling_window(cli):
    assert cli("rolling data -w 2 --weights n", "x,n\n1,3\n5,1\n9,1\n").numbers("median")[1:] == [
        1,
        7,
    ]


@pytest.mark.parametrize(
    ("weight", "flags", "message"),
    [("-1", "", 'line 3: "-1" in column n is negative'), ("0.5", "-s p90", "inverted_cdf")],
)
def test_weights_that_cannot_be_used_are_named(cli, weight, flags, message):
    assert message in cli(f"ranges data --weights n {flags}", f"x,n\n1,1\n2,{weight}\n").refusal


@pytest.mark.parametrize(
    ("flags", "edges", "counts"),
    [
        ("-e 1mo", ["2024-02-01", "2024-03-01", "2024-04-01"], [1, 2, 1]),
        ("-e 1w", ["2024-02-26", "2024-03-25", "2024-04-01"], [1, 2, 1]),
        ("-e 1y", ["2024-01-01"], [4]),
    ],
)
def test_calendar_bins(cli, flags, edges, counts):
    run = cli(
        f"resample data {flags}", "d,x\n2024-02-29,1\n2024-03-25,2\n2024-03-31,3\n2024-04-01,4"
    )
    assert (run.columns["d"], run.numbers("count")) == (edges, counts)


def test_a_day_follows_the_clocks_of_the_zone(cli):
    hours = [datetime(2024, 3, 29, 23) + timedelta(hours=h) for h in range(48)]
    text = "t,x\n" + "".join(f"{time}Z,1\n" for time in hours)
    run = cli("resample data -e 1d --timezone Europe/Berlin", text)
    assert run.numbers("count") == [24, 23, 1]
    assert run.columns["t"][1:] == ["2024-03-31 00:00:00+01:00", "2024-04-01 00:00:00+02:00"]


@pytest.mark.parametrize(
    ("flags", "name", "edges", "highest"),
    [
        ("-e 2", "row", [1, 3, 5], [5, 4, 9]),
        ("-e 2 --label right", "row", [2, 4, 6], [5, 4, 9]),
        ("-e 2 --origin 2", "row", [0, 2, 4], [5, 4, 9]),
        ("-e 2.5 --by depth", "depth", [0, 2.5, 7.5], [5, 4, 9]),
    ],
)
def test_bins_of_rows_and_of_numbers(cli, flags, name, edges, highest):
    run = cli(f"resample data -c x -s max {flags}", "depth,x\n0.5,5\n2,1\n2.5,4\n4,2\n8,9\n")
    assert (run.numbers(name), run.numbers("max")) == (edges, highest)


def test_groups_come_in_the_order_in_which_people_sort(cli):
    run = cli("resample data -e 9 -g host", "host,x\nweb10,1\nweb9,2\ndb,3\n")
    assert run.columns["host"] == ["db", "web9", "web10"]


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("-e 1min -w 5", "must both be durations, or neither"),
        ("-e 1min,1min", "bins take one length"),
        ("-e 1fortnight", "--every"),
        ("-e 0", "--every"),
        ("-e 1min -s rank", "rank is a row's place"),
        ("-e 1min --origin soon", "--origin"),
        ("-e 1d --origin 10:15", "needs a date too"),
        ("-e 5 --closed right", "--closed applies to bins of times or numbers"),
        ("-e 1min --log", "needs --plot"),
    ],
)
def test_wrong_flags_are_named(cli, flags, message):
    assert message in cli(f"resample data -c x {flags}", table(requests())).refusal


@pytest.mark.parametrize("line", ["rolling -w 1", "stream -w 1", "resample -e 1", "ranges -r 1"])
def test_digits_round_floats_and_leave_integers(cli, line):
    run = cli(f"{line} -s count,mean --digits 2", stdin="x\n-1.23789\n")
    assert (run.columns["count"], run.columns["mean"]) == (["1"], ["-1.24"])


def test_a_group_is_all_of_its_labels_without_their_padding(cli):
    run = cli("resample data -e 9 -g a,b -s max", 'a,b,x\np,q,1\n"p ",q,5\nq,p,2\np,p,3\np,,9\n')
    assert run.out.splitlines()[1:] == ["1,p,p,3", "1,p,q,5", "1,q,p,2"]
    assert "line 6: a row with no b counts nowhere" in run.err


def test_more_groups_than_a_byte_can_number(cli):
    run = cli(
        "resample data -e 9 -g g -s max", "g,x\n" + "".join(f"g{i},{i}\n" for i in range(300))
    )
    assert run.numbers("max") == list(range(300))


@pytest.mark.parametrize("command", ["resample", "stream"])
def test_bins_have_sums_and_shares_but_no_statistic_of_a_row(cli, command):
    line, rows = (
        f"{command} data -c x --every 1min --stat",
        [(START, "a", x, 1) for x in (1, 5, 9, 9)],
    )
    found = cli(f"{line} sum,gt:5,le:1", table(rows))
    assert [found.numbers(name) for name in ("sum", "gt:5", "le:1")] == [[24], [0.5], [0.25]]
    assert cli(f"{line} robust_zscore").refusal.startswith("--stat: robust_zscore is a row's place")
