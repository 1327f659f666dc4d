from contextlib import contextmanager
from datetime import date
from itertools import combinations
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import polars as pl
import pytest
from matplotlib.collections import QuadMesh
from matplotlib.figure import Figure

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
        with plots.picture(tmp_path / "out.svg", "title", pl.Series("x", X), log) as picture:
            panel = picture.panel(y)
            panel.series(X[: len(y)], y)
            yield panel

    return draw


@pytest.fixture
def plotted(cli, monkeypatch):
    """Runs a command that has nothing to warn of, and returns the axes of its picture."""
    figures = []
    monkeypatch.setattr(Figure, "savefig", lambda figure, *_, **__: figures.append(figure))

    def plot(line, text):
        result = cli(f"{line} --plot out.png", text)
        assert (result.status, result.err) == (0, "")
        return figures.pop().axes

    return plot


def requests(*, timeout=30_000, zeros=0, groups=("a",)):
    """A synthetic log of 600 requests that take about 30 ms, but for one timeout."""
    took = 30 * NOISE[:600] ** 0.4
    took[:zeros], took[300] = 0, timeout
    return pl.DataFrame({"path": np.resize(groups, 600), "took": took}).write_csv()


def entries(axes):
    return [text.get_text() for text in axes.get_legend().get_texts()]


def legend(panel):
    return entries(panel.axes)


def headings(all_axes):
    return [axes.get_title("left") for axes in all_axes if axes.get_title("left")]


def meshes(panel):
    return [each for each in panel.axes.collections if isinstance(each, QuadMesh)]


