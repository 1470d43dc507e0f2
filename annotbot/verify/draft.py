"""The edited files for any choice of proposals. A file is rendered again only when its own choice changes."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from annotbot.codemods.errors import AnnotbotError
from annotbot.codemods.project.index import Project
from annotbot.codemods.project.source import PYTHON_SUFFIXES
from annotbot.codemods.proposal import AnyCodemod, Progress, Proposal
from annotbot.verify.revision import Revision

_Choice = tuple[int, ...]


class Draft:
    """Proposals that cannot be rendered, or change more than they may, are passed to `refuse` with the reason."""

    def __init__(self, project: Project, codemod: AnyCodemod, refuse: Callable[[Proposal[Any], str], None]) -> None:
        self._project = project
        self._edited = project
        self._codemod = codemod
        self._refuse = refuse
        self._chosen: dict[Path, list[Proposal[Any]]] = {}
        self._rendered: dict[Path, tuple[_Choice, Revision]] = {}
        self._proven: dict[Path, _Choice] = {}
        #: Only the files whose text differs.
        self.revisions: dict[Path, Revision] = {}

    @property
    def texts(self) -> dict[Path, str]:
        return {path: revision.text for path, revision in self.revisions.items()}

    @property
    def contents(self) -> dict[Path, bytes]:
        return {path: self._project.source(path).encode(revision.text) for path, revision in self.revisions.items()}

    @property
    def project(self) -> Project:
        """As it is with the revisions. A file that is as it was last time is not parsed again."""
        contents = self.contents
        made = self._edited.overlaid.difference(self._project.all_files)
        base = self._edited if made <= contents.keys() else self._project
        changes = {path: self._project.data(path) for path in base.overlaid} | contents
        changes = {path: data for path, data in changes.items() if base.data(path) != data}
        self._edited = base.with_changes(changes) if changes else base
        return self._edited

    def update(self, applied: Callable[[], Mapping[str, Proposal[Any]]], progress: Progress) -> None:
        """`applied` is asked again after a refusal."""
        while not self._render_all(applied().values(), progress):
            pass
        self.revisions = {
            path: revision for path in self._chosen if (revision := self._rendered[path][1]).text != revision.before
        }

    def prove(self, progress: Progress) -> bool:
        """Whether each revision changes only what the codemod may change."""
        sound = True
        edited = self.project
        for done, (path, revision) in enumerate(self.revisions.items()):
            progress("comparing syntax trees", done, len(self.revisions))
            choice = self._rendered[path][0]
            if self._proven.get(path) != choice:
                if path.suffix in PYTHON_SUFFIXES:
                    edited.module_at(path)  # The comparison and the next pass then share one syntax tree.
                if self._flaw(path, self._chosen[path], revision):
                    self._single_out(path, self._chosen[path])
                    sound = False
                else:
                    self._proven[path] = choice
        return sound

    def _render_all(self, proposals: Iterable[Proposal[Any]], progress: Progress) -> bool:
        chosen: dict[Path, list[Proposal[Any]]] = defaultdict(list)
        for proposal in proposals:
            chosen[proposal.path].append(proposal)
        self._chosen = dict(sorted(chosen.items()))
        complete = True
        for done, (path, own) in enumerate(self._chosen.items()):
            choice = tuple(map(id, own))
            if path not in self._rendered or self._rendered[path][0] != choice:
                progress("editing", done, len(chosen))
                revision = self._render(path, own)
                if isinstance(revision, str):
                    self._single_out(path, own)
                    complete = False
                else:
                    self._rendered[path] = choice, revision
        return complete

    def _render(self, path: Path, proposals: Sequence[Proposal[Any]]) -> Revision | str:
        try:
            source = self._project.source(path)
            revision = Revision(source.text, self._codemod.render(self._project, path, proposals))
            source.encode(revision.text)
        except AnnotbotError as error:
            return str(error)
        except Exception as error:  # One strange file must not end a run over thousands.
            return f"annotbot failed to make this edit: {type(error).__name__}: {error}"
        return revision

    def _flaw(self, path: Path, proposals: Sequence[Proposal[Any]], revision: Revision | str) -> str | None:
        if isinstance(revision, str):
            return revision
        difference = self._codemod.difference(path, revision.before, revision.text, proposals)
        return difference and f"the edit would change more than it may: {difference}"

    def _single_out(self, path: Path, proposals: list[Proposal[Any]]) -> None:
        """Refuse at least one. Proposals that require one another are only ever tried together."""
        groups = _tied(proposals)

        def flaw(tried: list[list[Proposal[Any]]]) -> str | None:
            keys = {proposal.key for group in tried for proposal in group}
            subset = [proposal for proposal in proposals if proposal.key in keys]
            return self._flaw(path, subset, self._render(path, subset))

        def search(kept: list[list[Proposal[Any]]], rest: list[list[Proposal[Any]]]) -> list[list[Proposal[Any]]]:
            reason = flaw(kept + rest)
            if reason is None:
                return kept + rest
            if len(rest) == 1:
                for proposal in rest[0]:
                    self._refuse(proposal, reason)
                return kept
            return search(search(kept, rest[: len(rest) // 2]), rest[len(rest) // 2 :])

        if len(search([], groups)) == len(groups):
            for proposal in proposals:
                self._refuse(proposal, "annotbot failed to make this edit twice in the same way")


def _tied(proposals: list[Proposal[Any]]) -> list[list[Proposal[Any]]]:
    groups = {proposal.key: [proposal] for proposal in proposals}
    for proposal in proposals:
        for key in sorted(proposal.requires):
            own, other = groups[proposal.key], groups.get(key)
            if other is not None and other is not own:
                own += other
                groups.update({member.key: own for member in other})
    return list({id(group): group for group in groups.values()}.values())
