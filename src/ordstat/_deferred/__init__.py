"""Values that are read only once a statistic is called, or later still: frames and their kin."""
