"""Declarations of public instance attributes."""

from __future__ import annotations

import ast

from annotbot.codemods.evaluation.evaluator import Evaluator
from annotbot.codemods.evidence.clue import Clue, Source
from annotbot.codemods.evidence.uses import is_argument
from annotbot.codemods.inference.decision import Choice, Decision
from annotbot.codemods.inference.forms import Forms
from annotbot.codemods.project.flow_values import Assigned
from annotbot.codemods.slots import Slot
from annotbot.codemods.types.model import ANY, NEVER, NONE, Type, is_literal, members, optional, walk

#: An attribute follows from its assignments, so it is about as sure as the slots that they rest on.
_CONFIDENCE = 0.85


def attribute_decision(evaluator: Evaluator, slot: Slot) -> Decision:
    """Declared only where that tells a checker something: it starts as None, an empty container or a `Literal`."""
    cls = slot.function.owner
    assert cls is not None and isinstance(slot.node, ast.Assign)
    hierarchy = evaluator.project.hierarchy
    first = evaluator.frame(slot.function).type_of(slot.node.value)
    closed = _literal_parameter(evaluator, slot)
    if NEVER not in first.args and first != NONE and closed is None:
        return Decision(slot, (), "checkers infer it from its value")
    relatives = [*hierarchy.mro(cls)[1:], *hierarchy.subclasses(cls)]
    if any(slot.name in other.bindings or slot.name in evaluator.members.stores(other) for other in relatives):
        return Decision(slot, (), "a base class or a subclass sets it too")
    stores = evaluator.members.stores(cls)[slot.name]
    if any(isinstance(value, Assigned) and value.annotation is not None for _, value in stores):
        return Decision(slot, (), "it is declared elsewhere in the class")
    found = closed if closed and len(stores) == 1 else evaluator.calls.exported(evaluator.members.field(cls, slot.name))
    form, allows_none = evaluator.project.view(Forms).of(found)
    if ANY in members(found) or ANY in walk(form.type) or form.type == NONE:
        return Decision(slot, (), "some of its values are of unknown type")
    type_ = optional(form.type) if allows_none else form.type
    choice = Choice(type_, _CONFIDENCE, Source.ATTRIBUTE)
    clues = tuple(Clue(Source.ATTRIBUTE, type_, cls.module.path, method.node.lineno) for method, _ in stores)
    sure = evaluator.project.options.min_confidence <= _CONFIDENCE
    return Decision(
        slot, (choice,) if sure else (), "" if sure else "below the minimum confidence", best=choice, clues=clues
    )


def _literal_parameter(evaluator: Evaluator, slot: Slot) -> Type | None:
    """The type of the parameter that it keeps, if a checker would widen that to `str`."""
    assert isinstance(slot.node, ast.Assign)
    if not isinstance(slot.node.value, ast.Name) or not is_argument(slot.function, slot.node.value):
        return None
    kept = evaluator.frame(slot.function).type_of(slot.node.value)
    return kept if sum(map(is_literal, members(evaluator.reader.expand(kept)))) > 1 else None
