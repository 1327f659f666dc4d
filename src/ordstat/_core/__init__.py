"""What every other package is written in: columns, units, missing values and errors."""
