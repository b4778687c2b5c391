"""Pairs the columns, finds their kinds and writes the default plan."""
