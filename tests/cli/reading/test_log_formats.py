"""Logs whose lines name their own cells: logfmt, LTSV, and JSON behind a prefix."""

import pytest

from ordstat._cli.reading.arriving import live_text
from ordstat._cli.reading.files import source

pytestmark = pytest.mark.parametrize("command", ["rolling", "stream"])

# Each has a time, a number and a label to fill in.
LINES = {
    "ltsv": "time:{t}\turi:{g}\tua:Bot (a: b)\ttook:{n}",
    "logfmt": "time={t} uri={g} took={n}",
    "slog": 'time={t} level=INFO msg="served \\"took=9\\" \\\\" uri="{g}" took={n} cached',
    "logrus": 'time="{t}" level=info msg= took="{n}" uri={g}',
    "structlog": "time='{t}' event='took=9 in all' took={n} uri='{g}'",
    "commas": "time={t}, took={n}, uri={g}",
    "heroku": '{t} heroku[router]: at=info uri="{g}" host=a.test dyno=web.1 took={n}ms',
    "a level": "{t} [info] request served took={n} ms uri={g}",
    "nginx": '192.0.2.1 - - [{t}] "GET /?took=9 HTTP/1.1" 200 7 "A (b)" uri={g} took={n}',
    "compose": 'web-1  | {{"time": "{t}", "uri": "{g}", "took": {n}}}',
    "kubectl": '[pod/web-7f/app] {t} {{"uri":"{g}","took":{n}}}',
    "both times": '2031-01-01T00:00:00.1Z {{"time":"{t}","uri":"{g}","took":{n}}}',
    "cri": '{t} stdout F {{"uri":"{g}","msg":"a b=1","took":{n}}}',
    "syslog": '{t} box app[71]: @cee: {{ "uri": "{g}", "took": {n} }}',
    "rfc 5424": '<34>1 {t} box app 71 - - {{"uri": "{g}", "took": {n}}}',
    "zap": '{t}\tINFO\tmain.go:12\tserved\t{{"uri": "{g}", "took": {n}}}',
}


def log(form):
    rows = [(0, 18, "/a"), (1, 4, "/b"), (2, 250, "/a")]
    return [LINES[form].format(t=f"2025-03-01T10:0{m}:00Z", n=n, g=g) for m, n, g in rows]


@pytest.mark.parametrize("in_bulk", [False, True])
@pytest.mark.parametrize("form", LINES)
def test_each_format_gives_its_time_labels_and_values(cli, monkeypatch, command, form, in_bulk):
    monkeypatch.setattr(live_text, "FEWEST_IN_BULK", 2 if in_bulk else 99)
    monkeypatch.setattr(source, "BLOCK", 2**22 if in_bulk else 40)
    run = cli(f"{command} data -w 1h -c took -g uri -s max", "\n".join(log(form)))
    assert (run.numbers("max"), run.err) == ([18, 4, 250], "")
    assert run.columns["uri"] == ["/a", "/b", "/a"]
    assert run.columns["time"][2] == "2025-03-01 10:02:00+00:00"


@pytest.mark.parametrize("form", ["ltsv", "slog", "heroku", "compose", "cri", "rfc 5424"])
def test_the_only_key_with_numbers_needs_no_flag(cli, command, form):
    assert cli(f"{command} data -w 1", "\n".join(log(form))).numbers("took") == [18, 4, 250]


@pytest.mark.parametrize("at", [0, 1, 3])
@pytest.mark.parametrize("form", ["ltsv", "slog", "heroku", "compose", "zap"])
def test_lines_of_another_kind_need_the_flag(cli, monkeypatch, command, form, at):
    monkeypatch.setattr(source, "BLOCK", 16)
    lines = log(form)
    lines[at:at] = ["panic: worker 3 is gone", "    retry(url, took=5)"]
    line = f"{command} data -w 1 -c took"
    refusal = cli(line, "\n".join(lines)).refusal
    assert refusal.startswith(f'data, line {at + 1}: "panic: worker 3 is gone" is not ')
    assert "--skip-bad-lines" in refusal
    run = cli(f"{line} --skip-bad-lines")
    assert run.numbers("took") == [18, 4, 250]
    assert "2 lines left out" in run.err


