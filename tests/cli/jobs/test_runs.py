import random

import numpy as np
import pytest

STATS = "-s count,min,p25,median,mean,sum,ge:3"


def coverage(rng):
    """Depth at each position of two chromosomes, and the same as a bedGraph."""
    depth, lines = {}, []
    for name in ("chr2", "chr10"):
        depth[name] = []
        for _ in range(30):
            start, value = len(depth[name]), rng.randrange(7)
            depth[name] += [value] * rng.randint(2, 9)
            lines.append(f"{name}\t{start}\t{len(depth[name])}\t{value}\n")
    return depth, "".join(lines)


def written_out(values):
    x = np.array(values)
    return [len(x), x.min(), np.quantile(x, 0.25), np.median(x), x.mean(), x.sum(), (x >= 3).mean()]


def answers(run):
    return [list(row) for row in zip(*map(run.numbers, STATS[3:].split(",")), strict=True)]


@pytest.mark.parametrize("flags", ["--until 3", "--group 1 --by 2 --until 3 --column 4"])
@pytest.mark.parametrize("top", ["", 'track type=bedGraph name="depth"\n'])
def test_a_bedgraph_and_a_bed_file_give_exact_depth(cli, flags, top):
    depth, graph = coverage(rng := random.Random(3))
    genes = [(rng.choice(list(depth)), a, a + rng.randint(1, 30)) for a in range(0, 30, 3)]
    bed = "".join(f"{name}\t{a}\t{b}\tgene{a}\n" for name, a, b in genes)
    run = cli(f"ranges data --ranges bed {flags} {STATS}", top + graph, bed=bed)
    assert answers(run) == [written_out(depth[name][a:b]) for name, a, b in genes]
    assert not run.err
    assert answers(cli(f"summary data {flags} {STATS}")) == list(map(written_out, depth.values()))


def test_a_gap_between_runs_and_an_unknown_chromosome_hold_nothing(cli):
    graph, bed = "1\t0\t10\t4\n1\t20\t30\t6\n", "1\t5\t22\nX\t0\t9\n"
    run = cli("ranges data --ranges bed --until 3 -s count,median,at:max", graph, bed=bed)
    assert [run.numbers(s) for s in ("count", "median", "at:max")] == [[7, 0], [4, None], [2, None]]
    assert "between its runs counts nowhere" in run.err


def test_runs_of_time_count_by_how_long_they_last(cli):
    log = (
        "start,end,load\n2024-03-01 00:00,2024-03-01 20:00,1\n2024-03-01 20:00,2024-03-01 22:00,5\n"
        "2024-03-01 22:00,2024-03-03 00:00,9\n"
    )
    ranges = "-r 2024-03-01 -r 2024-03-01T19:00..2024-03-01T22:00 -r 2024-03-01T21:00.."
    run = cli(f"ranges data --until end {ranges} -s p50,max,mean", log)
    assert (run.numbers("p50"), run.numbers("max")) == ([1, 5, 9], [9, 5, 9])
    assert run.numbers("mean")[0] == (20 + 2 * 5 + 2 * 9) / 24


@pytest.mark.parametrize(
    ("rows", "flags", "message"),
    [
        ("0,10,1\n5,20,2", "", "the runs of rows 1 and 2 overlap; --group"),
        ("0,10,1\n30,20,2", "", "row 2: the run ends before it starts"),
        ("0,10,1", "--closed both", "leave out --closed"),
        ("0,10,1", "--from 5", "use ranges with --range"),
        ("0,10,1", "--weights x", "cannot go with --weights"),
        ("0,10,1", "--plot p.png", "cannot go with --until"),
    ],
)
def test_wrong_runs_are_named(cli, rows, flags, message):
    assert message in cli(f"ranges data -c x --until to {flags}", f"from,to,x\n{rows}\n").refusal


def test_whole_numbers_are_positions_however_they_are_written(cli):
    graph = "c\t0\t1e+05\t1\nc\t1e+05\t100010.0\t3\n"
    assert cli("summary data --until 3 -s count,sum", graph).out.endswith("c,100010,100030\n")
    assert cli("ranges data --until 3 -r 99999.5..100001.5 -s mean").numbers("mean") == [2.5]
