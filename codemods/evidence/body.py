"""Evidence from what a body does with a parameter: tests, comparisons, fallbacks, loops and calls."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from annotbot.codemods.evaluation.evaluator import Evaluator
from annotbot.codemods.evaluation.narrowing import tested_classes
from annotbot.codemods.evidence.clue import Clue, Source
from annotbot.codemods.evidence.forwarding import receivers
from annotbot.codemods.evidence.uses import Use, choices, stored_attributes
from annotbot.codemods.project.branches import last_name
from annotbot.codemods.project.flow import flow_of, subject_of
from annotbot.codemods.project.flow_values import Assigned
from annotbot.codemods.project.symbols import Function, Origin
from annotbot.codemods.slots import Slot
from annotbot.codemods.types.model import ANY, NONE, Type, is_literal, members, union

_MAX_VALUES = 12


def body_clues(evaluator: Evaluator, slot: Slot, uses: list[Use]) -> Iterator[Clue]:
    function = slot.function
    for use in uses:
        for source, type_ in _observe(evaluator, use):
            found = type_ if source is Source.CLOSED_SET else evaluator.calls.exported(type_)
            yield Clue(source, found, use.function.module.path, use.node.lineno)
    if slot.is_starred:
        return
    frame = evaluator.frame(function)
    for value in frame.flow.assigned.get(slot.name, ()):
        if isinstance(value, Assigned):
            found = evaluator.calls.exported(frame.value(value))
            yield Clue(Source.REASSIGNED, found, function.module.path, value.node.lineno)
    for name in stored_attributes(function, slot.name):
        yield from _attribute_clues(evaluator, function, name)


def _attribute_clues(evaluator: Evaluator, function: Function, name: str) -> Iterator[Clue]:
    cls = function.owner
    assert cls is not None
    place = cls.module.path, cls.node.lineno
    declared = evaluator.members.declared_field(cls, name)
    getter = cls.binding(name.lstrip("_"))
    if declared is None and isinstance(getter, Function) and getter.is_property:
        declared = evaluator.declared(getter, None)
    found = evaluator.calls.exported(evaluator.members.field(cls, name)) if declared is None else declared
    if known := [member for member in members(found) if member != ANY]:
        yield Clue(Source.ATTRIBUTE, union(known), *place, weight=1.0 if declared is None else 4.0)


def checked_types(evaluator: Evaluator, uses: list[Use]) -> list[Type]:
    calls = [use for use in uses if isinstance(use.parent, ast.Call)]
    return [type_ for use in calls for source, type_ in _observe(evaluator, use) if source is Source.CHECKED]


def is_tested_for_none(use: Use) -> bool:
    match use.parent:
        case ast.Compare(_, _, [ast.Constant(value=None)]):
            return True
        case _:
            return False


def _observe(evaluator: Evaluator, use: Use) -> Iterator[tuple[Source, Type]]:
    frame = evaluator.frame(use.function)
    match use.parent:
        case ast.Call(func, [subject, classes]) if last_name(func) == "isinstance" and subject is use.node:
            yield Source.CHECKED, tested_classes(frame.type_of(classes))
        case ast.Call(func, [subject]) if last_name(func) == "callable":
            yield Source.CHECKED, Type("typing:Callable")
        case ast.Call(func, [subject]) if last_name(func) == "type":
            for node in use.function.module.source.nodes(ast.Compare):
                if node.left is use.parent:
                    yield Source.CHECKED, tested_classes(frame.type_of(node.comparators[0]))
        case ast.Call() as call:
            yield from ((Source.CHECKED, found) for found in _checked_by_helper(evaluator, use, call))
        case ast.Compare(left, [ast.In() | ast.NotIn()], [container]) if left is use.node:
            values = union(map(frame.type_of, getattr(container, "elts", ())))
            closed = 1 < len(members(values)) <= _MAX_VALUES and all(
                is_literal(v) or v == NONE for v in members(values)
            )
            if closed and _is_enforced(use.function, use.parent):
                yield Source.CLOSED_SET, values
            yield Source.COMPARED, frame.element(frame.type_of(container))
        case ast.Compare(left, [op], [right]) if not isinstance(op, ast.In | ast.NotIn):
            if not is_tested_for_none(use):
                yield Source.COMPARED, frame.type_of(right if left is use.node else left)
        case ast.BoolOp(ast.Or()) | ast.IfExp() as choice if use.node in choices(choice):
            yield from ((Source.REASSIGNED, frame.type_of(other)) for other in choices(choice) if other is not use.node)
        case ast.BinOp(left, ast.Add() | ast.Sub() | ast.BitAnd() | ast.BitOr(), right):
            yield Source.COMPARED, frame.type_of(right if left is use.node else left)
        case ast.Subscript(container, index) if index is use.node:
            owner = frame.type_of(container)
            ancestors = evaluator.relations.ancestors(owner)
            if "typing:Mapping" in ancestors:
                yield Source.COMPARED, frame.argument_as(owner, "typing:Mapping")
            elif "typing:Sequence" in ancestors:
                yield Source.COMPARED, Type("builtins:int")
        case _:
            pass


def _is_enforced(function: Function, test: ast.Compare) -> bool:
    """`assert x in values` or `if x not in values: raise`."""
    for statement in function.body:
        match statement:
            case ast.Assert(condition) if condition is test:
                return isinstance(test.ops[0], ast.In)
            case ast.If(condition, [ast.Raise()]) if condition is test:
                return isinstance(test.ops[0], ast.NotIn)
            case _:
                pass
    return False


def _checked_by_helper(evaluator: Evaluator, use: Use, call: ast.Call) -> Iterator[Type]:
    """A helper of the project that does `isinstance(one_parameter, another)` is as good as `isinstance`."""
    frame = evaluator.frame(use.function)
    for helper, parameter, pairs in receivers(evaluator, use, call):
        for _, test in flow_of(helper).reads.get(parameter.arg, ()) if helper.module.origin is Origin.PROJECT else ():
            if isinstance(test, ast.Call) and last_name(test) == "isinstance" and len(test.args) == 2:
                about, classes = last_name(subject_of(test)), last_name(test.args[1])
                given = [argument for other, argument in pairs if other.arg == classes and about == parameter.arg]
                yield from (tested_classes(frame.type_of(argument)) for argument in given)
