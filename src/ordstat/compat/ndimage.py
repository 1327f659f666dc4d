"""Replaces `scipy.ndimage` whole: `import ordstat.compat.ndimage as ndi`.

The rank filters and flat grey morphology are ordstat's, under SciPy's conventions. Every other
name, and every call that ordstat would refuse, goes to SciPy if that is installed.

>>> import ordstat.compat.ndimage as ndi
>>> ndi.median_filter([5, 1, 4, 2], 3)
array([5, 4, 2, 2])
"""

from ordstat.compat import _morphology, _scipy
from ordstat.compat._conventions import as_in_scipy as _as_in_scipy
from ordstat.compat._original import Original as _Original

_original = _Original("scipy.ndimage", "scipy", __name__)

median_filter = _original.behind(_as_in_scipy(_scipy.median_filter))
percentile_filter = _original.behind(_as_in_scipy(_scipy.percentile_filter))
rank_filter = _original.behind(_as_in_scipy(_scipy.rank_filter))
minimum_filter = _original.behind(_as_in_scipy(_scipy.minimum_filter))
maximum_filter = _original.behind(_as_in_scipy(_scipy.maximum_filter))
minimum_filter1d = _original.behind(_as_in_scipy(_scipy.minimum_filter1d))
maximum_filter1d = _original.behind(_as_in_scipy(_scipy.maximum_filter1d))
grey_erosion = _original.behind(_as_in_scipy(_morphology.grey_erosion))
grey_dilation = _original.behind(_as_in_scipy(_morphology.grey_dilation))
grey_opening = _original.behind(_as_in_scipy(_morphology.grey_opening))
grey_closing = _original.behind(_as_in_scipy(_morphology.grey_closing))

__getattr__ = _original.attribute
__dir__ = _original.names
