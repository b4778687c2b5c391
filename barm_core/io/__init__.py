"""The user's tables and labels on their way in, and the checks on where results go."""
