"""A reference over HTTP: a JSON endpoint, and the Reconciliation Service API 0.2."""
