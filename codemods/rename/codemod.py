"""One proposal for each name and file. Those of one name need each other."""

from __future__ import annotations

import difflib
from collections.abc import Mapping, Sequence
from pathlib import Path

from annotbot.codemods.cpp.unit import SUFFIXES
from annotbot.codemods.errors import AnnotbotError
from annotbot.codemods.project.index import Project
from annotbot.codemods.project.source import PYTHON_SUFFIXES
from annotbot.codemods.proposal import Fault, Findings, Item, Left, Progress, Proposal, Splice, Why
from annotbot.codemods.rename.cpp import CppMembers
from annotbot.codemods.rename.equivalence import difference
from annotbot.codemods.rename.plan import Member, Renaming, UnsafeError
from annotbot.codemods.rename.python import PythonMembers
from annotbot.codemods.rename.spelling import is_camel, snake_case
from annotbot.codemods.rename.words import Words


class Rename:
    name = "rename"
    title = "Rename private members to snake_case in"
    suffixes = (*PYTHON_SUFFIXES, *SUFFIXES)
    reads_other_files = True
    links_files = True

    def survey(self, project: Project, path: Path) -> Sequence[Item]:
        members = (member for member in _members(project, path) if member.is_private)
        return [Item(member.subject, member.line, not is_camel(member.name), member.subject) for member in members]

    def propose(self, project: Project, paths: Sequence[Path], progress: Progress) -> Findings[Renaming]:
        _check_only(project)
        # A private definition speaks for its name, before any public one.
        members = [member for path in paths for member in _members(project, path) if is_camel(member.name)]
        chosen: dict[tuple[str, bool], Member] = {}
        for member in sorted(members, key=lambda member: not member.is_private):
            chosen.setdefault((member.name, member.path.suffix in PYTHON_SUFFIXES), member)
        outcomes: list[Proposal[Renaming] | Left] = []
        for done, member in enumerate(chosen.values()):
            progress("resolving uses", done, len(chosen))
            outcomes += _outcomes(project, member)
        return Findings[Renaming].of(outcomes)

    def render(self, project: Project, path: Path, proposals: Sequence[Proposal[Renaming]]) -> Sequence[Splice]:
        edits = (proposal.edit for proposal in proposals)
        return sorted(Splice(at, at + len(edit.old), edit.new) for edit in edits for at in edit.offsets)

    def difference(self, path: Path, before: str, after: str, proposals: Sequence[Proposal[Renaming]]) -> str | None:
        return difference(path, before, after, {proposal.edit.old: proposal.edit.new for proposal in proposals})

    def footprint(self, project: Project, proposals: Sequence[Proposal[Renaming]]) -> Sequence[Path]:
        """Types stay what they were, so an error can only appear where a name is spelled."""
        names = {name for proposal in proposals for name in (proposal.edit.old, proposal.edit.new)}
        return [path for name in names for path in project.view(Words).files(name) if path.suffix in PYTHON_SUFFIXES]

    def suspects(self, project: Project, fault: Fault, applied: Mapping[str, Proposal[Renaming]]) -> Sequence[str]:
        return [key for key, p in applied.items() if p.edit.old in fault.message or p.edit.new in fault.message]


def _check_only(project: Project) -> None:
    """A name that is already renamed is no mistake: the run may be a second one."""
    for name in project.options.rename_only:
        words = project.view(Words)
        files = (*words.files(name), *words.files(snake_case(name)))
        if not any(path.suffix in Rename.suffixes for path in files):
            hint = "".join(f"; did you mean {near}?" for near in difflib.get_close_matches(name, words.camels, 1))
            raise AnnotbotError(f"no member is named {name}{hint}")


def _language(project: Project, path: Path) -> PythonMembers | CppMembers:
    return project.view(PythonMembers) if path.suffix in PYTHON_SUFFIXES else project.view(CppMembers)


def _members(project: Project, path: Path) -> list[Member]:
    only = {spelling for name in project.options.rename_only for spelling in (name, snake_case(name))}
    return [member for member in _language(project, path).members(path) if not only or member.name in only]


def _outcomes(project: Project, member: Member) -> list[Proposal[Renaming] | Left]:
    old, new = member.name, snake_case(member.name)
    try:
        if not member.is_private:
            raise UnsafeError(project, "is not private")
        places = _language(project, member.path).places(old)
        for path in places:
            if reason := project.off_limits(path):
                raise UnsafeError(project, f"is used in a file that is {reason}", path)
    except UnsafeError as error:
        key = f"{project.relative(member.path)}:{old}"
        return [Left(key, member.path, member.line, member.subject, Why.GUARDED, str(error))]
    keys = {path: f"{project.relative(path)}:{old}" for path in places}
    return [
        Proposal(
            key=keys[path],
            path=path,
            line=member.line if path == member.path else project.source(path).line_of(offsets[0]),
            subject=member.subject,
            summary=new,
            reason="private, and every use is resolved",
            edit=Renaming(old, new, tuple(offsets)),
            requires=frozenset(keys.values()) - {keys[path]},
        )
        for path, offsets in places.items()
    ]
