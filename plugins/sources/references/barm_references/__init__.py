"""Exports of literature databases as tables, and tables as RIS or BibTeX."""
