"""Small projects on disk, and a codemod that proposes the annotations a test names."""

import json
import os
import subprocess
import sys
from collections import Counter
from textwrap import dedent

from annotbot import pipeline
from annotbot.codemods.annotate.codemod import Annotate, outcome
from annotbot.codemods.annotate.scope import slots_in_scope
from annotbot.codemods.inference.decision import Choice, Decision
from annotbot.codemods.proposal import Findings
from annotbot.codemods.types.reading import TypeReader
from annotbot.outcome import Mode
from annotbot.workspace import Workspace


def lay_out(root, files):
    for name, content in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(dedent(content).lstrip("\n").encode() if isinstance(content, str) else content)
    return root


class Given(Annotate):
    """`types` maps a subject to its type and fallbacks, separated by `;`. A trailing `?` lowers the confidence."""

    def __init__(self, types):
        self.types = types

    def propose(self, project, paths, progress):
        found = []
        for path in paths:
            for slot in slots_in_scope(project, project.load(path)):
                if (text := self.types.get(slot.subject)) and not slot.is_annotated:
                    read = project.view(TypeReader).read_text
                    confidence = 0.6 if text.endswith("?") else 0.95
                    parts = text.rstrip("?").split(";")
                    choices = tuple(Choice(read(slot.function.scope, part), confidence, "given") for part in parts)
                    found.append(outcome(project, Decision(slot, choices)))
        return Findings.of(found)


def run(root, codemod, *paths, mode=Mode.HOLD, cache=False, jobs=None):
    with Workspace(root, python=sys.executable, cache=cache, jobs=jobs) as workspace:
        return pipeline.run(workspace, codemod, [root / path for path in paths or ["."]], mode)


def annotbot(root, *arguments, **options):
    command = [sys.executable, "-m", "annotbot", *arguments]
    environment = os.environ | options.pop("env", {})
    return subprocess.run(command, cwd=root, capture_output=True, env=environment, check=False, **options)


def plain_pyright(root):
    """The errors by file and rule, from pyright's own command line."""
    command = [sys.executable, "-m", "pyright", "--outputjson", "--pythonpath", sys.executable]
    found = json.loads(subprocess.run(command, cwd=root, capture_output=True, check=False).stdout)
    return Counter((d["file"], d.get("rule")) for d in found["generalDiagnostics"] if d["severity"] == "error")
