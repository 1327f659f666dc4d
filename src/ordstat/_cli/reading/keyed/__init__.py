"""From lines to cells, where records name their own: JSON, logfmt and LTSV."""
