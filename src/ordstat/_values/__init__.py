"""Values and arguments: their types, what is missing, and exact conversions between them."""
