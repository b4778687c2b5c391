"""From the table's rows back to the user's."""
