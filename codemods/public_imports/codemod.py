"""Puts the plans for a file and for its examples together."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from annotbot.codemods.project.index import Project
from annotbot.codemods.project.symbols import Module
from annotbot.codemods.proposal import Fault, Findings, Item, Left, Progress, Proposal, Splice
from annotbot.codemods.public_imports.context import NO_PUBLIC_PATH, NOT_INSTALLED, Context, Kept, Verdict
from annotbot.codemods.public_imports.dotted import DottedPlan
from annotbot.codemods.public_imports.equivalence import difference
from annotbot.codemods.public_imports.examples import Snippet, render_example, snippets
from annotbot.codemods.public_imports.from_names import plan_names
from annotbot.codemods.public_imports.rendering import render_file
from annotbot.codemods.public_imports.rewrite import Rewrite

#: The reasons of proposals. Programs that read the JSON report tell the three kinds apart by them.
SAME_OBJECT = "the same object at run time"
NEVER_RUNS = "only type checkers read it"
IN_EXAMPLE = "the same object, in a docstring example"


@dataclass(frozen=True)
class _Plan:
    verdicts: list[Verdict]
    snippets: dict[Module, Snippet]


def _plans(project: Project) -> dict[Path, _Plan]:
    return {}


def _plan(project: Project, path: Path) -> _Plan:
    plans = project.view(_plans)
    if path not in plans:
        module = project.load(path)
        plan = _Plan(list(_verdicts(Context(project, module, is_example=False))), {})
        for snippet in snippets(project, module):
            for verdict in _verdicts(Context(project, snippet.code, is_example=True)):
                if verdict.line > snippet.borrowed and verdict.outcome is not None:
                    plan.verdicts.append(replace(verdict, line=snippet.file_line(verdict.line)))
                    plan.snippets[snippet.code] = snippet
        plan.verdicts.sort(key=lambda verdict: verdict.line)
        plans[path] = plan
    return plans[path]


def _verdicts(context: Context) -> Iterator[Verdict]:
    yield from plan_names(context)
    yield from DottedPlan(context).verdicts()


class PublicImports:
    name = "imports"
    title = "Use public import paths in"
    suffixes = (".py", ".pyi")

    def survey(self, project: Project, path: Path) -> Sequence[Item]:
        """The paths that are public, and those that can be made so. What has to stay is nobody's task."""
        verdicts = [verdict for verdict in _plan(project, path).verdicts if not isinstance(verdict.outcome, Kept)]
        return [Item(verdict.old, verdict.line, verdict.outcome is None, verdict.old) for verdict in verdicts]

    def propose(self, project: Project, paths: Sequence[Path], progress: Progress) -> Findings[Rewrite]:
        outcomes: list[Proposal[Rewrite] | Left] = []
        for done, path in enumerate(paths):
            progress("reading imports", done, len(paths))
            outcomes += _outcomes(project, path)
        return Findings[Rewrite].of(outcomes)

    def render(self, project: Project, path: Path, proposals: Sequence[Proposal[Rewrite]]) -> Sequence[Splice]:
        module = project.load(path)
        by_code: dict[Module, list[Rewrite]] = defaultdict(list)
        for proposal in proposals:
            by_code[proposal.edit.code].append(proposal.edit)
        splices = render_file(project, module, by_code.pop(module, []))
        for code, rewrites in by_code.items():
            splices += render_example(project, module, _plan(project, path).snippets[code], rewrites)
        return splices

    def difference(self, path: Path, before: str, after: str, proposals: Sequence[Proposal[Rewrite]]) -> str | None:
        return difference(before, after, [proposal.edit for proposal in proposals])

    def suspects(self, project: Project, fault: Fault, applied: Mapping[str, Proposal[Rewrite]]) -> Sequence[str]:
        """In the fault's file, what stands on its line and then the nearest; elsewhere, what binds a name on it."""
        source = project.source(fault.path)
        line = source.line_of(fault.start)
        said = source.text[source.line_starts[line - 1] : fault.end] + fault.message

        def is_named(proposal: Proposal[Rewrite]) -> bool:
            return proposal.edit.move is not None and proposal.edit.move.name.bound in said

        code = [p for p in applied.values() if p.reason != IN_EXAMPLE and (p.path == fault.path or is_named(p))]
        code.sort(key=lambda p: (p.path != fault.path, p.line != line, not is_named(p), abs(p.line - line), p.key))
        return [proposal.key for proposal in code]


def _outcomes(project: Project, path: Path) -> Iterator[Proposal[Rewrite] | Left]:
    plan = _plan(project, path)
    namesakes: Counter[str] = Counter()
    file, package = project.relative(path), project.load(path).name.partition(".")[0]
    for verdict in plan.verdicts:
        if (outcome := verdict.outcome) is None:
            continue
        key = f"{file}:{verdict.old}#{namesakes[verdict.old]}"
        namesakes[verdict.old] += 1
        if isinstance(outcome, Rewrite):
            reason = IN_EXAMPLE if outcome.code in plan.snippets else SAME_OBJECT if verdict.runs else NEVER_RUNS
            yield Proposal(key, path, verdict.line, verdict.old, verdict.new, reason, outcome)
        elif outcome is NO_PUBLIC_PATH:
            is_own = verdict.old.partition(".")[0] == package
            tally = "Private names used inside their own package" if is_own else "Private APIs with no public path"
            yield Left(key, path, verdict.line, verdict.old, outcome.why, outcome.reason, tally)
        elif outcome is NOT_INSTALLED:
            tally = "Private names of packages that are not installed (is --python right?)"
            yield Left(key, path, verdict.line, verdict.old, outcome.why, outcome.reason, tally)
        else:
            yield Left(key, path, verdict.line, verdict.old, outcome.why, f"not {verdict.new}: {outcome.reason}")
