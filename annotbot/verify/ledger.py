"""Which form of each proposal stands, and why the others fell."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any

from annotbot.codemods.proposal import Fault, Proposal


@dataclass(frozen=True)
class Refusal:
    proposal: Proposal[Any]
    #: The error that it brings, or another reason.
    cause: Fault | str


class Ledger:
    """A proposal's level is the number of its forms, itself and then each fallback, that have been rejected."""

    def __init__(self, proposals: Sequence[Proposal[Any]]) -> None:
        self.proposals = {proposal.key: proposal for proposal in proposals}
        self._forms = {proposal.key: (proposal, *proposal.fallbacks) for proposal in proposals}
        self._causes: dict[str, list[Fault | str]] = defaultdict(list)
        self._tied = any(form.requires for forms in self._forms.values() for form in forms)

    def level(self, key: str) -> int:
        return len(self._causes.get(key, ()))

    def standing(self, key: str) -> int | None:
        """Its level, unless no form is left."""
        return level if (level := self.level(key)) < len(self._forms[key]) else None

    def reject(self, key: str, cause: Fault | str) -> None:
        if self.standing(key) is not None:
            self._causes[key].append(cause)

    def reject_all_forms(self, key: str, cause: Fault) -> None:
        while self.standing(key) is not None:
            self.reject(key, cause)

    def refuse(self, proposal: Proposal[Any], reason: str) -> None:
        self.reject(proposal.key, reason)

    def reinstate(self, key: str, level: int) -> None:
        del self._causes[key][level:]

    def applied(self, suspended: Collection[str] = ()) -> dict[str, Proposal[Any]]:
        """The form that stands, of each proposal that has all it requires."""
        applied = {
            key: forms[level]
            for key, forms in self._forms.items()
            if (level := self.level(key)) < len(forms) and key not in suspended
        }
        if self._tied:
            dependents: dict[str, list[str]] = defaultdict(list)
            for key, proposal in applied.items():
                for required in proposal.requires:
                    dependents[required].append(key)
            gone = [key for key in dependents if key not in applied]
            for key in gone:
                gone += [other for other in dependents.get(key, ()) if applied.pop(other, None)]
        return applied

    def refusals(self) -> list[Refusal]:
        """Each proposal of which no form stands. One that only lacks another has the cause of that one."""
        applied = self.applied()
        return [
            Refusal(forms[0], self._cause(key, applied)) for key, forms in self._forms.items() if key not in applied
        ]

    def _cause(self, key: str, applied: Collection[str]) -> Fault | str:
        chain, seen = [key], {key}
        for current in chain:
            if current not in self._forms:
                return f"it needs an edit that was not proposed: {current}"
            if self.level(current) == len(self._forms[current]):
                return self._causes[current][0]
            missing = sorted(self._forms[current][self.level(current)].requires - seen)
            seen.update(missing)
            chain += [required for required in missing if required not in applied]
        return "it needs an edit that is held"
