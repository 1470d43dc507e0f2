"""Which of a package's modules can be imported, and what its import paths lead to."""

from __future__ import annotations

import ast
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
_COMPARER = """
import json, pkgutil, sys
differing, missing = [], []
for old, new in json.load(sys.stdin):
    found = []
    try:
        for path in (old, new):
            found.append(pkgutil.resolve_name(path))
    except Exception:
        (differing if found else missing).append([old, new])
        continue
    if found[0] is not found[1]:
        differing.append([old, new])
print("\\n" + json.dumps([differing, missing]))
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


def reached(tree: ast.Module) -> set[str]:
    """The absolute paths in the code: `a.b.C` for `from a.b import C`, and for `x.C` after `import a.b as x`."""
    found: set[str] = set()
    modules: dict[str, str] = {}
    for node in ast.walk(tree):
        if isinstance(node, ast.ImportFrom) and not node.level:
            found.update(f"{node.module}.{alias.name}" for alias in node.names)
        for alias in node.names if isinstance(node, ast.Import) else ():
            top = alias.name.partition(".")[0]
            modules[alias.asname or top] = alias.name if alias.asname else top
    for node in ast.walk(tree):
        head, *rest = ast.unparse(node).split(".") if isinstance(node, ast.Attribute) else ("",)
        if head in modules and all(map(str.isidentifier, rest)):
            found.add(".".join([modules[head], *rest]))
    return found


def compare_paths(python: Path, root: Path, pairs: list[tuple[str, str]]) -> list[list[list[str]]]:
    """The pairs whose second path does not give the first's object, and those whose first gives none."""
    environment = {**os.environ, "PYTHONPATH": os.pathsep.join([str(root), str(root / "src")])}
    command = [python, "-B", "-Wignore", "-c", _COMPARER]
    output = subprocess.check_output(command, env=environment, input=json.dumps(pairs), text=True)
    return json.loads(output.splitlines()[-1])
