"""Whole blocks of a log give what ``re.search`` gives on each line."""

import random
import re
from pathlib import Path

import polars as pl
import pytest

from ordstat._cli.messages import Tally
from ordstat._cli.reading.text.body import matching_rows
from ordstat._cli.reading.text.logs import read_block
from ordstat._cli.reading.text.one_pass import one_pass

MANUAL = (Path(__file__).parents[3] / "docs" / "input-files.md").read_text()
TIMED = re.search(r"^TIMED='(.*)'$", MANUAL, re.MULTILINE)[1]
REQUEST = '::1 - - [09/Feb/2025:21:15:02 +0100] "GET /a?b=1 HTTP/2.0" 200 7 "-" "A \\"b\\" c" 0.25'
CHARACTERS = 'aaabbb11   ,,"\\kK_\t\0\x0b\x1c\x7f\x85\xa0é٣\u212a\u2028😀'
CLASSES = ["[ab]", "[^a]", "[^,]", r"[^\s1]", "[a-z]", r"[\d,]", "[^é]"]
SINGLE = [*"aab1  ,,k.é", *("\\" + letter for letter in "\\dDsSwW"), *CLASSES]
EMPTY = ["", "^", "$", "$", r"\A", r"\Z", r"\b", r"\B", "(?<=a)", "(?<!,)", r"(?!\S)", "(?!a)"]
GROUPS = ["(?:", "(?:", "(?: ", "(?:,", "(", "(?P<>", "(?P<>", "(?>", "(?=", "(?!", "(?i:"]
REPEATS = ["*", "*", "+", "+", "?", "?", "{2}", "{0}", "{1,2}", "{,2}", "{2,}"]


def random_text(rng, depth):
    """A pattern whose groups have no names yet."""
    parts = []
    for _ in range(rng.randint(1, 3)):
        if rng.random() < 0.1:
            parts.append(rng.choice(EMPTY))
            continue
        is_group = depth and rng.random() < 0.4
        part = f"{rng.choice(GROUPS)}{random_text(rng, depth - 1)})" if is_group else ""
        repeat = rng.choice(REPEATS) + rng.choice(["", "", "?", "+"])
        parts.append((part or rng.choice(SINGLE)) + repeat * (rng.random() < 0.5))
    other = f"|{random_text(rng, max(depth - 1, 0))}" if rng.random() < 0.15 else ""
    return "".join(parts) + other


def random_pattern(rng):
    flags = rng.choice(["", "", "", "", "(?i)", "(?a)", "(?s)", "(?m)"])
    before, inside, after = (random_text(rng, rng.randint(0, 2)) for _ in range(3))
    text = f"{flags}{rng.choice(['', before])}(?P<>{inside}){rng.choice(['', after])}"
    return re.compile(re.sub("<>", lambda found: f"<n{found.start()}>", text))


def random_lines(rng, count):
    alphabets = (CHARACTERS[: rng.choice([6, 13, 13, None])] for _ in range(count))
    return ["".join(rng.choices(alphabet, k=rng.randint(0, 8))) for alphabet in alphabets]


def assert_same_as_by_line(pattern, lines, columns):
    numbers, ours, theirs = range(5, 5 + len(lines)), Tally("", ""), Tally("", "")
    block, names = "".join(line + "\n" for line in lines).encode(), list(map(str, columns))
    cells, unmatched = read_block(pattern, block, numbers, names)
    unmatched.add_to(ours, pattern)
    rows = matching_rows(zip(numbers, lines, strict=True), pattern, theirs)
    expected = [(number, *(row[i] for i in columns)) for number, row in rows]
    assert (cells["line", *names].rows(), ours) == (expected, theirs), pattern


@pytest.mark.parametrize("seed", range(4))
def test_random_patterns_give_the_same_rows_and_leave_out_the_same_lines(seed):
    rng = random.Random(seed)
    lines = random_lines(rng, 200)
    for _ in range(100):
        pattern = random_pattern(rng)
        width = len(pattern.groupindex)
        assert_same_as_by_line(pattern, lines, rng.sample(range(width), rng.randint(1, width)))


@pytest.mark.parametrize(
    ("text", "line"),
    [
        (r"(?P<x>\d++)1", "221"),
        (r'"(?P<x>(?:\\.|[^"])*+)"', r'"a\"'),
        (r"(?P<x>\S+)", "a\x1cb"),
        (r"(?P<x>\d+)", "1٣"),
        (r"(?i)(?P<x>k+)", "k\u212a"),
        (r"(?P<x>[\d.]+)(?!\S)", "1.5s 2"),
        (r"(?P<x>\w)(?P=x)", "abb"),
        (r"(?P<x>[a\[b]+)]", "a[b]"),
        (r"(?P<x>a|ab)(?:c|bcd)", "abcd"),
        (r"(?:(?P<x>a)|b)+", "ab"),
        (r"(?:,a)*,(?P<x>\w)", ",a,a"),
        (r"(?P<x>(?:,a?)*+,)", ","),
        (r"(?P<x>(?:,a.*?)*+,b)", ",aa,b"),
        (r"(?:(?P<x>a)|b)*+", "ab"),
        (r"(?:(?P<x>a)b)*+", "abc"),
        (r"(?P<x>(?:a++){2})", "aa"),
        (r"(?P<x>(?:ab)*?)a", "aba"),
        (r"(?P<x>a)(?!$)$", "a"),
        (r"(?P<x>a{2,900000})", "aaa"),
        (r"(?x) (?P<x> a \  b ) # c", "a b"),
        ("(?P<x>" + "(?:b" * 200 + ")?" * 200 + ")", "bb"),
        (r"(?P<x>.*)", ""),
    ],
    ids=lambda text: ascii(text[:30]),
)
def test_a_pattern_means_what_it_means_in_python(text, line):
    assert_same_as_by_line(re.compile(text), [line], [0])


@pytest.mark.parametrize(
    ("text", "line", "cell"),
    [
        (TIMED, REQUEST, "0.25"),
        (
            r'^(?P<ip>\S+) \S+ \S+ \[.*?\] "(?:GET|POST) \S+ [^"]*" (?P<status>\d{3})',
            REQUEST,
            "200",
        ),
        (r"(?i)ms=(?P<ms>-?\d+(?:\.\d+)?)$", "id=4 MS=-1.5", "-1.5"),
    ],
)
def test_usual_patterns_need_no_search_by_python(text, line, cell):
    pattern = re.compile(text)
    captures = pl.Series([line]).str.extract_groups(one_pass(pattern, (pattern.groups,)))
    assert captures.item() == {f"g{pattern.groups}": cell, "g0": ""}
