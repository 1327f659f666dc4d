from contextlib import contextmanager
from datetime import date
from xml.etree import ElementTree

import numpy as np
import polars as pl
import pytest
from matplotlib.collections import QuadMesh

from ordstat._cli.writing import pixels, plots
from tests.cli.jobs.test_rolling import table

X = np.arange(50_000.0)
NOISE = np.random.default_rng(0).lognormal(size=len(X))


@pytest.fixture
def drawing(tmp_path):
    """A panel with a series in it, which is written to out.svg at the end of the block."""

    @contextmanager
    def draw(values, log=False):
        y = pl.Series("y", values)
        with plots.figure(tmp_path / "out.svg", "title", pl.Series("x", X), 1, log) as add:
            panel = add("y", y)
            panel.series(X[: len(y)], y)
            yield panel

    return draw


def legend(panel):
    return [text.get_text() for text in panel.axes.get_legend().get_texts()]


def meshes(panel):
    return [each for each in panel.axes.collections if isinstance(each, QuadMesh)]


def labels(path):
    return {"".join(text.itertext()) for text in ElementTree.parse(path).iterfind(".//{*}text")}


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("rolling data -w 3 -s p10,p90,iqr,at:max", {"t", "x", "p10", "p90", "iqr of x"}),
        ("ranges data -g site -r 1..4 -r 9 -s max,at:min", {"x (a)", "x (b)", "range", "at:min"}),
        ("resample data -e 5h -g site -s p10,p90,count", {"t", "p90", "count of x (b)"}),
        ("resample data -e 2 -g site -s max", {"row", "x (a)", "max"}),
        ("outliers data -w 5 --sigmas 1 --no-time", {"row", "x", "median", "within 1 sigmas"}),
    ],
)
def test_a_plot_has_labelled_axes_and_a_legend(cli, line, expected):
    assert cli(f"{line} --plot out.svg", table()).out == cli(line).out
    assert expected <= labels("out.svg")


def test_a_plot_shows_text_as_it_is(cli):
    assert cli("rolling data -w 1 --plot out.svg", "_$\\frac$<b>\n1\ninf\n").status == 0
    assert "_$\\frac$<b>" in labels("out.svg")


def test_a_long_line_is_thinned_but_keeps_its_peaks(drawing):
    with drawing(pl.zeros(len(X), eager=True).scatter([777, 30_001], [9.0, -9.0])) as panel:
        pass
    drawn = panel.axes.lines[0].get_ydata()
    assert (len(drawn), drawn.min(), drawn.max()) == (2 * pixels.COLUMNS, -9, 9)


def test_a_label_that_is_wrapped_stays_text(cli):
    text = "g,cost in $\\frac{\nUS$ and more words than fit on one line,1\n"
    assert cli("rolling data -w 1 -g g --plot out.svg", text).status == 0
    assert any(label.startswith("cost in $\\frac{ (US$") for label in labels("out.svg"))


def test_the_time_axis_is_named_for_the_month_in_which_it_starts(cli):
    cli("rolling data -w 1 --plot out.svg", "t,x\n2019-08-01,1\n2019-08-31,2\n")
    assert "2019-Aug" in labels("out.svg")


def test_a_dense_series_is_a_raster_behind_the_answers(drawing, tmp_path):
    with drawing(NOISE) as panel:
        panel.line(X, pl.Series(np.ones(len(X))), "median", 0)
    top = panel.axes.get_ylim()[1]
    assert np.quantile(NOISE, 0.95) < top < np.quantile(NOISE, 0.99)
    assert legend(panel) == [f"density of data\n{(top < NOISE).sum():,} above the panel", "median"]
    assert meshes(panel)[0].zorder < panel.axes.lines[1].zorder
    assert (tmp_path / "out.svg").stat().st_size < 500_000


@pytest.mark.parametrize("values", [NOISE[:500], np.sin(X / 1000)])
def test_a_sparse_or_smooth_series_stays_a_line(drawing, values):
    with drawing(values) as panel:
        pass
    assert not meshes(panel)
    assert len(panel.axes.lines[0].get_ydata()) >= 500


