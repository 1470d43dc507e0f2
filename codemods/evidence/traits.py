"""What slots can have in common. Habits and priors are tables from a trait to the types seen with it."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

from annotbot.codemods.evidence.clue import Source
from annotbot.codemods.project.symbols import Module
from annotbot.codemods.project.words import last_word, noun, words
from annotbot.codemods.slots import Kind, Slot


class Trait(NamedTuple):
    source: Source
    key: str


def _name(slot: Slot) -> tuple[str, str]:
    """A mark that keeps returns and starred parameters apart from the rest, and the slot's name."""
    if slot.kind is Kind.RETURN:
        name = slot.function.name
        return "()", name if name.endswith("__") else name.strip("_")
    return "*" if slot.is_starred else "", slot.name.strip("_")


def name_traits(module: Module, name: str, mark: str = "") -> list[Trait]:
    return [
        Trait(Source.MODULE_HABIT, f"{module.name} {name}{mark}"),
        Trait(Source.PACKAGE_HABIT, f"{module.name.rpartition('.')[0]} {name}{mark}"),
        Trait(Source.PROJECT_HABIT, f"{name}{mark}"),
        Trait(Source.NOUN_HABIT, noun(name) + mark.strip("()")),
        Trait(Source.WORD_HABIT, last_word(name) + mark),
    ]


def habit_traits(slot: Slot, phrase: list[str], stated: str, uses: Iterable[str]) -> list[Trait]:
    """Traits that annotated slots testify about, and open slots ask about."""
    mark, name = _name(slot)
    function = slot.function
    found = name_traits(function.module, name, mark)
    if slot.kind is Kind.PARAMETER:
        found.append(Trait(Source.TWIN, f"{function.name.strip('_')} {name}"))
    elif function.owner is not None:
        found.append(Trait(Source.TWIN, f"{last_word(function.owner.name)} {name}()"))
    if stated:
        found.append(Trait(Source.PHRASE_HABIT, f"{''.join(stated.lower().split())} {mark or last_word(name)}"))
    if len(phrase) > 1:
        found.append(Trait(Source.PHRASE_HABIT, " ".join(phrase[:4]) + mark))
    return found + [Trait(Source.USE_HABIT, use) for use in uses]


def documented_traits(slot: Slot) -> list[Trait]:
    mark, name = _name(slot)
    package = slot.function.module.name.rpartition(".")[0]
    return [Trait(Source.DOCUMENTED_NEARBY, f"{package} {name}{mark}"), Trait(Source.DOCUMENTED_ELSEWHERE, name + mark)]


def variable_traits(module: Module, name: str) -> list[Trait]:
    return [Trait(Source.VARIABLE_NEARBY, f"{module.name} {noun(name)}"), Trait(Source.VARIABLE_ELSEWHERE, noun(name))]


def guessing_traits(module: Module, name: str) -> list[Trait]:
    """What the project has to say about a name that is no slot's, such as a container's element."""
    return [*name_traits(module, name)[2:3], variable_traits(module, name)[1]]


def prior_traits(slot: Slot, phrase: list[str], uses: Iterable[str]) -> list[Trait]:
    mark, name = _name(slot)
    found = [Trait(Source.NAME_PRIOR, name.lower() + mark), Trait(Source.LAST_WORD_PRIOR, last_word(name) + mark)]
    if len(words(name)) > 1:
        found.append(Trait(Source.FIRST_WORD_PRIOR, words(name)[0] + mark))
    found += [Trait(Source.PHRASE_PRIOR, word + mark) for word in phrase[:2]]
    return found + [Trait(Source.USE_PRIOR, use) for use in uses]
