"""One span for each row: windows of rows, and windows along times."""
