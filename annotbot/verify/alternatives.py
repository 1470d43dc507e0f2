"""Checks finished contents, whoever made them, each set by itself."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from pathlib import Path

from annotbot.codemods.project.index import Project
from annotbot.codemods.proposal import Progress
from annotbot.outcome import Problem
from annotbot.verify.checker import Checker, text_of
from annotbot.verify.comparison import faults_between
from annotbot.verify.reach import reach
from annotbot.verify.revision import Revision
from annotbot.verify.verifier import problem_of


def new_errors_of_each(
    checker: Checker, project: Project, alternatives: Sequence[Mapping[Path, bytes]], progress: Progress
) -> list[list[Problem]]:
    """The errors that each would bring to any file of the project. They are spread over the checker's processes."""
    existing = set(project.files)
    reached = [set(reach(project, changes)) for changes in alternatives]
    widest = set[Path]().union(*reached)
    # One baseline serves all those that reach most of the same files.
    scopes = [widest & existing | own if 2 * len(own) > len(widest) else own for own in reached]
    afters = [project.with_changes(changes) for changes in alternatives]
    baselines = [checker.baseline(project, sorted(scope & existing)) for scope in scopes]
    checks = [checker.exact(afters[n], {}, sorted(scope), lane=n + 1) for n, scope in enumerate(scopes)]

    found: list[list[Problem]] = []
    for changes, after, baseline, check in zip(alternatives, afters, baselines, checks, strict=True):
        old = baseline.result(progress, "pyright, before")
        new = check.result(progress, f"pyright, batch {len(found) + 1} of {len(checks)}")
        revisions = {p: Revision.between(text_of(project, p), text_of(after, p)) for p in changes if p in new}
        found.append([problem_of(project, fault) for fault in faults_between(project, revisions, old, new)])
    return found