@pytest.mark.parametrize(
    ("line", "name", "label"),
    [
        ('api_1   | {"n": 5}', "service", "api_1"),
        ("api-1 | 2025-03-01 10:00:00,120 WARN slow n=5", "level", "WARN"),
        ("api-1 | 2025-03-01 10:00:00,120 WARN slow query n=5", "message", "slow query"),
        ('\x1b[36mapi_1 |\x1b[0m {"n": 5}', "service", "api_1"),
        ('[pod/api-7f/app] {"n": 5}', "service", "pod/api-7f/app"),
        ('2025-03-01T10:00:00Z stderr F {"n": 5}', "stream", "stderr"),
        ("Mar  1 10:00:00 box cron[12]: n=5", "host", "box"),
        ("Mar  1 10:00:00 box cron[12]: n=5", "service", "cron"),
        ("2025-03-01T10:00:00Z app[web.1]: service=9ms n=5", "prefix.service", "app[web.1]"),
        ('api | {"service": "own", "n": 5}', "service", "own"),
        ("n=5 cached", "cached", "true"),
        (r'n=5 dir="C:\logs \"a\""', "dir", r'C:\logs "a"'),
        (r'n=5 who="Ren\u00e9"', "who", "René"),
        ("n=5 url=/a?b=c", "url", "/a?b=c"),
        ("n=1 g=a n=5 g=b", "g", "b"),
    ],
)
def test_the_parts_of_a_line_are_columns(cli, command, line, name, label):
    columns = cli(f"{command} data -w 1 --no-time -c n -g {name}", f"{line}\n" * 2).columns
    assert (columns[name], columns["n"]) == ([label] * 2, ["5"] * 2)


def test_keys_come_and_go(cli, monkeypatch, command):
    monkeypatch.setattr(source, "BLOCK", 16)
    text = "2025-03-01 10:00:00 msg=started\n2025-03-01 10:00:01 took=3 id=a\n"
    text += "2025-03-01 10:00:02 err=it took too long\n2025-03-01 10:00:03 id=b took=8\n"
    assert cli(f"{command} data -w 1 -c took", text).numbers("took") == [None, 3, None, 8]


def test_a_time_that_is_not_quoted_keeps_its_clock(cli, command):
    run = cli(f"{command} data -w 1h", "at=2025-03-01 10:00:00 n=1\nat=2025-03-01 12:00:00 n=3\n")
    assert run.numbers("median") == [1, 3]


def test_only_the_numbers_of_json_are_typed(cli, command):
    line = f"{command} data -w 1 -c n"
    assert cli(line, 'a | {"n": "1,5"}\na | {"n": 1.234}\n').numbers("n") == [1.5, 1.234]
    assert cli(line, "n=1,5\nn=1.234\n").numbers("n") == [1.5, 1234]


@pytest.mark.parametrize(
    ("text", "flags"),
    [
        ("id,n,tags\na,5,n=1 m=2\nb,7,x n=3 m=4\n", "-c n"),
        ("id,n,tags\na,5,x n=1 m=2\nb,7,x n=3 m=4\n", ""),
        ("id  n  tags\na   5  n=1\nb   7  n=3\n", "-c n"),
        ("id  n  tags\na   5  m=1\nb   7  m=3\n", ""),
        ('id\tn\tbody\na\t5\t{"n": 1}\nb\t7\t{"n": 3}\n', "-c n"),
        ('a\t5\t{"n": 1}\nb\t7\t{"n": 3}\n', ""),
        ("a=x\t5\nb=y\t7\n", "-c 2"),
        ("from\tto\tn\nchr1:10\tchr2:30\t5\nchr1:20\tchr3:40\t7\n", ""),
        ("rate=100 gain=2\nid,n\na,5\nb,7\n", ""),
        ("rate=100\ngain=2\n5\n7\n", ""),
        ("# rate=100 n=2\n5\n7\n", ""),
    ],
)
@pytest.mark.parametrize("block", [8, 2**22])
def test_a_table_with_pairs_or_json_in_it_stays_a_table(
    cli, monkeypatch, command, text, flags, block
):
    monkeypatch.setattr(source, "BLOCK", block)
    assert cli(f"{command} data -w 1 -s max {flags}", text).numbers("max") == [5, 7]


def test_a_message_without_keys_is_a_record_too(cli, command):
    log = "2024/05/06 07:00:01 INFO done path=/a ms=3\n" * 3 + "2024/05/06 07:00:02 INFO bye\n"
    assert cli(f"{command} data -w 1 -c ms", log).numbers("ms") == [3, 3, 3, None]


@pytest.mark.parametrize("time", ["I05{} 07:00:01.000001 1 a.go:7]", "INFO [05-{}|07:00:01.001]"])
def test_a_day_without_its_year_is_not_dropped(cli, command, time):
    log = "".join(f"{time.format(day)} done ms=1 ok=1\n" for day in (16, 17))
    line = f"{command} data -c ms -w 1h -s count"
    flag = cli(line, log).refusal.partition("has no year; add ")[2]
    assert cli(f"{line} {flag}").numbers("count") == [1, 1]
