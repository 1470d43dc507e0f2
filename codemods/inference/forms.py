"""Types in the form in which evidence is compared: tidied, without None, and numbered."""

from __future__ import annotations

from dataclasses import dataclass
from enum import IntFlag

from annotbot.codemods.project.branches import last_name
from annotbot.codemods.project.index import Project
from annotbot.codemods.types.aliases import Aliases
from annotbot.codemods.types.model import (
    ANY,
    CALLABLE,
    DICT,
    FLOAT,
    GENERATOR,
    INT,
    ITERABLE,
    ITERATOR,
    LIST,
    MAPPING,
    NEVER,
    NONE,
    SEQUENCE,
    TUPLE,
    Type,
    members,
    without,
)
from annotbot.codemods.types.reading import TypeReader
from annotbot.codemods.types.relations import Relations, widened
from annotbot.codemods.types.tidy import Tidy

FAMILIES = {
    **dict.fromkeys([LIST, TUPLE, ITERABLE, "typing:Collection", "typing:MutableSequence"], SEQUENCE),
    **dict.fromkeys([DICT, "typing:MutableMapping", "collections:OrderedDict", "collections:defaultdict"], MAPPING),
    GENERATOR: ITERATOR,
}


class Relation(IntFlag):
    SAME = 1
    #: The same but for the choice of container, type arguments and literal values.
    ALIKE = 2
    WIDER = 4
    NARROWER = 8


@dataclass(frozen=True, eq=False)
class Form:
    number: int
    #: What would be written. `NONE` only where there is nothing else.
    type: Type
    #: With aliases expanded.
    meaning: Type
    outline: frozenset[str]
    #: The names of its members, and of their bases; None where a member is matched by structure.
    heads: frozenset[str] | None
    bases: frozenset[str]
    #: An alias that has None among its members.
    implies_none: bool


class Forms:
    """Use it through `project.view`."""

    def __init__(self, project: Project) -> None:
        self._reader = project.view(TypeReader)
        self._relations = project.view(Relations)
        self._tidy = project.view(Tidy)
        self._aliases = project.view(Aliases)
        self._seen: dict[Type, tuple[Form, bool]] = {}
        self._forms: dict[Type, Form] = {}
        self.all: list[Form] = []
        self.unknown = self._form(ANY)

    def of(self, type_: Type) -> tuple[Form, bool]:
        """The form of its known part, and whether None is a member."""
        found = self._seen.get(type_)
        if found is None:
            folded = self._aliases.fold(type_)
            core = without(self._tidy(without(folded, NONE, ANY)), ANY) if type_ != NONE else NONE
            form = self._form(ANY if core == NEVER else core)
            found = self._seen[type_] = form, NONE in members(folded) or form.implies_none
        return found

    def _form(self, type_: Type) -> Form:
        if type_ not in self._forms:
            expanded = self._reader.expand(type_)
            meaning = without(expanded, NONE) if type_ != NONE else NONE
            parts = members(widened(meaning))
            outline = {FAMILIES.get(part.name, part.name) for part in parts}
            bases = {name for part in parts for name in self._relations.ancestors(part)}
            self._forms[type_] = Form(
                len(self.all),
                type_,
                meaning,
                frozenset(outline - {INT.name} if FLOAT.name in outline else outline),
                None if any(map(self._is_structural, parts)) else frozenset(part.name for part in parts),
                frozenset(bases | {FLOAT.name} if INT.name in bases else bases),
                meaning != expanded,
            )
            self.all.append(self._forms[type_])
        return self._forms[type_]

    def _is_structural(self, type_: Type) -> bool:
        cls = self._reader.class_of(type_)
        protocol = (
            cls is not None and type_.module != "typing" and any(last_name(b) == "Protocol" for b in cls.node.bases)
        )
        return protocol or type_.name in (CALLABLE, "builtins:object")

    def accepts(self, target: Form, value: Form) -> bool:
        if target.heads is not None and target.heads.isdisjoint(value.bases):
            return False
        return self._relations.accepts(target.meaning, value.meaning)

    def relation(self, candidate: Form, seen: Form) -> int:
        if seen is self.unknown or candidate is self.unknown:
            return 0
        if candidate.meaning == seen.meaning:
            return Relation.SAME.value
        return (
            Relation.ALIKE.value * (candidate.outline == seen.outline)
            + Relation.WIDER.value * self.accepts(candidate, seen)
            + Relation.NARROWER.value * self.accepts(seen, candidate)
        )
