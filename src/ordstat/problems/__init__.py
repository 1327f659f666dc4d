"""Three contest problems, each solved on one of ordstat's engines.

These functions keep the problems' own conventions, not the library's: positions and k count
from 1, and ranges include both ends.
"""

from ordstat.problems._concert import concert
from ordstat.problems._servers import findKthMinimumVulnerability, servers
from ordstat.problems._waves import waves

__all__ = ["concert", "findKthMinimumVulnerability", "servers", "waves"]
