"""A report for the terminal, as data, and as a page."""
