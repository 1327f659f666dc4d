"""Arbitrary ranges as spans: their bounds, and the ways to answer them."""
