"""Latency by minute and endpoint, and an alert on the last five minutes (synthetic data)."""

import numpy as np
import polars as pl

import ordstat

ENDPOINTS = ["/cart", "/login", "/search"]
SLOW_FROM = np.datetime64("2024-03-01T14:00")


def requests(count):
    """A day's log in no order. From 14:00, searches are slow for a quarter of an hour."""
    rng = np.random.default_rng(0)
    time = np.datetime64("2024-03-01", "ms") + rng.integers(0, 86_400_000, count).astype("m8[ms]")
    endpoint = rng.choice(ENDPOINTS, count)
    is_slow = (endpoint == "/search") & ((time - SLOW_FROM) // np.timedelta64(15, "m") == 0)
    ms = np.where(is_slow, 200, 20) * rng.lognormal(0, 0.6, count)
    return pl.DataFrame({"time": time, "endpoint": endpoint, "ms": ms})


def by_minute(log):
    return ordstat.resample(log, "1min", by="time", groups="endpoint").agg(["count", "p50", "p99"])


def last_five_minutes(log):
    """Their p99, once a minute, labelled by when it is known."""
    recent = ordstat.resample(log["ms"], "1min", by=log["time"], window="5min", label="right")
    return recent.quantile(0.99)


def main(count=2_000_000):
    log = requests(count)
    print(by_minute(log).top_k(3, by="ms_p50"))
    alerts = last_five_minutes(log).filter(pl.col("ms") > 250)["time"]
    print(f"The p99 was over 250 ms from {alerts.min():%H:%M} to {alerts.max():%H:%M}.")


if __name__ == "__main__":
    main()
