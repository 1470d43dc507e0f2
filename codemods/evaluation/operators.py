"""The types of arithmetic, comparisons and subscripts."""

from __future__ import annotations

import ast
from typing import TYPE_CHECKING

from annotbot.codemods.project.symbols import Origin
from annotbot.codemods.types.model import (
    ANY,
    BOOL,
    BYTES,
    ELLIPSIS,
    FLOAT,
    INT,
    LIST,
    NEVER,
    NONE,
    STR,
    TUPLE,
    TYPE,
    Type,
    generic,
    members,
    union,
    without,
)
from annotbot.codemods.types.relations import tuple_element, widened

if TYPE_CHECKING:
    from annotbot.codemods.evaluation.frame import Frame

METHODS: dict[type, str] = {
    ast.Add: "add",
    ast.Sub: "sub",
    ast.Mult: "mul",
    ast.Div: "truediv",
    ast.FloorDiv: "floordiv",
    ast.Mod: "mod",
    ast.Pow: "pow",
    ast.MatMult: "matmul",
    ast.BitAnd: "and",
    ast.BitOr: "or",
    ast.BitXor: "xor",
    ast.LShift: "lshift",
    ast.RShift: "rshift",
}
_NUMBERS = (BOOL, INT, FLOAT)


def binary(frame: Frame, left: Type, op: ast.operator, right: Type) -> Type:
    lefts, rights = (members(widened(without(side, NONE))) for side in (left, right))
    if len(lefts) * len(rights) > 9:
        return ANY
    return union(_binary(frame, a, op, b) for a in lefts for b in rights)


def _is_array(frame: Frame, type_: Type) -> bool:
    """Arrays and tensors keep their class through arithmetic, whatever their many overloads say."""
    return type_.module != "builtins" and all(frame.evaluator.relations.has(type_, name) for name in ("shape", "dtype"))


def _binary(frame: Frame, left: Type, op: ast.operator, right: Type) -> Type:
    if left in _NUMBERS and right in _NUMBERS:
        if left == right == BOOL and isinstance(op, ast.BitAnd | ast.BitOr | ast.BitXor):
            return BOOL
        return FLOAT if FLOAT in (left, right) or isinstance(op, ast.Div) else INT
    if left in (STR, BYTES) and isinstance(op, ast.Mod | ast.Add | ast.Mult):
        return left
    if right in (STR, BYTES) and isinstance(op, ast.Add | ast.Mult) and (left == ANY or left in _NUMBERS):
        return right
    if left.name == right.name == LIST and left.args and right.args:
        return generic(LIST, union((left.args[0], right.args[0])))
    if left.name == TUPLE and isinstance(op, ast.Add | ast.Mult):
        other = tuple_element(right) if right.name == TUPLE else NEVER if isinstance(op, ast.Mult) else ANY
        return generic(TUPLE, union((tuple_element(left), other)), ELLIPSIS)
    for side in (left, right):
        if _is_array(frame, side):
            return Type(side.name)
    if left.name == right.name == TYPE:
        return generic(TYPE, union((*left.args, *right.args)))
    if left == ANY or (right == ANY and left in _NUMBERS):
        bitwise = isinstance(op, ast.LShift | ast.RShift | ast.BitAnd) and INT in (left, right)
        return INT if bitwise else ANY
    name = METHODS[type(op)]
    result = frame.evaluator.calls.method(left, f"__{name}__", right)
    return frame.evaluator.calls.method(right, f"__r{name}__", left) if result == ANY else result


def comparison(frame: Frame, node: ast.Compare) -> Type:
    if isinstance(node.ops[0], ast.Is | ast.IsNot | ast.In | ast.NotIn):
        return BOOL
    for side in (node.left, *node.comparators):
        for member in members(frame.type_of(side)):
            cls = frame.evaluator.reader.class_of(member)
            if cls is not None and cls.module.origin is not Origin.STANDARD and _is_array(frame, member):
                return Type(member.name)
    return BOOL


def item(frame: Frame, container: Type, index: ast.expr) -> Type:
    return union(_item(frame, member, index) for member in members(widened(without(container, NONE))))


def _item(frame: Frame, container: Type, index: ast.expr) -> Type:
    if container in (ANY, STR) or container.name == TYPE:
        return container
    sliced = isinstance(index, ast.Slice)
    if container.name == LIST:
        return container if sliced else container.args[0] if container.args else ANY
    row = frame.evaluator.relations.ancestors(container).get(TUPLE)
    if row is not None:
        if sliced:
            return generic(TUPLE, tuple_element(row), ELLIPSIS)
        match index:
            case ast.Constant(value=int(position)):
                return part(row, position)
            case ast.UnaryOp(ast.USub(), ast.Constant(value=int(position))):
                return part(row, -position)
            case _:
                return tuple_element(row)
    if _is_array(frame, container):
        parts = index.elts if isinstance(index, ast.Tuple) else [index]
        whole = any(isinstance(p, ast.Slice) for p in parts) or not container.module.startswith("numpy")
        return Type(container.name) if whole else ANY
    key = Type("builtins:slice") if sliced else frame.type_of(index)
    if key == ANY and container == BYTES:
        return INT
    return frame.evaluator.calls.method(container, "__getitem__", key)


def part(row: Type, position: int) -> Type:
    fixed = ELLIPSIS not in row.args and -len(row.args) <= position < len(row.args)
    return row.args[position] if fixed else tuple_element(row)
