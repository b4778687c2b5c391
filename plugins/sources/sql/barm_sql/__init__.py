"""Tables and queries in SQLite and PostgreSQL. Each has its own module, so that only its driver is imported."""
