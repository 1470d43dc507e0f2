"""The wider and the better filled-in types that a person might write in place of a seen one."""

from __future__ import annotations

from collections.abc import Iterator

from annotbot.codemods.inference.forms import FAMILIES, Form
from annotbot.codemods.project.index import Project
from annotbot.codemods.project.symbols import Origin
from annotbot.codemods.slots import Kind
from annotbot.codemods.types.model import (
    ANY,
    BYTES,
    CALLABLE,
    DICT,
    ELLIPSIS,
    FLOAT,
    INT,
    ITERABLE,
    MAPPING,
    STR,
    TUPLE,
    UNION,
    Type,
    generic,
    is_literal,
    members,
    union,
)
from annotbot.codemods.types.reading import TypeReader
from annotbot.codemods.types.relations import Relations, tuple_element
from annotbot.codemods.types.tidy import Tidy

_IO = "typing:IO"


class Widening:
    def __init__(self, project: Project) -> None:
        self._hierarchy = project.hierarchy
        self._tidy = project.view(Tidy)
        self._reader = project.view(TypeReader)
        self._relations = project.view(Relations)
        self._found: dict[tuple[Form, Kind], list[Type]] = {}

    def of(self, form: Form, kind: Kind) -> list[Type]:
        if (form, kind) not in self._found:
            found = [*self._filled(form.type), *self._bases(form.type)]
            if kind is Kind.PARAMETER:
                found += [self._tidy.abstract(type_) for type_ in (form.type, *found)]
                found.append(self._tidy.abstract(form.type, ITERABLE))
                found.append(union(FLOAT if part == INT else part for part in members(form.type)))
            self._found[form, kind] = [type_ for type_ in dict.fromkeys(found) if type_ != form.type]
        return self._found[form, kind]

    def _filled(self, type_: Type) -> Iterator[Type]:
        parts = members(type_)
        scalars = [part for part in parts if not part.args]
        if len(scalars) == 1:  # In `int | list`, the list holds more of the same.
            yield union(
                Type(p.name, (scalars[0], *p.args[1:])) if p.args in ((ANY,), (ANY, ELLIPSIS)) else p for p in parts
            )
        if type_.name == TUPLE and len(set(type_.args)) == 1:
            yield generic(TUPLE, tuple_element(type_), ELLIPSIS)
        if type_.name in (DICT, MAPPING) and type_.args[:1] == (ANY,):
            yield Type(type_.name, (STR, *type_.args[1:]))
        if all(map(is_literal, parts)):
            yield STR
        if stream := self._relations.ancestors(type_).get(_IO):
            yield from (generic(_IO, item) for item in (BYTES, STR) if stream.args in ((ANY,), (item,)))

    def _bases(self, type_: Type) -> Iterator[Type]:
        """Only those that have other subclasses to stand for."""
        for base in list(self._relations.ancestors(type_).values())[1:3]:
            cls = self._reader.class_of(base)
            if (cls and cls.module.origin is Origin.PROJECT and len(self._hierarchy.subclasses(cls)) > 1) or (
                cls and cls.module.origin is Origin.INSTALLED and not cls.name.startswith("_")
            ):
                yield base


def completed(vague: Type, others: list[Type]) -> Type:
    """With its unknown type arguments taken from the first of the others, of a like kind, that knows them."""
    if vague.name == UNION:
        return union(completed(member, others) for member in vague.args)
    for other in (member for type_ in others for member in members(type_)):
        if vague.name == TUPLE and vague.args[1:] == (ELLIPSIS,) and len(other.args) == 1:
            other = generic(TUPLE, other.args[0], ELLIPSIS)
        if len(other.args) == len(vague.args) and FAMILIES.get(other.name, other.name) == FAMILIES.get(
            vague.name, vague.name
        ):
            unknown = (ANY, ELLIPSIS) if vague.name == CALLABLE else (ANY,)
            vague = Type(
                vague.name,
                tuple(b if a in unknown and b != ELLIPSIS else a for a, b in zip(vague.args, other.args, strict=True)),
            )
    return vague
