"""The codemod and pyright, at work on a scratch copy of the base."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, cast

from annotbot import pipeline
from annotbot.campaign.session import Session
from annotbot.campaign.survey import open_tree
from annotbot.codemods.project.index import Project
from annotbot.codemods.proposal import AnyCodemod, Findings, Progress, Proposal, spliced
from annotbot.outcome import Outcome
from annotbot.publish.batches import changed_lines
from annotbot.verify.verifier import new_errors

Narrowing = Callable[[Sequence[Proposal[Any]]], Sequence[Proposal[Any]]]


class Prover:
    def __init__(self, session: Session, base: str, public_only: bool, progress: Progress) -> None:
        self.tree, self._workspace = open_tree(session, base, public_only)
        self.interpreter = self._workspace.interpreter.executable
        self._progress = progress
        self._sources: dict[str, str] = {}

    def propose(self, paths: Sequence[Path]) -> Findings[Any]:
        codemod, project = self.tree.codemod, self.tree.project
        if not getattr(codemod, "generates", False):
            return codemod.propose(project, paths, self._progress) if paths else Findings()
        found = {path: codemod.propose(project, [path], self._progress) for path in paths}
        self._sources |= {self.tree.name(p.path): self.tree.name(path) for path in found for p in found[path].proposals}
        return Findings[Any].of([outcome for own in found.values() for outcome in (*own.proposals, *own.left)])

    def task_file(self, name: str) -> str:
        """The file whose task an edit to this one is: itself, or the source that it is generated from."""
        return self._sources.get(name, name)

    def size(self, proposals: Sequence[Proposal[Any]]) -> int:
        """The lines that one file's proposals change, unverified."""
        project, path = self.tree.project, proposals[0].path
        # What cannot be rendered is for verification to single out and report.
        with suppress(Exception):
            source = project.source(path)
            text = spliced(source.text, self.tree.codemod.render(project, path, proposals))
            return changed_lines(source.data, source.encode(text))
        return 0

    def verify(self, paths: Sequence[Path], findings: Findings[Any], narrow: Narrowing) -> Outcome:
        """What the codemod's own command would write for these files, keeping to the proposals that `narrow` leaves."""
        codemod = _Narrowed(self.tree.codemod, self.tree.project, findings, narrow)
        return pipeline.run(self._workspace, cast("AnyCodemod", codemod), paths, progress=self._progress)

    def first_new_error(self, present: Mapping[str, bytes], added: Mapping[str, bytes]) -> str | None:
        tree = self.tree

        def located(contents: Mapping[str, bytes]) -> dict[Path, bytes]:
            paths = {tree.top / name: data for name, data in contents.items()}
            return {path: data for path, data in paths.items() if path.is_relative_to(tree.project.root)}

        project = tree.project.with_changes(located(present)) if present else tree.project
        problems = new_errors(self._workspace.checker, project, located(added), self._progress)
        return next((f"{tree.name(p.path)}:{p.line}: {p.headline}" for p in problems), None)


class _Narrowed:
    """A codemod whose first pass is known already, since one inference serves every batch."""

    def __init__(self, codemod: AnyCodemod, base: Project, first: Findings[Any], narrow: Narrowing) -> None:
        self._codemod, self._base, self._first, self._narrow = codemod, base, first, narrow

    def __getattr__(self, name: str) -> object:
        return getattr(self._codemod, name)

    def propose(self, project: Project, paths: Sequence[Path], progress: Progress) -> Findings[Any]:
        found = self._first if project is self._base else self._codemod.propose(project, paths, progress)
        return Findings(tuple(self._narrow(found.proposals)), tuple(left for left in found.left if left.path in paths))
