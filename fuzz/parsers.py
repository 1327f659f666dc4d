"""Fuzz one of our parsers with Atheris. It needs the `fuzz` extra. From the repository's root:

    python -m fuzz.parsers TARGET -max_total_time=60

A parser may refuse its input, but only in its own words; a command must end with status 0 or 2.
Other arguments go to libFuzzer, and a file that it saved repeats that finding.
"""

import contextlib
import io
import sys
import tempfile
from functools import partial
from pathlib import Path

import atheris
from click.testing import CliRunner

with atheris.instrument_imports(include=["ordstat"]):
    from ordstat._cli.group import ordstat
    from ordstat._cli.jobs.edits import parse_edits
    from ordstat._cli.messages import BadLines, InputError
    from ordstat._cli.questions import parse_stats, parse_window
    from ordstat._cli.reading.keyed import record_table
    from ordstat._cli.reading.keyed.records import samples_of
    from ordstat._cli.reading.keyed.sniff_records import sniff_records
    from ordstat._cli.reading.numeric.number_reader import NumberReader
    from ordstat._cli.reading.numeric.numbers import TYPED, parse_number
    from ordstat._cli.reading.selecting.condition import parse_condition
    from ordstat._cli.reading.selecting.range_text import parse_range
    from ordstat._cli.reading.temporal.times import parse_time
    from ordstat._cli.settings import Settings
    from ordstat._time.durations import seconds_in
    from ordstat.problems._formats import answer_concert, answer_servers, answer_waves
    from ordstat.problems._reader import Reader

EXAMPLES = Path(__file__).parent.parent / "examples"


def text_of(data):
    return data.decode(errors="surrogateescape")


def run(*arguments, stdin=None):
    result = CliRunner().invoke(ordstat, arguments, stdin, catch_exceptions=False)
    assert result.exit_code in (0, 2), result.stderr
    assert result.exit_code == 0 or result.stderr.splitlines()[-1].startswith("ordstat: ")
    return result


def contest(data, folder):
    """Without Click, which would take most of the time."""
    for answer in answer_waves, answer_servers, partial(answer_concert, keep_withdrawn=False):
        try:
            answer(Reader(io.BytesIO(data), "input"))
        except ValueError as error:
            if not str(error).startswith("input, line "):
                raise


def durations(data, folder):
    with contextlib.suppress(InputError):
        parse_window(text_of(data))
    try:
        seconds_in(text_of(data))
    except ValueError as error:
        if not str(error).startswith("window="):
            raise


def stats(data, folder):
    with contextlib.suppress(InputError):
        assert all(0 <= (stat.share or 0) <= 1 for stat in parse_stats(text_of(data)))


def ranges(data, folder):
    with contextlib.suppress(InputError):
        start, stop = parse_range(text_of(data), "--range").rows(1000)
        assert 0 <= start < stop <= 1000


def edits(data, folder):
    with contextlib.suppress(InputError):
        parse_edits(text_of(data).splitlines())
        (folder / "log").write_bytes(data)
        run("replay", f"{EXAMPLES}/slots.csv", "--column", "start", "--edits", f"{folder}/log")


JOBS = [
    "rolling --window 2",
    "rolling --window 2h --stat p90,at:max",
    "rolling --window 3 --center --group 2 --column 3",
    "resample --every 1min --stat count,p50 --timezone Europe/Berlin",
    "resample --every 2 --column 1 --weights 2",
    "ranges",
    "ranges --column v --group g --skip-bad-lines",
    "ranges --column 2 --digits 1",
    "summary --where v>1 --from 2 --stat at:max,gt:1s --keep 1",
    "summary --until 3",
    "top -n 2 --every 1h --skip-bad-lines",
    "outliers --window 3 --all",
    "stream --window 2",
    "stream --every 1h --late drop --skip-bad-lines",
    f"ranges {EXAMPLES}/slots.csv --column start --ranges",
]


def files(data, folder):
    """The last byte chooses the command."""
    (folder / "data").write_bytes(data[:-1])
    run(*JOBS[sum(data[-1:]) % len(JOBS)].split(), f"{folder}/data")


def records(data, folder):
    """Where Polars takes a block of a log, it has to give the cells that its lines give."""
    text = data.decode(errors="replace").replace("\r", "\n") + "\n"
    lines = text.split("\n")[:-1]
    with contextlib.suppress(InputError):
        if not (form := sniff_records(lines, Settings(columns=("v",), groups=("g",)))):
            return
        samples = samples_of(form.good_records(lines))
        titles, numbers = dict(enumerate(samples)), range(1, len(lines) + 1)
        rows = list(form.rows(enumerate(lines, 1), titles, BadLines(are_skipped=True)))
        cells = record_table.read_block(
            form, titles, [*samples.values()], [], text.encode(), numbers
        )
        if cells is not None:
            assert [line for line, _ in rows] == list(numbers)
            for i in titles:
                for (_, row), cell in zip(rows, cells[str(i)], strict=True):
                    assert (
                        row[i] == (cell or "")
                        if isinstance(cell, str | None)
                        else float(row[i].removesuffix(TYPED)) == float(cell)
                    )


def cells(data, folder):
    for parse in parse_number, parse_time:
        with contextlib.suppress(InputError):
            parse(text_of(data))


