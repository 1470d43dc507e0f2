"""Finds few proposals to hold so that no error is left. Every error has its own inquiry, and all share each round."""

from __future__ import annotations

import heapq
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import Any

from annotbot.codemods.errors import AnnotbotError
from annotbot.codemods.project.index import Project
from annotbot.codemods.proposal import AnyCodemod, Fault, Proposal
from annotbot.verify.checker import text_of
from annotbot.verify.inquiry import Inquiry, Witness
from annotbot.verify.ledger import Ledger
from annotbot.verify.revision import line_at

Place = tuple[Path, int, int, str]
Applied = Mapping[str, Proposal[Any]]

#: The chance that suspending a suspect removes the error, by its rank.
_CHANCES = (1.0, 0.6, 0.4, 0.25)
_MOST_RETRIES = 2
#: From this round on nothing is restored, so each round holds more and the search must end.
_PATIENCE = 150
#: The circles around the suspects: the error's file, whatever that file names, and everything.
_OWN_FILE, _NAMED, _EVERYTHING = 1, 2, 3
_WORD = re.compile(r"\w+")


def place_of(fault: Fault) -> Place:
    return fault.path, fault.start, fault.end, fault.rule


class Search:
    def __init__(self, project: Project, codemod: AnyCodemod, ledger: Ledger) -> None:
        self._project = project
        self._codemod = codemod
        self._ledger = ledger
        self._open: dict[Place, Inquiry] = {}
        #: By key and level.
        self._witnesses: dict[tuple[str, int], list[Witness]] = {}
        self._retries: Counter[str] = Counter()
        #: The proposal whose fall removed an error. If the error is back with its fallback, that falls too.
        self._culprits: dict[Place, tuple[str, int]] = {}
        #: The files with errors that a proposal was suspected of.
        self._scenes: dict[str, set[Path]] = defaultdict(set)
        #: Errors that an exact check has shown. The others may come from the order of the files.
        self._certain: set[Place] = set()
        self._dismissed: set[Place] = set()
        self.rounds = 0

    def applied(self) -> dict[str, Proposal[Any]]:
        return self._ledger.applied({key for inquiry in self._open.values() for key in inquiry.suspended})

    def advance(self, faults: Sequence[Fault], applied: Applied, exact: bool) -> set[Path]:
        """Take in the errors that `applied` gave. Returns the files to check next; none when the search is over."""
        self.rounds += 1
        present = {place_of(fault): fault for fault in faults}
        if exact:
            self._certain.update(present)
            self._dismissed.difference_update(present)
        levels = {key: self._ledger.level(key) for key in applied}
        for place, fault in present.items():
            if place not in self._open and place not in self._dismissed:
                self._begin(place, fault, applied, levels)
        stuck: list[Inquiry] = []
        for place, inquiry in list(self._open.items()):
            if place in present:
                inquiry.witness = Witness(present[place], {k: levels[k] for k in inquiry.suspects if k in levels})
            if place in present and not inquiry.on_trial:
                stuck.append(inquiry)
            elif self.rounds >= _PATIENCE:
                inquiry.give_up(place in present)
                self._close(place, present)
            elif inquiry.narrow(place in present):
                self._close(place, present)
        self._suspend_more(stuck, {key: p for key, p in applied.items() if self._ledger.level(key) == levels[key]})
        if self.rounds < _PATIENCE:
            self._retry()
        restored = [key for key, proposal in self.applied().items() if applied.get(key) is not proposal]
        return {place[0] for place in self._open}.union(*(self._scenes.get(key, ()) for key in restored))

    def _begin(self, place: Place, fault: Fault, applied: Applied, levels: Mapping[str, int]) -> None:
        suspects = [
            key for key in dict.fromkeys(self._codemod.suspects(self._project, fault, applied)) if key in applied
        ]
        for key in suspects:
            self._scenes[key].add(fault.path)
        key, level = self._culprits.pop(place, ("", 0))
        if key in applied and levels[key] == level + 1:
            self._convict(key, levels[key], [Witness(fault, {other: levels[other] for other in suspects})])
        else:
            self._open[place] = Inquiry(fault, suspects, list(suspects))

    def _close(self, place: Place, present: Collection[Place]) -> None:
        inquiry = self._open.pop(place)
        for key in inquiry.proven:
            assert inquiry.witness is not None
            riders = [rider for rider in inquiry.riders if key in rider.levels and place_of(rider.fault) not in present]
            self._convict(key, self._ledger.level(key), [inquiry.witness, *riders])

    def _convict(self, key: str, level: int, witnesses: list[Witness]) -> None:
        if self._ledger.level(key) == level:
            self._ledger.reject(key, witnesses[0].fault)
        self._witnesses.setdefault((key, level), []).extend(witnesses)
        for witness in witnesses:
            self._culprits[place_of(witness.fault)] = key, level
            self._scenes[key].add(witness.fault.path)

    def _retry(self) -> None:
        """Give another chance to a proposal if, in each error against it, another suspect has fallen since."""
        busy = {key for inquiry in self._open.values() for key in inquiry.involved}
        retried: set[str] = set()
        for (key, level), witnesses in list(self._witnesses.items()):
            if key in busy or key in retried or self._retries[key] >= _MOST_RETRIES:
                continue
            if all(self._is_outdated(witness, key) for witness in witnesses):
                retried.add(key)
                self._retries[key] += 1
                for later in range(level, self._ledger.level(key)):
                    self._witnesses.pop((key, later), None)
                self._ledger.reinstate(key, level)

    def _is_outdated(self, witness: Witness, key: str) -> bool:
        return any(other != key and self._ledger.level(other) > level for other, level in witness.levels.items())

    def _suspend_more(self, stuck: list[Inquiry], applied: Applied) -> None:
        """A proposal is suspended by one inquiry at a time, so that restoring it really restores it."""
        taken = {key for inquiry in self._open.values() for key in inquiry.involved}
        fresh = [inquiry for inquiry in stuck if not inquiry.steps]
        served = self._cover(fresh, applied, taken)
        waiting: list[Inquiry] = []
        for inquiry in stuck:
            if inquiry not in served and not self._extend(inquiry, applied, taken):
                waiting.append(inquiry)
        # A wide suspension hides errors from other inquiries, so it waits for those that it could mislead.
        active = {inquiry.fault.path for inquiry in set(self._open.values()).difference(waiting)}
        for inquiry in waiting:
            if inquiry.fault.path not in active and inquiry.circles < _OWN_FILE:
                self._widen(inquiry, applied)
                if self._extend(inquiry, applied, taken):
                    active.add(inquiry.fault.path)
        for inquiry in waiting:
            if inquiry.fault.path in active:
                continue
            if place_of(inquiry.fault) not in self._certain:
                self._dismissed.add(place_of(inquiry.fault))
                del self._open[place_of(inquiry.fault)]
            elif not active:
                self._go_wide(inquiry, applied, taken)
                active.add(inquiry.fault.path)

    def _go_wide(self, inquiry: Inquiry, applied: Applied, taken: set[str]) -> None:
        while inquiry.circles < _EVERYTHING:
            self._widen(inquiry, applied)
            if self._extend(inquiry, applied, taken):
                return
        if not self._extend(inquiry, applied, taken) and not applied:
            fault = inquiry.fault
            raise AnnotbotError(f"pyright reports other errors for the same text in {fault.path}; was it edited?")

    def _cover(self, fresh: list[Inquiry], applied: Applied, taken: set[str]) -> set[Inquiry]:
        """The first suspensions, by greedy set cover: one return that explains twenty errors goes before their own."""
        shares: dict[str, dict[Inquiry, float]] = defaultdict(dict)
        for inquiry in fresh:
            free = [key for key in inquiry.candidates if key in applied and key not in taken]
            for key, chance in zip(free, _CHANCES, strict=False):
                shares[key][inquiry] = chance
        served: set[Inquiry] = set()

        def rank(key: str) -> tuple[float, str]:
            gain = sum(chance for inquiry, chance in shares[key].items() if inquiry not in served)
            return -gain / (1 + applied[key].confidence), key

        heap = sorted(map(rank, shares))
        while heap:
            entry = heapq.heappop(heap)
            key = entry[1]
            if entry != rank(key):
                heapq.heappush(heap, rank(key))
            elif waiting := [inquiry for inquiry in shares[key] if inquiry not in served]:
                leader = max(waiting, key=shares[key].__getitem__)
                leader.suspend([key])
                leader.riders = [other.witness for other in waiting if other is not leader and other.witness]
                served.update(waiting)
                taken.add(key)
        return served

    def _extend(self, inquiry: Inquiry, applied: Applied, taken: set[str]) -> bool:
        free = [key for key in inquiry.candidates if key in applied and key not in taken]
        keys = free if inquiry.circles > _OWN_FILE else free[: 2 ** max(inquiry.steps - 1, 0)]
        if keys:
            inquiry.suspend(keys)
            taken.update(keys)
            for key in keys if inquiry.circles <= _OWN_FILE else ():
                self._scenes[key].add(inquiry.fault.path)
        return bool(keys)

    def _widen(self, inquiry: Inquiry, applied: Applied) -> None:
        inquiry.circles += 1
        path = inquiry.fault.path
        text = text_of(self._project, path)
        if inquiry.circles == _OWN_FILE:
            line = line_at(text, inquiry.fault.start)
            circle = sorted((p for p in applied.values() if p.path == path), key=lambda p: abs(p.line - line))
        elif inquiry.circles == _NAMED:
            words = set(_WORD.findall(text))
            circle = [p for p in applied.values() if words.issuperset(_WORD.findall(p.subject.partition("(")[0])[-1:])]
        else:
            circle = list(applied.values())
        inquiry.candidates = list(dict.fromkeys([*inquiry.candidates, *(proposal.key for proposal in circle)]))
