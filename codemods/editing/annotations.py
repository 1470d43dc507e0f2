"""Writes annotations into a file, with the imports that they need."""

from __future__ import annotations

import ast
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property

from annotbot.codemods.editing.evaluation import can_evaluate
from annotbot.codemods.editing.lines import Lines, first_line
from annotbot.codemods.editing.namespace import Namespace
from annotbot.codemods.editing.naming import Naming, Need, Reference
from annotbot.codemods.editing.placement import Placement, has_future_import
from annotbot.codemods.editing.signature import Signature, closing_parenthesis
from annotbot.codemods.editing.standard import modern
from annotbot.codemods.editing.statements import Imported, Statement
from annotbot.codemods.errors import SourceError
from annotbot.codemods.hazards.guards import Guards
from annotbot.codemods.project.habits import Habits
from annotbot.codemods.project.index import Project
from annotbot.codemods.project.symbols import Function, Module, Scope
from annotbot.codemods.proposal import Splice
from annotbot.codemods.slots import Annotation, Kind, Slot
from annotbot.codemods.types.model import Type, is_literal, walk
from annotbot.codemods.types.spelling import LITERAL, spell

_EQUALS = re.compile(r"([ \t]*)=(\s?)")
_OTHER_QUOTE = {'"': "'", "'": '"'}


def render(project: Project, module: Module, annotations: Sequence[Annotation]) -> list[Splice]:
    """The edits for annotations that `can_spell` accepts. Their order does not matter."""
    return _editor(project, module).render(annotations) if annotations else []


def can_spell(project: Project, slot: Slot, type_: Type) -> bool:
    return _editor(project, slot.function.module).can_spell(slot, modern(type_))


def _editors(project: Project) -> dict[Module, _Editor]:
    return {}


def _editor(project: Project, module: Module) -> _Editor:
    editors = project.view(_editors)
    if module not in editors:
        editors[module] = _Editor(project, module)
    return editors[module]


def _scope(slot: Slot) -> Scope:
    """Where the names in its annotation are looked up."""
    return slot.function if slot.kind is Kind.ATTRIBUTE else slot.function.scope


def _named_parts(type_: Type) -> Iterator[Type]:
    for part in walk(type_):
        if is_literal(part):
            yield LITERAL
        elif part.is_named:
            yield part


class _Editor:
    """Keeps what it has learned about one file, since verification renders it again in each round."""

    def __init__(self, project: Project, module: Module) -> None:
        self._project = project
        self._module = module
        self._lines = Lines(module.source)
        self._namespace = Namespace(project, module)
        self._naming = Naming(project, self._namespace)
        self._signatures: dict[tuple[Function, tuple[Splice, ...]], list[Splice]] = {}

    @cached_property
    def _placement(self) -> Placement:
        return Placement(self._project, self._namespace, self._lines)

    @cached_property
    def _quote(self) -> str:
        return self._project.view(Habits).style(self._module).quote

    @cached_property
    def _is_deferred(self) -> bool:
        return self._module.is_stub or self._module.version >= (3, 14) or has_future_import(self._module)

    @cached_property
    def _can_defer(self) -> bool:
        if self._is_deferred or not self._placement.can_add_future:
            return False
        return self._project.view(Guards).future_import_hazard(self._module) is None

    def can_spell(self, slot: Slot, type_: Type) -> bool:
        scope = _scope(slot)
        if not all(self._naming.references(scope, part) for part in _named_parts(type_)):
            return False

        def reference(named: Type) -> Reference:
            return self._naming.references(scope, named)[0]

        if not any(map(is_literal, walk(type_))) and all(reference(p).text.isascii() for p in _named_parts(type_)):
            return True
        text = self._text(type_, reference, self._is_bare(slot, type_, reference))
        try:
            return text is not None and bool(self._module.source.encode(text))
        except SourceError:
            return False

    def _is_bare(self, slot: Slot, type_: Type, reference: Callable[[Type], Reference]) -> bool:
        return self._is_deferred or self._can_defer or can_evaluate(type_, slot.function, reference)

    def _text(self, type_: Type, reference: Callable[[Type], Reference], bare: bool) -> str | None:
        """None where quoting it would take escapes, which checkers do not read."""
        if bare:
            return spell(type_, lambda named: reference(named).text, self._quote)
        for outer in (self._quote, _OTHER_QUOTE[self._quote]):
            text = spell(type_, lambda named: reference(named).text, _OTHER_QUOTE[outer])
            if outer not in text and "\\" not in text:
                return f"{outer}{text}{outer}"
        return None

    def render(self, annotations: Sequence[Annotation]) -> list[Splice]:
        ordered = sorted(annotations, key=lambda a: (a.slot.node.lineno, a.slot.node.col_offset))
        types = {annotation.slot: modern(annotation.type) for annotation in ordered}
        needs: dict[str, Need] = {}
        chosen = {slot: self._choose(slot, type_, needs) for slot, type_ in types.items()}
        # Even plain types bring the future import: once a file has annotations, a later run can no longer add it.
        future = self._can_defer
        splices: list[Splice] = []
        if future or needs:
            first_use = min(first_line(slot.function.node) for slot in types)
            splices += self._placement.splices(future, map(self._statement, needs.values()), first_use)
        signatures: dict[Function, list[Splice]] = defaultdict(list)
        for slot, type_ in types.items():
            text = self._text(type_, chosen[slot], self._is_bare(slot, type_, chosen[slot]))
            assert text is not None, f"{slot.subject} cannot be spelled"
            (splices if slot.kind is Kind.ATTRIBUTE else signatures[slot.function]).extend(self._insert(slot, text))
        for function, inserted in signatures.items():
            splices += self._wrapped(function, tuple(sorted(inserted)))
        return splices

    def _choose(self, slot: Slot, type_: Type, needs: dict[str, Need]) -> Callable[[Type], Reference]:
        """Settle a name for each part. Of two new imports that want one name, the first in the file gets it."""
        chosen: dict[str, Reference] = {}
        for part in _named_parts(type_):
            options = self._naming.references(_scope(slot), part)
            chosen[part.name] = next(
                option
                for option in options
                if option.need is None or needs.setdefault(option.need.bound, option.need) == option.need
            )
        return lambda named: chosen[named.name]

    def _statement(self, need: Need) -> Statement:
        if not need.name:
            return Statement(None, (Imported(need.module),))
        source = self._project.view(Habits).spelling(self._module, need.module)
        return Statement(source, (Imported(need.name, None if need.bound == need.name else need.bound),))

    def _insert(self, slot: Slot, text: str) -> Iterator[Splice]:
        source = self._module.source
        if slot.kind is Kind.RETURN:
            end = closing_parenthesis(slot.function) + 1
            yield Splice(end, end, f" -> {text}")
            return
        end = source.span(slot.node.targets[0] if isinstance(slot.node, ast.Assign) else slot.node)[1]
        if isinstance(slot.node, ast.Assign):  # The target may stand in parentheses.
            end += len(source.text[end : source.text.index("=", end)].rstrip(" \t\r\n\\"))
        equals = _EQUALS.match(source.text, end)
        yield Splice(end, end, f": {text} " if equals and not equals[1] else f": {text}")
        if equals and not equals[2]:
            yield Splice(equals.end(), equals.end(), " ")

    def _wrapped(self, function: Function, inserted: tuple[Splice, ...]) -> list[Splice]:
        if (function, inserted) not in self._signatures:
            self._signatures[function, inserted] = Signature(self._project, self._lines, function, inserted).splices()
        return self._signatures[function, inserted]
