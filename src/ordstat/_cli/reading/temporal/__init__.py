"""From cells to times and durations."""
