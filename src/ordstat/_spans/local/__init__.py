"""Windows of several dimensions: one for each cell of an array."""
