"""A module per stage: `prepare`, `block`, `compare`, `train`, `cluster` and `feedback`. `job` runs them in turn."""
