import random
import statistics

import pytest

SLOTS = "singer,start\na,10\nb,20\nc,30\nd,40\n"
LOG = "set 2 25\nwithdraw 3\ncheck 2 25\ncheck 3 30\nrange 1..4\nrestore 3\nrange 2..4 k2,at:min\n"
ANSWERS = """line,question,check,median,k2,at:min
3,check 2 25,true,,,
4,check 3 30,false,,,
5,range 1..4,,25.0,,
7,range 2..4,,,30,2
"""


@pytest.mark.parametrize(
    "log",
    [
        LOG,
        LOG.upper(),
        LOG.replace("\n", "  # why\r\n"),
        LOG.replace(" ", ",").replace("..", ","),
        LOG.replace(" ", "\t").encode("utf-16"),
    ],
)
def test_a_log_is_answered_line_by_line(cli, log):
    assert cli("replay data --edits log", SLOTS, log=log).out == ANSWERS


def test_a_random_log_agrees_with_a_list(cli):
    rng = random.Random(2)
    values, live, lines, expected = [10, 20, 30, 40], [True] * 4, [], []
    for _ in range(300):
        action = rng.choice(["set", "withdraw", "restore", "append", "range"])
        row, value = rng.randrange(len(values)), rng.randrange(50)
        if action == "append":
            values, live = [*values, value], [*live, True]
        elif action == "range":
            alive = [x for x, on in zip(values[row:], live[row:], strict=True) if on]
            expected.append(statistics.median(alive) if alive else None)
        else:
            values[row], live[row] = value if action == "set" else values[row], action != "withdraw"
        arguments = {"set": f"{row + 1} {value}", "append": value, "range": f"{row + 1}.."}
        lines.append(f"{action} {arguments.get(action, row + 1)}")
    run = cli("replay data --edits -", SLOTS, stdin="\n".join(lines))
    assert run.numbers("median") == expected


@pytest.mark.parametrize(
    ("data", "value", "largest"),
    [
        ("1\n2\n", "2,5", "2.5"),
        ("1\n2\n", str(2**64 - 1), str(2**64 - 1)),
        ("1.5\n2\n", "7", "7.0"),
        ("start\n18:00\n19:00\n", "8:15 pm", "20:15"),
        ("start\n18:00:00\n19:00:00\n", "8:15 pm", "20:15:00"),
        ("finish\n19:40\n1:02:30\n", "75:00", "1:15:00"),
        ("start\n2024-01-01\n2024-01-02\n", "2024-01-03 10:00", "2024-01-03 10:00:00"),
    ],
)
def test_the_column_widens_to_hold_what_the_log_sets(cli, data, value, largest):
    run = cli(
        "replay data --edits log -s max", data, log=f"set 1 {value}\ncheck 1 {value}\nrange .."
    )
    assert (run.columns["check"][0], run.columns["max"][1]) == ("true", largest)


def test_at_gives_the_time_of_rows_that_have_one(cli):
    log = "append 9\nrange .. at:min,at:max,k5\n"
    run = cli("replay data --edits log", "day,x\n2024-01-01,1\n", log=log)
    assert run.out.splitlines()[1] == "2,range 1..2,1,2024-01-01,2,,"


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("withdrew 1", '"withdrew" is not an edit or a question; did you mean withdraw?'),
        ("set 1", '"set 1" is not of the form set ROW VALUE'),
        ("set 5 1", "there is no row 5; the rows are 1 to 4"),
        ("check 0 1", "there is no row 0"),
        ("set 1 soon", '"soon" in column start is not a number'),
        ("set 1 NA", "withdraw hides a row"),
        ("range 3..2", "it ends before it starts"),
        ("range 1..2 rank", "a range has none"),
        ("range 1..2 p200", "p0 to p100"),
    ],
)
def test_a_wrong_line_is_named_and_nothing_is_printed(cli, line, message):
    run = cli("replay data --edits log", SLOTS, log=f"check 1 10\n\n{line}\n")
    assert run.refusal.startswith("log, line 3: ")
    assert (message in run.refusal, run.out) == (True, "")


@pytest.mark.parametrize(("cell", "value"), [(2**53 + 1, 0.5), (0.5, 2**53 + 1)])
def test_a_fraction_and_an_integer_that_floats_cannot_hold_do_not_mix(cli, cell, value):
    refusal = cli("replay data --edits log", f"{cell}\n1\n", log=f"set 2 {value}").refusal
    assert "cannot be held exactly" in refusal


@pytest.mark.parametrize(
    "log",
    [
        "set 2 = 5\nrange 1..4 --stat min,max",
        "set 2=5 // moved\nrange 1 4 min;max",
        "set 2 5\nrange min max",
    ],
)
def test_a_line_may_be_spelled_in_other_ways(cli, log):
    run = cli("replay data --edits log", SLOTS, log=log)
    assert run.out == "line,question,min,max\n2,range 1..4,5,40\n"


@pytest.mark.parametrize("data", [SLOTS, "day\n2024-01-01\n"])
def test_a_bad_value_in_the_log_is_not_a_matter_for_missing(cli, data):
    assert "--missing" not in cli("replay data --edits log", data, log="set 1 soon").refusal


def test_a_value_with_a_dot_is_doubted_beside_decimal_commas(cli):
    data, log = "name;n\na;1.000,5\nb;2,5\n", "set 1 1.200\nrange max"
    assert '"1.200" in column n is ambiguous' in cli("replay data --edits log", data, log=log).err
    assert cli("replay data --edits log --decimal comma").numbers("max") == [1200]


@pytest.mark.parametrize("log", ["sep=;\naction;row\nwithdraw;4\n", "```\nwithdraw 4\n```\n"])
def test_a_separator_line_and_a_fence_are_passed_over(cli, log):
    assert cli("replay data --edits log", SLOTS, log=log + "range max").numbers("max") == [30]


def test_hours_beside_values_that_may_be_minutes_need_the_unit(cli):
    line, log = "replay data --edits log -s max", "set 1 1:02:30\nrange"
    assert "--time-unit m:ss" in cli(line, "pace\n5:10\n6:05\n", log=log).refusal
    assert cli(f"{line} --time-unit m:ss").columns["max"] == ["01:02:30"]
