"""Polars' bulk reading against the rules that go line by line, on generated files."""

import json
import random

import pytest

from ordstat._cli.reading.arriving import live_text
from ordstat._cli.reading.files import source
from ordstat._cli.reading.keyed import record_table
from ordstat._cli.reading.text import delimited

SEEDS = range(40)
# Some look like the names of columns, like numbers, or like the start of something else.
LABELS = [
    "a", "b", "x", "ms", "g", "timing.ms", "timing", "3.1", "3.10", "007", "true", "NA", "x^2", "é",
    "#a", "a b", "a,b", 'a"b', "Total x", "{a}", "=1", '"ms": 1', "", " a",
]  # fmt: skip
WHOLE = ["5", "17", "-3", "0", "250"]
FRACTIONS = ["2.5", "1.234", "0.125", "7.0", "1e2"]
ODD = ["", "NA", " 6 ", "1,5", "1,234", "ms", "oops", "5ms", "true", str(2**53 + 1)]
ODD_LINES = ["", "  ", "# a remark", "# b,5", "a", "a,b,c,d,e", '",",5', "Total,9", "end of part 1"]


def cell_pools(rng):
    """Mostly regular, so that many files are read and most blocks go to Polars."""
    values = WHOLE + FRACTIONS * rng.randrange(2)
    return rng.sample(LABELS, rng.randint(2, 5)), values * 6 + rng.sample(ODD, rng.randrange(3))


def delimited_file(rng):
    separator, padding = rng.choice(",,;\t"), rng.choice(["", "", " "])
    names = rng.sample(["g", "ms", "x"], 3)
    (labels, values), quotes_all = cell_pools(rng), rng.random() < 0.2

    def line(cells):
        special = (quotes_all or separator in c or '"' in c for c in cells)
        quoted = (
            '"' + c.replace('"', '""') + '"' if s else c
            for c, s in zip(cells, special, strict=True)
        )
        return (separator + padding).join(quoted)

    odd = [line(names), *rng.sample(ODD_LINES, rng.randrange(3))]
    lines = [line(names), *(line([{"ms": "5"}.get(n, "a") for n in names]) for _ in range(3))]
    for _ in range(rng.randrange(5, 40)):
        row = line([rng.choice(values if name == "ms" else labels) for name in names])
        lines.append(rng.choice(odd).replace(",", separator) if rng.random() < 0.05 else row)
    return "\n".join(lines) + "\n", "ms"


def json_file(rng):
    (labels, values), name = cell_pools(rng), rng.choice(["ms", "timing.ms"])
    oddness = rng.choice([0, 0.05, 0.3])

    def spelled(cell, is_bare):
        try:
            json.loads(cell)
        except ValueError:
            return json.dumps(cell)
        return cell if is_bare else json.dumps(cell)

    def record(label, value):
        is_odd = rng.random() < oddness
        value = spelled(value, not is_odd or rng.random() < 0.7)
        is_nested = name != "ms" and not (is_odd and rng.random() < 0.5)
        pairs = [f'"timing": {{"ms": {value}}}' if is_nested else f'"{name}": {value}']
        pairs += [
            f'"g": {spelled(label, rng.random() < 0.8)}',
            f'"x": {json.dumps(rng.choice(LABELS))}',
        ]
        others = [
            f'"{name}": 8',
            '"g": null',
            '"g": [1.50]',
            '"in": {"ms": 1, "g": 2}',
            '"timing": 4',
        ]
        pairs += [rng.choice(others)] * is_odd
        return (
            "{" + ", ".join(rng.sample(pairs, len(pairs) - (is_odd and rng.random() < 0.2))) + "}"
        )

    first = f'{{"g": "a", "{name}": 5, "x": "a"}}'
    rows = (record(rng.choice(labels), rng.choice(values)) for _ in range(rng.randrange(5, 40)))
    return "\n".join([first, *rows]) + "\n", name


