"""One span for each group, bin or whole series."""
