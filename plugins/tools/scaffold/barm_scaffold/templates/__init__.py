"""A working plugin of each kind, and the rest of a package."""
