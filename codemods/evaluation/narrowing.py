"""What a test tells about the type of its subject."""

from __future__ import annotations

import ast
from typing import TYPE_CHECKING

from annotbot.codemods.project.branches import last_name
from annotbot.codemods.types.model import ANY, NEVER, NONE, TUPLE, TYPE, Type, members, union, without
from annotbot.codemods.types.relations import widened

if TYPE_CHECKING:
    from annotbot.codemods.evaluation.frame import Frame


def tested_classes(classes: Type) -> Type:
    """The instances that the second argument of `isinstance` stands for."""
    if classes.name == TUPLE and classes.args:
        return union(tested_classes(item) for item in classes.args if item.name != "...")
    if len(members(classes)) > 1:
        return union(map(tested_classes, members(classes)))
    return classes.args[0] if classes.name == TYPE and classes.args else ANY


def narrow(frame: Frame, before: Type, test: ast.expr, outcome: bool) -> Type:
    match test:
        case ast.Compare(left, [op], [ast.Constant(value=None)]) if not isinstance(left, ast.Call):
            if outcome == isinstance(op, ast.Is | ast.Eq):
                return NONE if before != NEVER else NEVER
            return without(before, NONE)
        case ast.Call(args=[_, classes]) if last_name(test) == "isinstance":
            return _instance(frame, before, tested_classes(frame.type_of(classes)), outcome)
        case ast.Name() | ast.Attribute() | ast.NamedExpr() | ast.Call() if outcome:
            return without(before, NONE)
        case _:
            return before


def _instance(frame: Frame, before: Type, classes: Type, outcome: bool) -> Type:
    ancestors = frame.evaluator.relations.ancestors
    names = {member.name for member in members(classes) if member != ANY}
    matching = [member for member in members(before) if not names.isdisjoint(ancestors(widened(member)))]
    if not outcome:
        return without(before, *matching)
    narrower = [
        Type(cls.name, member.args if len(member.args) == 1 and cls.name != TUPLE else ())
        for member in members(before)
        for cls in members(classes)
        if member not in matching and (member == ANY or member.name in ancestors(cls))
    ]
    return union([*matching, *narrower]) if matching or narrower or before == NEVER else classes
