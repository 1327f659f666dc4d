"""The sweep of the whole API: each statistic, on each kind of span, in each container."""
