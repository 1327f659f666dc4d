import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner

from benchmarks import data, measure, page, rivals, tables
from benchmarks.__main__ import main
from benchmarks.measure import OURS, WrongAnswer, agree, race
from benchmarks.results import Result
from benchmarks.sections import SECTIONS, windows


@pytest.mark.parametrize("name", [section.name for section in SECTIONS])
def test_a_quick_run_of_each_section_finds_the_answers_right(name):
    command = [sys.executable, "-m", "benchmarks", "--quick", "--only", name]
    run = subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True, text=True)
    assert (run.returncode, run.stdout) == (0, "All answers agree.\n"), run.stderr


def test_a_wrong_answer_ends_the_run_and_names_its_case(monkeypatch):
    monkeypatch.setenv("POLARS_MAX_THREADS", "1")  # so that the command's setting is undone
    honest = rivals.RIVALS["median"][OURS]
    table = {OURS: honest, "Other": lambda values, width: honest(values, width + 2)}
    monkeypatch.setitem(rivals.RIVALS, "median", table)
    result = CliRunner().invoke(main, ["--quick", "--only", "rolling"])
    assert result.exit_code == 1
    assert "rolling: median, noise, float64, w = 5" in result.stderr


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        ([1.0, 2.0], [1.0, np.nextafter(2, 3)]),
        ([1.0, 2.0], [1.0, np.nan]),
        (np.ma.array([1, 2], mask=[False, True]), [1, 2]),
        ([1.0, 1.0], [1.0]),
        ([np.nan], [np.nan]),
    ],
)
def test_answers_that_differ_or_are_all_gaps_are_refused(ours, theirs):
    with pytest.raises(WrongAnswer):
        agree({OURS: ours, "Other": theirs})


def test_calls_take_turns_until_they_have_used_their_time(monkeypatch):
    turns = []
    calls = {OURS: lambda: turns.append("a"), "Other": lambda: turns.append("b")}
    monkeypatch.setattr("benchmarks.measure.TURN_SECONDS", 1e6)
    monkeypatch.setattr("benchmarks.measure.MOST_REPEATS", 2)
    race(calls, lambda answers: turns.append("?"), rounds=3, per=1)
    assert "".join(turns) == "ab?aabbaabb"
    turns.clear()
    monkeypatch.setattr(measure, "PATIENCE_SECONDS", 0)
    race(calls, lambda answers: turns.append("?"), rounds=3, per=1)
    assert "".join(turns) == "ab?"


@pytest.mark.parametrize("dtype", data.DTYPES)
def test_shapes_keep_their_character_in_every_type(dtype):
    shapes = {shape: data.series(shape, 2000, dtype) for shape in data.SHAPES}
    assert {values.dtype for values in shapes.values()} == {np.dtype(dtype)}
    distinct = {shape: len(np.unique(values)) for shape, values in shapes.items()}
    assert (distinct["constant"], distinct["few values"], distinct["rising"]) == (1, 8, 2000)
    assert distinct["last bits"] > 1000
    assert np.ptp(shapes["last bits"].view(f"u{np.dtype(dtype).itemsize}")) < 2**12


@pytest.mark.parametrize(
    ("ours", "target", "ceiling", "ratio", "missed", "behind"),
    [
        (2, 5, False, 5, False, False),
        (4, 5, False, 2.5, True, False),
        (20, None, False, 0.5, False, True),
        (20, 2, True, 2, False, False),
        (30, 2, True, 3, True, False),
    ],
)
def test_a_result_is_judged_against_its_best_rival(ours, target, ceiling, ratio, missed, behind):
    result = Result("case", "s", ours, {"slow": 99, "fast": 10}, target, ceiling)
    assert (result.ratio, result.missed, result.behind) == (ratio, missed, behind)


def test_every_loss_is_listed_and_no_win():
    results = [
        Result("a win", "s", 1, {"Other": 9}, 2),
        Result("a miss", "s", 1, {"Other": 1.5}, 2),
        Result("a defeat", "s", 2, {"Other": 1}),
    ]
    summary, losses = tables.overview({windows.STATISTICS: results}).split("Every loss")
    assert "| 1.50x to 9.00x | ≥ 2x | 1 of 2 |" in summary
    assert "| a miss | s | 1.00 | Other: 1.50 | 1.50x | ≥ 2x, **missed** |" in losses
    assert "a defeat" in losses
    assert "a win" not in losses


def test_writing_replaces_the_results_and_keeps_the_introduction(tmp_path):
    introduction = page.PAGE.read_text(encoding="utf-8").partition(page.MARK)[0]
    path = tmp_path / "performance.md"
    path.write_text(f"{introduction}{page.MARK}\nstale figures", encoding="utf-8")
    peers = {"A": 20, "B": 30, "C": 40}
    results = [Result("median", "ns", ours, peers, 4, width=w) for w, ours in [(5, 2), (101, 10)]]
    page.write({windows.WIDTHS: results}, path)

    text = path.read_text(encoding="utf-8")
    assert text.startswith(introduction + page.MARK)
    assert "stale figures" not in text
    assert "| median | 10.0x (2.00) | **2.00x (10.0)** |" in text
    assert f"numpy {np.__version__}" in text
    assert "numpy.sort" in (tmp_path / page.CHART_NAME).read_text(encoding="utf-8")


@pytest.mark.parametrize("part", [["--quick"], ["--only", "rolling"]])
def test_part_of_a_run_is_never_written(part):
    result = CliRunner().invoke(main, ["--write", *part])
    assert result.exit_code == 2
    assert "needs a full run" in result.stderr
