"""A toy parameter server. `static` and `fleet` are public, and `_core` is not."""

from paramserver import fleet, static

__all__ = ["fleet", "static"]
