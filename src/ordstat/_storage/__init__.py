"""What users store: the content of pickles, and the file of a saved index."""
