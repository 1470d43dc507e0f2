"""The names that a stub declares, scope by scope."""

from __future__ import annotations

import ast
from types import EllipsisType

from annotbot.codemods.project.index import Project
from annotbot.codemods.project.symbols import Binding, Class, Module, Scope

Holder = Module | Class


def holder_at(module: Module, path: tuple[str, ...]) -> Holder | None:
    found: Holder = module
    for name in path:
        inner = found.binding(name)
        if not isinstance(inner, Class):
            return None
        found = inner
    return found


def path_of(holder: Scope) -> tuple[str, ...]:
    return tuple(holder.qualname.split(".")) if holder.qualname else ()


def declares(project: Project, holder: Holder, name: str) -> bool:
    """Itself, by a base class or by a star import."""
    if isinstance(holder, Module):
        return name in holder.bindings or any(
            name in project.names.star_names(source) for source in project.names.star_sources(holder)
        )
    return any(name in ancestor.bindings for ancestor in project.hierarchy.mro(holder))


def line_of(entry: Holder | Binding) -> int:
    return 1 if isinstance(entry, Module) else entry.node.lineno


def is_special(name: str) -> bool:
    return name.startswith("__") and name.endswith("__")


def is_text(statement: ast.stmt) -> bool:
    match statement:
        case ast.Expr(ast.Constant(str())):
            return True
        case _:
            return False


def is_placeholder(statement: ast.stmt) -> bool:
    match statement:
        case ast.Pass() | ast.Expr(ast.Constant(value=EllipsisType())):
            return True
        case _:
            return False
