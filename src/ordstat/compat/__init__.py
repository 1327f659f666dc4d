"""Functions of Bottleneck, SciPy and NumPy, with their signatures and ordstat's kernels.

>>> import ordstat.compat as bn
>>> bn.move_median([5, 1, 4, 2], 3)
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
from ordstat.compat._numpy import nanmedian, nanpercentile, nanquantile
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

__all__ = [
    "grey_closing",
    "grey_dilation",
    "grey_erosion",
    "grey_opening",
    "maximum_filter",
    "maximum_filter1d",
    "medfilt",
    "medfilt2d",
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
    "percentile_filter",
    "rank_filter",
]
