"""The command line: parse text, call the public API, print."""
