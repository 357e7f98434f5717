"""Files and data frames in, results out. `reader.open_table` opens any table."""
