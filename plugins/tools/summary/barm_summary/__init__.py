"""The words of a result: its summary, and the flags in its column `review`."""
