"""Each statistic, written once for all spans: which ranks to fetch, and how to combine them."""
