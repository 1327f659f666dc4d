"""Exact order statistics over sliding windows, ranges and edited sequences."""
