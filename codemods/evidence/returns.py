"""Evidence from what a function and its overrides return."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from annotbot.codemods.evaluation.evaluator import Evaluator
from annotbot.codemods.evaluation.results import ASYNC_GENERATOR, body_result, is_placeholder
from annotbot.codemods.evidence.clue import Clue, Source
from annotbot.codemods.evidence.families import MAX_RELATIVES, Families
from annotbot.codemods.project.flow import flow_of
from annotbot.codemods.project.symbols import Function
from annotbot.codemods.types.model import (
    ANY,
    GENERATOR,
    ITERABLE,
    ITERATOR,
    NEVER,
    NONE,
    SELF,
    Type,
    generic,
    members,
    union,
    without,
)


def family_result(evaluator: Evaluator, function: Function) -> Type:
    """What the body and the overrides' bodies give. Placeholders add nothing."""
    found: list[Type] = []
    for member in (function, *evaluator.project.view(Families).overrides(function)[:MAX_RELATIVES]):
        if not is_placeholder(member):
            found.append(evaluator.calls.exported(body_result(evaluator.frame(member), member)))
    return union(found)


def return_clues(evaluator: Evaluator, function: Function) -> Iterator[Clue]:
    flow = flow_of(function)
    place = function.module.path, (flow.returns[0] if flow.returns else function.node).lineno
    result = family_result(evaluator, function)
    known = without(result, ANY)
    if ANY in members(result):
        yield Clue(Source.PART_OF_BODY, ANY if known == NEVER else known, *place)
    elif result != NEVER:
        yield Clue(Source.BODY, result, *place)
    elif flow.falls_off and _does_nothing(function):
        yield Clue(Source.PART_OF_BODY, NONE, *place)
    if known.name == GENERATOR and known.args[1:] == (NONE, NONE):
        yield from (Clue(Source.WIDENED, generic(name, known.args[0])) for name in (ITERATOR, ITERABLE))
    elif known.name == ASYNC_GENERATOR and known.args[1:] == (NONE,):
        yield Clue(Source.WIDENED, generic("typing:AsyncIterator", known.args[0]))
    elif (
        function.owner
        and without(known, NONE) == evaluator.members.instance(function.owner)
        and _builds_own_class(function)
    ):
        yield Clue(Source.WIDENED, union(SELF if member != NONE else NONE for member in members(known)))


def _does_nothing(function: Function) -> bool:
    """A hook with an empty body, as opposed to a declaration of what others must implement."""
    declares = any(
        isinstance(s, ast.Expr) and isinstance(s.value, ast.Constant) and s.value.value is ... for s in function.body
    )
    return not declares and not any("abstract" in name for name in function.decorators) and not function.is_property


def _builds_own_class(function: Function) -> bool:
    return "classmethod" in function.decorators or function.name == "__new__"
