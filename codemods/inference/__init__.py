"""Linked slots, ranking and confidence."""
