"""From cells to numbers, in one unit."""
