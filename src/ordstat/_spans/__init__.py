"""Sets of spans: windows, ranges and intervals, and the arguments that describe them."""
