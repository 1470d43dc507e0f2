"""Stubs against the C++ that they describe."""
