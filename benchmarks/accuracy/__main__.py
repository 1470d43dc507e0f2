"""Annotate each corpus, score the result against its authors' annotations, and count new pyright errors.

python -m benchmarks.accuracy [CORPUS...] [--peers] [--batches N] [--keep DIR] [-- ANNOTBOT_OPTIONS]
"""

from __future__ import annotations

import argparse
import shutil
import subprocess
import sys
import tempfile
import time
import tomllib
from pathlib import Path

from benchmarks.accuracy.corpus import LIST, build
from benchmarks.accuracy.score import score
from benchmarks.checking import new_errors

BIN = Path(sys.executable).parent


def commands(tool: str, python: Path, folder: Path, batches: int, options: list[str]) -> list[list[str | Path]]:
    pyrefly = [BIN / "pyrefly", "infer", "--containers=false", "--python-interpreter-path", python, "."]
    autotyping = [BIN / "autotyping", "--aggressive", "--guess-common-names", "."]
    if tool != "annotbot":
        return [{"pyrefly": pyrefly, "autotyping": autotyping}[name] for name in tool.split("+")]
    files = sorted(folder.rglob("*.py"))
    parts = [files[len(files) * n // batches : len(files) * (n + 1) // batches] for n in range(batches)]
    start = [sys.executable, "-m", "annotbot", "annotate", "--python", python, *options]
    return [[*start, *part] for part in parts] if batches > 1 else [[*start, "."]]


def measure(name: str, tool: str, folder: Path, batches: int, options: list[str]) -> str:
    corpus = build(name)
    python = corpus / "venv/bin/python"
    shutil.rmtree(folder, ignore_errors=True)
    shutil.copytree(corpus / "input", folder)
    start = time.monotonic()
    for command in commands(tool, python, folder, batches, options):
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
        if done.returncode and tool == "annotbot":
            sys.exit(done.stderr)
    seconds = time.monotonic() - start
    report = score(corpus, folder)
    verified = tool == "annotbot" and "--no-verify" not in options
    errors = len(new_errors(corpus / "input", folder, python)) if verified else "-"
    row = report["all"]
    cells = [row["slots"], row["exact"], row["close"], row["wrong_of_written"], report["same_import"]]
    return f"| {name} | {tool} | {' | '.join(map(str, cells))} | {len(report['damaged'])} | {errors} | {seconds:.0f} |"


def main() -> None:
    own, _, options = " ".join(sys.argv[1:]).partition(" -- ")
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpora", nargs="*", default=list(tomllib.loads(LIST.read_text())))
    parser.add_argument("--peers", action="store_true", help="run pyrefly and autotyping too")
    parser.add_argument("--batches", type=int, default=1, help="annotate in this many parts, one after another")
    parser.add_argument("--keep", type=Path, help="leave the annotated copies here")
    arguments = parser.parse_args(own.split())
    print("| Corpus | Tool | Slots | Exact | Close | Wrong | Same import | Damaged | New errors | Seconds |")
    print("|---" * 10 + "|")
    with tempfile.TemporaryDirectory() as scratch:
        for name in arguments.corpora:
            for tool in ["annotbot", *(["pyrefly", "autotyping", "autotyping+pyrefly"] if arguments.peers else [])]:
                folder = (arguments.keep or Path(scratch)).resolve() / f"{name}-{tool}"
                print(measure(name, tool, folder, arguments.batches, options.split()), flush=True)


main()
