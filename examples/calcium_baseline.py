"""The drifting baseline of each cell in a calcium-imaging recording (synthetic data).

The baseline is the 8th percentile of the 901 frames around each frame. Frames spoiled by motion
are masked, and no windowed copy of the array is made.
"""

import numpy as np

import ordstat


def recording(cells, frames):
    """Fluorescence that bleaches slowly and flares now and then, dark where the animal moved."""
    rng = np.random.default_rng(0)
    traces = rng.standard_normal((cells, frames), dtype=np.float32)
    traces += np.linspace(120, 80, frames, dtype=np.float32)
    for trace in traces:
        trace += np.convolve(rng.random(frames) < 0.002, 60 * 0.9 ** np.arange(40))[:frames]
    moved = rng.random(frames) < 0.02
    traces[:, moved] = 0
    return np.ma.array(traces, mask=np.tile(moved, (cells, 1)))


def baseline(traces):
    return ordstat.rolling(traces, 901, center=True, min_count=1, axis=1).quantile(0.08)


def main(cells=250, frames=115_000):
    traces = recording(cells, frames)
    resting = baseline(traces)
    change = (traces[0] - resting[0]) / resting[0]
    print(f"{cells} cells, {frames} frames, {traces.mask[0].sum()} of them masked")
    print(f"cell 0: baseline falls from {resting[0, 0]:.1f} to {resting[0, -1]:.1f}")
    print(f"cell 0: largest dF/F is {change.max():.2f}, at frame {change.argmax()}")


if __name__ == "__main__":
    main()
