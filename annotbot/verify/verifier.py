"""From proposals to the edits that may be written."""

from __future__ import annotations

import logging
import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import Any

from annotbot.codemods.project.index import Project
from annotbot.codemods.project.source import PYTHON_SUFFIXES
from annotbot.codemods.proposal import AnyCodemod, Fault, Progress, Proposal
from annotbot.outcome import Mode, Problem
from annotbot.verify.checker import SPLIT_BYTES, Check, Checker, Errors, text_of
from annotbot.verify.comparison import Place, new_faults, place_of
from annotbot.verify.draft import Draft
from annotbot.verify.focus import Depth, Focus, Revisions
from annotbot.verify.ledger import Ledger, Refusal
from annotbot.verify.reach import reach, readable
from annotbot.verify.regions import Region
from annotbot.verify.revision import Revision, line_at
from annotbot.verify.search import Search
from annotbot.verify.unsteady import Unsteady

_LOG = logging.getLogger(__name__)
_MISSING_IMPORT = re.compile(r'Import "(\w+)')

#: With more edits changed since all errors were seen, a thorough round is due before the last pass.
_FEW_CHANGES = 300
#: On less source than this, a round over most functions is hardly quicker than the last pass.
_LARGE_BYTES = 4_000_000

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


def _existing(project: Project, paths: Sequence[Path]) -> list[Path]:
    return sorted(set(paths).intersection(project.files))


def faults_between(project: Project, revisions: Mapping[Path, Revision], old: Errors, new: Errors) -> list[Fault]:
    return [
        fault
        for path, errors in sorted(new.items())
        if errors and (path in revisions or errors != old.get(path))
        for fault in new_faults(
            path, revisions.get(path) or Revision(text_of(project, path)), old.get(path, ()), errors
        )
    ]


