"""Evidence from what a name, a use or a docstring word means in other people's typed code."""

from __future__ import annotations

from functools import cache
from importlib.resources import files

import msgspec

from annotbot.codemods.evidence.clue import Clue, Source
from annotbot.codemods.evidence.traits import Trait
from annotbot.codemods.types.model import ANY, Type


class PriorTable(msgspec.Struct, frozen=True):
    types: list[Type]
    #: By source and key: how many packages have the trait, then pairs of an index in `types` and its percentage.
    rows: dict[Source, dict[str, list[int]]]


@cache
def shipped_priors() -> PriorTable:
    return msgspec.json.decode(
        files("annotbot.codemods.evidence").joinpath("priors.json").read_bytes(), type=PriorTable
    )


class Priors:
    def __init__(self, table: PriorTable, libraries: frozenset[str]) -> None:
        """A library's types count only in a project that imports the library."""
        self._rows = table.rows
        self._types = [type_ if _modules(type_) <= libraries | _ALWAYS else ANY for type_ in table.types]
        self._clues: dict[Trait, list[Clue]] = {}

    def clues(self, trait: Trait) -> list[Clue]:
        found = self._clues.get(trait)
        if found is None:
            packages, *row = self._rows.get(trait.source, {}).get(trait.key, [0])
            shares = [(self._types[index], share / 100) for index, share in zip(row[::2], row[1::2], strict=True)]
            shares.append((ANY, 1 - sum(share for _, share in shares)))
            # Among several uses, the ones that point to a single type count the most.
            strength = min(packages, 8) * (0.1 + shares[0][1] ** 2 if trait.source is Source.USE_PRIOR and row else 1)
            found = [
                Clue(trait.source, type_, weight=strength * share) for type_, share in shares if strength * share > 0
            ]
            self._clues[trait] = found
        return found


_ALWAYS = frozenset({"", "builtins", "typing", "types"})


def _modules(type_: Type) -> set[str]:
    return {type_.module.partition(".")[0]}.union(*map(_modules, type_.args))
