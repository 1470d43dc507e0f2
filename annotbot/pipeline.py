"""Runs a codemod: select, propose, verify, and again until nothing is left to propose. It writes no source file."""

from __future__ import annotations

import logging
import os
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from annotbot import cache
from annotbot.codemods.project.index import Project
from annotbot.codemods.project.source import PYTHON_SUFFIXES
from annotbot.codemods.proposal import AnyCodemod, Findings, Left, Progress, Proposal, Why, no_progress
from annotbot.outcome import Change, Coverage, Edit, Held, Mode, Outcome, Problem
from annotbot.selection import Selection, adopt, select
from annotbot.verify.reach import readable
from annotbot.verify.verifier import Verdict, Verification, problem_of
from annotbot.workspace import Workspace

_LOG = logging.getLogger(__name__)
#: Only a codemod that undoes its own edits needs this many.
_MOST_PASSES = 12
#: Up to this many proposals, trying again the ones that were held is cheap.
_FEW = 100
_UNTRIED = "it follows only from this run's edits; a run with --no-cache tries it"


def run(
    workspace: Workspace,
    codemod: AnyCodemod,
    paths: Sequence[Path],
    mode: Mode = Mode.HOLD,
    progress: Progress = no_progress,
    project: Project | None = None,
) -> Outcome:
    """`paths` are absolute files and directories. `project` is the workspace's own, or one made from it."""
    project = project or workspace.project
    progress("reading", 0, 0)
    adopt(project, paths)

    def key(state: Project) -> str:
        return cache.digest(codemod.name, mode, paths, state.options, workspace.fingerprint(state, codemod.suffixes))

    # What a codemod with arguments reads, such as C++ sources elsewhere, is not part of the key.
    cacheable = not vars(codemod) and not getattr(codemod, "reads_other_files", False)
    if cacheable and (stored := cache.decode(project.store.read(key(project)), Outcome)):
        return stored
    passes = _Passes(workspace, codemod, project, select(project, paths, codemod.suffixes), mode, progress)
    outcome = passes.run()
    if cacheable:
        for state, result in {passes.project: _settled(outcome), project: outcome}.items():
            if data := cache.encode(result):
                project.store.write(key(state), data)
    return outcome


def _settled(outcome: Outcome) -> Outcome:
    """What a run finds once the changes are written."""
    coverage = tuple(replace(file, before=file.after) for file in outcome.coverage)
    return replace(outcome.after_writing(), changes=(), written=(), exposed=(), unresolved=(), coverage=coverage)


