"""Each experiment takes the bench and returns a section of the report."""
