"""Window arguments to span bounds: rows, coordinates, groups and edges."""
