"""The codemod and pyright, at work on a scratch copy of the base."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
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
from annotbot.verify.alternatives import new_errors_of_each
from annotbot.verify.reach import reach


class Prover:
    def __init__(self, session: Session, base: str, public_only: bool, progress: Progress) -> None:
        self.tree, self._workspace = open_tree(session, base, public_only)
        self.interpreter = self._workspace.interpreter.executable
        self._progress = progress
        self._sources: dict[str, str] = {}
        #: Changes that are known to add no error to the base.
        self._sound: list[Mapping[Path, bytes]] = []

    def propose(self, paths: Sequence[Path]) -> Findings[Any]:
        codemod, project = self.tree.codemod, self.tree.project
        if not getattr(codemod, "generates", False):
            return codemod.propose(project, paths, self._progress) if paths else Findings()
        found = {path: codemod.propose(project, [path], self._progress) for path in paths}
        self._sources |= {self.tree.name(p.path): self.tree.name(path) for path in found for p in found[path].proposals}
        return Findings[Any].of([outcome for own in found.values() for outcome in (*own.proposals, *own.left)])

    def task_file(self, path: Path) -> str:
        """The file whose task an edit to this one is: itself, or the source that it is generated from."""
        name = self.tree.name(path)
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

    def verify(self, paths: Sequence[Path], proposals: Sequence[Proposal[Any]]) -> Outcome:
        codemod = cast("AnyCodemod", _Decided(self.tree.codemod, self.tree.project, proposals))
        outcome = pipeline.run(self._workspace, codemod, paths, progress=self._progress)
        self._sound.append(outcome.contents)
        return outcome

    def sound_alone(self, parts: Sequence[Mapping[Path, bytes]]) -> list[bool]:
        """For changes that were verified together, whether each also holds without the others."""
        project = self.tree.project
        reached = [reach(project, part) for part in parts]
        visits = Counter(path for paths in reached for path in paths)
        # A file that only one part reaches is the same with and without the others.
        doubtful = [part for part, paths in zip(parts, reached, strict=True) if any(visits[p] > 1 for p in paths)]
        problems = new_errors_of_each(self._workspace.checker, project, doubtful, self._progress)
        unsound = [part for part, found in zip(doubtful, problems, strict=True) if found]
        self._sound += [part for part in parts if part not in unsound]
        return [part not in unsound for part in parts]

    def first_new_error(self, present: Mapping[str, bytes], added: Mapping[str, bytes]) -> str | None:
        tree = self.tree

        def located(contents: Mapping[str, bytes]) -> dict[Path, bytes]:
            paths = {tree.top / name: data for name, data in contents.items()}
            return {path: data for path, data in paths.items() if path.is_relative_to(tree.project.root)}

        if located({**present, **added}) in self._sound:
            return None
        project = tree.project.with_changes(located(present)) if present else tree.project
        (problems,) = new_errors_of_each(self._workspace.checker, project, [located(added)], self._progress)
        return next((f"{tree.name(p.path)}:{p.line}: {p.headline}" for p in problems), None)


class _Decided:
    """A codemod that offers the given proposals once.

    Further passes would make one batch's edits depend on another's, which may never be merged.
    """

    def __init__(self, codemod: AnyCodemod, base: Project, proposals: Sequence[Proposal[Any]]) -> None:
        self._codemod, self._base, self._proposals = codemod, base, tuple(proposals)

    def __getattr__(self, name: str) -> object:
        return getattr(self._codemod, name)

    def propose(self, project: Project, paths: Sequence[Path], progress: Progress) -> Findings[Any]:
        return Findings(self._proposals if project is self._base else ())