def _differences(before: Revisions, after: Revisions) -> int:
    """The number of splices that only one of two states has."""
    old, new = ({(path, s) for path, revision in state.items() for s in revision.splices} for state in (before, after))
    return len(old ^ new)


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
        self._scope: list[Path] = []
        self._is_large = False
        self._unsteady = Unsteady(project, codemod, self._ledger)
        self._shown: set[Place] = set()
        self._reviewed: set[Place] = set()

    @cached_property
    def _focus(self) -> Focus:
        return Focus(self._project, self._scope, self._generates)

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
        scope = self._scope = self._scope_of(edited, whole)
        baseline = checker.baseline(self._project, _existing(self._project, scope))
        size = sum(len(self._project.data(path)) for path in scope)
        self._is_large = size >= _LARGE_BYTES
        # A small scope is often clean, and then one exact check is all that it takes.
        is_small = size <= SPLIT_BYTES
        checked: Revisions = {}
        watched: list[Fault] = []
        while True:
            if mode is Mode.HOLD and (watched or not is_small):
                self._settle(checker, baseline, watched, checked)
            if not self._draft.revisions:
                return self.unchecked()
            applied, checked = self._search.applied(), self._draft.revisions
            after = self._draft.project
            paths = _existing(after, scope)
            check = checker.exact(self._project, self._draft.texts, paths, lane=0 if baseline.done else 1)
            if not self._draft.prove(self._progress):
                self._update()
                watched = []
                continue
            self._use_the_wait(meanwhile, after, baseline, check)
            faults = self._compare(baseline, check, checked, "pyright, last pass")
            if not faults or mode is Mode.EXPOSE:
                checker.remember(after, paths, check)
                return self._verdict(after, faults, check.errors)
            steady = self._steady(checker, faults, check)
            watched = self._search.advance(steady, applied, exact=True) or faults
            for fault in faults:
                if fault not in steady:
                    self._search.leave(fault)
                    self._unsteady.hold_around(fault, self._focus)

    def _steady(self, checker: Checker, faults: Sequence[Fault], check: Check) -> list[Fault]:
        """The errors of a last pass that rounds can be trusted with. Where passes are long, rounds get one try."""
        excluded = self._search.unsteady | (self._shown if self._is_large else set[Place]())
        self._shown.update(map(place_of, faults))
        faults = [fault for fault in faults if place_of(fault) not in excluded]
        is_suspicious = self._is_large or any(fault in faults for fault in self._search.doubtful)
        return self._caused(checker, faults, check) if is_suspicious else faults

    def _caused(self, checker: Checker, faults: Sequence[Fault], check: Check) -> list[Fault]:
        """Those that the unedited files lack even when pyright is asked about them alone."""
        paths = sorted({fault.path for fault in faults})
        alone = checker.baseline(self._project, _existing(self._project, paths))
        old = alone.result(self._progress, "pyright, before the edits")
        new = faults_between(self._project, self._draft.revisions, old, {path: check.errors[path] for path in paths})
        places = set(map(place_of, new))
        return [fault for fault in faults if place_of(fault) in places]

    def _review(self, checker: Checker, baseline: Check) -> list[Fault]:
        """Errors that rounds have dismissed are looked for in the real text, which spares a last pass that fails."""
        doubtful = {place_of(fault) for fault in self._search.doubtful} - self._reviewed
        self._reviewed |= doubtful
        if not doubtful or not self._is_large:
            return []
        check = checker.quick(self._project, self._draft.texts, sorted({place[0] for place in doubtful}))
        faults = self._compare(baseline, check, self._draft.revisions, "pyright, on doubtful errors")
        caused = self._caused(checker, [fault for fault in faults if place_of(fault) in doubtful], check)
        self._search.confirm(caused)
        return caused

    def _settle(self, checker: Checker, baseline: Check, watched: list[Fault], checked: Revisions) -> None:
        """Rounds on the functions that the search is about, until they have no new error.

        `checked` is the last state of the edits in which all errors were seen.
        """
        focus = self._focus
        was_wide, skimmed = False, checked
        while True:
            previous = self._draft.revisions
            self._update()
            revisions = self._draft.revisions
            is_due = self._is_large and self._search.is_ebbing and _differences(checked, revisions) > _FEW_CHANGES
            if is_due or not watched:
                watched = [*watched, *self._review(checker, baseline)]
            wanted = set(map(focus.region_of, watched))
            if not (was_wide or self._search.is_wide):
                wanted |= focus.affected(previous, revisions, Depth.NEAREST)
            was_wide = self._search.is_wide
            if is_due:
                wanted |= focus.affected(checked, revisions, Depth.THOROUGH)
                checked = skimmed = revisions
            elif not watched:
                # All errors have been seen without any edit, too.
                checked = min(checked, {}, key=partial(_differences, revisions))
                # One hold often brings on another. A cheaper round finds most of these before a thorough one has to.
                likely = focus.affected(skimmed, revisions, Depth.LIKELY) if self._is_large else set[Region]()
                skimmed = revisions
                if likely and not focus.is_most(likely):
                    wanted |= likely
                else:
                    wanted |= focus.affected(checked, revisions, Depth.THOROUGH)
                    if checked and focus.is_most(wanted):
                        return  # The last pass costs little more, and may well succeed.
                    checked = revisions
            if not wanted or not (revisions or watched):
                return
            needed = focus.behind(watched, self._search.bearing_on(watched))
            shown = {} if self._search.misled else focus.narrowed(wanted, needed, revisions)
            paths = {region.path for region in wanted} & {*self._project.files, *revisions}
            texts = {path: revision.text for path, revision in (revisions | shown).items()}
            applied = self._search.applied()
            check = checker.quick(self._project, texts, sorted(paths))
            _LOG.debug("%d functions in %d kB", len(wanted), sum(len(texts.get(path, "")) for path in paths) >> 10)
            faults = self._compare(baseline, check, revisions | shown, f"pyright, round {self._search.rounds + 1}")
            faults = [fault for fault in faults if focus.region_of(fault) in wanted]
            _LOG.debug("%d of them in focus, such as %s", len(faults), [(f.path.name, f.excerpt) for f in faults[:2]])
            watched = self._search.advance(faults, applied, exact=False)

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

    def _compare(self, baseline: Check, check: Check, revisions: Revisions, stage: str) -> list[Fault]:
        old = baseline.result(self._progress, "pyright, before the edits")
        faults = faults_between(self._project, revisions, old, check.result(self._progress, stage))
        _LOG.debug("%s: %d new errors in %d files", stage, len(faults), check.total)
        return faults

    def _verdict(self, after: Project, exposed: Sequence[Fault], errors: Errors) -> Verdict:
        revisions = self._draft.revisions
        missing = [e.message for path in revisions for e in errors.get(path, ()) if e.rule == "reportMissingImports"]
        unresolved = frozenset(match[1] for message in missing if (match := _MISSING_IMPORT.match(message)))
        applied, refusals = self._search.applied(), self._ledger.refusals()
        search = self._search
        return Verdict(after, revisions, applied, refusals, exposed, unresolved, search.was_plain, search.is_costly)
