"""Cross-sections, volume-weighted prices and expected shortfall of tickers (synthetic data)."""

import numpy as np
import pandas as pd

import ordstat

YEAR = 250  # trading days


def market(tickers, days):
    """One row for each day and ticker."""
    rng = np.random.default_rng(0)
    dates = pd.bdate_range("2021-01-04", periods=days)
    names = [f"T{number:04}" for number in range(tickers)]
    returns = 0.01 * rng.standard_t(4, (days, tickers))
    columns = {
        "ret": returns,
        "price": 100 * np.exp(returns.cumsum(axis=0)),
        "volume": np.floor(rng.lognormal(8, 1, returns.shape)),
    }
    index = pd.MultiIndex.from_product([dates, names], names=["day", "ticker"])
    return pd.DataFrame({name: each.ravel() for name, each in columns.items()}, index)


def cross_section(quotes):
    """Each day's median return, and each return's rank among that day's."""
    days = ordstat.grouped(quotes.ret, "day")
    return days.median(), days.rank(pct=True)


def typical_price(quotes):
    """The volume-weighted median of each ticker's last calendar month."""
    return ordstat.rolling(quotes.price, "1mo", groups="ticker", weights=quotes.volume).median()


def expected_shortfall(quotes):
    """The mean loss on the worst 2% of each ticker's days in the last year, which are five."""
    return -ordstat.rolling(quotes.ret, YEAR, groups="ticker").trimmed_mean(0, 0.98)


def main(tickers=2_000, days=750):
    quotes = market(tickers, days)
    medians, ranks = cross_section(quotes)
    report = {"rank": ranks, "typical": typical_price(quotes), "ES": expected_shortfall(quotes)}
    print(f"The median return was lowest on {medians.idxmin():%Y-%m-%d}. The riskiest today:")
    print(pd.DataFrame(report).tail(tickers).nlargest(3, "ES"))


if __name__ == "__main__":
    main()
