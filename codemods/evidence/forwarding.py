"""Evidence from the parameters that a value is passed on to, and from returning it."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from annotbot.codemods.evaluation.binding import bind, call_arguments
from annotbot.codemods.evaluation.evaluator import Evaluator
from annotbot.codemods.evidence.clue import Clue, Source
from annotbot.codemods.evidence.docstrings import Docstrings
from annotbot.codemods.evidence.uses import Use
from annotbot.codemods.project.symbols import Function, Origin
from annotbot.codemods.types.model import ANY, BYTES, FLOAT, INT, OBJECT, Type, members, union
from annotbot.codemods.types.reading import substitute

#: What people write where typeshed asks for a protocol.
_PLAIN = {"SupportsIndex": INT, "SupportsFloat": FLOAT, "Buffer": BYTES, "ReadableBuffer": BYTES}


def receivers(
    evaluator: Evaluator, use: Use, call: ast.Call
) -> Iterator[tuple[Function, ast.arg, list[tuple[ast.arg, ast.expr]]]]:
    """Each signature that the call may reach, the parameter that takes the use, and all its arguments."""
    for target, bound in evaluator.calls.targets(evaluator.frame(use.function).type_of(call.func))[:3]:
        for overload in evaluator.calls.overloads(target)[:4]:
            pairs = bind(overload, bound, *call_arguments(call)) or []
            yield from ((overload, parameter, pairs) for parameter, argument in pairs if argument is use.node)


def forwarding_clues(evaluator: Evaluator, uses: list[Use]) -> Iterator[Clue]:
    for use in uses:
        place = use.function.module.path, use.node.lineno
        weight = 0.3 if use.guarded else 1.0
        if isinstance(use.parent, ast.Call) and use.parent.func is not use.node:
            for source, type_ in expectations(evaluator, use, use.parent):
                yield Clue(source, type_, *place, weight)
        elif isinstance(use.parent, ast.Return) and (declared := evaluator.declared(use.function, None)):
            yield Clue(Source.RETURNED, declared, *place, weight)


def expectations(evaluator: Evaluator, use: Use, call: ast.Call) -> Iterator[tuple[Source, Type]]:
    for target, parameter, _ in receivers(evaluator, use, call):
        if target.module.origin is not Origin.PROJECT:
            if parameter.annotation is not None and (wanted := _wanted(evaluator, use, call, target, parameter)):
                yield Source.LIBRARY, wanted
        elif (declared := evaluator.declared(target, parameter)) is not None:
            yield Source.FORWARDED, declared
        elif (documented := evaluator.project.view(Docstrings).stated(target, parameter.arg)) != ANY:
            yield Source.RELATED_DOCSTRING, documented


def _wanted(evaluator: Evaluator, use: Use, call: ast.Call, target: Function, parameter: ast.arg) -> Type | None:
    declared = evaluator.reader.expand(evaluator.declared(target, parameter) or ANY)
    callee = evaluator.frame(use.function).type_of(call.func)
    if callee.name[0] == "@" and callee.args:
        declared = substitute(declared, evaluator.calls.class_arguments(target, callee.args[0]))
    found = union(_PLAIN.get(member.qualname, member) for member in members(declared))
    return None if ANY in members(found) or found == OBJECT or target.name == "isinstance" else found
