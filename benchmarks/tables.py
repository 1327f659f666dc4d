"""Results as Markdown."""

import math
from collections.abc import Iterable, Sequence

from benchmarks.results import Result, Run, Section


def overview(run: Run) -> str:
    """How many targets each section met, then every loss."""
    rows = []
    for section, results in run.items():
        judged = [result for result in results if result.target is not None]
        ratios = [result.ratio for result in judged if result.ratio is not None]
        if ratios:
            met = sum(not result.missed for result in judged)
            targets = ", ".join(dict.fromkeys(map(_target, judged)))
            spread = " to ".join(dict.fromkeys(map(_times, (min(ratios), max(ratios)))))
            rows.append([section.title, spread, targets, f"{met} of {len(judged)}"])
    losses = [
        [section.name, *_row(result)]
        for section, results in run.items()
        for result in results
        if result.missed or result.behind
    ]
    return "\n\n".join(
        [
            "### Summary",
            _table(["section", "ratios", "targets", "met"], rows),
            "### Every loss",
            "These cases miss their target, or are behind a peer." if losses else "None.",
            *([_table(["section", *_HEADER], losses)] if losses else []),
        ]
    )


def section_text(section: Section, results: Sequence[Result]) -> str:
    if not results:
        body = "Not measured on this system."
    elif all(result.width for result in results):
        body = _grid(results)
    else:
        body = _table(_HEADER, map(_row, results))
    return f"### {section.title}\n\n{section.note}\n\n{body}"


_HEADER = ["case", "unit", "ordstat", "against", "ratio", "target"]


def _row(result: Result) -> list[str]:
    others = sorted(result.others.items(), key=lambda other: other[1])
    verdict = "**missed**" if result.missed else "met"
    return [
        result.case + (f", w = {result.width:,}" if result.width else ""),
        result.unit,
        _figure(result.ours),
        ", ".join(f"{name}: {_figure(figure)}" for name, figure in others),
        _times(result.ratio),
        "" if result.target is None else f"{_target(result)}, {verdict}",
    ]


def _grid(results: Sequence[Result]) -> str:
    """A row for each case and a column for each width, or the reverse if that is narrower."""
    cells = {(result.case, f"w = {result.width:,}"): _cell(result) for result in results}
    targets = {f"w = {result.width:,}": _target(result) for result in results}
    cases = list(dict.fromkeys(result.case for result in results))
    rows = [
        ["", *targets],
        ["target", *targets.values()],
        *([case, *(cells[case, width] for width in targets)] for case in cases),
    ]
    if len(targets) > 2 * len(cases):
        rows = [list(column) for column in zip(*rows, strict=True)]
    key = f"A cell has the ratio, then ordstat's {results[0].unit}. Bold ones miss the target."
    return f"{_table(rows[0], rows[1:])}\n\n{key}"


def _cell(result: Result) -> str:
    text = f"{_times(result.ratio)} ({_figure(result.ours)})"
    return f"**{text}**" if result.missed else text


def _target(result: Result) -> str:
    if result.target is None:
        return ""
    return f"{'≤' if result.ceiling else '≥'} {result.target:g}x"


def _times(ratio: float | None) -> str:
    return "" if ratio is None else f"{_figure(ratio)}x"


def _figure(number: float) -> str:
    """Three significant digits, never an exponent, and at most three decimals."""
    decimals = 2 - math.floor(math.log10(abs(number))) if number else 0
    return f"{number:,.{min(max(decimals, 0), 3)}f}"


def _table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [f"| {' | '.join(row)} |" for row in (header, *rows)]
    return "\n".join([lines[0], "|---" * len(header) + "|", *lines[1:]])
