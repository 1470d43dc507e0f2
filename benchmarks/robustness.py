"""Run every codemod, unverified, over code that it was not tuned to.

    python -m benchmarks.robustness [NAME ...] [--keep FOLDER]

NAME is `stdlib`, or a package or suite of robustness.toml; the default is all of them. No codemod may crash, damage a
file or change anything on a second run. A rewritten import path must give the same object, a package's modules must
still import, and a suite's tests must end as they did before. Exits with 1 if not.
"""

from __future__ import annotations

import argparse
import ast
import json
import os
import shutil
import subprocess
import sys
import sysconfig
import tarfile
import tempfile
import tomllib
import warnings
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from importlib.metadata import distributions
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from benchmarks.accuracy.corpus import pip
from benchmarks.accuracy.damage import harm
from benchmarks.environments import environment, site_packages
from benchmarks.importing import compare_paths, import_failures, module_names, reached

LIST = tomllib.loads(Path(__file__).with_suffix(".toml").read_text())
CODEMODS = ("annotate", "imports", "doctests", "rename", "typetests", "stubs")
_BINDINGS = 'PYBIND11_MODULE(native, m) { py::enum_<Mode>(m, "Mode").value("FAST", Mode::FAST); }\n'


@dataclass
class Result:
    name: str
    files: int = 0
    edits: Counter[str] = field(default_factory=Counter)
    #: Rewritten import paths that were compared with the old ones at run time.
    compared: int = 0
    note: str = ""
    faults: list[str] = field(default_factory=list)


def _contents(root: Path) -> dict[Path, bytes]:
    return {path: path.read_bytes() for pattern in ("*.py", "*.pyi") for path in root.rglob(pattern)}


def _tree(data: bytes) -> ast.Module | None:
    try:
        with warnings.catch_warnings(action="ignore"):
            compile(data, "module", "exec", dont_inherit=True)
            return ast.parse(data)
    except (SyntaxError, ValueError):
        return None


def _without_docstrings(tree: ast.Module) -> str:
    for node in ast.walk(tree):
        if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):
            node.value.value = None
    return ast.dump(tree)


def _without_paths(tree: ast.Module) -> ast.Module:
    """With `module.name` as `name` where the module is imported, since `imports` may take another path to it."""
    imports = [node for node in ast.walk(tree) if isinstance(node, ast.Import)]
    modules = {alias.asname or alias.name.partition(".")[0] for node in imports for alias in node.names}

    class Shortener(ast.NodeTransformer):
        def visit_Attribute(self, node: ast.Attribute) -> ast.AST:
            head, *rest = ast.unparse(node).split(".")
            if head in modules and all(map(str.isidentifier, rest)):
                return ast.copy_location(ast.Name(node.attr, node.ctx), node)
            return self.generic_visit(node)

    return Shortener().visit(tree)


def _damage(command: str, before: bytes | None, after: bytes) -> str | None:
    """Judged without annotbot's own equivalence checks."""
    old, new = _tree(before or b""), _tree(after)
    if old is None or new is None:
        return "was edited, though it does not compile" if old is None else "does not compile"
    if before is None or command == "stubs":
        return None
    if command == "imports":
        old, new = _without_paths(old), _without_paths(new)
    if command in ("annotate", "imports"):
        with warnings.catch_warnings(action="ignore"):
            return harm(old, new)
    if command == "rename":
        return (
            None if before.lower().replace(b"_", b"") == after.lower().replace(b"_", b"") else "more than names changed"
        )
    return None if _without_docstrings(old) == _without_docstrings(new) else "code changed"


def _rerouted(before: bytes, after: bytes) -> list[tuple[str, str]]:
    """Each path that went, with each that came for the same name."""
    old, new = (reached(_tree(data) or ast.parse("")) for data in (before, after))
    return [(a, b) for a in sorted(old - new) for b in sorted(new - old) if a.split(".")[-1] == b.split(".")[-1]]


def apply(result: Result, root: Path, python: Path, commands: Sequence[str], paths: Sequence[str] = (".",)) -> None:
    """Each codemod works on what the one before it left."""
    result.files = sum(len(_contents(root / path)) for path in paths)
    for command in commands:
        options = ["--no-verify", "--no-cache", "--format=json", "--python", python]
        if command == "stubs":  # These packages have no C++ of their own.
            sources = root.with_name("bindings.cpp")
            sources.write_text(_BINDINGS)
            options += ["--sources", sources]
        for attempt in ("first", "second"):
            before = _contents(root)
            invocation = [sys.executable, "-m", "annotbot", command, *paths, *options]
            run = subprocess.run(invocation, cwd=root, capture_output=True, text=True)
            if run.returncode:
                result.faults.append(f"{command} exited with {run.returncode}: {run.stderr[-1500:]}")
                break
            changed = {path: data for path, data in _contents(root).items() if data != before.get(path)}
            if attempt == "second":
                result.faults += [f"{command} changed {path.relative_to(root)} again" for path in changed]
                break
            result.edits[command] = len(json.loads(run.stdout)["written"])
            for path, data in changed.items():
                if damage := _damage(command, before.get(path), data):
                    result.faults.append(f"{command}: {path.relative_to(root)}: {damage}")
            if command == "imports":
                pairs = {pair for path, data in changed.items() for pair in _rerouted(before[path], data)}
                differing, missing = compare_paths(python, root, sorted(pairs))
                result.faults += [f"imports: {new} is not {old}" for old, new in differing]
                result.compared = len(pairs) - len(missing)
            if not changed:
                break


