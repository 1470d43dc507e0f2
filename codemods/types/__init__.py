"""The type model: read, join, widen, spell."""
