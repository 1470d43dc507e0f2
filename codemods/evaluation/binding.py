"""Which argument of a call goes to which parameter."""

from __future__ import annotations

import ast
from collections.abc import Sequence
from typing import TypeVar

from annotbot.codemods.project.symbols import Function

ArgumentT = TypeVar("ArgumentT")


def call_arguments(call: ast.Call) -> tuple[list[ast.expr], list[tuple[str, ast.expr]], bool]:
    """The positional arguments up to the first star, the keyword arguments, and whether any is unpacked."""
    positional: list[ast.expr] = []
    for argument in call.args:
        if isinstance(argument, ast.Starred):
            break
        positional.append(argument)
    keywords = [(keyword.arg, keyword.value) for keyword in call.keywords if keyword.arg is not None]
    return positional, keywords, len(positional) < len(call.args) or len(keywords) < len(call.keywords)


def bind(
    function: Function,
    bound: bool,
    positional: Sequence[ArgumentT],
    keywords: Sequence[tuple[str, ArgumentT]],
    unpacked: bool,
) -> list[tuple[ast.arg, ArgumentT]] | None:
    """None if the call does not fit the signature. `bound` says that the first parameter is already filled."""
    signature = function.node.args
    slots = [*signature.posonlyargs, *signature.args][bound:]
    pairs = list(zip(slots, positional, strict=False))
    if len(positional) > len(slots):
        if signature.vararg is None:
            return None
        pairs += [(signature.vararg, argument) for argument in positional[len(slots) :]]
    remaining = {parameter.arg: parameter for parameter in (*slots[len(positional) :], *signature.kwonlyargs)}
    for name, argument in keywords:
        parameter = remaining.pop(name, signature.kwarg)
        if parameter is None:
            return None
        pairs.append((parameter, argument))
    return pairs if unpacked or remaining.keys() <= function.defaults.keys() else None
