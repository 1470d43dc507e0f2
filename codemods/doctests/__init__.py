"""Docstring examples to `>>>` style."""