def log_file(rng):
    (labels, values), form = cell_pools(rng), rng.choice(["ltsv", "logfmt", "logfmt", "json"])
    prefix = rng.choice(["", "web | ", "2025-03-01 10:00:00 INFO served "]) * (form != "ltsv")
    odd = ["ms=8", "g", "ms", "s", 'x="a ms=1"', r'x="\" g=1"', "x='g=2'", "g=b,", "\tg=c", '"']

    def line(**cells):
        if form == "json":
            return "db | " * (not prefix) + json.dumps(cells)
        if form == "ltsv":
            return "\t".join(f"{key}:{cell}" for key, cell in cells.items())
        spelled = (
            c if c.isalnum() and rng.random() < 0.8 else json.dumps(c) for c in cells.values()
        )
        return " ".join(map("{}={}".format, cells, spelled))

    lines = [line(g="a", ms="5", x="a")] * 3
    for _ in range(rng.randrange(5, 40)):
        cells = [("g", rng.choice(labels)), ("ms", rng.choice(values)), ("x", rng.choice(LABELS))]
        lines.append(line(**dict(rng.sample(cells, rng.choice([2, 3, 3])))))
        if rng.random() < 0.05 and form != "json":
            lines[-1] += "\tms:8" if form == "ltsv" else " " + rng.choice(odd)
    return "".join(f"{prefix}{text}\n" for text in lines), "ms"


@pytest.mark.parametrize("make", [delimited_file, json_file, log_file])
@pytest.mark.parametrize("command", ["rolling", "stream"])
def test_bulk_and_line_by_line_agree(cli, monkeypatch, make, command):
    module = delimited if make is delimited_file else record_table
    read_block, taken, statuses = module.read_block, [], []

    def spy(*arguments):
        taken.append((frame := read_block(*arguments)) is not None)
        return frame

    for seed in SEEDS:
        rng = random.Random(seed)
        text, name = make(rng)
        line = f"{command} data -w 2 -c {name} -s count,max {rng.choice(['', '-g g'])}"
        monkeypatch.setattr(source, "BLOCK", rng.choice([60, 200, 2**22]))
        monkeypatch.setattr(module, "read_block", spy)
        monkeypatch.setattr(live_text, "FEWEST_IN_BULK", 2)
        in_bulk = cli(line, text)
        monkeypatch.setattr(module, "read_block", lambda *_: None)
        monkeypatch.setattr(live_text, "FEWEST_IN_BULK", 10**9)
        assert in_bulk == cli(line), (seed, line, text)
        statuses.append(in_bulk.status)
    assert min(taken.count(True), statuses.count(0)) > len(SEEDS) / 3
    assert (False in taken, 2 in statuses) == (True, True)


@pytest.mark.parametrize("make", [delimited_file, json_file, log_file])
def test_a_stream_that_is_not_refused_has_the_rows_of_the_file(cli, make):
    compared = 0
    for seed in SEEDS:
        text, name = make(random.Random(seed))
        live_run, whole = (
            cli(f"{c} data -w 1 -c {name} -g g", text) for c in ("stream", "rolling")
        )
        if live_run.status == whole.status == 0:
            compared += 1
            assert live_run.numbers(name) == whole.numbers(name), (seed, text)
            assert live_run.columns["g"] == whole.columns["g"], (seed, text)
    assert compared > len(SEEDS) / 3


@pytest.mark.parametrize(("first", "later"), [("5", '"7ms"'), ('"5ms"', "7")])
def test_a_block_that_begins_with_a_gap_has_the_unit_of_those_before(
    cli, monkeypatch, first, later
):
    blocks = [f'{{"x": {first}}}\n', '{"x": null}\n' + f'{{"x": {later}}}\n' * 600]
    monkeypatch.setattr(source, "arriving", lambda *_: map(str.encode, blocks))
    assert "line 3: " in cli("stream -w 1").refusal
