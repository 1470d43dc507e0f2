"""From proposals to the edits that may be written."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from annotbot.codemods.project.index import Project
from annotbot.codemods.project.source import PYTHON_SUFFIXES
from annotbot.codemods.proposal import AnyCodemod, Fault, Progress, Proposal
from annotbot.outcome import Mode, Problem
from annotbot.verify.checker import SPLIT_BYTES, Check, Checker, Errors, text_of
from annotbot.verify.comparison import Place, faults_between, place_of
from annotbot.verify.draft import Draft
from annotbot.verify.focus import Revisions
from annotbot.verify.ledger import Ledger, Refusal
from annotbot.verify.reach import reach, readable
from annotbot.verify.revision import Revision, line_at
from annotbot.verify.rounds import Rounds, existing
from annotbot.verify.search import Search
from annotbot.verify.unsteady import Unsteady

_MISSING_IMPORT = re.compile(r'Import "(\w+)')

#: Told the project as it will be if the last check passes. It can use the time, and is stopped through its `Progress`.
Meanwhile = Callable[[Project, Progress], None]


@dataclass(frozen=True)
class Verdict:
    #: The project with the revisions.
    project: Project
    revisions: Mapping[Path, Revision]
    applied: Mapping[str, Proposal[Any]]
    refusals: Sequence[Refusal]
    exposed: Sequence[Fault]
    unresolved: frozenset[str]
    #: Verifying the refused proposals again would surely refuse them again.
    is_plain: bool
    #: The search met so many errors that another pass would take minutes.
    was_costly: bool


class _Outdated(BaseException):
    """Stops work on edits that have failed their check. It is no `Exception`, so that nothing on its way catches it."""


def problem_of(project: Project, fault: Fault) -> Problem:
    return Problem(fault.path, line_at(text_of(project, fault.path), fault.start), fault.rule, fault.message)


class Verification:
    """Of one set of proposals. `whole` checks every file, and not only those that the edits can reach."""

    def __init__(
        self, project: Project, codemod: AnyCodemod, proposals: Sequence[Proposal[Any]], progress: Progress
    ) -> None:
        self._project = project
        self._progress = progress
        self._generates = getattr(codemod, "generates", False)
        self._footprint = getattr(codemod, "footprint", None)
        self._ledger = Ledger(proposals)
        self._search = Search(project, codemod, self._ledger)
        self._draft = Draft(project, codemod, self._ledger.refuse)
        self._unsteady = Unsteady(project, codemod, self._ledger)
        self._shown: set[Place] = set()

    def unchecked(self) -> Verdict:
        """Without pyright."""
        self._update()
        while not self._draft.prove(self._progress):
            self._update()
        return self._verdict(self._draft.project, (), {})

    def checked(self, checker: Checker, mode: Mode, whole: bool, meanwhile: Meanwhile) -> Verdict:
        self._update()
        edited = [path for path in self._draft.revisions if path.suffix in PYTHON_SUFFIXES]
        if not edited:
            return self.unchecked()
        scope = self._scope_of(edited, whole)
        rounds = Rounds(self._project, scope, self._generates, self._draft, self._search, checker, self._progress)
        baseline = rounds.baseline
        # A small scope is often clean, and then one exact check is all that it takes.
        is_small = rounds.size <= SPLIT_BYTES
        checked: Revisions = {}
        watched: list[Fault] = []
        while True:
            if mode is Mode.HOLD and (watched or not is_small):
                rounds.settle(watched, checked)
            if not self._draft.revisions:
                return self.unchecked()
            applied, checked = self._search.applied(), self._draft.revisions
            after = self._draft.project
            paths = existing(after, scope)
            check = checker.exact(self._project, self._draft.texts, paths, lane=0 if baseline.done else 1)
            if not self._draft.prove(self._progress):
                self._update()
                watched = []
                continue
            self._use_the_wait(meanwhile, after, baseline, check)
            faults = rounds.faults(check, checked, "pyright, last pass")
            if not faults or mode is Mode.EXPOSE:
                checker.remember(after, paths, check)
                return self._verdict(after, faults, check.errors)
            steady = self._steady(rounds, faults, check)
            watched = self._search.advance(steady, applied, exact=True) or faults
            for fault in faults:
                if fault not in steady:
                    self._search.leave(fault)
                    self._unsteady.hold_around(fault, rounds.focus)

    def _steady(self, rounds: Rounds, faults: Sequence[Fault], check: Check) -> list[Fault]:
        """The errors of a last pass that rounds can be trusted with. Where passes are long, rounds get one try."""
        excluded = self._search.unsteady | (self._shown if rounds.is_large else set[Place]())
        self._shown.update(map(place_of, faults))
        faults = [fault for fault in faults if place_of(fault) not in excluded]
        is_suspicious = rounds.is_large or any(fault in faults for fault in self._search.doubtful)
        return rounds.caused(faults, check) if is_suspicious else faults

    def _use_the_wait(self, meanwhile: Meanwhile, after: Project, baseline: Check, check: Check) -> None:
        passed = False

        def progress(stage: str, done: int, total: int) -> None:
            nonlocal passed
            if not (check.done and baseline.done):
                self._progress("pyright, last pass", len(check.errors), check.total)
                return
            if not passed and faults_between(self._project, self._draft.revisions, baseline.errors, check.errors):
                raise _Outdated
            passed = True
            self._progress(stage, done, total)

        with suppress(_Outdated):
            meanwhile(after, progress)

    def _scope_of(self, edited: Sequence[Path], whole: bool) -> list[Path]:
        """A codemod with a `footprint` may know that its edits show in only a few other files."""
        known = self._footprint(self._project, list(self._search.applied().values())) if self._footprint else None
        if known is not None:
            return sorted({*known, *edited})
        return sorted({*readable(self._project), *edited}) if whole else reach(self._project, self._draft.contents)

    def _update(self) -> None:
        self._draft.update(self._search.applied, self._progress)

    def _verdict(self, after: Project, exposed: Sequence[Fault], errors: Errors) -> Verdict:
        revisions = self._draft.revisions
        missing = [e.message for path in revisions for e in errors.get(path, ()) if e.rule == "reportMissingImports"]
        unresolved = frozenset(match[1] for message in missing if (match := _MISSING_IMPORT.match(message)))
        applied, refusals = self._search.applied(), self._ledger.refusals()
        search = self._search
        return Verdict(after, revisions, applied, refusals, exposed, unresolved, search.was_plain, search.is_costly)
