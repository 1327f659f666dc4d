"""Replaces Bottleneck whole: `import ordstat.compat.bottleneck as bn`.

The order statistics are ordstat's, under Bottleneck's conventions. Every other name, and every call
that ordstat would refuse, goes to Bottleneck if that is installed.

>>> import ordstat.compat.bottleneck as bn
>>> bn.nanmedian([5, np.nan, 4, 2])
4.0
"""

from ordstat.compat import _bottleneck
from ordstat.compat._original import Original as _Original

_original = _Original("bottleneck", "bottleneck", __name__)

median = _original.behind(_bottleneck.median)
nanmedian = _original.behind(_bottleneck.nanmedian)
rankdata = _original.behind(_bottleneck.rankdata)
nanrankdata = _original.behind(_bottleneck.nanrankdata)
move_median = _original.behind(_bottleneck.move_median)
move_min = _original.behind(_bottleneck.move_min)
move_max = _original.behind(_bottleneck.move_max)
move_argmin = _original.behind(_bottleneck.move_argmin)
move_argmax = _original.behind(_bottleneck.move_argmax)
move_rank = _original.behind(_bottleneck.move_rank)
move_quantile = _original.behind(_bottleneck.move_quantile)

__getattr__ = _original.attribute
__dir__ = _original.names
