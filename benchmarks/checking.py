"""Timed commands, and pyright runs that owe nothing to annotbot's own verifier."""

from __future__ import annotations

import ast
import json
import os
import resource
import subprocess
import sys
import time
import warnings
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache
from pathlib import Path


@dataclass
class Timed:
    output: str
    seconds: float
    cpu_seconds: float


def timed(folder: Path, *command: object, ok: tuple[int, ...] = (0,), **variables: str) -> Timed:
    environment = {name: value for name, value in os.environ.items() if not name.startswith(("GITHUB_", "GH_"))}
    used, start = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]), time.monotonic()
    arguments = [*map(str, command)]
    done = subprocess.run(arguments, cwd=folder, env=environment | variables, stdout=subprocess.PIPE, text=True)
    if done.returncode not in ok:
        sys.exit(f"{command} failed")
    return Timed(done.stdout, time.monotonic() - start, sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - used)


def pyright(folder: Path, python: Path) -> Timed:
    return timed(folder, sys.executable, "-m", "pyright", "--outputjson", "--pythonpath", python, ok=(0, 1))


def errors(folder: Path, python: Path) -> list[tuple[str, int, str]]:
    found = json.loads(pyright(folder, python).output)["generalDiagnostics"]
    return [
        (os.path.relpath(error["file"], folder), error["range"]["start"]["line"], error.get("rule", ""))
        for error in found
        if error["severity"] == "error"
    ]


def _is_importing(statement: ast.stmt) -> bool:
    if isinstance(statement, ast.If) and ast.unparse(statement.test).endswith("TYPE_CHECKING"):
        return all(map(_is_importing, statement.body)) and not statement.orelse
    return isinstance(statement, ast.Import | ast.ImportFrom)


def _places(file: Path) -> dict[int, int | str | None]:
    """For each line, the number of its statement among those that import nothing, or else the imported module."""
    try:
        with warnings.catch_warnings(action="ignore"):
            statements = [node for node in ast.walk(ast.parse(file.read_bytes())) if isinstance(node, ast.stmt)]
    except (OSError, SyntaxError):
        return {}
    places: dict[int, int | str | None] = {}
    number = 0
    for statement in statements:  # Outer statements come first.
        number += not _is_importing(statement)
        place = getattr(statement, "module", None) if _is_importing(statement) else number
        first = min(node.lineno for node in (statement, *getattr(statement, "decorator_list", ())))
        places |= dict.fromkeys(range(first - 1, statement.end_lineno or first), place)
    return places


def new_errors(before: Path, after: Path, python: Path) -> list[tuple[str, int, str]]:
    """The errors of a rule in a statement beyond as many as it had. It holds while edits add only imports."""
    with ThreadPoolExecutor() as pool:
        old, new = pool.map(errors, (before, after), (python, python))
    places = cache(_places)
    known = Counter((name, places(before / name).get(line), rule) for name, line, rule in old)
    added: list[tuple[str, int, str]] = []
    for name, line, rule in new:
        key = name, places(after / name).get(line), rule
        known[key] -= 1
        if known[key] < 0:
            added.append((name, line + 1, rule))
    print(f"pyright: {len(old)} errors before, {len(new)} after", *added[:20], sep="\n", file=sys.stderr)
    return added
