"""Gradient-boosted trees as a record matcher, for runs with many labels."""
