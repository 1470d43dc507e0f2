"""Measurements on real code. They download packages, and are not part of the tests."""
