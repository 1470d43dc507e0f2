"""One proposal for each enum member or field that a stub lacks."""

from __future__ import annotations

import re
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

    def footprint(self, project: Project, proposals: Sequence[Proposal[Entry]]) -> Sequence[Path] | None:
        """A name that no code uses yet shows only where its class is named, as in an exhaustive `match`."""
        entries = [proposal.edit for proposal in proposals]
        stubs = {proposal.path for proposal in proposals}
        others = [path for path in project.files if path not in stubs]
        names = "|".join(sorted({entry.name for entry in entries}))
        uses = re.compile(rf"\.(?:{names})\b".encode())
        if not all(entry.holder for entry in entries) or any(uses.search(project.data(path)) for path in others):
            return None
        classes = {name.encode() for entry in entries for name in entry.holder}
        return [path for path in others if any(name in project.data(path) for name in classes)]

    def suspects(self, project: Project, fault: Fault, applied: Mapping[str, Proposal[Entry]]) -> Sequence[str]:
        own = {key: proposal.edit for key, proposal in applied.items() if proposal.path == fault.path}
        if written := [key for key, entry in own.items() if fault.excerpt.strip() in entry.lines]:
            line = project.source(fault.path).line_of(fault.start)
            return sorted(written, key=lambda key: (applied[key].line > line, line - applied[key].line))[:1]
        words = set(re.findall(r"\w+", f"{fault.message} {fault.excerpt}"))
        return [key for key, proposal in applied.items() if proposal.edit.name in words] or list(own)
