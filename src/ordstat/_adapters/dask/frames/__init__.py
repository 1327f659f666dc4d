"""Dask's DataFrame and Series: a shuffle brings each group or bin whole into one partition."""
