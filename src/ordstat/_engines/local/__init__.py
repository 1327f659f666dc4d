"""The engine for windows of several dimensions."""
