"""Rows that are totals or means of others, and no data."""
