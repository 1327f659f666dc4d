"""Latency percentiles over any intervals, with the request that set each (synthetic data).

The index is built once, from a log that is not in time order; each interval then costs O(log n).
"""

import numpy as np

import ordstat

MIDNIGHT = np.datetime64("2024-03-01T00:00")
PERCENTILES = {"p50": 0.5, "p99": 0.99, "p99.9": 0.999}
INTERVALS = {
    "whole day": ("2024-03-01T00:00", "2024-03-02T00:00"),
    "morning": ("2024-03-01T06:00", "2024-03-01T12:00"),
    "incident": ("2024-03-01T14:00", "2024-03-01T14:45"),
}


def requests(count):
    """When each request began and its latency in microseconds, with a slow spell at 14:00."""
    rng = np.random.default_rng(0)
    times = MIDNIGHT + rng.integers(0, 86_400_000, count).astype("timedelta64[ms]")
    start, stop = np.array(INTERVALS["incident"], "datetime64[m]")
    typical = np.where((start <= times) & (times < stop), 90_000, 20_000)
    return times, (typical * rng.lognormal(0, 0.6, count)).astype(np.int64)


def setters(times, latency):
    """The request at each percentile (rows) of each interval (columns), by nearest rank."""
    starts, stops = zip(*INTERVALS.values(), strict=True)
    spans = ordstat.Index(latency, by=times).between(starts, stops)
    return spans.argquantile(list(PERCENTILES.values()), method="inverted_cdf")


def main(count=2_000_000):
    times, latency = requests(count)
    for interval, found in zip(INTERVALS, setters(times, latency).T, strict=True):
        for name, request in zip(PERCENTILES, found, strict=True):
            took = f"{latency[request] / 1000:7.1f} ms"
            print(f"{interval:10} {name:6} {took}  request {request} at {times[request]}")


if __name__ == "__main__":
    main()
