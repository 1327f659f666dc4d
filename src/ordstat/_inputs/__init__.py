"""Reads and checks what a caller gives: values, keys, weights, limits and options."""
