"""The public calls, and the statistics as their methods."""
