"""From a file as people save it to what the library takes.

There are two ways in: `dataset` for whole files, and `live` for lines as they arrive. Both take
their text from `source`, and their rules from the grammars, which need no Polars.
"""
