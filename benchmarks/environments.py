"""Virtual environments that are built once and kept beside the corpora."""

from __future__ import annotations

import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

from benchmarks.accuracy.corpus import CACHE, pip


def environment(name: str, requirements: Sequence[str]) -> Path:
    """The interpreter of an environment that has these requirements."""
    home = CACHE / "environments" / name
    python, ready = home / "bin/python", home / "ready"
    if not ready.exists() or ready.read_text().split() != list(requirements):
        subprocess.run([sys.executable, "-m", "venv", "--clear", "--without-pip", home], check=True)
        pip("--python", python, "install", "--no-compile", *requirements)
        ready.write_text("\n".join(requirements))
    return python


def site_packages(python: Path) -> Path:
    return next(python.parents[1].glob("lib/*/site-packages"))
