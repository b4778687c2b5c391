"""Judges the pairs that the user names."""
