"""The elements of a container that starts empty, from what is put into it."""

from __future__ import annotations

import ast
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from annotbot.codemods.types.model import ANY, MAPPING, NEVER, Type, members, union
from annotbot.codemods.types.relations import widened

if TYPE_CHECKING:
    from annotbot.codemods.evaluation.frame import Frame


def is_empty(type_: Type) -> bool:
    return NEVER in type_.args


def filled(type_: Type, places: Iterable[tuple[Frame, str]]) -> Type:
    """`places` are the frames that can reach the container, each with its name there."""
    if not any(map(is_empty, members(type_))):
        return type_
    additions = [row for frame, name in places for row in _additions(frame, name)]
    found: list[Type] = []
    for member in members(type_):
        if is_empty(member):
            rows = [row for row in additions if len(row) == len(member.args)]
            member = Type(member.name, tuple(widened(union(column)) for column in zip(member.args, *rows, strict=True)))
        found.append(member)
    return union(found)


def _additions(frame: Frame, name: str) -> Iterator[tuple[Type, ...]]:
    for node, parent in frame.flow.reads.get(name, ()):
        if isinstance(parent, ast.Subscript) and parent.value is node and parent in frame.flow.stores:
            yield frame.type_of(parent.slice), frame.value(frame.flow.stores[parent])
        elif isinstance(parent, ast.AugAssign) and parent.target is node:
            yield (frame.element(frame.type_of(parent.value)),)
        elif isinstance(parent, ast.Attribute) and (call := frame.flow.calls.get(parent)) and call.args:
            if parent.attr in ("append", "add", "appendleft", "insert"):
                yield (frame.type_of(call.args[-1]),)
            elif parent.attr == "setdefault":
                yield tuple(map(frame.type_of, call.args))
            elif parent.attr in ("extend", "update"):
                given = frame.type_of(call.args[0])
                mapping = frame.evaluator.relations.ancestors(given).get(MAPPING)
                yield (frame.element(given),)
                yield mapping.args if mapping else (ANY, ANY)
