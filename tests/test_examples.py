"""The example scripts, at a smaller size, against plain NumPy."""

import math
import tracemalloc

import numpy as np
import pytest

from examples import buoy_waves, calcium_baseline, request_latency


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
