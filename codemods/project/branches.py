"""Conditions whose outcome a type checker knows without running them."""

from __future__ import annotations

import ast
import operator
from collections.abc import Callable
from typing import Any

_COMPARISONS: dict[type, Callable[[Any, Any], bool]] = {
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
}


def last_name(node: ast.expr) -> str:
    """`b` for `b`, `a.b`, `a.b(...)` and `a.b[...]`; otherwise empty."""
    while isinstance(node, ast.Call | ast.Subscript):
        node = node.func if isinstance(node, ast.Call) else node.value
    return node.id if isinstance(node, ast.Name) else node.attr if isinstance(node, ast.Attribute) else ""


def name_parts(node: ast.expr) -> list[str] | None:
    """`["a", "b"]` for `a.b`; None for anything but a dotted name."""
    parts: list[str] = []
    while isinstance(node, ast.Attribute):
        parts.append(node.attr)
        node = node.value
    return [node.id, *reversed(parts)] if isinstance(node, ast.Name) else None


def is_type_checking(test: ast.expr) -> bool:
    return isinstance(test, ast.Name | ast.Attribute) and last_name(test) == "TYPE_CHECKING"


def static_truth(test: ast.expr, version: tuple[int, int]) -> bool | None:
    """The platform counts as Linux, so that results do not depend on the machine."""
    match test:
        case ast.UnaryOp(op=ast.Not(), operand=operand):
            inner = static_truth(operand, version)
            return None if inner is None else not inner
        case ast.BoolOp(op=op, values=values):
            decisive = isinstance(op, ast.Or)
            results = [static_truth(value, version) for value in values]
            return decisive if decisive in results else None if None in results else not decisive
        case ast.Compare(left=ast.Attribute(value=ast.Name(id="sys"), attr=attr), ops=[op], comparators=[right]):
            compare = _COMPARISONS.get(type(op))
            if compare and attr == "platform" and isinstance(right, ast.Constant) and isinstance(right.value, str):
                return compare("linux", right.value)
            if compare and attr == "version_info" and isinstance(right, ast.Tuple):
                numbers = [e.value for e in right.elts if isinstance(e, ast.Constant) and isinstance(e.value, int)]
                return compare((*version, 99), tuple(numbers))
            return None
        case _:
            return True if is_type_checking(test) else None
