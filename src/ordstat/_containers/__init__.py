"""The caller's object to columns, and results back to the same kind of object."""
