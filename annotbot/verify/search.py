"""Finds few proposals to hold so that no error is left. Every error has its own inquiry, and all share each round."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from typing import Any

from annotbot.codemods.project.index import Project
from annotbot.codemods.proposal import AnyCodemod, Fault, Proposal
from annotbot.verify.circles import EVERYTHING, OWN_FILE, circle
from annotbot.verify.comparison import Place, place_of
from annotbot.verify.cover import cover
from annotbot.verify.inquiry import Inquiry, Witness
from annotbot.verify.ledger import Ledger
from annotbot.verify.record import Record

Applied = Mapping[str, Proposal[Any]]

#: Up to this many proposals, a search is short whatever their errors are.
_HANDFUL = 16
#: Suspects beyond these first few are taken to have no bearing on an error, unless they turn out to.
_CLOSE = 4
#: From this round on only wide suspensions are narrowed down, and nothing else is restored, so the search must end.
_PATIENCE = 150
#: A search that has met this many errors has costly rounds. It gives no second chances, and fallbacks only early on.
_MANY_ERRORS = 3000
_EARLY_ROUNDS = 4
#: A costly search holds all that an inquiry has suspended after this many rounds. Such an error has many causes.
_LONGEST_INQUIRY = 10
#: An error that is back after so many late convictions comes and goes by itself, and would convict the innocent.
_MOST_RELAPSES = 3
#: In the error's file, so many of the nearest go first.
_NEAREST = 8


class Search:
    def __init__(self, project: Project, codemod: AnyCodemod, ledger: Ledger) -> None:
        self._project = project
        self._codemod = codemod
        self._ledger = ledger
        self._record = Record(ledger)
        self._open: dict[Place, Inquiry] = {}
        #: Errors whose inquiries wait for a wide one to end.
        self._postponed: dict[Place, Fault] = {}
        self._relapses: Counter[Place] = Counter()
        #: Errors that an exact check has shown. The others may come from the order of the files.
        self._certain: set[Place] = set()
        self._dismissed: dict[Place, Fault] = {}
        self._before_wide: Applied | None = None
        #: Errors of which rounds cannot tell the cause, such as those that they show with nothing applied.
        self.unsteady: set[Place] = set()
        self.rounds = 0
        self._errors_met = 0
        #: An exact check has shown an error again, so the rounds in between did not see it as it is.
        self.misled = False
        #: Every error went with its first suspension, so another search would hold the same.
        self.was_plain = True

    @property
    def is_costly(self) -> bool:
        return self._errors_met > _MANY_ERRORS

    @property
    def is_wide(self) -> bool:
        """Whether proposals are suspended wholesale, so that their comings and goings are not worth following."""
        return any(inquiry.circles > OWN_FILE for inquiry in self._open.values())

    @property
    def doubtful(self) -> list[Fault]:
        """Errors that outlasted their suspects, and were put down to an emptied body or to the order of the files."""
        return [fault for place, fault in self._dismissed.items() if place not in self._certain]

    @property
    def is_ebbing(self) -> bool:
        """So few errors are left that their rounds should be shared with those that are yet to be found.

        A file that is suspended whole would count as many changes, going and coming back.
        """
        return len(self._open) <= _HANDFUL and not any(inquiry.circles for inquiry in self._open.values())

    def confirm(self, faults: Sequence[Fault]) -> None:
        """These are errors of the real text, so they are pursued to the end."""
        for place in map(place_of, faults):
            self._certain.add(place)
            self._dismissed.pop(place, None)

    def applied(self) -> dict[str, Proposal[Any]]:
        return self._ledger.applied({key for inquiry in self._open.values() for key in inquiry.suspended})

    def bearing_on(self, faults: Sequence[Fault]) -> list[Proposal[Any]]:
        keys = set[str]().union(*(self._record.related.get(place_of(fault), ()) for fault in faults))
        return [self._ledger.proposals[key] for key in keys]

    def advance(self, faults: Sequence[Fault], applied: Applied, exact: bool) -> list[Fault]:
        """Take in the errors that `applied` gave. Returns those to look for next; none when the search is over."""
        self.rounds += 1
        present = {place_of(fault): fault for fault in faults}
        self._errors_met += len(present)
        self.was_plain &= self.rounds == 1 or not present
        if exact:
            self.misled |= not self._certain.isdisjoint(present)
            self.confirm(faults)
        levels = {key: self._ledger.level(key) for key in applied}
        before = levels | {key: self._ledger.level(key) for inquiry in self._open.values() for key in inquiry.suspended}
        wide = [inquiry for inquiry in self._open.values() if inquiry.circles]
        self._postponed = self._postponed if wide else {}
        for place, fault in present.items():
            if place in self._open or place in self._dismissed or place in self.unsteady:
                continue
            if self._relapses[place] >= _MOST_RELAPSES and not exact:
                self.leave(fault)
            elif any(self._hides(inquiry, fault) for inquiry in wide):
                self._postponed[place] = fault
            else:
                self._begin(place, fault, applied, levels)
        stuck: list[Inquiry] = []
        for place, inquiry in list(self._open.items()):
            inquiry.age += bool(inquiry.involved)
            is_overdue = self.rounds >= _PATIENCE or (self.is_costly and inquiry.age > _LONGEST_INQUIRY)
            if place in present:
                inquiry.witness = self._record.witness(present[place], levels)
            if place in present and not inquiry.on_trial:
                inquiry.outlast(key for key in inquiry.suspects if key not in applied)
                stuck.append(inquiry)
            elif is_overdue and not inquiry.circles:
                inquiry.give_up(place in present)
                self._close(place, present)
            elif inquiry.narrow(place in present):
                self._close(place, present)
        stuck = [inquiry for inquiry in stuck if self._is_worth_pursuing(inquiry, present, applied)]
        self._suspend_more(stuck, {key: p for key, p in applied.items() if self._ledger.level(key) == levels[key]})
        self._record.probation = {key for key, level in before.items() if self._ledger.standing(key) == level + 1}
        if self.rounds < _PATIENCE and not self.is_costly and self._record.retry(self._open):
            self.was_plain = False
        scenes = self._record.scenes(self._restored(applied))
        return [*(inquiry.fault for inquiry in self._open.values()), *self._postponed.values(), *scenes]

    def _restored(self, applied: Applied) -> list[str]:
        """What a wide inquiry takes and gives back is as it was, so it counts only when that has ended."""
        before = self._before_wide or applied
        self._before_wide = before if self.is_wide else None
        return [] if self.is_wide else [key for key, form in self.applied().items() if before.get(key) is not form]

    def leave(self, fault: Fault) -> None:
        """To the last pass."""
        self.unsteady.add(place_of(fault))
        self._open.pop(place_of(fault), None)
        self.was_plain = False

    def _begin(self, place: Place, fault: Fault, applied: Applied, levels: Mapping[str, int]) -> None:
        suspects = self._suspects(fault, applied)
        if place not in self._record.related and len(applied) < len(self._ledger.proposals):
            self._record.relate(fault, self._suspects(fault, self._ledger.proposals)[:_CLOSE])
        self._record.relate(fault, suspects[:_CLOSE])
        returned = [key for key in self._record.related[place] & self._record.probation if key in applied]
        if len(returned) == 1:
            # The error was not there without it, so there is nothing to find out.
            self._convict(returned[0], levels[returned[0]], [self._record.witness(fault, levels)])
        else:
            self._open[place] = Inquiry(fault, suspects, list(suspects))

    def _is_worth_pursuing(self, inquiry: Inquiry, present: Mapping[Place, Fault], applied: Applied) -> bool:
        """An error that outlasts its suspects is examined again, since they may have stood in front of its cause."""
        place = place_of(inquiry.fault)
        if inquiry.circles or not applied.keys().isdisjoint(inquiry.candidates):
            return True
        further = self._suspects(present[place], applied)
        inquiry.candidates += further
        if further or not self.is_costly or place in self._certain:
            return True
        self._dismiss(place)  # It may come from an emptied body. If not, the last pass shows it again.
        return False

    def _suspects(self, fault: Fault, applied: Applied) -> list[str]:
        return [key for key in dict.fromkeys(self._codemod.suspects(self._project, fault, applied)) if key in applied]

    def _close(self, place: Place, present: Collection[Place]) -> None:
        inquiry = self._open.pop(place)
        self._relapses[place] += self.is_costly and self.rounds > _EARLY_ROUNDS and bool(inquiry.proven)
        for key in inquiry.proven:
            assert inquiry.witness is not None
            riders = [rider for rider in inquiry.riders if key in rider.levels and place_of(rider.fault) not in present]
            self._convict(key, self._ledger.level(key), [inquiry.witness, *riders])

    def _convict(self, key: str, level: int, witnesses: list[Witness]) -> None:
        if self._ledger.level(key) == level:
            self._ledger.reject(key, witnesses[0].fault)
        if self.is_costly and self.rounds > _EARLY_ROUNDS:
            self._ledger.reject_all_forms(key, witnesses[0].fault)
        self._record.testify(key, level, witnesses)

    def _suspend_more(self, stuck: list[Inquiry], applied: Applied) -> None:
        """A proposal is suspended by one inquiry at a time, so that restoring it really restores it."""
        taken = {key for inquiry in self._open.values() for key in inquiry.involved}
        fresh = {i: [key for key in i.untried if key in applied and key not in taken] for i in stuck if not i.steps}
        served: set[Inquiry] = set()
        for key, (leader, *riders) in cover(fresh, lambda key: 1 + applied[key].confidence):
            leader.suspend([key])
            leader.riders = [rider.witness for rider in riders if rider.witness]
            served.update((leader, *riders))
            taken.add(key)
        if self.rounds == 1 and len(applied) > _HANDFUL and 2 * len(taken) > len(applied):
            self._hold_all_suspects()
            return
        waiting: list[Inquiry] = []
        for inquiry in stuck:
            if inquiry not in served and not self._extend(inquiry, applied, taken):
                waiting.append(inquiry)
        # A wide suspension hides errors from other inquiries, so it waits for those that it could mislead.
        active = {inquiry.fault.path for inquiry in set(self._open.values()).difference(waiting)}
        for inquiry in waiting:
            if inquiry.fault.path not in active and inquiry.circles < OWN_FILE:
                self._widen(inquiry, applied)
                if self._extend(inquiry, applied, taken):
                    active.add(inquiry.fault.path)
                    self._postpone([other for other in waiting if self._hides(inquiry, other.fault)])
        for inquiry in waiting:
            place = place_of(inquiry.fault)
            if inquiry.fault.path in active or place not in self._open:
                continue
            if place not in self._certain:
                self._dismiss(place)
            elif not active:
                self._go_wide(inquiry, applied, taken)
                self._postpone([other for other in waiting if other is not inquiry])

    def _dismiss(self, place: Place) -> None:
        self._dismissed[place] = self._open.pop(place).fault

    def _hides(self, inquiry: Inquiry, fault: Fault) -> bool:
        near = inquiry.circles == OWN_FILE and fault.path == inquiry.fault.path
        return fault is not inquiry.fault and (near or inquiry.circles > OWN_FILE)

    def _postpone(self, inquiries: list[Inquiry]) -> None:
        for inquiry in inquiries:
            if self._open.pop(place_of(inquiry.fault), None):
                self._postponed[place_of(inquiry.fault)] = inquiry.fault

    def _hold_all_suspects(self) -> None:
        """Most of many proposals fail: they are what an earlier run held, and that run has done the searching.

        Another search would go another way and free a few, and so would the next. Holding them keeps runs stable.
        """
        ranked = [(rank, key, i.fault) for i in self._open.values() for rank, key in enumerate(i.suspects)]
        for _, key, fault in sorted(ranked, key=lambda entry: entry[0]):
            self._ledger.reject_all_forms(key, fault)
        self._open.clear()

    def _go_wide(self, inquiry: Inquiry, applied: Applied, taken: set[str]) -> None:
        while inquiry.circles < EVERYTHING:
            self._widen(inquiry, applied)
            if self._extend(inquiry, applied, taken):
                return
        if not self._extend(inquiry, applied, taken) and not applied:
            self.leave(inquiry.fault)

    def _extend(self, inquiry: Inquiry, applied: Applied, taken: set[str]) -> bool:
        free = [key for key in inquiry.candidates if key in applied and key not in taken]
        keys = free if inquiry.circles else free[: 2 ** max(inquiry.steps - 1, 0)]
        if inquiry.circles == OWN_FILE and set(inquiry.involved) <= set(inquiry.suspects):
            keys = free[:_NEAREST]
        if keys:
            inquiry.suspend(keys)
            taken.update(keys)
            self._record.watch(inquiry.fault, keys if inquiry.circles <= OWN_FILE else ())
        return bool(keys)

    def _widen(self, inquiry: Inquiry, applied: Applied) -> None:
        inquiry.circles += 1
        around = circle(self._project, inquiry.fault, inquiry.circles, applied.values())
        inquiry.candidates = list(dict.fromkeys([*inquiry.candidates, *around]))
