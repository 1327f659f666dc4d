"""Spans and ranks to positions or values: the choice of kernel, batches and threads."""
