"""The example scripts, at a smaller size, against plain NumPy."""

import math
import tracemalloc
from datetime import timedelta

import numpy as np
import pandas as pd
import polars as pl
import pytest
from polars.testing import assert_frame_equal

from examples import (
    buoy_waves,
    calcium_baseline,
    endpoint_latency,
    hot_pixels,
    market_risk,
    request_latency,
    warm_days,
)


def test_the_calcium_baseline_is_the_8th_percentile_of_the_unmasked_frames(capsys):
    traces = calcium_baseline.recording(4, 3000)
    resting = calcium_baseline.baseline(traces)
    assert (resting.shape, resting.dtype) == (traces.shape, np.float32)
    for cell, frame in [(0, 0), (1, 449), (2, 1500), (3, 2999)]:
        window = traces[cell, max(frame - 450, 0) : frame + 451].compressed()
        assert resting[cell, frame] == np.float32(np.quantile(window.astype(float), 0.08))

    calcium_baseline.main(4, 3000)
    assert f"falls from {resting[0, 0]:.1f} to {resting[0, -1]:.1f}" in capsys.readouterr().out


def test_the_calcium_baseline_makes_no_windowed_copy():
    traces = calcium_baseline.recording(16, 115_000)
    tracemalloc.start()
    try:
        calcium_baseline.baseline(traces)
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert peak < 8 * traces.nbytes


def test_the_buoy_reports_the_mean_of_the_highest_third_and_the_highest_wave(capsys):
    times, heights = buoy_waves.waves(3000)
    significant, highest = buoy_waves.sea_state(times, heights)
    worst = np.nanargmax(significant)
    for row in [99, 2999, worst]:
        recent = np.flatnonzero(times[: row + 1] > times[row] - np.timedelta64(30, "m"))
        third = np.sort(heights[recent])[len(recent) * 2 // 3 :]
        assert significant[row] == pytest.approx(math.fsum(third) / len(third), rel=2**-52, abs=0)
        assert highest[row] == recent[heights[recent].argmax()]

    buoy_waves.main(3000)
    assert f"m at {times[highest[worst]]}" in capsys.readouterr().out


def test_each_latency_percentile_comes_with_a_request_of_its_interval(capsys):
    times, latency = request_latency.requests(50_000)
    found = request_latency.setters(times, latency)
    intervals = np.array(list(request_latency.INTERVALS.values()), "M8[m]")
    for requests, (start, stop) in zip(found.T, intervals, strict=True):
        inside = (start <= times) & (times < stop)
        wanted = np.quantile(latency[inside], [0.5, 0.99, 0.999], method="inverted_cdf")
        assert latency[requests].tolist() == wanted.tolist()
        assert inside[requests].all()

    request_latency.main(50_000)
    assert f"request {found[2, 2]} at" in capsys.readouterr().out.splitlines()[-1]


def test_latency_is_reported_by_minute_and_for_the_last_five_minutes(capsys):
    log = endpoint_latency.requests(100_000)
    ms = pl.col("ms")
    minutes = log.sort("time").group_by_dynamic("time", every="1m", group_by="endpoint")
    wanted = minutes.agg(ms_count=pl.len(), ms_p50=ms.median(), ms_p99=ms.quantile(0.99, "linear"))
    found = endpoint_latency.by_minute(log)
    assert_frame_equal(found, wanted.sort("endpoint", "time"), check_dtypes=False, rel_tol=1e-14)

    end, p99 = endpoint_latency.last_five_minutes(log).row(850)
    recent = log.filter(pl.col("time").is_between(end - timedelta(minutes=5), end, "left"))
    assert p99 == np.quantile(recent["ms"], 0.99)

    endpoint_latency.main(100_000)
    assert "from 14:01 to 14:19" in capsys.readouterr().out


def test_the_market_has_cross_sections_weighted_prices_and_expected_shortfall(capsys):
    quotes = market_risk.market(21, 300)
    medians, ranks = market_risk.cross_section(quotes)
    assert medians.equals(quotes.ret.groupby("day").median())
    assert ranks.equals(quotes.ret.groupby("day").rank(pct=True))

    last = quotes.xs("T0020", level="ticker")
    month = last[last.index > last.index[-1] - pd.DateOffset(months=1)]
    traded = np.repeat(month.price, month.volume.astype(int))
    assert market_risk.typical_price(quotes).iloc[-1] == np.quantile(traded, 0.5)
    worst = math.fsum(last.ret[-250:].nsmallest(5)) / 5
    shortfall = market_risk.expected_shortfall(quotes).iloc[-1]
    assert shortfall == pytest.approx(-worst, rel=2**-52, abs=0)

    market_risk.main(21, 300)
    assert f"{medians.idxmin():%Y-%m-%d}" in capsys.readouterr().out


def test_warm_days_are_those_above_the_pooled_percentile_of_their_day(capsys):
    tas = warm_days.temperatures(6, 3)
    found = warm_days.thresholds(tas)
    assert (found.dims, found.attrs) == (("dayofyear", "lat", "lon"), {"units": "K"})
    rows = np.flatnonzero(tas.time.dt.dayofyear == 200)[:, None] + np.arange(-2, 3)
    assert np.array_equal(found.sel(dayofyear=200), np.quantile(tas.values[rows.ravel()], 0.9, 0))

    yearly = (tas.groupby("time.dayofyear") > found)[:365].mean("time").values
    area = np.broadcast_to(np.cos(np.deg2rad(tas.lat.values))[:, None], yearly.shape)
    first = np.quantile(yearly, 0.5, method="inverted_cdf", weights=area)
    warm_days.main(6, 3)
    assert f"{first:.1%} in the first year" in capsys.readouterr().out


def test_hot_pixels_take_the_median_of_their_neighbours_and_holes_do_not_spread(capsys, tmp_path):
    image, planted = hot_pixels.exposure(240, 320)
    cleaned, found = hot_pixels.repaired(image)
    assert np.array_equal(found, planted)
    for y, x in np.argwhere(found[2:-2, 2:-2]) + 2:
        neighbours = image[y - 2 : y + 3, x - 2 : x + 3][hot_pixels.NEIGHBOURS]
        assert cleaned[y, x] == np.nanmedian(neighbours)
    assert np.array_equal(cleaned[~found & (image == image)], image[~found & (image == image)])
    assert 0 < np.isnan(cleaned).sum() < np.isnan(image).sum() / 2

    hot_pixels.main(path=tmp_path / "galaxy.png")
    assert f"found {planted.sum()} of {planted.sum()} hot pixels" in capsys.readouterr().out
    assert (tmp_path / "galaxy.png").read_bytes().startswith(b"\x89PNG")
