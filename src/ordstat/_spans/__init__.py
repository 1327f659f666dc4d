"""Sets of spans, and the order in which they visit the rows."""