def standard_library(root: Path) -> Result:
    skipped = shutil.ignore_patterns("site-packages", "test", "tests", "idle_test", "__pycache__", "*.so", "config-*")
    shutil.copytree(sysconfig.get_path("stdlib"), root, ignore=skipped)
    result = Result("stdlib")
    apply(result, root, environment("empty", ["pip"]), CODEMODS)
    return result


def package(name: str, root: Path) -> Result:
    python = environment("robustness", LIST["packages"])
    distribution = next(iter(distributions(name=name, path=[str(site_packages(python))])))
    for file in distribution.files or ():
        if ".." not in file.parts and not file.parts[0].endswith(".dist-info"):
            (root / file).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(file.locate(), root / file)
    names = module_names(root)
    failed = import_failures(python, root, names)
    result = Result(name, note=f"{len(names) - len(failed)} modules import")
    apply(result, root, python, CODEMODS)
    after = import_failures(python, root, names)
    result.faults += [f"{module} no longer imports: {error}" for module, error in after.items() if module not in failed]
    return result


def _test_results(root: Path, python: Path, suite: dict[str, Any]) -> dict[str, str]:
    report = root.parent / f"{root.name}.xml"
    report.unlink(missing_ok=True)
    variables = {**os.environ, "PYTHONPATH": str(root / suite.get("path", "")), "PYTHONHASHSEED": "0"}
    command = [python, "-B", "-m", "pytest", "--continue-on-collection-errors", f"--junitxml={report}", *suite["tests"]]
    subprocess.run(command, cwd=root, env=variables | suite.get("variables", {}), capture_output=True)
    cases = ElementTree.parse(report).iter("testcase") if report.exists() else ()
    endings = ("failure", "error", "skipped")
    return {
        f"{case.get('classname')}::{case.get('name')}": next((c.tag for c in case if c.tag in endings), "passed")
        for case in cases
    }


def tested(name: str, root: Path) -> Result:
    suite = LIST["suites"][name]
    python = environment(f"suite-{name}", ["pytest==8.3.4", *suite.get("needs", ())])
    with tempfile.TemporaryDirectory() as scratch:
        pip("download", "--no-deps", f"--no-binary={name}", "--dest", scratch, suite["release"])
        with tarfile.open(next(Path(scratch).glob("*.tar.gz"))) as archive:
            archive.extractall(Path(scratch, "source"), filter="data")
        shutil.move(next(Path(scratch, "source").iterdir()), root)
    before = _test_results(root, python, suite)
    counts = Counter(before.values())
    result = Result(name, note=f"{counts['passed']} of {len(before)} tests pass")
    if not counts["passed"]:
        result.faults.append("no test passed to begin with")
    apply(result, root, python, ["annotate", "imports"], suite.get("paths", ["."]))
    after = _test_results(root, python, suite)
    differing = sorted(test for test in before.keys() | after.keys() if before.get(test) != after.get(test))
    result.faults += [f"{test}: {before.get(test)}, then {after.get(test)}" for test in differing]
    return result


def _results(names: Sequence[str], folder: Path) -> Iterator[Result]:
    for name in names:
        root = folder / name
        shutil.rmtree(root, ignore_errors=True)
        yield (
            standard_library(root) if name == "stdlib" else (tested if name in LIST["suites"] else package)(name, root)
        )


def main() -> None:
    known = ["stdlib", *(requirement.partition("==")[0] for requirement in LIST["packages"]), *LIST["suites"]]
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("names", nargs="*", metavar="NAME")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="leave the edited copies here")
    arguments = parser.parse_args()
    if unknown := set(arguments.names) - set(known):
        parser.error(f"not listed: {', '.join(sorted(unknown))}")
    total = Result("total")
    print(f"{'':18}{'files':>7}", *(f"{command:>9}" for command in CODEMODS))
    with tempfile.TemporaryDirectory() as scratch:
        folder = (arguments.keep or Path(scratch)).resolve()
        folder.mkdir(parents=True, exist_ok=True)
        for result in _results(arguments.names or known, folder):
            _print(result)
            print(*(f"  FAULT {fault}\n" for fault in result.faults[:20]), sep="", end="", flush=True)
            total.files += result.files
            total.compared += result.compared
            total.edits.update(result.edits)
            total.faults += result.faults
    total.note = f"{total.compared} new paths compared; {len(total.faults)} faults"
    _print(total)
    sys.exit(bool(total.faults))


def _print(result: Result) -> None:
    print(f"{result.name:18}{result.files:7}", *(f"{result.edits.get(c, '-'):>9}" for c in CODEMODS), "", result.note)


if __name__ == "__main__":
    main()
