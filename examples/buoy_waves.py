"""A buoy's significant wave height, and when its highest wave passed (synthetic data).

H1/3 is the mean height of the highest third of the waves, here over the last 30 minutes.
"""

import numpy as np

import ordstat


def waves(count):
    """The time and height in metres of each wave, as a storm builds and passes."""
    rng = np.random.default_rng(0)
    periods = rng.integers(5_000, 12_000, count).astype("timedelta64[ms]")
    storm = 0.5 + 1.5 * np.exp(-(np.linspace(-3, 3, count) ** 2))
    return np.datetime64("2024-01-01") + np.cumsum(periods), rng.rayleigh(storm)


def sea_state(times, heights):
    """H1/3 of the half hour up to each wave, and the position of that half hour's highest wave."""
    recent = ordstat.rolling(heights, "30min", by=times, min_count=100)
    return recent.trimmed_mean(2 / 3, 0), recent.argkth(-1)


def main(count=300_000):
    times, heights = waves(count)
    significant, highest = sea_state(times, heights)
    worst = np.nanargmax(significant)
    wave = highest[worst]
    print(f"roughest half hour: H1/3 = {significant[worst]:.2f} m, up to {times[worst]}")
    print(f"its highest wave: {heights[wave]:.2f} m at {times[wave]}")


if __name__ == "__main__":
    main()
