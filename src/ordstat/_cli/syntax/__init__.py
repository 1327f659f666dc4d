"""The grammars: plain functions from text to values, which raise only ``InputError``."""
