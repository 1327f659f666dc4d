"""From lines to cells, where separators, alignment or --pattern cut them."""
