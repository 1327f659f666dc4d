"""Functions of Bottleneck, SciPy and NumPy, with their signatures and ordstat's kernels.

Its modules `bottleneck` and `ndimage` replace Bottleneck and `scipy.ndimage` whole.

>>> from ordstat import compat
>>> compat.move_median([5, 1, 4, 2], 3)
array([nan, nan,  4.,  2.])
"""

from ordstat.compat._bottleneck import (
    move_argmax,
    move_argmin,
    move_max,
    move_median,
    move_min,
    move_quantile,
    move_rank,
)
from ordstat.compat._morphology import grey_closing, grey_dilation, grey_erosion, grey_opening
from ordstat.compat._numpy import (
    median,
    nanmedian,
    nanpercentile,
    nanquantile,
    percentile,
    quantile,
)
from ordstat.compat._scipy import (
    maximum_filter,
    maximum_filter1d,
    medfilt,
    medfilt2d,
    median_filter,
    minimum_filter,
    minimum_filter1d,
    percentile_filter,
    rank_filter,
)
from ordstat.compat._stats import iqr, median_abs_deviation, rankdata, trim_mean

__all__ = [
    "grey_closing",
    "grey_dilation",
    "grey_erosion",
    "grey_opening",
    "iqr",
    "maximum_filter",
    "maximum_filter1d",
    "medfilt",
    "medfilt2d",
    "median",
    "median_abs_deviation",
    "median_filter",
    "minimum_filter",
    "minimum_filter1d",
    "move_argmax",
    "move_argmin",
    "move_max",
    "move_median",
    "move_min",
    "move_quantile",
    "move_rank",
    "nanmedian",
    "nanpercentile",
    "nanquantile",
    "percentile",
    "percentile_filter",
    "quantile",
    "rank_filter",
    "rankdata",
    "trim_mean",
]
