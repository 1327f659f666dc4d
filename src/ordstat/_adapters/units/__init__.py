"""astropy and pint: quantities, whose answers keep the unit."""

from ordstat._adapters import Adapter
from ordstat._adapters.units import read

ADAPTER = Adapter(read.read, read.contain, read.restore)
