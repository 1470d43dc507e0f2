"""Which of a package's modules can be imported."""

from __future__ import annotations

import json
import os
import subprocess
import tempfile
from pathlib import Path

_IMPORTER = """
import importlib, json, os, sys
root, report, *names = sys.argv[1:]
del sys.argv[1:]
failures = {}
for name in names:
    try:
        origin = getattr(importlib.import_module(name), "__file__", None)
        if name == name.partition(".")[0] and origin and not origin.startswith(root):
            raise ImportError(f"found {origin} instead")
    except BaseException as error:
        failures[name] = f"{type(error).__name__}: {error}"
with open(report, "w") as file:
    json.dump(failures, file)
os._exit(0)  # A module may have started a thread.
"""


def module_names(root: Path) -> list[str]:
    """Without scripts and tests, which act when they are imported."""
    paths = (path.relative_to(root).with_suffix("").parts for path in root.rglob("*.py"))
    names = (".".join(parts) for parts in paths if not {"__main__", "tests", "test"}.intersection(parts))
    return sorted(name.removesuffix(".__init__") for name in names)


def import_failures(python: Path, root: Path, names: list[str]) -> dict[str, str]:
    """Import each module from `root`, and give the error of each that fails."""
    with tempfile.TemporaryDirectory() as scratch:
        report = Path(scratch, "report.json")
        command = [python, "-B", "-Wignore", "-c", _IMPORTER, root, report, *names]
        environment = {**os.environ, "PYTHONPATH": str(root)}
        run = subprocess.run(command, cwd=scratch, env=environment, input="", capture_output=True, text=True)
        if not report.exists():
            raise RuntimeError(f"importing from {root} ended the interpreter:\n{run.stderr[-2000:]}")
        return json.loads(report.read_text())
