"""Timed commands, and pyright runs that owe nothing to annotbot's own verifier."""

from __future__ import annotations

import difflib
import json
import os
import resource
import subprocess
import sys
import time
from collections import Counter
from dataclasses import dataclass
from pathlib import Path


@dataclass
class Timed:
    output: str
    seconds: float
    cpu_seconds: float


def timed(folder: Path, *command: object, ok: tuple[int, ...] = (0,), **variables: str) -> Timed:
    environment = {name: value for name, value in os.environ.items() if not name.startswith(("GITHUB_", "GH_"))}
    used, start = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]), time.monotonic()
    done = subprocess.run([*map(str, command)], cwd=folder, env=environment | variables, capture_output=True, text=True)
    if done.returncode not in ok:
        sys.exit(f"{command} failed:\n{done.stderr}")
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


def new_errors(before: Path, after: Path, python: Path) -> list[tuple[str, int, str]]:
    """By file, rule and line. An edited line counts as the first of the lines that it replaced."""
    old, new = errors(before, python), errors(after, python)
    places: dict[tuple[Path, str, int], int] = {}
    for name in {name for name, _, _ in new}:
        lines = [(tree / name).read_bytes().splitlines() for tree in (before, after)]
        for kind, i, j, k, m in difflib.SequenceMatcher(None, *lines).get_opcodes():
            places |= {(before, name, n): n if kind == "equal" else i for n in range(i, j)}
            places |= {(after, name, n): n - k + i if kind == "equal" else i for n in range(k, m)}

    def counted(tree: Path, found: list[tuple[str, int, str]]) -> Counter[tuple[str, int, str]]:
        return Counter((name, places.get((tree, name, line), line), rule) for name, line, rule in found)

    print(f"pyright: {len(old)} errors before, {len(new)} after", file=sys.stderr)
    return sorted((counted(after, new) - counted(before, old)).elements())
