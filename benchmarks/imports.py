"""`annotbot imports` on real packages, with checks that do not rely on its own verification.

python -m benchmarks.imports [PACKAGE...]
"""

from __future__ import annotations

import argparse
import json
import shutil
import sys
import tempfile
from collections import Counter
from pathlib import Path
from typing import Any

from annotbot.codemods.public_imports.codemod import IN_EXAMPLE, NEVER_RUNS, SAME_OBJECT
from benchmarks.checking import errors, timed
from benchmarks.environments import environment, site_packages
from benchmarks.importing import compare_paths, import_failures, module_names

_DATA = ["scikit-learn==1.9.1", "imbalanced-learn==0.14.2", "pandas==3.1.2", "geopandas==1.2.1"]
_OTHERS = [*_DATA, "sqlalchemy==2.1.10", "sqlalchemy-utils==0.43.0", "alembic==1.17.2", "pytest", "matplotlib"]
#: Each package, and the environment that holds it.
PACKAGES = {
    "paddle": ("imports-paddle", ["paddlepaddle==3.3.1", "setuptools"]),
    **dict.fromkeys(["imblearn", "geopandas", "sqlalchemy_utils", "alembic"], ("imports-others", _OTHERS)),
}


def reported(command: list[Any], root: Path) -> dict[str, Any]:
    return json.loads(timed(root, *command, ok=(0, 1)).output)


def error_counts(python: Path, root: Path) -> Counter[tuple[str, str]]:
    """pyright's errors by file and rule."""
    return Counter((file, rule) for file, _, rule in errors(root, python))


def measure(package: str, root: Path) -> bool:
    python = environment(*PACKAGES[package])
    shutil.copytree(site_packages(python) / package, root / package, ignore=shutil.ignore_patterns("__pycache__"))
    names = module_names(root)
    old_errors = error_counts(python, root)
    old_failures = import_failures(python, root, names)

    command = [sys.executable, "-m", "annotbot", "imports", ".", "--python", python, "--format", "json", "--no-cache"]
    report = reported(command, root)
    again = reported([*command, "--check", "--no-verify"], root)

    new_errors = error_counts(python, root) - old_errors
    broken = import_failures(python, root, names).keys() - old_failures.keys()
    # An order of imports can hide a cycle, so a file whose running code changed is also imported first.
    running = {edit["path"] for edit in report["written"] if edit["reason"] == SAME_OBJECT}
    edited = {path.removesuffix(".py").removesuffix("/__init__").replace("/", ".") for path in running}
    for name in sorted(edited.intersection(names) - old_failures.keys()):
        broken |= import_failures(python, root, [name]).keys()
    pairs = {
        pair
        for edit in report["written"]
        if edit["reason"] != NEVER_RUNS
        for pair in zip(edit["subject"].split(", "), edit["summary"].split(", "), strict=True)
    }
    different = [pair for found in compare_paths(python, root, sorted(pairs)) for pair in found]

    written = Counter(edit["reason"] for edit in report["written"])
    left = Counter(entry["why"] for entry in report["left"])
    unsettled = len(again["written"]) - len(report["held"])
    print(
        f"{package}: rewritten {written[SAME_OBJECT]} that run, {written[NEVER_RUNS]} that do not, "
        f"{written[IN_EXAMPLE]} in examples; held {len(report['held'])}\n"
        f"  left: {left['blank']} with no path, {left['guarded']} guarded, {left['manual']} not proved the same\n"
        f"  new pyright errors {new_errors.total()} {sorted(new_errors)}\n"
        f"  modules that stopped importing {len(broken)} of {len(names) - len(old_failures)} {sorted(broken)}\n"
        f"  different objects {len(different)} of {len(pairs)} {different}; edits of a second run {unsettled}",
        flush=True,
    )
    return not (new_errors or broken or different or unsettled)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("packages", nargs="*", metavar="PACKAGE", help=", ".join(PACKAGES))
    packages = parser.parse_args().packages or list(PACKAGES)
    if unknown := set(packages) - set(PACKAGES):
        parser.error(f"no such package: {', '.join(sorted(unknown))}")
    passed = True
    for package in packages:
        with tempfile.TemporaryDirectory() as scratch:
            passed &= measure(package, Path(scratch).resolve())
    sys.exit(not passed)


if __name__ == "__main__":
    main()