def measures(data, folder):
    """A column of cells with units, in a file and live. Neither may lose a row."""
    cells = [cell for cell in text_of(data).split("|") if cell.isprintable() and '"' not in cell]
    reader = NumberReader()
    for cell in cells:
        with contextlib.suppress(InputError):
            reader.read(cell)
    text = "g\tx\n" + "".join(f"job\t{cell}\n" for cell in ["0", *cells])
    for command in ("rolling", "stream"):
        flags = "--window 1 --column x --header-line 1 --separator tab --doubtful-rows keep"
        result = run(command, *flags.split(), stdin=text)
        assert result.exit_code or result.stdout.count("\n") == len(cells) + 2


def conditions(data, folder):
    with contextlib.suppress(InputError):
        parse_condition(text_of(data)).on_only({"path"})
        (folder / "log").write_bytes(*heads("outage.csv"))
        run("summary", f"{folder}/log", "--column", "ms", f"--where={text_of(data)}")


def heads(*names):
    return [b"".join((EXAMPLES / name).read_bytes().splitlines(True)[:9]) for name in names]


RECORDS = [
    b"time:2020-01-01T00:00Z\tg:a\tv:1.5\ntime:2020-01-01T01:00Z\tv:2\n",
    b't=2020-01-01T00:00Z g="a \\"b\\"" v=18ms\nt=2020-01-01T01:00Z v=5 ms g\n',
    b'Jan  1 00:00:00 box app[7]: INFO done g=a v=1\nJan  1 01:00:00 box app[7]: v=2 g="b c"\n',
    b'web | 2020-01-01T00:00:00Z {"g": "a", "v": 1}\n[pod/a/b] {"v": 2.5, "in": {"g": "b"}}\n',
    b'{"n": 2, "rows": [{"g": "a", "v": 1}, {"v": 2}], "hourly": {"t": [1, 2], "w": [3, 4]}}',
    b'{\n  "g": "a",\n  "rows": [\n    [1, 2]\n  ],\n  "v": 1\n}\n{\n  "v": 2\n}\n',
]
TABLES = [
    *RECORDS,
    b"  PID    v g\n   10  500 sshd\n   11  900 python job.py\n",
    b"total 8\n-rw- 1 ann 500 Jan  1 10:00 a b\n-rw- 1 ann   9 Jan  2 10:00 c\n",
    b'g,v\n"a\nb",1\n"cut,2\nc,3,4\nd,5\n',
    *heads("buoy.txt", "cpu.csv", "latency.log", "slots.csv", "requests.csv", "incidents.csv"),
    b'when;level\n"01.02.2020 10:00";1,5\n"13.02.2020 11:00";NA\n',
    b'{"t": "2020-01-01T00:00Z", "v": 1}\n{"t": "2020-01-01T01:00Z", "v": null}\n',
]
SEEDS = {
    contest: heads("waves.txt", "servers.txt", "concert.txt"),
    durations: [b"1h30min", b"-1.5 days", b"250ms", b"5,-1", b"2h,0", b"3mo", b"expanding"],
    stats: [b"p99.9,k-3", b"at:max", b"trim5:20", b"trim2/3:0 median"],
    ranges: [b"100..900", b"1e2..", b"2014-04-12..2014-04-15 10:00:00.5+02:00", b"..3 Jan 2020"],
    edits: [*heads("edits.txt"), b"append 1.5\ncheck 1 10\nrange 1..3 mean,mad\nrestore 2"],
    cells: [b"(1,234.5e3)", b"$1.200,5", b"Mon 4 Mar 2024 10:05:00.25 pm PDT", b"20240314T1005+01"],
    measures: [
        b"900ms|1.2s|0|1m30s",
        b"PT4M10S|-1 days +23:59:00",
        b"58.31|1:46.70",
        b"1 MiB|1,5 GB",
    ],
    conditions: [
        b"status >= 500 and (path like '/api%' or not ms between 1 and 2.5)",
        b"time > '2024-03-14 10:00Z' or hour(time) in (1, 2) or \"ms\"::text ~ '^5'",
        b"case when path is null then 1 else ms % 2 end = 1 and time - interval '1h' < time",
    ],
    records: RECORDS,
    files: [table + bytes([job]) for table in TABLES for job in range(len(JOBS))],
}


def main():
    targets = {target.__name__: target for target in SEEDS}
    if len(sys.argv) < 2 or sys.argv[1] not in targets:
        raise SystemExit(f"name a target: {', '.join(targets)}")
    target, options = targets[sys.argv[1]], sys.argv[2:]
    folder = Path(tempfile.mkdtemp(prefix="ordstat-fuzz-"))
    corpus = folder / "corpus"
    corpus.mkdir()
    with atheris.instrument_imports(include=["ordstat"]):  # commands import their modules late
        for number, seed in enumerate(SEEDS[target]):
            (corpus / str(number)).write_bytes(seed)
            target(seed, folder)
    if all(option.startswith("-") for option in options):
        options.append(str(corpus))
    defaults = [sys.argv[0], f"-artifact_prefix={folder}/", "-timeout=10"]
    atheris.Setup(defaults + options, lambda data: target(data, folder))
    atheris.Fuzz()


if __name__ == "__main__":
    main()
