"""Edits to source text that read as a maintainer's own: annotations, signatures and imports."""
