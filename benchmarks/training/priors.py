"""Counts which types go with which names, uses and docstring words."""

from __future__ import annotations

import math
from collections import Counter, defaultdict
from collections.abc import Iterable

from annotbot.codemods.evidence.clue import Source
from annotbot.codemods.evidence.docstrings import Docstrings
from annotbot.codemods.evidence.priors import PriorTable
from annotbot.codemods.evidence.traits import Trait, prior_traits
from annotbot.codemods.evidence.uses import described, slot_uses
from annotbot.codemods.inference.forms import Forms
from annotbot.codemods.project.symbols import Origin
from annotbot.codemods.slots import signature_slots
from annotbot.codemods.types.model import ANY, Type, walk
from annotbot.codemods.types.reading import TypeReader
from benchmarks.training.packages import modules_of, project_of

Counts = dict[Trait, Counter[Type]]

#: A trait or a type that fewer packages share is their own habit, not a general one.
LEAST_PACKAGES = 2
LEAST_PERCENT = 8


def count(name: str) -> Counts:
    """The package's own classes count as `ANY`, so a name that usually means one gets a weak prior."""
    project = project_of(name, "truth")
    reader, forms, docstrings = project.view(TypeReader), project.view(Forms), project.view(Docstrings)
    counts: Counts = defaultdict(Counter)
    for module in modules_of(project):
        for function in module.functions:
            for slot in signature_slots(function) if "overload" not in function.decorators else ():
                if slot.annotation is not None:
                    type_ = forms.of(reader.expand(reader.read(function.scope, slot.annotation)))[0].meaning
                    own = any((s := reader.symbol(part)) and s.module.origin is Origin.PROJECT for part in walk(type_))
                    for trait in prior_traits(slot, docstrings.phrase(slot), described(slot, slot_uses(slot))):
                        counts[trait][ANY if own else type_] += 1
    return counts


def table(packages: Iterable[Counts]) -> PriorTable:
    """Each package's vote grows only with the logarithm of how often it has the trait."""
    votes: dict[Trait, dict[Type, float]] = defaultdict(lambda: defaultdict(float))
    spread: Counter[Trait | Type] = Counter()
    for counts in packages:
        spread.update({type_ for types in counts.values() for type_ in types})
        for trait, types in counts.items():
            spread[trait] += 1
            for type_, number in types.items():
                votes[trait][type_] += number / types.total() * (1 + math.log(types.total()) / 2)
    numbers: dict[Type, int] = {}
    rows: dict[Source, dict[str, list[int]]] = defaultdict(dict)
    for trait in sorted(trait for trait in votes if spread[trait] >= LEAST_PACKAGES):
        row = rows[trait.source][trait.key] = [spread[trait]]
        total = sum(votes[trait].values())
        for type_, vote in sorted(votes[trait].items(), key=lambda pair: (-pair[1], pair[0]))[:3]:
            if (
                type_ != ANY
                and spread[type_] >= LEAST_PACKAGES
                and (percent := int(100 * vote / total)) >= LEAST_PERCENT
            ):
                row += [numbers.setdefault(type_, len(numbers)), percent]
    return PriorTable(list(numbers), dict(rows))
