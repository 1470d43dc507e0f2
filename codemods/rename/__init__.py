"""Private camelCase members to snake_case."""
