"""What indexes and streams keep between questions."""
