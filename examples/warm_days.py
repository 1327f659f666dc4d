"""Days above each grid cell's 90th percentile for the time of year (synthetic data)."""

import numpy as np
import xarray as xr

import ordstat


def temperatures(years, side):
    """Daily maxima on a grid, which warms by 0.05 K a year."""
    time = xr.date_range("1991", str(1991 + years), inclusive="left")
    season = -10 * np.cos(2 * np.pi * time.day_of_year.values / 365.25)
    trend = 0.05 * np.arange(len(time)) / 365.25
    weather = np.random.default_rng(0).normal(288, 3, (len(time), side, side))
    axes = {"time": time, "lat": np.linspace(35, 70, side), "lon": np.linspace(-10, 30, side)}
    return xr.DataArray((season + trend)[:, None, None] + weather, axes, attrs={"units": "K"})


def thresholds(tas):
    """For each day of the year, from the five days around it in all the years."""
    return ordstat.grouped(tas, "time.dayofyear", window=5, center=True).quantile(0.9)


def warm_share(tas):
    """The share of each year's days that are warm, as a median over the area."""
    is_warm = tas > thresholds(tas).sel(dayofyear=tas.time.dt.dayofyear)
    yearly = ordstat.resample(is_warm, "1y").mean()
    area = np.cos(np.deg2rad(tas.lat))
    return ordstat.along(yearly, dim=("lat", "lon"), weights=area).median()


def main(years=30, side=20):
    shares = warm_share(temperatures(years, side))
    print(
        f"Warm days: {float(shares[0]):.1%} in the first year, {float(shares[-1]):.1%} in the last."
    )


if __name__ == "__main__":
    main()
