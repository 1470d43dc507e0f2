"""Evidence from base methods and overrides, from overloads, and from a property's other half."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from annotbot.codemods.evaluation.evaluator import Evaluator
from annotbot.codemods.evidence.clue import Clue, Source
from annotbot.codemods.evidence.docstrings import Docstrings
from annotbot.codemods.project.index import Project
from annotbot.codemods.project.symbols import Function, Origin
from annotbot.codemods.slots import Kind, Slot
from annotbot.codemods.types.model import ANY, BOOL, SELF, Type, literal, members, union
from annotbot.codemods.types.reading import substitute

MAX_RELATIVES = 24
CONSTRUCTORS = ("__init__", "__new__")


class Families:
    """Use it through `project.view`."""

    def __init__(self, project: Project) -> None:
        self._hierarchy = project.hierarchy
        self._relatives: dict[Function, tuple[list[Function], list[Function]]] = {}
        self._overrides: dict[Function, list[Function]] = {}

    def overrides(self, function: Function) -> list[Function]:
        if function not in self._overrides:
            found = [] if function.name in CONSTRUCTORS else self._hierarchy.overrides(function)
            self._overrides[function] = [other for other in found if "overload" not in other.decorators]
        return self._overrides[function]

    def relatives(self, function: Function) -> tuple[list[Function], list[Function]]:
        """Its bases; and its overrides followed by its bases' other overrides."""
        if function not in self._relatives:
            bases = [base for base in self._hierarchy.overridden(function) if "overload" not in base.decorators]
            own = [function, *(base for base in bases if base.module.origin is Origin.PROJECT)]
            others = dict.fromkeys(other for member in own for other in self.overrides(member)[:MAX_RELATIVES])
            self._relatives[function] = bases[:3], [other for other in others if other not in own][:MAX_RELATIVES]
        return self._relatives[function]


def counterpart(slot: Slot, other: Function) -> ast.arg | None:
    """The other function's parameter of the same name, or else at the same place of a signature as long."""
    found = next((parameter for parameter in other.parameters if parameter.arg == slot.name), None)
    own = slot.function.parameters
    if found is None and len(own) == len(other.parameters) and other.name not in CONSTRUCTORS:
        found = next(theirs for ours, theirs in zip(own, other.parameters, strict=True) if ours is slot.node)
    return found if slot.is_starred == (found in (other.node.args.vararg, other.node.args.kwarg)) else None


def family_clues(evaluator: Evaluator, slot: Slot) -> Iterator[Clue]:
    function = slot.function
    yield from _overload_clues(evaluator, slot)
    if function.owner is None:
        return
    bases, others = evaluator.project.view(Families).relatives(function)
    instance = evaluator.members.instance(function.owner)
    for other in (*bases, *others):
        parameter = None if slot.kind is Kind.RETURN else counterpart(slot, other)
        if slot.kind is Kind.RETURN or parameter is not None:
            place = other.module.path, other.node.lineno
            declared = evaluator.declared(other, parameter)
            if declared is not None and other in bases:
                arguments = evaluator.calls.class_arguments(other, instance) | {SELF.name: SELF}
                yield Clue(Source.BASE, substitute(declared, arguments), *place)
            elif declared is not None:
                yield Clue(Source.OVERRIDE, declared, *place)
            elif other.module.origin is Origin.PROJECT:
                documented = evaluator.project.view(Docstrings).stated(other, parameter.arg if parameter else slot.name)
                if documented != ANY:
                    yield Clue(Source.RELATED_DOCSTRING, documented, *place)
    yield from _accessor_clues(evaluator, slot)


def _overload_clues(evaluator: Evaluator, slot: Slot) -> Iterator[Clue]:
    """An implementation takes and gives all that its overloads do."""
    namesakes = slot.function.scope.bindings.get(slot.function.name, ())
    overloads = [other for other in namesakes if isinstance(other, Function) and "overload" in other.decorators]
    found: list[Type] = []
    for other in overloads:
        parameter = next((parameter for parameter in other.parameters if parameter.arg == slot.name), None)
        if parameter is not None or slot.kind is Kind.RETURN:
            found.append(evaluator.declared(other, parameter) or ANY)
    if found and ANY not in found:
        flags = {literal(True), literal(False)}
        joined = union(BOOL if member in flags else member for member in members(union(found)))
        yield Clue(Source.SPECIAL, joined, slot.function.module.path, overloads[0].node.lineno)


def _accessor_clues(evaluator: Evaluator, slot: Slot) -> Iterator[Clue]:
    function = slot.function
    for other in function.scope.bindings[function.name]:
        if not isinstance(other, Function):
            continue
        declared = None
        if slot.kind is Kind.PARAMETER and "setter" in function.decorators and other.is_property:
            declared = evaluator.declared(other, None)
        elif slot.kind is Kind.RETURN and function.is_property and "setter" in other.decorators:
            declared = evaluator.declared(other, other.parameters[-1]) if other.parameters else None
        if declared is not None:
            yield Clue(Source.BASE, declared, other.module.path, other.node.lineno)
