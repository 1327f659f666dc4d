"""Logs that are no tables, and --pattern."""

import re
from pathlib import Path

import pytest

from ordstat._cli.reading.files import source

MANUAL = (Path(__file__).parents[3] / "docs" / "input-files.md").read_text()
ACCESS = """\
198.51.100.4 - ann [09/Feb/2025:21:15:02 +0100] "GET /cart?id=3 HTTP/2.0" 200 731 "-" "Bot (a, b)"{}
2001:db8::7 - - [09/Feb/2025:21:15:40 +0100] "POST /pay HTTP/1.1" 304 - "-" "Bot (a, b)"{}
198.51.100.9 - - [09/Feb/2025:21:16:11 +0100] "GET /cart HTTP/1.1" 404 12 "-" "Bot (a, b)"{}
"""
PING = """\
PING gate.test (203.0.113.1) 56(84) bytes of data.
64 bytes from 203.0.113.1: icmp_seq=1 ttl=61 time=8.25 ms
64 bytes from 203.0.113.1: icmp_seq=2 ttl=61 time=140 ms
Reply from 203.0.113.1: bytes=32 time=3ms TTL=61

2 packets transmitted, 2 received, 0% packet loss, time 1001ms
"""
pytestmark = pytest.mark.parametrize("command", ["rolling", "stream"])


def pattern_for(name):
    return "--pattern " + re.search(rf"^{name}=('.*')$", MANUAL, re.MULTILINE)[1]


def test_the_manuals_pattern_for_access_logs(cli, command):
    flags = f"-w 1min -c bytes -g path {pattern_for('ACCESS')}"
    run = cli(f"{command} data {flags}", ACCESS.format("", "", ""))
    assert (run.numbers("bytes"), run.err) == ([731, None, 12], "")
    assert run.columns["path"] == ["/cart", "/pay", "/cart"]
    assert run.columns["time"][0] == "2025-02-09 20:15:02+00:00"


def test_the_manuals_pattern_for_request_times(cli, command):
    log = ACCESS.format(" 0.125", " 1.500", " 0.004")
    run = cli(f"{command} data -w 1min -c took {pattern_for('TIMED')}", log)
    assert (run.numbers("took"), run.err) == ([0.125, 1.5, 0.004], "")


def test_the_manuals_pattern_for_syslog(cli, command):
    flags = f"-w 1h {pattern_for('SYSLOG')} --time-format '%b %d %H:%M:%S'"
    log = "Mar  9 23:59:01 box app[7]: took=35ms ok\nMar 10 00:00:02 box app[7]: id=4 took=5ms\n"
    assert cli(f"{command} data {flags}", log).numbers("median") == [35, 20]


def test_the_manuals_pattern_for_ping_and_the_count_of_other_lines(cli, command):
    run = cli(f"{command} data -w 1 {pattern_for('PING')}", PING)
    assert run.numbers("ms") == [8.25, 140, 3]
    assert 'data: 2 lines left out, first line 1: "PING gate.test' in run.err


@pytest.mark.parametrize("log", [PING, ACCESS.format("", "", "")], ids=["ping", "access"])
def test_without_a_pattern_the_message_points_to_it(cli, command, log):
    assert "--pattern" in cli(f"{command} data -w 1", log).refusal


@pytest.mark.parametrize(
    ("pattern", "message"),
    [
        ("time=([0-9.]+)", "no named group"),
        ("(?P<ms>[0-9", "not a regular expression"),
        ("took=(?<ms>[0-9]+)", "match"),
        (r"icmp_(?<ms>\S+)", '"seq='),
    ],
)
def test_a_pattern_that_does_not_work_is_named(cli, command, pattern, message):
    assert message in cli(f"{command} data -w 1 --pattern '{pattern}'", PING).refusal


def test_the_first_match_may_come_far_down(cli, command, monkeypatch):
    monkeypatch.setattr(source, "BLOCK", 500)
    run = cli(f"{command} data -w 1 --pattern 'took (?P<ms>.*)'", "idle\n" * 900 + "took 7\n")
    assert run.numbers("ms") == [7]
    assert "900 lines left out" in run.err


def test_rows_and_other_lines_keep_their_order_over_many_blocks(cli, command, monkeypatch):
    monkeypatch.setattr(source, "BLOCK", 500)
    lines = [f"{'café' if i % 3 else 'bar'} {i}" if i % 7 else "idle\n" for i in range(1, 701)]
    run = cli(f"{command} data -w 1 --pattern '^\\w+ (?P<ms>.+)'", "\n".join(lines))
    assert run.numbers("ms") == [i for i in range(1, 701) if i % 7]
    assert 'data: 100 lines left out, first line 7: "idle"' in run.err


@pytest.mark.parametrize("after", [" 0.120", ' 0.120 "x" 7', " - 5"])
def test_the_request_time_is_the_first_number_after_the_quoted_fields(cli, command, after):
    log = ACCESS.format(f" 0.125{after}", f' "10.0.0.1" 1.500{after}', f' "a \\" 9" 0.004{after}')
    run = cli(f"{command} data -w 1min -c took {pattern_for('TIMED')}", log)
    assert (run.numbers("took"), run.err) == ([0.125, 1.5, 0.004], "")


@pytest.mark.parametrize("name", ["ACCESS", "TIMED"])
@pytest.mark.parametrize(("start", "filler"), [("", "["), ('[a] "GET ', "/"), ("", '[a] "G / ')])
def test_a_vast_line_that_does_not_match_is_passed_over(cli, command, name, start, filler):
    """A pattern that goes back over the line would take hours."""
    log = start + filler * 10**6 + "\n" + ACCESS.format(" 1", " 2", " 3")
    run = cli(f"{command} data -w 1 -c status {pattern_for(name)}", log)
    assert run.numbers("status") == [200, 304, 404]
