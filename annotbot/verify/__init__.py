"""Proves that edits change nothing else, and add no pyright error."""
