"""Dask arrays: each statistic is a graph whose tasks call the evaluator."""
