"""One proposal for each enum member or field that a stub lacks."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from pathlib import Path

from annotbot.codemods.project.index import Project
from annotbot.codemods.proposal import Fault, Findings, Item, Progress, Proposal, Splice
from annotbot.codemods.stubs.drift import Drift, Outcome
from annotbot.codemods.stubs.equivalence import difference
from annotbot.codemods.stubs.style import Entry, render


class Stubs:
    name = "stubs"
    title = "Add what the C++ sources bind to"
    suffixes = (".pyi",)
    reads_other_files = True

    def survey(self, project: Project, path: Path) -> Sequence[Item]:
        stub = project.load(path)
        missing = [found for found in Drift(project, stub).outcomes() if isinstance(found, Proposal)]
        behind = {".".join(found.edit.holder) for found in missing}
        return [
            *(
                Item(found.subject, found.line, False, ".".join(found.edit.holder) or found.subject)
                for found in missing
            ),
            *(
                Item(cls.qualname, cls.node.lineno, True, cls.qualname)
                for cls in stub.classes
                if cls.qualname not in behind
            ),
        ]

    def propose(self, project: Project, paths: Sequence[Path], progress: Progress) -> Findings[Entry]:
        outcomes: list[Outcome] = []
        for done, path in enumerate(paths):
            progress("comparing stubs", done, len(paths))
            outcomes += Drift(project, project.load(path)).outcomes()
        return Findings[Entry].of(outcomes)

    def render(self, project: Project, path: Path, proposals: Sequence[Proposal[Entry]]) -> Sequence[Splice]:
        return render(project.load(path), [proposal.edit for proposal in proposals])

    def difference(self, path: Path, before: str, after: str, proposals: Sequence[Proposal[Entry]]) -> str | None:
        return difference(before, after, [proposal.edit for proposal in proposals])

    def suspects(self, project: Project, fault: Fault, applied: Mapping[str, Proposal[Entry]]) -> Sequence[str]:
        named = [key for key, proposal in applied.items() if proposal.edit.name in fault.message]
        return named or [key for key, proposal in applied.items() if proposal.path == fault.path]
