"""One proposal for each function. Together, those of a module make its test file."""

from __future__ import annotations

import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from annotbot.codemods.editing.lines import Lines
from annotbot.codemods.errors import AnnotbotError, SourceError
from annotbot.codemods.project.index import Project
from annotbot.codemods.project.public import PublicPaths
from annotbot.codemods.project.symbols import Branch, Function, Module
from annotbot.codemods.proposal import Fault, Findings, Item, Left, Progress, Proposal, Splice, Why
from annotbot.codemods.typetests.names import Names, UntestableError
from annotbot.codemods.typetests.page import Check, difference, is_page, page
from annotbot.codemods.typetests.sweep import Sweep


class Typetests:
    name = "typetests"
    title = "Add typing tests for"
    suffixes = (".py", ".pyi")
    generates = True
    reads_other_files = True

    def survey(self, project: Project, path: Path) -> Sequence[Item]:
        module = project.load(path)
        written = set(re.findall(rb"def (check_\w+)\(", project.data(output_of(project, module))))
        return [
            Item(forms[0].qualname, forms[0].node.lineno, name.encode() in written, forms[0].qualname)
            for name, forms in _subjects(project, module).items()
        ]

    def propose(self, project: Project, paths: Sequence[Path], progress: Progress) -> Findings[Check]:
        outcomes: list[Proposal[Check] | Left] = []
        for done, path in enumerate(paths):
            progress("sweeping signatures", done, len(paths))
            outcomes += _outcomes(project, project.load(path))
        return Findings[Check].of(outcomes)

    def render(self, project: Project, path: Path, proposals: Sequence[Proposal[Check]]) -> Sequence[Splice]:
        source = project.source(path)
        return [Splice(0, len(source.text), _text(project, path, [proposal.edit for proposal in proposals]))]

    def difference(self, path: Path, before: str, after: str, proposals: Sequence[Proposal[Check]]) -> str | None:
        return difference(before, after) if proposals else None

    def footprint(self, project: Project, proposals: Sequence[Proposal[Check]]) -> Sequence[Path]:
        """Nothing imports a test file."""
        return ()

    def suspects(self, project: Project, fault: Fault, applied: Mapping[str, Proposal[Check]]) -> Sequence[str]:
        own = {key: proposal.edit for key, proposal in applied.items() if proposal.path == fault.path}
        line = fault.excerpt.partition("  # ")[0].strip()
        return [key for key, check in own.items() if line and line in check.text] or list(own)


def output_of(project: Project, module: Module) -> Path:
    folder = Path(os.path.normpath(project.root / project.options.typetests_output))
    if not folder.is_relative_to(project.root):
        raise AnnotbotError(f"the output {folder} is outside the project, where pyright would not find its modules")
    if blocker := next((place for place in (folder, *folder.parents) if place.is_file()), None):
        raise AnnotbotError(f"the output must be a directory, and {blocker} is a file")
    return folder / f"check_{re.sub(r'[^A-Za-z0-9_]', '_', module.name.replace('.', '__'))}.py"


def _text(project: Project, path: Path, checks: Sequence[Check]) -> str:
    """With what stands above the mark, such as a licence, and the line ends that the file has."""
    source = project.source(path)
    text = page(checks)
    above = source.text.partition(text[:40])[0] if is_page(source.text) and text else ""
    return above + text.replace("\n", Lines(source).newline(1))


def _subjects(project: Project, module: Module) -> dict[str, list[Function]]:
    """The public functions and methods that state their result, with their overloads, by the name of their test."""
    imported = project.find(module.name)
    if imported is not None and imported.is_stub and not module.is_stub:
        return {}  # Callers are checked against its stub.
    public = project.view(PublicPaths)
    subjects: dict[str, list[Function]] = {}
    for function in module.functions:
        special = function.name.startswith("__") and function.name != "__init__"
        if function.scope.binding(function.name) is not function or function.is_property or special:
            continue
        namesakes = (found for found in function.scope.bindings[function.name] if isinstance(found, Function))
        forms = [f for f in namesakes if "overload" in f.decorators and Branch.UNCHECKED not in f.branch] or [function]
        if all(form.node.returns is not None for form in forms) and public.is_public(function):
            name = f"check_{function.qualname.removesuffix('.__init__').replace('.', '_')}"
            while name in subjects:
                name += "_"
            subjects[name] = forms
    return subjects


def _outcomes(project: Project, module: Module) -> list[Proposal[Check] | Left]:
    target = output_of(project, module)
    names = Names(project, module)
    proposals: list[Proposal[Check]] = []
    left: list[Left] = []
    try:
        existing = project.source(target).text
    except SourceError as error:
        existing = str(error)
    for position, (name, forms) in enumerate(_subjects(project, module).items()):
        function = forms[0]
        key = f"{project.relative(module.path)}:{function.qualname}"
        try:
            if existing.strip() and not is_page(existing):
                raise UntestableError(f"{project.relative(target)} was not written by typetests")
            check = Check(module.name, name, position, tuple(Sweep(project, names, forms).calls()))
        except UntestableError as error:
            left.append(Left(key, module.path, function.node.lineno, function.qualname, Why.MANUAL, str(error)))
        else:
            proposals.append(_proposal(key, target, function, check))
    if not proposals and is_page(existing) and (project.find(module.name) or module) is module:
        reason = f"{project.relative(target)} has nothing left to test, and can be deleted"
        left.append(Left(project.relative(module.path), module.path, 1, module.name, Why.MANUAL, reason))
    is_current = existing == _text(project, target, [proposal.edit for proposal in proposals]) if proposals else True
    return [*left, *(() if is_current else proposals)]


def _proposal(key: str, target: Path, function: Function, check: Check) -> Proposal[Check]:
    """Where pyright reads the signature otherwise, fewer calls may still hold."""
    accepted = tuple(call for call in check.calls if not call.rule)
    choices = dict.fromkeys([check.calls, accepted, tuple(call for call in accepted if call.is_base)])
    first, *fallbacks = (
        Proposal(
            key=key,
            path=target,
            line=1,
            subject=function.qualname,
            summary=f"{(passing := sum(not call.rule for call in calls))} accepted, {len(calls) - passing} rejected",
            reason=f"sweeps the signature in {function.module.name}",
            edit=replace(check, calls=calls),
        )
        for calls in choices
    )
    return replace(first, fallbacks=tuple(fallbacks))
