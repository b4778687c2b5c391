"""Each experiment takes the runner and returns a section of the report."""
