"""The quick checks that advise a search, and the choice of what each of them looks at."""

from __future__ import annotations

import logging
from collections.abc import Sequence
from functools import cached_property, partial
from pathlib import Path

from annotbot.codemods.project.index import Project
from annotbot.codemods.proposal import Fault, Progress
from annotbot.verify.checker import Check, Checker
from annotbot.verify.comparison import Place, faults_between, place_of
from annotbot.verify.draft import Draft
from annotbot.verify.focus import Depth, Focus, Revisions
from annotbot.verify.regions import Region
from annotbot.verify.search import Search

_LOG = logging.getLogger(__name__)

#: With more edits changed since all errors were seen, a thorough round is due before the last pass.
_FEW_CHANGES = 300
#: On less source than this, a round over most functions is hardly quicker than the last pass.
_LARGE_BYTES = 4_000_000


def existing(project: Project, paths: Sequence[Path]) -> list[Path]:
    return sorted(set(paths).intersection(project.files))


def _differences(before: Revisions, after: Revisions) -> int:
    """The number of splices that only one of two states has."""
    old, new = ({(path, s) for path, revision in state.items() for s in revision.splices} for state in (before, after))
    return len(old ^ new)


class Rounds:
    """Over the files in `scope`. The codemod may have `rewritten` them whole."""

    def __init__(
        self,
        project: Project,
        scope: Sequence[Path],
        rewritten: bool,
        draft: Draft,
        search: Search,
        checker: Checker,
        progress: Progress,
    ) -> None:
        self._project, self._scope, self._rewritten = project, scope, rewritten
        self._draft, self._search, self._checker, self._progress = draft, search, checker, progress
        self._reviewed: set[Place] = set()
        self.baseline = checker.baseline(project, existing(project, scope))
        self.size = sum(len(project.data(path)) for path in scope)
        self.is_large = self.size >= _LARGE_BYTES

    @cached_property
    def focus(self) -> Focus:
        return Focus(self._project, self._scope, self._rewritten)

    def faults(self, check: Check, revisions: Revisions, stage: str) -> list[Fault]:
        """The check's new errors, once it has ended."""
        old = self.baseline.result(self._progress, "pyright, before the edits")
        faults = faults_between(self._project, revisions, old, check.result(self._progress, stage))
        _LOG.debug("%s: %d new errors in %d files", stage, len(faults), check.total)
        return faults

    def caused(self, faults: Sequence[Fault], check: Check) -> list[Fault]:
        """Those that the unedited files lack even when pyright is asked about them alone."""
        paths = sorted({fault.path for fault in faults})
        alone = self._checker.baseline(self._project, existing(self._project, paths))
        old = alone.result(self._progress, "pyright, before the edits")
        new = faults_between(self._project, self._draft.revisions, old, {path: check.errors[path] for path in paths})
        places = set(map(place_of, new))
        return [fault for fault in faults if place_of(fault) in places]

    def _review(self) -> list[Fault]:
        """Errors that rounds have dismissed are looked for in the real text, which spares a last pass that fails."""
        doubtful = {place_of(fault) for fault in self._search.doubtful} - self._reviewed
        self._reviewed |= doubtful
        if not doubtful or not self.is_large:
            return []
        check = self._checker.quick(self._project, self._draft.texts, sorted({place[0] for place in doubtful}))
        faults = self.faults(check, self._draft.revisions, "pyright, on doubtful errors")
        caused = self.caused([fault for fault in faults if place_of(fault) in doubtful], check)
        self._search.confirm(caused)
        return caused

    def settle(self, watched: list[Fault], checked: Revisions) -> None:
        """Rounds on the functions that the search is about, until they have no new error.

        `checked` is the last state of the edits in which all errors were seen.
        """
        focus = self.focus
        was_wide, skimmed = False, checked
        while True:
            previous = self._draft.revisions
            self._draft.update(self._search.applied, self._progress)
            revisions = self._draft.revisions
            is_due = self.is_large and self._search.is_ebbing and _differences(checked, revisions) > _FEW_CHANGES
            if is_due or not watched:
                watched = [*watched, *self._review()]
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
                likely = focus.affected(skimmed, revisions, Depth.LIKELY) if self.is_large else set[Region]()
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
            check = self._checker.quick(self._project, texts, sorted(paths))
            _LOG.debug("%d functions in %d kB", len(wanted), sum(len(texts.get(path, "")) for path in paths) >> 10)
            faults = self.faults(check, revisions | shown, f"pyright, round {self._search.rounds + 1}")
            faults = [fault for fault in faults if focus.region_of(fault) in wanted]
            _LOG.debug("%d of them in focus, such as %s", len(faults), [(f.path.name, f.excerpt) for f in faults[:2]])
            watched = self._search.advance(faults, applied, exact=False)
