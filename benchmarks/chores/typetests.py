"""Paddle's reduce operators and their neighbours, judged by pyright's own command line."""

from __future__ import annotations

import json
import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from benchmarks.accuracy.corpus import build
from benchmarks.chores.releases import annotbot, copy, tally


def measure(scratch: Path) -> Iterator[tuple[bool, str]]:
    corpus = build("paddle")
    root = copy(corpus / "truth", scratch / "paddle")
    python = corpus / "venv/bin/python"
    module = root / "paddle/tensor/math.py"
    report = annotbot(root, "typetests", module, "--output", "checks", "--python", python)
    [tests] = (root / "checks").iterdir()

    def failing() -> list[str]:
        command = [sys.executable, "-m", "pyright", "--outputjson", "--pythonpath", python, tests]
        found = json.loads(subprocess.run(command, cwd=root, capture_output=True).stdout)["generalDiagnostics"]
        lines = tests.read_text().splitlines()
        return [lines[error["range"]["start"]["line"]].strip() for error in found if error["severity"] == "error"]

    text = tests.read_text()
    reducers = all(f"def check_{name}(" in text for name in ("sum", "max", "prod"))
    calls = f"{text.count('    assert_type(')} accepted and {text.count('# pyright: ignore[')} rejected calls"
    errors = failing()
    yield reducers and not errors, f"Paddle 3.0.0 math.py: {calls}, {len(errors)} pyright errors; {tally(report)}"
    again = annotbot(root, "typetests", module, "--output", "checks", "--python", python)
    yield not again["changed"], f"a second run changes {len(again['changed'])} files, in {again['seconds']} s"
    source = module.read_text()
    for change, old, new in (
        ("narrows axis", r"int \| Sequence\[int\] \| None", "int | None"),
        ("widens the result", "-> Tensor", "-> Tensor | None"),
    ):
        module.write_text(re.sub(rf"(?s)(\ndef (?:sum|max|prod)\(.*?){old}", rf"\g<1>{new}", source))
        errors = failing()
        names = sorted({match[1] for line in errors if (match := re.search(r"paddle\.(\w+)\(", line))})
        yield (
            names == ["max", "prod", "sum"],
            f"a change that {change} brings {len(errors)} errors, in calls of {names}",
        )
