"""What the tasks of a Dask frame do with its partitions, which are pandas frames."""
