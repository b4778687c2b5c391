"""What any layer may use: arrays, errors, threads, and files written whole. It knows nothing of matching."""
