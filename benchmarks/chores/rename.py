"""Python packages against their own tests, and C++ projects against the compiler."""

from __future__ import annotations

import os
import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from benchmarks.chores.releases import annotbot, pip, release


def measure(scratch: Path) -> Iterator[tuple[bool, str]]:
    venv = scratch / "venv"
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", venv], check=True)
    python = venv / "bin/python"
    pip("--python", python, "install", "pytest<9", "fonttools[ufo]==4.55.3", "setuptools<80")
    yield _python(release("defcon==0.10.3", scratch), python, "defcon/test")
    pyparsing = release("pyparsing==3.0.9", scratch, sdist=True)
    yield _python(pyparsing, python, "tests/test_simple_unit.py", "tests/test_unit.py")
    tinyxml = release("pytinyxml2==9.0.0", scratch, sdist=True)
    yield _cpp(tinyxml, ".", [["g++", "-c", "-o", os.devnull, *map(str, tinyxml.rglob("tinyxml2.cpp"))]])
    opencc = release("opencc==1.1.9", scratch, sdist=True)
    build = str(scratch / "build")
    configure = ["cmake", "-B", build, "-DCMAKE_POLICY_VERSION_MINIMUM=3.5", "-DCMAKE_CXX_FLAGS=-include cstdint"]
    yield _cpp(opencc, "src", [configure, ["cmake", "--build", build, "--target", "opencc"]])


def _renamed(root: Path, report: dict) -> tuple[int, str]:
    names = len({edit["summary"] for edit in report["written"]})
    left = sum(entry["reason"] != "is not private" for entry in report["left"])
    held = len({entry["summary"] for entry in report["held"]})
    files = len(report["changed"])
    return (
        names,
        f"{root.name}: {names} names in {files} files, {left} private ones left, {held} held, in {report['seconds']} s",
    )


def _python(root: Path, python: Path, *tests: str) -> tuple[bool, str]:
    def verdicts() -> list[str]:
        command = [python, "-B", "-m", "pytest", "-q", "-rA", "--tb=no", "-p", "no:cacheprovider", *tests]
        output = subprocess.run(command, cwd=root, capture_output=True, text=True).stdout
        return sorted(re.findall(r"^(?:PASSED|FAILED|ERROR) \S+", output, re.MULTILINE))

    before = verdicts()
    names, measured = _renamed(root, annotbot(root, "rename", ".", "--python", python))
    after = verdicts()
    passed = [sum(verdict.startswith("PASSED") for verdict in run) for run in (before, after)]
    met = names > 0 and passed[0] > 0 and len(before) == len(after) and passed[0] == passed[1]
    return met, f"{measured}; of {len(before)} tests, {passed[0]} pass before and {passed[1]} after"


def _cpp(root: Path, sources: str, commands: list[list[str]]) -> tuple[bool, str]:
    names, measured = _renamed(root, annotbot(root, "rename", sources, "--no-verify"))
    for command in commands:
        result = subprocess.run(command, cwd=root, capture_output=True, text=True)
        if result.returncode:
            return False, f"{measured}; it does not compile:\n{result.stderr[-2000:]}"
    return names > 0, f"{measured}; it compiles"
