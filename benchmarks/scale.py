"""Annotate code that is larger than Paddle, or unlike it.

    python -m benchmarks.scale [django] [torch] [tenfold] [--shards 10]

Django is verified, and checked by separate runs of pyright. PyTorch is not. `tenfold` is ten copies of Paddle under
other names in one tree, annotated without verification, one copy after another. Exits with 1 on a damaged file or a new
error.
"""

from __future__ import annotations

import argparse
import ast
import re
import sys
import tempfile
import warnings
from pathlib import Path

from benchmarks.accuracy.corpus import build
from benchmarks.accuracy.damage import harm
from benchmarks.checking import new_errors
from benchmarks.chores.releases import copy, release
from benchmarks.environments import environment
from benchmarks.meter import measure

ANNOTATE = (sys.executable, "-m", "annotbot", "annotate")


def damaged(before: Path, after: Path) -> list[str]:
    pairs = [(path, after / path.relative_to(before)) for path in sorted(before.rglob("*.py"))]
    changed = [(old, new) for old, new in pairs if old.read_bytes() != new.read_bytes()]
    with warnings.catch_warnings(action="ignore"):
        harms = [(new, harm(ast.parse(old.read_bytes()), ast.parse(new.read_bytes()))) for old, new in changed]
    found = [f"{path}: {cause}" for path, cause in harms if cause]
    lines = sum(old.read_bytes().count(b"\n") for old, _ in pairs)
    print(f"{lines:,} lines in {len(pairs):,} files; {len(changed):,} changed, {len(found)} damaged", *found, sep="\n")
    return found


def django(scratch: Path, _: int) -> bool:
    python = environment("django", ["asgiref==3.8.1", "sqlparse==0.5.3"])
    before = release("django==5.2.20", scratch, keep="py.typed")
    after = copy(before, scratch / "django")
    measure("Django, verified", after, *ANNOTATE, ".", "--python", python)
    added = new_errors(before, after, python)
    print(f"{len(added)} new errors")
    return not damaged(before, after) and not added


def torch(scratch: Path, _: int) -> bool:
    python = environment("torch", ["numpy==2.2.6", "sympy==1.14.0", "typing_extensions==4.15.0"])
    # The wheel for macOS is a small download.
    before = release("torch==2.13.0", scratch, "--platform=macosx_14_0_arm64", keep="py.typed")
    after = copy(before, scratch / "torch")
    measure("PyTorch, --no-verify", after, *ANNOTATE, ".", "--no-verify", "--python", python)
    return not damaged(before, after)


def tenfold(scratch: Path, shards: int) -> bool:
    corpus, before = build("paddle"), scratch / "tenfold-before"
    for source in (corpus / "input/paddle").rglob("*.py*"):
        for number in range(10):
            target = before / f"paddle{number}" / source.relative_to(corpus / "input/paddle")
            target.parent.mkdir(parents=True, exist_ok=True)
            target.write_bytes(re.sub(rb"\bpaddle\b", b"paddle%d" % number, source.read_bytes()))
    after = copy(before, scratch / "tenfold")
    for number in range(shards):
        options = ("--no-verify", "--python", corpus / "venv/bin/python")
        measure(f"Tenfold, shard {number + 1}", after, *ANNOTATE, f"paddle{number}", *options)
    return not damaged(before, after)


def main() -> None:
    runs = {run.__name__: run for run in (django, torch, tenfold)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(runs))
    parser.add_argument("--shards", type=int, default=10, help="how many of the ten copies to annotate")
    arguments = parser.parse_args()
    if unknown := set(arguments.names) - runs.keys():
        parser.error(f"not listed: {', '.join(sorted(unknown))}")
    print("| Work | Seconds | CPU seconds | Peak GB |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as scratch:
        results = [runs[name](Path(scratch), arguments.shards) for name in arguments.names or runs]
    sys.exit(not all(results))


if __name__ == "__main__":
    main()
