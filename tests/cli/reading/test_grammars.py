"""The grammars on damaged text, and Polars' bulk conversions against them."""

import random
from contextlib import suppress

import polars as pl
import pytest

from ordstat._cli.jobs.edits import parse_edits
from ordstat._cli.messages import InputError
from ordstat._cli.questions import parse_stats, parse_window
from ordstat._cli.reading.cells import Kind, kind_of
from ordstat._cli.reading.keyed.json_text import decode, flat
from ordstat._cli.reading.numeric.number_column import read_numbers
from ordstat._cli.reading.numeric.numbers import parse_number
from ordstat._cli.reading.selecting.range_text import parse_range
from ordstat._cli.reading.table import Table
from ordstat._cli.reading.temporal.time_column import read_times
from ordstat._cli.reading.temporal.time_reader import TimeColumns
from ordstat._cli.reading.temporal.times import parse_time
from ordstat._cli.reading.text.sniff import sniff
from ordstat._cli.settings import Settings

PIECES = [*"0123456789" * 2, *' \n\t\0,.;:-+/#"(eTZ\u00b2\u0663', "", "", "", "9" * 5000, "inf"]


def damaged(text, rng, pieces=PIECES):
    for _ in range(rng.choice([1, 1, 2, 4])):
        at = rng.randrange(len(text) + 1)
        text = text[:at] + rng.choice(pieces) + text[at + rng.randrange(2) :]
    return text


@pytest.mark.parametrize(
    ("parse", "example"),
    [
        (parse_stats, "p99.9,at:k-3,trim2/3:10"),
        (parse_window, "1.5h,0"),
        (parse_number, "(1,234.5e3)"),
        (parse_time, "Mon 4 Mar 2024 10:05:00.25 pm +01:00"),
        (lambda text: parse_range(text, ""), "03/14/24..2024-04"),
        (lambda text: parse_edits(text.split("\n")), "set 2 25\nrange 1..4 k2"),
        (lambda text: list(map(flat, decode(text, 1))), '{"a": {"b": 1.5}, "c": "\\ud83d"}'),
    ],
)
def test_damaged_text_is_read_or_refused_with_an_input_error(parse, example):
    assert parse(example)
    rng, refused = random.Random(0), 0
    for text in ["", *(damaged(example, rng) for _ in range(400))]:
        try:
            parse(text)
        except InputError:
            refused += text != ""
    assert 0 < refused < 400


def test_a_damaged_head_of_a_table_mostly_keeps_its_separator():
    rng, example = random.Random(0), 'T\n#a;b\n"x";1,5\ny;2\n'
    found = [sniff(damaged(example, rng).split("\n"), Settings()).separator for _ in range(400)]
    assert found.count(";") > 300
    with pytest.raises(InputError, match="no data"):
        sniff([""], Settings())


def table_of(*cells):
    return Table("data", ["x"], pl.DataFrame({"0": cells}), range(len(cells)))


def outcome(read):
    with suppress(InputError):
        return read()
    return "refused"


@pytest.mark.parametrize(("example", "mark"), [("-1234.5e2", "point"), ("1.234,56", "comma")])
def test_a_column_of_numbers_agrees_with_the_grammar(example, mark):
    rng, found = random.Random(1), set()
    for text in (damaged(example, rng, PIECES[:-2]) for _ in range(150)):
        if kind_of(text) is not Kind.MISSING:
            in_bulk = outcome(lambda text=text: read_numbers(table_of(text), 0, [], mark)[0])
            assert in_bulk == outcome(lambda text=text: parse_number(text, mark)[0]), text
            found.add(in_bulk)
    assert {"refused"} < found


@pytest.mark.parametrize(
    "example",
    [
        "2024-03-14 10:05:00",
        "2024-03-14T10:05:00.250Z",
        "14/03/24 9:05 PM",
        "14 Mar 2024 10:05+01:00",
    ],
)
def test_a_column_of_times_agrees_with_the_grammar(example):
    rng, time = random.Random(2), TimeColumns("x", [0], order="dmy")

    def in_bulk(text):
        times = read_times(table_of(example, text), time, [], Settings())
        return times.dt.epoch("us")[1]

    def alone(text):
        moment, first = parse_time(text, "dmy"), parse_time(example, "dmy")
        return moment.nanoseconds // 1000 if moment[2:4] == first[2:4] else "refused"

    # Spaces are left as they are: Polars reads past one too many or too few, to the same time.
    pieces = [piece for piece in PIECES[:-2] if not piece.isspace()]
    found = set()
    for text in (damaged(example, rng, pieces) for _ in range(100)):
        if text.count(" ") == example.count(" "):
            expected = outcome(lambda text=text: alone(text))
            assert outcome(lambda text=text: in_bulk(text)) == expected, text
            found.add(expected)
    assert {"refused"} < found
