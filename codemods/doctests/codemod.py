"""One proposal for each example without prompts."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from annotbot.codemods.doctests.blocks import named_blocks
from annotbot.codemods.doctests.equivalence import block_difference, difference
from annotbot.codemods.doctests.prompts import convert
from annotbot.codemods.errors import SourceError
from annotbot.codemods.project.index import Project
from annotbot.codemods.project.source import Source
from annotbot.codemods.proposal import Fault, Findings, Item, Left, Progress, Proposal, Splice, Why

_OWN_DIRECTIVE = re.compile(rb">>> *# *doctest: *\+REQUIRES")


class Doctests:
    name = "doctests"
    title = "Reformat the docstring examples of"
    suffixes = (".py", ".pyi")

    def survey(self, project: Project, path: Path) -> Sequence[Item]:
        source = project.source(path)
        return [
            Item(name, source.line_of(block.rows[0].start), block.has_prompts, block.docstring.owner)
            for name, block in named_blocks(source).items()
        ]

    def propose(self, project: Project, paths: Sequence[Path], progress: Progress) -> Findings[Splice]:
        outcomes: list[Proposal[Splice] | Left] = []
        for done, path in enumerate(paths):
            progress("reading examples", done, len(paths))
            outcomes += _outcomes(project, project.source(path))
        return Findings[Splice].of(outcomes)

    def render(self, project: Project, path: Path, proposals: Sequence[Proposal[Splice]]) -> Sequence[Splice]:
        return [proposal.edit for proposal in proposals]

    def difference(self, path: Path, before: str, after: str, proposals: Sequence[Proposal[Splice]]) -> str | None:
        return difference(before, after)

    def footprint(self, project: Project, proposals: Sequence[Proposal[Splice]]) -> Sequence[Path]:
        """No other file's types depend on a docstring."""
        return ()

    def suspects(self, project: Project, fault: Fault, applied: Mapping[str, Proposal[Splice]]) -> Sequence[str]:
        return [key for key, proposal in applied.items() if proposal.path == fault.path]


def _outcomes(project: Project, source: Source) -> list[Proposal[Splice] | Left]:
    outcomes: list[Proposal[Splice] | Left] = []
    for name, block in named_blocks(source).items():
        if block.has_prompts:
            continue
        key = f"{project.relative(source.path)}:{name}"
        line = source.line_of(block.rows[0].start)
        try:
            edit = convert(block, lambda: project.view(_runner))
            if reason := block_difference(block, block.docstring.read(edit.text)):
                raise SourceError(reason)
        except SourceError as error:
            outcomes.append(Left(key, source.path, line, name, Why.MANUAL, _at_file_line(str(error), line)))
        else:
            outcomes.append(Proposal(key, source.path, line, name, ">>> style", "the example has no prompts", edit))
    return outcomes


def _at_file_line(message: str, first: int) -> str:
    message = re.sub(r" \(detected at line \d+\)", "", message)
    return re.sub(r"\(line (\d+)\)$", lambda found: f"(line {first + int(found[1]) - 1})", message)


def _runner(project: Project) -> str:
    """doctest refuses a `# doctest:` directive that it does not know, so only a project that has them gets more."""
    return "doctest" if any(_OWN_DIRECTIVE.search(project.data(path)) for path in project.files) else "xdoctest"