def labels(path):
    return {"".join(text.itertext()) for text in ElementTree.parse(path).iterfind(".//{*}text")}


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("rolling data -w 3 -s p10,p90,iqr,at:max", {"t", "x", "p10", "p90", "iqr"}),
        (
            "ranges data -g site -r 1..4 -r 9 -s max,at:min",
            {"site: a", "site: b", "range", "at:min"},
        ),
        ("resample data -e 5h -g site -s p10,p90,count", {"t", "p90", "count", "site: b"}),
        ("resample data -e 2 -g site -s max", {"row", "x", "site: a", "max"}),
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
    text = "g,cost in $\\frac{ US$ and more words than fit on one line\n$\\frac{$,1\n"
    assert cli("rolling data -w 1 -g g --plot out.svg", text).status == 0
    assert {"cost in $\\frac{ US$ and more", "g: $\\frac{$"} <= labels("out.svg")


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
    _, _, shades = pixels.density(X // 2000, y, pixels.View(step, 7 * step, pixels.Scale(log)))
    for means in (shades.mean(axis=0), shades.mean(axis=1)):
        assert (means[1:] / means[:-1]).min() > 0.7


def test_a_few_codes_are_not_spread_over_the_values_between():
    y = np.resize([200.0, 404, 500], len(X))
    _, up, shades = pixels.density(X, y, pixels.View(150, 550, pixels.Scale()))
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


@pytest.mark.parametrize(
    "line",
    [
        "resample data -e 50 -s p50,p95,max",
        "rolling data -w 50 -s p50,max",
        "ranges data -r 1..200 -r 250..400 -s p50,at:max",
        "outliers data -w 21",
    ],
)
def test_a_timeout_makes_the_axis_logarithmic_unless_that_is_declined(plotted, line):
    (axes,) = plotted(line, requests())
    assert (axes.get_yscale(), axes.get_ylabel()) == ("log", "took\nlog scale")
    assert 1 < axes.get_ylim()[0] < 30_000 < axes.get_ylim()[1]
    (axes,) = plotted(f"{line} --no-log", requests())
    assert (axes.get_yscale(), axes.get_ylabel()) == ("linear", "took")


@pytest.mark.parametrize(
    ("values", "top", "scale"),
    [
        ([10.0] * 99, 140, "linear"),
        ([10.0] * 99, 160, "log"),
        ([10.0] * 99 + [1e6], 10, "linear"),  # no answer reaches the spike
        ([10.0] * 199 + [-1], 1e4, "log"),
        ([10.0] * 95 + [-5] * 5, 1e4, "linear"),
        ([0.0] * 60 + [10] * 40, 1e4, "symlog"),
        ([0.0] * 99, 0, "linear"),
    ],
)
def test_an_axis_is_logarithmic_where_an_amount_would_be_flattened(drawing, values, top, scale):
    with drawing(values, log=None) as panel:
        panel.line(X[:2], pl.Series([10.0, top]), "max", 0)
    assert panel.axes.get_yscale() == scale


def test_the_groups_of_a_column_have_one_kind_of_scale_and_strips_stay_linear(plotted):
    drawn = plotted("resample data -e 50 -g path -s count,max", requests(groups=["a", "b"]))
    assert [axes.get_yscale() for axes in drawn] == ["log", "linear", "log", "linear"]


def test_the_legend_counts_a_few_zeros_below_a_logarithmic_axis(plotted):
    (axes,) = plotted("resample data -e 50 -s p50,max", requests(zeros=3))
    assert (axes.get_yscale(), entries(axes)[0]) == ("log", "data\n3 below the panel")


@pytest.mark.parametrize("log", [None, True])
@pytest.mark.parametrize("lowest", [0, -1, -500])
@pytest.mark.parametrize("smallest", [0.02, 0.2, 20])
def test_answers_of_zero_or_less_are_on_a_logarithmic_axis(drawing, capsys, log, lowest, smallest):
    with drawing(30 * NOISE[:99], log) as panel:
        panel.line(X[:3], pl.Series([lowest, smallest, 3e4], dtype=pl.Float64), "min", 0)
    assert panel.axes.get_yscale() == "symlog"
    assert panel.axes.get_ylim()[0] < lowest
    assert {0, 100, 10_000} <= set(panel.axes.get_yticks())
    assert not capsys.readouterr().err


def test_a_scale_through_zero_is_the_one_that_matplotlib_draws(drawing):
    y = np.array([-50.0, 0, 10, 70, 3e4])
    with drawing([30.0], log=True) as panel:
        panel.line(X[:5], pl.Series(y), "min", 0)
    scale = pixels.Scale(log=True, linear_within=10)
    np.testing.assert_allclose(panel.axes.yaxis.get_transform().transform(y), 10 * scale.forward(y))
    np.testing.assert_allclose(scale.inverse(scale.forward(y)), y)


@pytest.mark.parametrize("line", ["resample data -e 50", "rolling data -w 50", "ranges data"])
def test_counts_and_shares_are_low_strips_from_zero(plotted, line):
    panel, counts, shares = plotted(f"{line} -s count,p50,gt:30,gt:60", requests())
    assert (entries(counts), entries(shares)) == (["count"], ["gt:30", "gt:60"])
    for strip in (counts, shares):
        low, high = strip.get_ylim()
        assert -high / 10 < low < 0
        assert strip.get_position().height < panel.get_position().height / 4
    assert shares.yaxis.get_major_formatter()(0.005) == "0.5%"


def test_a_strip_is_no_lower_than_a_panel_without_answers(plotted):
    panel, strip = plotted("resample data -e 50 -s gt:300", requests())
    assert strip.get_position().height == pytest.approx(panel.get_position().height)


def test_strips_leave_room_for_twelve_groups(plotted, cli):
    line = "resample data -e 50 -g path -s count,p50"
    assert len(plotted(line, requests(groups=list("abcdefghijkl")))) == 24
    warning = cli(f"{line} --plot out.png", requests(groups=list("abcdefghijklm"))).err
    assert "would have 13 panels, and shows only the first 12" in warning


@pytest.mark.parametrize(
    "line", ["resample data -e 50", "rolling data -w 5", "ranges data", "ranges data --ranges some"]
)
def test_groups_come_in_the_order_of_the_table(plotted, cli, line):
    Path("some").write_text("path,start,end\nv9,1,50\nv10,1,50\n")
    line, text = f"{line} -g path -s max", requests(groups=["v10", "w", "v9"])
    in_table = pl.read_csv(cli(line, text).out.encode())["path"].unique(maintain_order=True)
    assert headings(plotted(line, text)) == [f"path: {label}" for label in in_table]


@pytest.mark.parametrize("line", ["resample -e 2", "rolling -w 1", "ranges", "outliers -w 3"])
def test_rows_that_are_in_no_group_give_an_empty_picture(cli, line):
    assert cli(f"{line} data -g path -c took --plot out.svg", "path,took\n,1\n,2\n").status == 0
    assert "took" in labels("out.svg")


@pytest.mark.parametrize("flags", ["", "-g path --log", "--no-time"])
@pytest.mark.parametrize(
    "line", ["resample -e 2", "rolling -w 1", "ranges -s count,at:max", "outliers -w 3"]
)
def test_a_condition_that_keeps_no_row_gives_an_empty_picture(cli, line, flags):
    text = "t,path,took\n2024-03-01,a,1\n2024-03-02,b,2\n"
    assert cli(f"{line} data -c took {flags} --where took>5 --plot out.svg", text).status == 0
    assert "took" in labels("out.svg")
    assert not any("19" in label for label in labels("out.svg"))


def test_the_rows_that_a_condition_keeps_are_drawn_at_their_numbers_in_the_file(plotted):
    (axes,) = plotted("ranges data -s at:max --where x>4", "x\n1\n5\n2\n9\n3\n6\n")
    series, marks = (line.get_xydata().tolist() for line in axes.lines)
    assert (series, marks) == ([[2, 5], [4, 9], [6, 6]], [[4, 9]])


def test_the_axis_names_the_unit_of_the_values(plotted):
    (axes,) = plotted("rolling data -w 1", "took\n12ms\n15ms\n")
    assert axes.get_ylabel() == "took (ms)"


def test_long_legends_and_labels_do_not_collide(plotted):
    stats = "count,min,p1,p5,p10,p25,p50,p75,p90,p95,p99,max,gt:10,gt:30,gt:100,gt:300"
    drawn = plotted(f"resample data -e 50 -g path -s {stats}", requests(groups=["/a" * 40, "/b"]))
    figure = drawn[0].figure
    figure.draw_without_rendering()
    boxes = [axes.get_tightbbox() for axes in drawn]
    assert not any(one.overlaps(other) for one, other in combinations(boxes, 2))
    assert all(figure.bbox.contains(*corner) for box in boxes for corner in box.corners())


@pytest.mark.parametrize(
    ("microseconds", "label", "height"),
    [(30, "y (µs)", 30), (30_000, "y (ms)", 30), (9 * 10**7, "y (minutes)", 1.5)],
)
def test_durations_are_drawn_in_a_unit_of_their_size(drawing, microseconds, label, height):
    with drawing(pl.Series([0, 0, microseconds]).cast(pl.Duration("us"))) as panel:
        pass
    assert panel.axes.get_ylabel() == label
    assert panel.axes.lines[0].get_ydata() == pytest.approx([0, 0, height])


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
    [
        [], [np.nan], [0.0], [5.0] * 3000, [1e18], [1e-299, 9e299], [-9e299, 9e299], [1, 1 + 2e-16],
        [0, 1e-299, 9e299], [0, 1e-299], [0, 5e-324],
    ],
)  # fmt: skip
def test_awkward_values_are_drawn(drawing, values, log):
    y, x = pl.Series(values, dtype=pl.Float64, strict=False), X[: len(values)]
    with drawing(y, log) as panel:
        panel.line(x, y, "line", 0)
        panel.band(x, y.to_numpy(), y.to_numpy())
        panel.steps(x, x + 1, y, "steps", 1)
        panel.shade(x, x)
        panel.levels(x, x, y, "levels", 2)
    low, high = panel.axes.get_ylim()
    assert all(low <= value <= high for value in values if not np.isnan(value))
