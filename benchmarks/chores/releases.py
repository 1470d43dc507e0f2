"""Scratch copies of PyPI releases, and annotbot run on them as a user would."""

from __future__ import annotations

import json
import shutil
import subprocess
import sys
import tarfile
import time
import zipfile
from pathlib import Path

from benchmarks.accuracy.corpus import CACHE


def pip(*arguments: str | Path) -> None:
    subprocess.run([sys.executable, "-m", "pip", "-qq", *arguments], check=True)


def release(requirement: str, target: Path, *options: str, sdist: bool = False, keep: str = "") -> Path:
    """Unpacks a wheel's Python files and those whose path holds `keep`, or a whole sdist. Returns its top."""
    folder = CACHE / "releases" / requirement.replace("==", "-")
    if not any(folder.glob("*")):
        kind = f"--no-binary={requirement.partition('==')[0]}" if sdist else "--only-binary=:all:"
        pip("download", "--no-deps", kind, *options, "-d", folder, requirement)
    archive = next(folder.iterdir())
    if sdist:
        with tarfile.open(archive) as tar:
            tar.extractall(target, filter="data")
        return target / archive.name.removesuffix(".tar.gz")
    top = target / folder.name
    with zipfile.ZipFile(archive) as wheel:
        wheel.extractall(top, [name for name in wheel.namelist() if name.endswith((".py", ".pyi")) or keep in name])
    return top


def copy(source: Path, target: Path) -> Path:
    return Path(shutil.copytree(source, target))


def annotbot(root: Path, *arguments: str | Path) -> dict:
    """Its JSON report, with the `seconds` that it took."""
    start = time.perf_counter()
    command = [sys.executable, "-m", "annotbot", *arguments, "--format=json", "--no-cache"]
    result = subprocess.run(command, cwd=root, capture_output=True, text=True)
    if result.returncode > 1:
        sys.exit(result.stderr)
    return json.loads(result.stdout) | {"seconds": round(time.perf_counter() - start, 1)}


def tally(report: dict) -> str:
    counts = ", ".join(f"{len(report[kind])} {kind}" for kind in ("written", "held", "left"))
    return f"{counts}, in {report['seconds']} s"
