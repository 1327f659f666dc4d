"""--skip-bad-lines, for lines that cannot be cut into cells."""

import json

import pytest

from ordstat._cli.reading.arriving import live_text
from ordstat._cli.reading.files import source

pytestmark = pytest.mark.parametrize("command", ["rolling", "stream"])

VALUES = [5, 17, 3, 40]
# The header, a row, and lines that are bad among such rows.
TABLES = {
    "csv": ("g,n,note\n", "a,{},x", ["a,1,x,y", "a,1", 'a,1,"cut', "Killed"]),
    "quoted": ('"g","n","note"\n', '"a","{}","x"', ['"a","1","cu', '"a', '"a","1"']),
    "line breaks": ("g,n,note\n", 'a,{},"two\nlines"', ['a,1,"cut', "a,1,x,y"]),
    "tabs": ("g\tn\tnote\n", "a\t{}\tx", ["a\t1", "lost 3 rows, sorry; retrying"]),
    "aligned": ("g   n  m\n", "a  {:2}  1", ["a   1  1  1", "interrupted"]),
    "json": ("", '{{"g": "a", "n": {}}}', ['{"g": "a", "n":', 'n": 1}', "started on port 80", "{"]),
}
CASES = [(form, bad) for form, (_, _, lines) in TABLES.items() for bad in lines]


@pytest.mark.parametrize("block", [12, 2**22])
@pytest.mark.parametrize(("form", "bad"), CASES)
def test_a_bad_line_anywhere_costs_no_other(cli, monkeypatch, command, form, bad, block):
    monkeypatch.setattr(source, "BLOCK", block)
    monkeypatch.setattr(live_text, "FEWEST_IN_BULK", 2)
    header, row, _ = TABLES[form]
    for at in (0, 2, 4):
        rows = [row.format(value) + "\n" for value in VALUES]
        above = header + "".join(rows[:at])
        text = f"{above}{bad}\n{''.join(rows[at:])}"
        run = cli(f"{command} data -w 1 -c n --skip-bad-lines", text)
        assert run.numbers("n") == VALUES, text
        assert f"1 line left out, first line {len(above.splitlines()) + 1}: " in run.err, text


@pytest.mark.parametrize(
    "text", ["g,n\na,1\nb,2\nc,3,4\nd,5\n", 'g,n\na,1\nb,2\n"c,3\n', '{"n": 1}\n\n\n{"n"\n']
)
def test_the_refusal_of_a_bad_line_names_the_flag(cli, command, text):
    refusal = cli(f"{command} data -w 1 -c n", text).refusal
    assert refusal.startswith("data, line 4: ")
    assert refusal.count("--skip-bad-lines") == 1


def test_a_quote_that_stays_open_gives_back_a_long_run_of_rows(cli, command):
    text = 'n,note\n1,a\n0,"cut\n' + "2,b\n" * 50 + '3,5"\n'
    assert cli(f"{command} data -w 1 --skip-bad-lines", text).numbers("n") == [1, *[2] * 50, 3]


def test_a_long_quoted_cell_stays_whole(cli, command):
    trace = "".join(f'  File ""a.py"", line {n}, in run\n' for n in range(10))
    run = cli(f"{command} data -w 1 --skip-bad-lines", f'n,note\n1,a\n2,"{trace * 9}"\n3,b\n')
    assert (run.numbers("n"), run.err) == ([1, 2, 3], "")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('n,note\n1,"open\n2,b\n3,shut"\n4,d\n', "--doubtful-rows"),
        ("g,n\na,1\n# of items,9\nb,2\n", "--doubtful-rows"),
        ("g,n\na,1\nb,2\n\nsite,depth\nx,80\n", "another table starts here"),
    ],
)
def test_a_doubt_is_no_bad_line(cli, command, text, message):
    assert message in cli(f"{command} data -w 1 -c n --skip-bad-lines", text).refusal


def test_a_pretty_printed_record_that_is_cut_short_costs_no_other(cli, command):
    first, cut, last = (json.dumps({"n": n, "g": "a"}, indent=2) for n in (1, 2, 3))
    text = f"listening\n{first}\n{cut[:-4]}\n{last}\n"
    assert cli(f"{command} data -w 1 --skip-bad-lines", text).numbers("n") == [1, 3]


def test_an_array_that_is_cut_short_keeps_its_whole_lines(cli, command):
    text = '[\n{"n": 1},\n{"n": 2},\n{"n'
    assert cli(f"{command} data -w 1 --skip-bad-lines", text).numbers("n") == [1, 2]


@pytest.mark.parametrize(
    ("top", "flags"),
    [
        ('"time","n","note"\nKilled\n', "-c n"),
        ('"time","n","note"\nhe said "no\n', "-c n"),
        ("Error: lost 3 rows, retrying\n", "-c 2"),
        ('"time","n","note"\nKilled\n', ""),
    ],
)
def test_a_bad_first_line_is_no_header_and_no_row_of_units(cli, command, top, flags):
    rows = "".join(f'"2025-03-01 10:00:00","{value}","a, b"\n' for value in VALUES)
    run = cli(f"{command} data -w 1 -s max --skip-bad-lines {flags}", top + rows)
    assert run.numbers("max") == VALUES
    assert "first line 2: " in run.err or flags == "-c 2"


@pytest.mark.parametrize("at", [0, 4])
def test_a_line_that_is_cut_down_to_a_number_does_not_make_a_list(cli, command, at):
    rows = [f"2025-03-01 10:00:00,{value},web" for value in VALUES]
    text = "\n".join([*rows[:at], "2025-03-01 10:0" if at == 0 else "202", *rows[at:]])
    assert cli(f"{command} data -w 1 -s max --skip-bad-lines", text).numbers("max") == VALUES