class _Passes:
    """Edits are evidence for more edits. Going on until there are none is why a second run changes nothing."""

    def __init__(
        self,
        workspace: Workspace,
        codemod: AnyCodemod,
        project: Project,
        selection: Selection,
        mode: Mode,
        progress: Progress,
    ) -> None:
        self._workspace = workspace
        self._codemod = codemod
        self._original = project
        self._selection = selection
        self._mode = mode
        self._progress = progress
        self.project = project
        #: For each changed file and each of its original lines, that line's number now.
        self._lines: dict[Path, list[int]] = {}
        self._written: list[Edit] = []
        self._held: dict[str, Held] = {}
        self._exposed: list[Problem] = []
        self._unresolved: set[str] = set()
        #: The keys and summaries of the proposals that were made or held, and of those that were made.
        self._tried: set[tuple[str, str]] = set()
        self._made: set[tuple[str, str]] = set()
        self._proposed: tuple[Project, Findings[Any]] | None = None

    def run(self) -> Outcome:
        files = self._selection.files
        whole = 2 * sum(path.suffix in PYTHON_SUFFIXES for path in files) > len(self.project.files)
        if self._mode is not Mode.UNVERIFIED and files and not hasattr(self._codemod, "footprint"):
            # pyright starts now, on the other core. For a few files this mostly has it read their imports.
            early = readable(self.project) if whole else [path for path in files if path.suffix in PYTHON_SUFFIXES]
            self._workspace.checker.baseline(self.project, early)
        is_plain = True
        for _ in range(_MOST_PASSES):
            found = self._propose(self.project, self._progress).proposals
            proposals = self._permitted(found, self._tried)
            # With those that were held, a pass is exactly what the next run would do.
            unmade = self._permitted(found, self._made)
            if (proposals or not is_plain) and (len(unmade) <= _FEW or 2 * len(proposals) < len(unmade)):
                proposals = unmade
            if not proposals:
                break
            verdict = self._verify(proposals, whole)
            is_complete = len(proposals) == len(unmade)
            is_plain = verdict.is_plain and is_complete
            is_settled = not self._take(verdict) and is_complete
            # A generated file is rendered whole, so a pass with only the leftovers would drop the rest.
            if is_settled or getattr(self._codemod, "generates", False) or verdict.was_costly:
                break
        return self._outcome(self._propose(self.project, self._progress))

    def _propose(self, project: Project, progress: Progress) -> Findings[Any]:
        if self._proposed is None or self._proposed[0] is not project:
            self._proposed = None
            files = self._selection.files
            self._proposed = project, self._codemod.propose(project, files, progress) if files else Findings()
            _LOG.debug("%d proposals", len(self._proposed[1].proposals))
        return self._proposed[1]

    def _permitted(self, proposals: Sequence[Proposal[Any]], known: set[tuple[str, str]]) -> list[Proposal[Any]]:
        """Those that are new, and that neither they nor what they require edit a file that was not asked for."""
        by_key = {proposal.key: proposal for proposal in proposals}
        selected = set(self._selection.files)
        outside = {path for path in {p.path for p in proposals} - selected if not self._is_output(path)}
        permitted: list[Proposal[Any]] = []
        for proposal in proposals:
            if (proposal.key, proposal.summary) in known:
                continue
            missing = sorted(outside.intersection(p.path for p in _closure(proposal, by_key))) if outside else []
            if not missing:
                permitted.append(proposal)
            elif proposal.path not in outside:
                names = ", ".join(map(self.project.relative, missing))
                self._hold(proposal, f"it needs edits in files that this run may not change: {names}", None)
        # One that was held comes up again if a new one requires it.
        return list({p.key: p for proposal in permitted for p in _closure(proposal, by_key)}.values())

    def _is_output(self, path: Path) -> bool:
        """A file that the codemod makes. No link may lead it elsewhere."""
        made = not path.exists() or getattr(self._codemod, "generates", False)
        return made and Path(os.path.realpath(path)) == path

    def _verify(self, proposals: list[Proposal[Any]], whole: bool) -> Verdict:
        _LOG.debug("%d of them to verify", len(proposals))
        verification = Verification(self.project, self._codemod, proposals, self._progress)
        if self._mode is Mode.UNVERIFIED:
            return verification.unchecked()

        def meanwhile(project: Project, progress: Progress) -> None:
            self._propose(project, progress)

        return verification.checked(self._workspace.checker, self._mode, whole, meanwhile)

    def _take(self, verdict: Verdict) -> bool:
        for refusal in verdict.refusals:
            if isinstance(refusal.cause, str):
                self._hold(refusal.proposal, refusal.cause, None)
            else:
                problem = self._original_line(problem_of(self.project, refusal.cause))
                self._hold(refusal.proposal, "it would add a pyright error", problem)
        for key, proposal in verdict.applied.items():
            self._held.pop(key, None)
            self._tried.add((key, proposal.summary))
            self._made.add((key, proposal.summary))
            if proposal.path in verdict.revisions:
                self._written.append(self._original_line(Edit.of(proposal)))
        self._exposed += [self._original_line(problem_of(self.project, fault)) for fault in verdict.exposed]
        self._unresolved |= verdict.unresolved
        for path, revision in verdict.revisions.items():
            moved = revision.moved_lines()
            self._lines[path] = [moved[line - 1] for line in self._lines[path]] if path in self._lines else moved
        if verdict.revisions:
            self.project = verdict.project
        return bool(verdict.revisions)

    def _hold(self, proposal: Proposal[Any], reason: str, problem: Problem | None) -> None:
        self._tried.update((form.key, form.summary) for form in (proposal, *proposal.fallbacks))
        self._held[proposal.key] = Held(self._original_line(Edit.of(proposal)), reason, problem)

    def _original_line(self, record: Any) -> Any:
        lines = self._lines.get(record.path)
        if lines is None:
            return record
        index = bisect_left(lines, record.line)
        return replace(record, line=max(index + (lines[index : index + 1] == [record.line]), 1))

    def _outcome(self, last: Findings[Any]) -> Outcome:
        before, after = self._original, self.project
        existed, selected = set(before.all_files), set(self._selection.files)
        changes = [
            Change(path, before.data(path) if path in existed or path.exists() else None, after.data(path), (*lines,))
            for path, lines in sorted(self._lines.items())
        ]
        untried = [p for p in last.proposals if (p.key, p.summary) not in self._tried and p.path in selected]
        unmade = [*last.left, *(Left(p.key, p.path, p.line, p.subject, Why.BLANK, _UNTRIED) for p in untried)]
        left: list[Left] = [self._original_line(left) for left in unmade if left.key not in self._held]
        return Outcome(
            root=before.root,
            changes=tuple(change for change in changes if change.before != change.after),
            written=tuple(sorted(self._written, key=lambda edit: (edit.path, edit.line))),
            held=tuple(sorted(self._held.values(), key=lambda held: (held.edit.path, held.edit.line))),
            left=tuple(left),
            skipped=self._selection.skipped,
            coverage=tuple(map(self._coverage, self._selection.files)),
            exposed=tuple(sorted(self._exposed)),
            unresolved=tuple(sorted(self._unresolved)),
        )

    def _coverage(self, path: Path) -> Coverage:
        before = self._codemod.survey(self._original, path)
        after = before if self.project is self._original else self._codemod.survey(self.project, path)
        still_open = sum(not item.done for item in after)
        total = max(len(before), len(after))
        return Coverage(path, total, total - sum(not item.done for item in before), total - still_open)


def _closure(proposal: Proposal[Any], by_key: dict[str, Proposal[Any]]) -> list[Proposal[Any]]:
    """The proposal and all that it requires."""
    found, seen = [proposal], {proposal.key}
    for current in found:
        fresh = sorted(current.requires - seen)
        seen.update(fresh)
        found += [by_key[key] for key in fresh if key in by_key]
    return found
