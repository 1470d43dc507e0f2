"""Evidence that a parameter is a container, a stream or a callable, with what its parts are used as."""

from __future__ import annotations

import ast
from collections.abc import Callable, Iterator

from annotbot.codemods.evaluation.evaluator import Evaluator
from annotbot.codemods.evidence.clue import Clue, Source
from annotbot.codemods.evidence.forwarding import forwarding_clues
from annotbot.codemods.evidence.uses import Use, needs, reads
from annotbot.codemods.project.flow import flow_of
from annotbot.codemods.project.words import singular
from annotbot.codemods.slots import Slot
from annotbot.codemods.types.model import (
    ANY,
    BYTES,
    CALLABLE,
    DICT,
    ELLIPSIS,
    ITERABLE,
    LIST,
    MAPPING,
    NONE,
    PARAMETERS,
    SEQUENCE,
    SET,
    STR,
    TUPLE,
    Type,
    generic,
    without,
)
from annotbot.codemods.types.relations import widened

_MAPPING_NEEDS = {"items", "keys", "values", "get", "setdefault", "update"}
_LIST_NEEDS = {"append", "extend", "insert", "sort", "reverse"}
_SEQUENCE_NEEDS = {"__iter__", "__len__", "__getitem__", "index", "count"}

#: The likeliest type of a variable of this name, or `ANY`.
Guess = Callable[[str], Type]


def structure_clues(evaluator: Evaluator, slot: Slot, uses: list[Use], guess: Guess) -> Iterator[Clue]:
    if slot.is_starred:
        return
    needed = {name for use in uses if (name := needs(use))}
    for type_ in _shapes(evaluator, slot, uses, needed, guess):
        yield Clue(Source.STRUCTURE, evaluator.calls.exported(type_), slot.function.module.path, slot.line)


def _shapes(evaluator: Evaluator, slot: Slot, uses: list[Use], needed: set[str], guess: Guess) -> Iterator[Type]:
    keyed = False
    for use in uses:
        frame = evaluator.frame(use.function)
        match use.parent:
            case ast.Call(func, arguments, keywords) if func is use.node:
                plain = not keywords and not any(isinstance(argument, ast.Starred) for argument in arguments)
                parameters = Type(PARAMETERS, tuple(without(frame.type_of(a), NONE) for a in arguments))
                yield generic(CALLABLE, parameters if plain else ELLIPSIS, ANY)
            case ast.Call(keywords=keywords) if any(k.arg is None and k.value is use.node for k in keywords):
                keyed = True
            case ast.Subscript(value, index) if value is use.node:
                keyed = keyed or widened(frame.type_of(index)) == STR
            case ast.Attribute(attr="write") if (call := frame.flow.calls.get(use.parent)) and call.args:
                if (written := widened(frame.type_of(call.args[0]))) in (BYTES, STR):
                    yield generic("typing:IO", written)
            case ast.Assign(targets=[ast.Tuple(elts=parts)]) if all(isinstance(part, ast.Name) for part in parts):
                yield Type(TUPLE, tuple(_variable(evaluator, use, part, guess) for part in parts))
            case _:
                pass
    if keyed or needed & _MAPPING_NEEDS:
        yield from (generic(name, STR, ANY) for name in (DICT, MAPPING))
    elif needed <= _SEQUENCE_NEEDS | _LIST_NEEDS | {"add", "__setitem__", "pop", "remove"}:
        element = _element(evaluator, slot, uses, guess)
        if "add" in needed:
            yield generic(SET, element)
        elif needed or element != ANY:
            yield generic(LIST, element)
            if needed <= _SEQUENCE_NEEDS:
                yield generic(ITERABLE if needed == {"__iter__"} else SEQUENCE, element)


def _element(evaluator: Evaluator, slot: Slot, uses: list[Use], guess: Guess) -> Type:
    for use in uses:
        match use.parent:
            case ast.For(target, iterable) | ast.comprehension(target, iterable) if iterable is use.node:
                parts = [_variable(evaluator, use, part, guess) for part in getattr(target, "elts", [target])]
                found = Type(TUPLE, tuple(parts)) if isinstance(target, ast.Tuple) else parts[0]
            case ast.Attribute(attr="append" | "add") if call := flow_of(use.function).calls.get(use.parent):
                found = evaluator.frame(use.function).type_of(call.args[0]) if call.args else ANY
            case ast.Call(ast.Attribute(ast.Constant(value=str()), "join")):
                found = STR
            case _:
                continue
        if found != ANY:
            return found
    one = singular(slot.name)
    return guess(one) if one else ANY


def _variable(evaluator: Evaluator, use: Use, target: ast.expr, guess: Guess) -> Type:
    if not isinstance(target, ast.Name):
        return ANY
    passed = (clue for clue in forwarding_clues(evaluator, reads(use.function, target.id)[:6]))
    found = next((clue.type for clue in passed if clue.source is Source.FORWARDED), None)
    return without(found, NONE) if found else guess(target.id)
