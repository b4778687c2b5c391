"""C4.5 decision trees. `barm --help` imports this package, so it imports nothing itself."""
