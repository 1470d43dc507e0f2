"""Time annotbot beside plain pyright and pyrefly, in one run. Linux only: memory is read from /proc.

    python -m benchmarks.speed [--corpus paddle] [--file paddle/distributed/fleet/utils/ps_util.py] [--batches 10]

Each row runs on a fresh copy of the corpus, unless it says what it follows. Use an idle machine.
"""

from __future__ import annotations

import argparse
import shutil
import sys
import tempfile
from pathlib import Path

from benchmarks.accuracy.corpus import build
from benchmarks.accuracy.score import score
from benchmarks.meter import measure
from tests.campaign.sandbox import repository

ANNOTBOT = (sys.executable, "-m", "annotbot")
PYREFLY = Path(sys.executable).with_name("pyrefly")


def right_annotations(corpus: Path, folder: Path) -> float:
    shares = score(corpus, folder)["all"]
    return shares["slots"] * shares["exact"] / 100


def run(corpus: Path, scratch: Path, file: str, batches: int) -> None:
    python = corpus / "venv/bin/python"
    pyright = (sys.executable, "-m", "pyright", "--outputjson", "--pythonpath", python)
    annotate = (*ANNOTBOT, "annotate", "--python", python)

    def fresh(name: str) -> Path:
        return shutil.copytree(corpus / "input", scratch / name)

    print("| Work | Seconds | CPU seconds | Peak GB | Ratio | Target |\n|---|---|---|---|---|---|")
    ours, theirs, single = fresh("ours"), fresh("theirs"), fresh("single")
    one_pass = measure("pyright", ours, *pyright)
    infer = (PYREFLY, "infer", "--containers=false", "--python-interpreter-path", python, ".")
    pyrefly = measure("pyrefly infer", theirs, *infer, against=one_pass)
    whole = measure("annotate .", ours, *annotate, ".", against=one_pass, target="4; 6 GB")
    measure("then annotate --check .", ours, *annotate, "--check", ".", against=one_pass, target="0.1")
    measure(
        "annotate . --no-verify", fresh("preview"), *annotate, ".", "--no-verify", against=pyrefly, target="1; 2 GB"
    )
    on_file = measure("pyright FILE", single, *pyright, file)
    measure("annotate FILE, cold", single, *annotate, file, "--check", against=on_file)
    with (single / file).open("a") as edited:
        edited.write("# edited\n")
    measure("annotate FILE, warm, just edited", single, *annotate, file, against=on_file, target="4")
    measure("then explain FILE", single, *ANNOTBOT, "explain", file, "--python", python, against=on_file)
    imports = (*ANNOTBOT, "imports", ".", "--no-verify", "--python", python)
    measure("imports . --no-verify", fresh("imports"), *imports, against=one_pass, target="0.25")
    for chore in ("doctests", "rename", "typetests"):
        command = (*ANNOTBOT, chore, ".", "--no-verify", "--python", python)
        measure(f"{chore} . --no-verify", fresh(chore), *command, against=one_pass)
    clone = repository(fresh("campaign"), {})
    measure("plan .", clone, *ANNOTBOT, "plan", ".", "--python", python, against=one_pass, target="0.25")
    measure("status", clone, *ANNOTBOT, "status", target="0.3 s")
    measure("--help", clone, *ANNOTBOT, "--help", target="0.3 s")
    if batches:
        submit = (*ANNOTBOT, "submit", "--local", f"--max-open={batches}", f"--max-new={batches}", "--python", python)
        measure(f"submit, {batches} batches", clone, *submit, against=whole, target="2")
    rates = right_annotations(corpus, ours) / whole.seconds
    yardstick = right_annotations(corpus, theirs) / (pyrefly.seconds + 2 * one_pass.seconds)
    print(f"\nRight annotations a second: {rates:.1f}, and {yardstick:.1f} by pyrefly with pyright before and after.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--corpus", default="paddle")
    parser.add_argument("--file", default="paddle/distributed/fleet/utils/ps_util.py")
    parser.add_argument("--batches", type=int, default=10, help="0 leaves out submit")
    parser.add_argument("--keep", type=Path, help="leave the copies in this new folder; `ours` is the annotated one")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        run(build(arguments.corpus), (arguments.keep or Path(scratch)).resolve(), arguments.file, arguments.batches)


if __name__ == "__main__":
    main()
