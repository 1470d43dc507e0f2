"""The `imports` codemod: private import paths to public ones."""
