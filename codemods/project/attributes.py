"""What a class's methods assign to `self`."""

from __future__ import annotations

import ast

from annotbot.codemods.project.flow import flow_of
from annotbot.codemods.project.flow_values import Value
from annotbot.codemods.project.symbols import Class, Function


def methods(cls: Class) -> list[Function]:
    return [child for child in cls.children if isinstance(child, Function) and child.receiver is not None]


def instance_stores(cls: Class) -> dict[str, list[tuple[Function, Value]]]:
    """By attribute name. Keep the result: it is gathered anew each time."""
    stores: dict[str, list[tuple[Function, Value]]] = {}
    for method in methods(cls):
        for target, value in flow_of(method).stores.items():
            match target:
                case ast.Attribute(ast.Name(id=name)) if method.receiver and name == method.receiver.arg:
                    stores.setdefault(target.attr, []).append((method, value))
                case _:
                    pass
    return stores
