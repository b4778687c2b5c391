"""What a plugin must offer, and how plugins are found."""
