"""A synthetic request log, in the forms in which such logs are stored."""

from pathlib import Path
from typing import Any

import numpy as np

from benchmarks import data

ENDPOINTS = 20
TIME = "%Y-%m-%dT%H:%M:%S%.3fZ"
REFERRERS = "-", "https://shop.example/", "https://search.example/?q=garden+chairs"
AGENTS = (
    "Mozilla/5.0 (Windows NT 10.0; Win64; x64) AppleWebKit/537.36 (KHTML, like Gecko) "
    "Chrome/122.0.0.0 Safari/537.36",
    "Mozilla/5.0 (iPhone; CPU iPhone OS 17_3 like Mac OS X) AppleWebKit/605.1.15 "
    "(KHTML, like Gecko) Version/17.3 Mobile/15E148 Safari/604.1",
    "Mozilla/5.0 (X11; Linux x86_64; rv:123.0) Gecko/20100101 Firefox/123.0",
    "curl/8.5.0",
)


def requests(n: int) -> Any:
    """A day of requests in seven columns, of which a report needs three."""
    import polars as pl

    rng = data.generator()
    shares = 1 / np.arange(1, ENDPOINTS + 1)
    names = pl.Series([f"/api/v1/{chr(97 + i) * 6}" for i in range(ENDPOINTS)])
    return pl.DataFrame(
        {
            "time": np.datetime64("2024-03-04", "ms") + np.sort(rng.integers(0, 86_400_000, n)),
            "client": "10.0." + pl.Series(rng.integers(0, 50_000, n)).cast(pl.String),
            "method": pl.Series(["GET", "POST"]).gather(rng.integers(0, 2, n)),
            "endpoint": names.gather(rng.choice(ENDPOINTS, n, p=shares / shares.sum())),
            "status": rng.choice([200, 200, 200, 304, 500], n),
            "bytes": rng.integers(200, 90_000, n),
            "ms": rng.lognormal(3, 1, n).round(2),
        }
    )


def save(log: Any, path: Path) -> Path:
    if path.suffix == ".parquet":
        log.write_parquet(path)
    else:
        texts = log.with_columns(log["time"].dt.to_string(TIME))
        (texts.write_csv if path.suffix == ".csv" else texts.write_ndjson)(path)
    return path


def save_as_nginx(log: Any, path: Path) -> Path:
    """In the combined format, followed by $request_time."""
    import polars as pl

    rng = data.generator()
    line = pl.format(
        '{} - - [{}] "{} {} HTTP/1.1" {} {} "{}" "{}" {}',
        "client",
        pl.col("time").dt.to_string("%d/%b/%Y:%H:%M:%S +0000"),
        *("method", "endpoint", "status", "bytes"),
        *(pl.Series(t).gather(rng.integers(0, len(t), len(log))) for t in (REFERRERS, AGENTS)),
        (pl.col("ms") / 1000).cast(pl.Decimal(scale=3)),
    )
    log.select(line).write_csv(path, include_header=False, quote_style="never")
    return path
