"""Files that ordstat writes and reads back."""
