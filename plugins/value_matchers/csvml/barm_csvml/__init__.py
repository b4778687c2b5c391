"""The Context Sensitive Value Matching Library: measures that know what a value means."""
