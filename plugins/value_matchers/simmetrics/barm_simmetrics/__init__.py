"""String similarity measures. Each entry point names its own module, so a run imports only what it uses."""
