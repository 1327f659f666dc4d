import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner

from ordstat._cli.group import ordstat
from ordstat.problems import _reader
from tests.problems import reference

EXAMPLES = Path(__file__).parents[2] / "examples"
ANSWERS = {"waves": "4\n2\n3\n", "servers": "3\n2\n", "concert": "10\n25\nunavailable\n"}
SAVED_AS = {
    "plain": lambda text: text.encode(),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "tabs": lambda text: text.replace(" ", "\t").encode(),
    "unicode line breaks": lambda text: text.replace("\n", "\u2028").encode(),
    "no-break spaces": lambda text: text.replace(" ", "\xa0").encode(),
    "windows code page": lambda text: text.replace(" ", "\xa0").encode("cp1252"),
    "utf-8 with a mark": lambda text: text.encode("utf-8-sig"),
    "utf-16 with a mark": lambda text: text.encode("utf-16"),
    "utf-16 big-endian with a mark": lambda text: f"\ufeff{text}".encode("utf-16-be"),
    "utf-16 with no mark": lambda text: text.encode("utf-16-le"),
    "utf-32 with a mark": lambda text: text.encode("utf-32"),
    "no last line break": lambda text: text.rstrip().encode(),
}


def solve(*arguments, text=None):
    return CliRunner().invoke(ordstat, ["solve", *map(str, arguments)], input=text)


def refusal(*arguments, text=None):
    result = solve(*arguments, text=text)
    assert (result.exit_code, result.stdout) == (2, "")
    (line,) = result.stderr.splitlines()
    return line


@pytest.mark.parametrize("problem", ANSWERS)
def test_an_example_file_is_answered(problem):
    result = solve(problem, EXAMPLES / f"{problem}.txt")
    assert (result.exit_code, result.stdout, result.stderr) == (0, ANSWERS[problem], "")


@pytest.mark.parametrize("form", SAVED_AS)
@pytest.mark.parametrize("problem", ANSWERS)
def test_the_way_a_file_is_saved_changes_no_answer(problem, form):
    text = (EXAMPLES / f"{problem}.txt").read_text()
    assert solve(problem, text=SAVED_AS[form](text)).stdout == ANSWERS[problem]


@pytest.mark.parametrize("form", SAVED_AS)
def test_the_way_a_file_is_saved_changes_no_line_number(form):
    assert "line 4: 'x' is not" in refusal("waves", text=SAVED_AS[form]("2 1\n\n5 6\n1 x 1\n"))
    assert "line 4: query 1" in refusal("waves", text=SAVED_AS[form]("2 1\n\n5 6\n1 3 1\n"))


@pytest.mark.parametrize("gap", [" ", "\n", "\n\n  \n", " \t\v\f "])
def test_numbers_may_be_spread_over_lines_in_any_way(gap):
    text = gap.join(["", *(EXAMPLES / "waves.txt").read_text().split(), ""])
    assert solve("waves", "-", text=text).stdout == ANSWERS["waves"]


def test_signs_leading_zeros_and_the_ends_of_int64_are_read_exactly():
    text = f"1 1 5 +7 -0 {'0' * 30}12 {-(2**63)} {2**63 - 1}"
    assert solve("servers", text=text).stdout.split() == [
        str(number) for number in (7, 0, 12, -(2**63), 2**63 - 1)
    ]


def test_a_long_input_is_answered_as_the_reference_does():
    rng = np.random.default_rng(0)
    times, queries = rng.integers(-1, 2, 50), rng.integers([1, 1, -1], [4, 51, 2], (5000, 3))
    text = " ".join(map(str, [50, 5000, *times, *queries.flat]))
    for flags in ([], ["--keep-withdrawn"]):
        answers = reference.concert(times, queries, keep_withdrawn=bool(flags))
        lines = ["unavailable" if answer is None else str(answer) for answer in answers]
        assert solve("concert", *flags, text=text).stdout.splitlines() == lines


@pytest.mark.parametrize(
    ("problem", "text"), [("waves", "1 0 5"), ("concert", "1 0 5"), ("concert", "1 1 5 2 1 0")]
)
def test_nothing_is_printed_when_nothing_is_asked(problem, text):
    result = solve(problem, text=text)
    assert (result.exit_code, result.output) == (0, "")


