"""Evidence from what the project does elsewhere with the same name, phrase or use."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from annotbot.codemods.evidence.clue import Clue
from annotbot.codemods.evidence.traits import Trait
from annotbot.codemods.types.model import ANY, Type

_SHOWN = 3
_LEAST_SHARE = 0.1


class Testimony(NamedTuple):
    trait: Trait
    type: Type
    path: Path
    line: int
    #: False where the type is what the name alone suggests. That is no second witness.
    independent: bool = True


class Habits:
    def __init__(self) -> None:
        self._given: dict[object, list[Testimony]] = {}
        self._votes: dict[Trait, dict[Type, list[Testimony]]] = defaultdict(lambda: defaultdict(list))
        self._clues: dict[Trait, list[Clue]] = {}
        self._touched: set[Trait] = set()

    def testify(self, witness: object, testimonies: Iterable[Testimony]) -> None:
        """Replaces what the witness said before."""
        before, after = set(self._given.get(witness, ())), list(dict.fromkeys(testimonies))
        self._given[witness] = after
        for testimony in before.difference(after):
            self._votes[testimony.trait][testimony.type].remove(testimony)
            self._touched.add(testimony.trait)
        for testimony in after:
            if testimony not in before:
                self._votes[testimony.trait][testimony.type].append(testimony)
                self._touched.add(testimony.trait)

    def settle(self) -> list[Trait]:
        """Takes in the new testimonies. Returns the traits that were asked about and now have other clues."""
        changed: list[Trait] = []
        for trait in self._touched & self._clues.keys():
            clues = self._summary(trait)
            if [(c.type, c.weight) for c in clues] != [(c.type, c.weight) for c in self._clues[trait]]:
                self._clues[trait] = clues
                changed.append(trait)
        self._touched.clear()
        return changed

    def clues(self, trait: Trait) -> list[Clue]:
        found = self._clues.get(trait)
        if found is None:
            found = self._clues[trait] = self._summary(trait)
        return found

    def _summary(self, trait: Trait) -> list[Clue]:
        """Shares and counts are rounded, so that one more vote seldom reopens every slot with the trait."""
        votes = self._votes.get(trait)
        total = sum(map(len, votes.values())) if votes else 0
        if not votes or not total:
            return []
        witnesses = sum(vote.independent for group in votes.values() for vote in group)
        strength = 2 ** min(int(math.log2(witnesses)), 5) if witnesses else 0.5
        found: list[Clue] = []
        for type_, group in sorted(votes.items(), key=lambda pair: (-len(pair[1]), pair[0]))[:_SHOWN]:
            if type_ != ANY and len(group) >= total * _LEAST_SHARE:
                found.append(
                    Clue(trait.source, type_, group[0].path, group[0].line, strength * round(len(group) / total, 1))
                )
        rest = strength - sum(clue.weight for clue in found)
        return [*found, Clue(trait.source, ANY, weight=rest)] if rest > 0.05 * strength else found
