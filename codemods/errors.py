"""Failures that a user can act on."""

from __future__ import annotations


class AnnotbotError(Exception):
    """Its message is one line that names the cause."""


class SourceError(AnnotbotError):
    """One file cannot be used. The run skips it and goes on."""