@pytest.mark.parametrize("step", [1, 0.1, 50])
@pytest.mark.parametrize("log", [False, True])
def test_rounded_values_and_times_leave_no_stripes(step, log):
    y = np.random.default_rng(0).integers(1, 8, len(X)) * step
    _, _, shades = pixels.density(X // 2000, y, pixels.View(step, 7 * step, log))
    for means in (shades.mean(axis=0), shades.mean(axis=1)):
        assert (means[1:] / means[:-1]).min() > 0.7


def test_a_few_codes_are_not_spread_over_the_values_between():
    y = np.resize([200.0, 404, 500], len(X))
    _, up, shades = pixels.density(X, y, pixels.View(150, 550, log=False))
    assert np.abs(up[:-1][shades.any(axis=1), None] - y[:3]).min(axis=1).max() < 10


@pytest.mark.parametrize("log", [False, True])
@pytest.mark.parametrize("kind", ["line", "points", "levels", "steps", "band", "step_band"])
def test_an_answer_is_never_cut_off(drawing, kind, log):
    y = pl.Series(NOISE).scatter([7, 9], [1e4, 1e-4])
    where = [X] if kind in ("line", "points", "band") else [X, X + 1]
    with drawing(NOISE[:99], log) as panel:
        getattr(panel, kind)(*where, *([y.to_numpy()] * 2 if "band" in kind else [y, "y", 0]))
    (low, high), (left, right) = panel.axes.get_ylim(), panel.axes.get_xlim()
    assert low < 1e-4 < 1e4 < high
    assert left < X[0] < X[-1] < right


def test_a_noisy_answer_is_a_line_in_a_tint_that_reaches_its_extremes(drawing):
    with drawing([1.0]) as panel:
        panel.line(X, pl.Series(NOISE % 1), "p99", 0)
    assert legend(panel)[1] == "p99: typical, and range"
    assert np.ptp(panel.axes.lines[1].get_ydata()) < 0.4
    tint = panel.axes.collections[0].get_paths()[0].vertices[:, 1]
    assert (tint.min(), tint.max()) == ((NOISE % 1).min(), (NOISE % 1).max())


@pytest.mark.parametrize("length", [0, 1, 20_000])
def test_many_ranges_are_a_strip_along_the_bottom(drawing, length):
    with drawing([1.0]) as panel:
        panel.shade(X, X + length)
        panel.levels(X, X + length, pl.Series(NOISE), "max", 0)
    assert legend(panel)[1:] == ["50,000 ranges", "max: typical, and range"]
    assert meshes(panel)[0].get_coordinates()[..., 1].max() < 0.05


def test_a_summary_counts_a_span_in_every_column_that_it_touches():
    spans = pixels.Spans.of(*np.array([[0.0, 3, 5], [1, 2, 1], [1.5, 1.5, 9], [4, 5, 7]]).T)
    low, middle, high = spans.summary(5)
    assert low.starts.tolist() == [0, 1, 2, 4]
    assert np.array([low.y, middle.y, high.y]).T.tolist() == [[5] * 3, [1, 5, 9], [5] * 3, [7] * 3]


def test_steps_lift_the_pen_over_missing_bins(drawing):
    starts = np.array([0.0, 1, 2, 3, 5])
    with drawing([1.0]) as panel:
        panel.steps(starts, starts + 1, pl.Series([1, 2, None, 3, 4]), "max", 0)
        panel.step_band(starts, starts + 1, np.array([1, 2, np.nan, 3, 4]), starts + 9)
    x, y = panel.axes.lines[1].get_data()
    np.testing.assert_array_equal(y, [1, 1, 2, 2, np.nan, 3, 3, np.nan, 4, 4])
    assert x[~np.isnan(y)].tolist() == [0, 1, 1, 2, 3, 4, 5, 6]
    assert len(panel.axes.collections[0].get_paths()) == 3


def test_a_logarithmic_axis_warns_once_of_what_it_omits(tmp_path, capsys):
    y = pl.Series([0, -1, 1, 10, 1000])
    with plots.figure(tmp_path / "out.svg", "title", y, 3, log=True) as add:
        panels = [add("y", y) for _ in range(3)]
        panels[0].series(X[:5], y)
        panels[1].series(X[:5], y)
        panels[2].line(X[:5], y, "iqr", 0)
    assert [panel.axes.get_yscale() for panel in panels] == ["log", "log", "linear"]
    (warning,) = capsys.readouterr().err.splitlines()
    assert warning.endswith("omits 4 values of 0 or less")
    assert {"100", "1,000"} <= labels(tmp_path / "out.svg")


@pytest.mark.parametrize(
    ("values", "reason"), [([0, -1], "no positive value"), ([date(2024, 3, 1)], "holds times")]
)
def test_an_axis_that_cannot_be_logarithmic_stays_linear(drawing, capsys, values, reason):
    with drawing(values, log=True) as panel:
        pass
    assert panel.axes.get_yscale() == "linear"
    assert reason in capsys.readouterr().err


@pytest.mark.parametrize("log", [False, True])
@pytest.mark.parametrize(
    "values",
    [[], [np.nan], [0.0], [5.0] * 3000, [1e18], [1e-299, 9e299], [-9e299, 9e299], [1, 1 + 2e-16]],
)
def test_awkward_values_are_drawn(drawing, values, log):
    y, x = pl.Series(values, dtype=pl.Float64, strict=False), X[: len(values)]
    with drawing(y, log) as panel:
        panel.line(x, y, "line", 0)
        panel.band(x, y.to_numpy(), y.to_numpy())
        panel.steps(x, x + 1, y, "steps", 1)
        panel.shade(x, x)
        panel.levels(x, x, y, "levels", 2)
    low, high = panel.axes.get_ylim()
    assert all(low <= value <= high for value in values if value > 0)
