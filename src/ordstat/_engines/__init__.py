"""Spans and ranks to positions or values: the kernels, and the choice among them."""
