"""The Bayesian network of the BARM paper. `barm --help` imports this package, so it imports nothing itself."""
