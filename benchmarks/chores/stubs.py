"""Headers alone on torch, and pybind11 bindings on pikepdf."""

from __future__ import annotations

import ast
import difflib
import random
from collections.abc import Iterator
from pathlib import Path

from benchmarks.chores.releases import annotbot, release, tally


def measure(scratch: Path) -> Iterator[tuple[bool, str]]:
    yield _torch(scratch)
    yield from _pikepdf(scratch)


def _torch(scratch: Path) -> tuple[bool, str]:
    sources = "torch/include/torch/csrc/distributed/c10d"
    root = release("torch==2.0.1", scratch, "--platform=macosx_11_0_arm64", "--python-version=3.11", keep=sources)
    stub = root / "torch/_C/_distributed_c10d.pyi"
    before = stub.read_text().splitlines()
    report = annotbot(root, "stubs", stub, "--sources", sources)
    changed = [line for line in difflib.ndiff(before, stub.read_text().splitlines()) if line[0] in "+-"]
    subjects = [edit["subject"] for edit in report["written"]]
    met = changed == ["+     AVG = ..."] and subjects == ["ReduceOp.AVG"]
    return met, f"torch 2.0.1 gains {subjects} as {changed}; {tally(report)}"


def _members(text: str) -> dict[str, int]:
    """The line of each enum member."""
    enums = (
        node
        for node in ast.parse(text).body
        if isinstance(node, ast.ClassDef) and "Enum" in map(ast.unparse, node.bases)
    )
    entries = ((c, m) for c in enums for m in c.body if isinstance(m, ast.AnnAssign | ast.Assign))
    return {f"{c.name}.{ast.unparse(m).split()[0].rstrip(':')}": m.lineno for c, m in entries}


def _pikepdf(scratch: Path) -> Iterator[tuple[bool, str]]:
    root = release("pikepdf==9.4.2", scratch, sdist=True)
    stub = root / "src/pikepdf/_core.pyi"
    text = stub.read_text()
    untouched = annotbot(root, "stubs", stub, "--sources", "src/core", "--check")
    yield not untouched["written"], f"pikepdf 9.4.2 as released: {tally(untouched)}"
    members = _members(text)
    removed = random.Random(0).sample(sorted(members), len(members) // 2)
    lines = {members[name] for name in removed}
    stub.write_text("".join(line for number, line in enumerate(text.splitlines(True), 1) if number not in lines))
    report = annotbot(root, "stubs", stub, "--sources", "src/core")
    after = _members(stub.read_text())
    back = [name for name in removed if name in after]
    false = len(report["written"]) - len(back)
    measured = f"pikepdf without {len(removed)} enum members gets {len(back)} back, and {false} others"
    yield len(back) == len(removed) and not false, f"{measured}; {tally(report)}"
