"""Spans whose bounds the caller gives, as positions or as times."""