@pytest.mark.parametrize(
    ("problem", "text", "line", "cause"),
    [
        ("waves", "", 1, "the input is empty"),
        ("waves", "\ufeff \n\n", 1, "the input is empty"),
        ("waves", "\n5\n\n", 2, "the input ends before m"),
        ("waves", "5 1\n3 1\n4\n", 3, "the input ends after 3 of 5 heights"),
        ("waves", "1 2\n7\n1 1 1\n1 1\n", 4, "the input ends after 1 of 2 queries"),
        ("waves", f"{2**63 - 1} 1\n7\n", 2, f"the input ends after 1 of {2**63 - 1} heights"),
        ("concert", f"1 {2**63 - 1}\n7\n", 2, f"the input ends after 0 of {2**63 - 1} queries"),
        ("waves", "1 1\n7\n1 1 1\n\n9\n9\n", 5, "the input is too long"),
        ("waves", "0 0\n", 1, "n is 0, but must be at least 1"),
        ("waves", "1\n-1\n7\n", 2, "m is -1, but must be at least 0"),
        ("waves", "2 1\n7 8\n0 1 1\n", 3, "query 1: x is 0, but must be from 1 to 2"),
        ("waves", f"2 1\n7 8\n{-(2**63)} 1 1\n", 3, f"query 1: x is {-(2**63)}"),
        ("waves", "2 2\n7 8\n1 1 1\n2\n1\n1\n", 5, "query 2: y is 1, but must be from 2 to 2"),
        ("waves", "2 1\n7 8\n1 3 1\n", 3, "query 1: y is 3"),
        ("waves", "2 1\n7 8\n1 2 3\n", 3, "query 1: k is 3, but must be from 1 to 2"),
        ("waves", "2 1\n7 8\n1 2 0\n", 3, "query 1: k is 0"),
        ("servers", "0\n1\n1\n7\n", 1, "k is 0"),
        ("servers", "2\n1\n1\n7\n", 1, "k is 2, but must be from 1 to 1"),
        ("servers", "1\n2\n1\n7\n", 2, "m is 2, but must be from 1 to 1"),
        ("concert", "1 2\n7\n3 1 7\n4 1 7\n", 4, "query 2: type is 4"),
        ("concert", "1 2\n7\n3 1 7\n2 2 0\n", 4, "query 2: singer is 2"),
        ("servers", f"1 1 1\n{2**63}", 2, f"'{2**63}' is beyond int64"),
        ("servers", f"1 1 1\n{-(2**63) - 1}", 2, f"'{-(2**63) - 1}' is beyond int64"),
        ("servers", "1 1 1\n" + "9" * 5000, 2, f"'{'9' * 40}...' is beyond int64"),
        ("servers", b"\x1f\x8b\x08\x00\xff\x81", 1, "'\\x1f"),
        *[
            ("servers", f"1 1 1\n{word}\n", 2, f"{word!r} is not an integer")
            for word in [
                "1.5",
                "1e3",
                "1,000",
                "1_000",
                "0x1",
                "-",
                "--1",
                "1-",
                "\u0663",
                "\x1b[m",
            ]
        ],
    ],
    ids=lambda value: ascii(value)[:30],
)
def test_bad_input_is_refused_with_its_line_and_cause(problem, text, line, cause):
    assert refusal(problem, text=text).startswith(f"ordstat: standard input, line {line}: {cause}")


def test_a_fault_names_its_file(tmp_path):
    path = tmp_path / "input.txt"
    assert "input.txt" in refusal("waves", path)
    path.write_text("1 x")
    assert refusal("waves", path) == f"ordstat: {path}, line 1: 'x' is not an integer"


def test_input_is_read_up_to_the_limit_and_refused_beyond_it(monkeypatch):
    monkeypatch.setattr(_reader, "CHUNK_BYTES", 4)
    monkeypatch.setattr(_reader, "MAX_BYTES", 12)
    assert solve("servers", text="1 1 1 123456").stdout == "123456\n"
    assert "limit of 12 bytes" in refusal("servers", text="1 1 1 1234567")


def test_keep_withdrawn_is_refused_where_it_means_nothing():
    assert "is for concert" in refusal("waves", "--keep-withdrawn", text="1 0 5")


@pytest.mark.parametrize("problem", ANSWERS)
def test_the_process_loads_no_heavy_library(problem):
    command = [sys.executable, "-X", "importtime", "-m", "ordstat", "solve", problem]
    text = (EXAMPLES / f"{problem}.txt").read_text()
    result = subprocess.run(command, input=text, capture_output=True, text=True, check=True)
    loaded = {line.split()[-1] for line in result.stderr.splitlines()}
    assert result.stdout == ANSWERS[problem]
    assert "numpy" in loaded
    assert not loaded & {"polars", "pandas", "rich", "matplotlib", "scipy", "dask"}
