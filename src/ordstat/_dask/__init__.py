"""Windows and ranges on Dask arrays, as graphs. It is imported only when one is met."""
