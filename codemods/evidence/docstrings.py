"""Evidence from a function's docstring, and from its class's for `__init__`."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import partial

from annotbot.codemods.evidence.clue import Clue, Source
from annotbot.codemods.evidence.docstring_sections import RETURN, YIELD, Entry, docstring_of, entries
from annotbot.codemods.evidence.docstring_types import parse_type, quoted_values, type_in_prose
from annotbot.codemods.evidence.settings import TypeSettings
from annotbot.codemods.project.catalogue import Catalogue
from annotbot.codemods.project.index import Project
from annotbot.codemods.project.symbols import Class, Function, Module
from annotbot.codemods.slots import Kind, Slot
from annotbot.codemods.types.model import ANY, DICT, ITERATOR, LIST, NEVER, NONE, TUPLE, Type, generic, members, without
from annotbot.codemods.types.reading import TypeReader

_CUSTOMARY_IMPORTS = {"np": "numpy", "pd": "pandas", "npt": "numpy.typing"}
_ARRAY_WORDS = {"np.array", "numpy.array", "ndarray", "array"}
_WORD = re.compile(r"[a-z]+")
_ARTICLES = {"a", "an", "the", "optional", "return", "returns"}


class Docstrings:
    """Use it through `project.view`."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._reader = project.view(TypeReader)
        self._catalogue = project.view(Catalogue)
        self._settings = project.view(TypeSettings)
        self._entries: dict[Function, dict[str, Entry]] = {}
        self._names: dict[tuple[Module, str], Type] = {}
        self._types: dict[tuple[Module, str], Type] = {}

    def entry(self, function: Function, name: str) -> Entry | None:
        if function not in self._entries:
            text = docstring_of(function.node)
            found = entries(text)
            if function.name in ("__init__", "__new__") and function.owner is not None:
                found = entries(docstring_of(function.owner.node)) | found
                found.pop(RETURN, None)
            elif text and RETURN not in found and (function.is_property or re.match(r"Returns?\b|Gets?\b", text)):
                found[RETURN] = Entry("", text)
            self._entries[function] = found
        return self._entries[function].get(name)

    def stated(self, function: Function, name: str) -> Type:
        """The type that stands in the entry's place for types, with its unreadable members as `ANY`."""
        entry = self.entry(function, name)
        if entry is None or not entry.type:
            return ANY
        key = function.module, entry.type
        if key not in self._types:
            self._types[key] = parse_type(entry.type, partial(self.lookup, function.module))
        return self._types[key]

    def phrase(self, slot: Slot) -> list[str]:
        """The first words of its description."""
        entry = self.entry(slot.function, slot.name)
        return (
            [word for word in _WORD.findall(entry.description[:80].lower()) if word not in _ARTICLES] if entry else []
        )

    def clues(self, slot: Slot) -> Iterator[Clue]:
        function = slot.function
        place = function.module.path, function.body[0].lineno
        if slot.kind is Kind.RETURN and (yielded := self.stated(function, YIELD)) != ANY:
            yield Clue(Source.DOCSTRING, generic(ITERATOR, yielded), *place)
        entry = self.entry(function, slot.name)
        if entry is None:
            return
        stated = self.stated(function, slot.name)
        if slot.is_starred:  # Docstrings often give the type of the whole tuple or dict.
            stated = _element(stated)
            yield from [Clue(Source.DOCSTRING, stated, *place)] if stated != ANY else ()
            return
        if ANY in members(stated) and entry.type:
            yield Clue(Source.DOCSTRING, ANY, *place)
        if without(stated, ANY) not in (NEVER, NONE) or (stated == NONE and slot.kind is Kind.RETURN):
            yield Clue(Source.DOCSTRING, without(stated, ANY), *place)
        else:
            told = type_in_prose(f"{entry.type} {entry.description}", partial(self.lookup, function.module))
            if told not in (ANY, NEVER):
                yield Clue(Source.PROSE, told, *place)
        if slot.kind is Kind.PARAMETER and len(members(values := quoted_values(entry.description))) > 1:
            yield Clue(Source.LISTED_VALUES, values, *place)

    def lookup(self, module: Module, name: str) -> Type:
        if (module, name) not in self._names:
            self._names[module, name] = self._settings.documented.get(name) or self._lookup(module, name)
        return self._names[module, name]

    def _lookup(self, module: Module, name: str) -> Type:
        names = self._project.names
        if name in _ARRAY_WORDS and "numpy" in self._catalogue.libraries:
            name = "numpy.ndarray"
        head, *rest = name.split(".")
        last = rest[-1] if rest else head
        usual = _CUSTOMARY_IMPORTS.get(head) or self._catalogue.usual_import(head, module) or head
        for symbol in (
            names.descend(names.lookup(module, head), rest),
            names.absolute(name) if rest else None,
            *(self._catalogue.named(last, module)[:1] if not rest or head not in self._catalogue.libraries else ()),
            names.absolute(".".join([usual, *rest])) if "." in usual or rest else None,
        ):
            if isinstance(symbol, Module):  # `PIL.Image` for the class `PIL.Image.Image`.
                symbol = names.member(symbol, last) if isinstance(symbol.binding(last), Class) else None
            found = self._reader.of_symbol(symbol)
            if found != ANY and found.name != "builtins:object":
                return found
        return ANY


def _element(whole: Type) -> Type:
    if whole.name in (DICT, LIST, TUPLE):
        return whole.args[-1 if whole.name == DICT else 0] if whole.args else ANY
    return whole
