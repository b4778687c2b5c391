"""Boosted trees, and the trainer that feeds them the user's labels."""
