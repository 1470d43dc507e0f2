"""The project's own type aliases, found by what they stand for."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass

from annotbot.codemods.project.catalogue import Catalogue
from annotbot.codemods.project.index import Project
from annotbot.codemods.project.symbols import Variable
from annotbot.codemods.types.model import ANY, NONE, UNION, Type, members, union, without
from annotbot.codemods.types.reading import TypeReader


@dataclass(frozen=True, eq=False)
class Alias:
    symbol: Variable
    type: Type
    #: Expanded, without None.
    meaning: Type


class Aliases:
    """Use it through `project.view`. Generic aliases are left out."""

    def __init__(self, project: Project) -> None:
        reader = project.view(TypeReader)
        self.all: list[Alias] = []
        self._by_member: dict[Type, list[tuple[frozenset[Type], Type]]] = defaultdict(list)
        self._folded: dict[Type, Type] = {}
        for symbol in project.view(Catalogue).aliases:
            type_ = reader.named(symbol)
            meaning = reader.expand(type_)
            if symbol.value is None or meaning == ANY or reader.variables(reader.read(symbol.scope, symbol.value)):
                continue
            self.all.append(Alias(symbol, type_, without(meaning, NONE)))
            parts = [member for member in members(meaning) if member != NONE]
            if ANY in parts:
                continue  # What is unknown in it need not be what is unknown in another union.
            # A union such as `str | bytes` can match an alias that is about something else.
            if len(parts) > 2 or (len(parts) == 2 and any(part.module != "builtins" for part in parts)):
                self._by_member[parts[0]].append((frozenset(members(meaning)), type_))

    def fold(self, type_: Type) -> Type:
        """With each union that holds all the members of an alias spelled by that alias."""
        if not type_.args or not self._by_member:
            return type_
        if type_ not in self._folded:
            found = type_
            if type_.name == UNION:
                whole = set(type_.args)
                fitting = [
                    entry for member in type_.args for entry in self._by_member.get(member, ()) if entry[0] <= whole
                ]
                if fitting:
                    parts, alias = max(
                        fitting, key=lambda entry: (len(entry[0]), not entry[1].qualname.startswith("_"))
                    )
                    found = union([alias, *(whole - parts)])
            arguments = tuple(map(self.fold, found.args))
            self._folded[type_] = union(arguments) if found.name == UNION else Type(found.name, arguments)
        return self._folded[type_]
