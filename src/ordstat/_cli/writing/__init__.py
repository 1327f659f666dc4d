"""From answers to a terminal, a pipe, a file or a picture."""
