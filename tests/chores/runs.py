"""Runs a codemod on a small project through the real pipeline."""

import sys
import textwrap
from dataclasses import dataclass
from pathlib import Path

from annotbot import pipeline
from annotbot.outcome import Mode, Outcome
from annotbot.workspace import Workspace
from annotbot.writing import write_changes


@dataclass(frozen=True)
class Run:
    root: Path
    outcome: Outcome

    def text(self, name):
        return (self.root / name).read_bytes().decode("utf-8", "surrogateescape")

    @property
    def left(self):
        return {left.subject: left.reason for left in self.outcome.left}

    @property
    def written(self):
        return {edit.subject: edit.summary for edit in self.outcome.written}


def code(text):
    return textwrap.dedent(text).removeprefix("\n")


def save(root, files):
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(text if isinstance(text, bytes) else code(text).encode())


def run(root, codemod, files, paths=(".",), mode=Mode.UNVERIFIED, may_hold=False, **options):
    """Also checks that the equivalence check refuses nothing, and that a second run changes nothing."""
    root = root.resolve()
    save(root, files)

    def once():
        with Workspace(root, python=sys.executable, jobs=1, cache=False, overrides=options) as workspace:
            return pipeline.run(workspace, codemod, [root / path for path in paths], mode)

    outcome = once()
    assert may_hold or not outcome.held
    write_changes(outcome.changes)
    assert not once().changes
    return Run(root, outcome)
