"""What each command does: read, ask the library, write."""
