"""The `annotate` codemod."""
