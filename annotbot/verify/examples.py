"""Checks docstring examples with pyright. They are given to it as files that exist only in its memory."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from annotbot.codemods.doctests.scripts import Script, scripts
from annotbot.codemods.project.source import PYTHON_SUFFIXES
from annotbot.codemods.proposal import Progress
from annotbot.outcome import Coverage, Outcome, Problem
from annotbot.selection import adopt, select
from annotbot.workspace import Workspace


def check_examples(workspace: Workspace, paths: Sequence[Path], progress: Progress) -> Outcome:
    """The errors are the outcome's `exposed`, and its coverage counts the docstrings without any."""
    project = workspace.project
    adopt(project, paths)
    selection = select(project, paths, PYTHON_SUFFIXES)
    # Beside its module, an example resolves imports as the module does, under the same settings.
    found: dict[Path, tuple[Path, Script]] = {
        path.with_name(f"{path.name}.example{number}.py"): (path, script)
        for path in selection.files
        for number, script in enumerate(scripts(project.load(path)))
    }
    texts = {place: script.text for place, (_, script) in found.items()}
    errors = workspace.checker.exact(project, texts, list(texts)).result(progress, "pyright, examples")
    problems: list[Problem] = []
    verdicts: dict[Path, list[bool]] = defaultdict(list)
    for place, (path, script) in found.items():
        placed = ((script.lines[min(error.start[0], len(script.lines) - 1)], error) for error in errors[place])
        own = [Problem(path, line, error.rule, error.message) for line, error in placed if line is not None]
        problems += own
        verdicts[path].append(not own)
    coverage = tuple(Coverage(path, len(passes), sum(passes), sum(passes)) for path, passes in verdicts.items())
    return Outcome(project.root, skipped=selection.skipped, coverage=coverage, exposed=tuple(sorted(set(problems))))
