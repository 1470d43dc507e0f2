"""Typing regression tests for annotated public functions."""
