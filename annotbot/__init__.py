"""Migrate a large codebase to type annotations."""
