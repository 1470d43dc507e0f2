"""A decorator may validate, convert, dispatch or compile by annotation. It must be known, or seen, not to."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from annotbot.codemods.hazards.handling import Handling, Read
from annotbot.codemods.hazards.kinds import Foreign
from annotbot.codemods.hazards.readers import EVERY_MEMBER, ITSELF, SIGNATURE, UNTRACED, is_declared_safe
from annotbot.codemods.hazards.syntax import arguments_of
from annotbot.codemods.hazards.values import Values
from annotbot.codemods.project.branches import last_name
from annotbot.codemods.project.index import Project
from annotbot.codemods.project.symbols import Class, Function, Scope


def decorator_reads(project: Project, definition: Class | Function) -> Iterator[Read]:
    return reads_by(project, definition.scope, definition.node.decorator_list)


def reads_by(project: Project, scope: Scope, decorators: list[ast.expr]) -> Iterator[Read]:
    values, handling = project.view(Values), project.view(Handling)
    for decorator in decorators:
        head = decorator.func if isinstance(decorator, ast.Call) else decorator
        if _is_declared_safe(project, scope, head) or _is_accessor(head):
            continue
        callees = values.of(scope, decorator)
        if isinstance(decorator, ast.Call) and any(map(_is_singledispatch, callees)):
            continue  # `@f.register(int)` states its type, so no annotation is looked at.
        if isinstance(decorator, ast.Call) and Foreign("hypothesis.given") in callees and _infers(decorator):
            yield Read("hypothesis.given", SIGNATURE, ITSELF)
        if not callees:
            yield Read(f"@{ast.unparse(head)}", UNTRACED, EVERY_MEMBER)
        yield from handling.reads(handling.given(scope, callees, None, None, ITSELF))


def _is_declared_safe(project: Project, scope: Scope, head: ast.expr) -> bool:
    """It may be listed as it is written, as it is imported, or by where it is defined."""
    if not project.options.safe_decorators:
        return False
    definition = project.names.resolve(scope, head)
    names = [ast.unparse(head), project.names.dotted(scope, head), definition and definition.fullname]
    return any(name and is_declared_safe(name, project.options) for name in names)


def _is_accessor(head: ast.expr) -> bool:
    return isinstance(head, ast.Attribute) and head.attr in ("getter", "setter", "deleter")


def _infers(given: ast.Call) -> bool:
    return any(ast.unparse(strategy) == "..." or last_name(strategy) == "infer" for strategy in arguments_of(given))


def _is_singledispatch(callee: object) -> bool:
    return isinstance(callee, Foreign) and callee.dotted.startswith("functools.singledispatch")
