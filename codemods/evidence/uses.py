"""The places where a parameter's value is used, and a short description of each use."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain

from annotbot.codemods.evaluation.operators import METHODS
from annotbot.codemods.project.attributes import methods
from annotbot.codemods.project.branches import last_name, name_parts
from annotbot.codemods.project.flow import flow_of
from annotbot.codemods.project.flow_values import Argument, Assigned, Merged, Narrowed, Value, origins
from annotbot.codemods.project.index import Project
from annotbot.codemods.project.symbols import Function, Import
from annotbot.codemods.slots import Kind, Slot

_MAX_USES = 60
_MAX_DESCRIPTIONS = 8
_BUILTIN_NEEDS = {"len": "__len__", "next": "__next__"}
_ITERATING = {"enumerate", "zip", "list", "tuple", "set", "sorted", "iter", "sum", "any", "all", "join", "extend"}


@dataclass(frozen=True, slots=True)
class Use:
    function: Function
    node: ast.expr
    parent: ast.AST
    #: Whether a test of its class comes first, so that the use holds only for some of its types.
    guarded: bool


def stored_attributes(function: Function, name: str) -> list[str]:
    """The attributes of `self` that the parameter is assigned to, perhaps with a fallback."""
    flow = flow_of(function)
    receiver = function.receiver.arg if function.receiver else None
    return [
        target.attr
        for target, value in flow.stores.items()
        if isinstance(target, ast.Attribute) and isinstance(target.value, ast.Name) and target.value.id == receiver
        if isinstance(value, Assigned)
        if any(
            isinstance(part, ast.Name) and part.id == name and is_argument(function, part)
            for part in choices(value.node)
        )
    ]


def choices(node: ast.expr) -> list[ast.expr]:
    """The expressions that `a or b` and `a if c else b` choose between."""
    if isinstance(node, ast.BoolOp) and isinstance(node.op, ast.Or):
        return node.values
    return [node.body, node.orelse] if isinstance(node, ast.IfExp) else [node]


def is_argument(function: Function, node: ast.expr) -> bool:
    value = flow_of(function).reaching.get(node)
    return value is not None and any(isinstance(origin, Argument) for origin in origins(value))


def uses_of(function: Function, name: str) -> list[Use]:
    """In the body, in functions nested in it, and through the attributes that keep it."""
    found = [use for use in reads(function, name) if is_argument(function, use.node)]
    for nested in function.children:
        if isinstance(nested, Function) and name not in nested.bindings:
            found += reads(nested, name)
    for attribute in stored_attributes(function, name):
        for method in methods(function.owner) if function.owner else ():
            found += reads(method, f"{method.parameters[0].arg}.{attribute}")
    return found[:_MAX_USES]


def reads(function: Function, reference: str) -> list[Use]:
    flow = flow_of(function)
    found = flow.reads.get(reference, ())
    return [Use(function, node, parent, _is_guarded(flow.reaching.get(node))) for node, parent in found]


def _is_guarded(value: Value | None) -> bool:
    """Also true where the name may have been given another value since."""
    while isinstance(value, Narrowed):
        if isinstance(value.test, ast.Call):
            return True
        value = value.before
    return isinstance(value, Merged) and any(
        isinstance(o, Narrowed) and isinstance(o.test, ast.Call) for o in value.options
    )


def needs(use: Use) -> str | None:
    """The attribute that the use requires."""
    match use.parent:
        case ast.Attribute(attr=name):
            return name
        case ast.Subscript(value, _, context) if value is use.node:
            return "__getitem__" if isinstance(context, ast.Load) else "__setitem__"
        case ast.Call(func) if func is use.node:
            return "__call__"
        case ast.Call(func, [first, *_]) if first is use.node:
            return "__iter__" if last_name(func) in _ITERATING else _BUILTIN_NEEDS.get(last_name(func))
        case ast.For(iter=iterable) | ast.comprehension(iter=iterable) if iterable is use.node:
            return "__iter__"
        case ast.Starred() | ast.Assign(targets=[ast.Tuple()]):
            return "__iter__"
        case ast.withitem():
            return "__enter__"
        case _:
            return None


def descriptions(use: Use) -> Iterator[str]:
    """Words for the use that recur across projects, such as `.startswith`, `len(0` and `add:int`."""
    node = use.node
    match use.parent:
        case ast.Attribute(attr=name):
            yield f".{name}"
        case ast.Call(func, arguments, keywords):
            if func is node:
                yield "called"
            elif node in arguments:
                yield f"{last_name(func)}({arguments.index(node)}"
            else:
                yield from (f"{keyword.arg or '**'}=" for keyword in keywords if keyword.value is node)
        case ast.BinOp(left, op, right) | ast.AugAssign(left, op, right):
            yield f"{METHODS[type(op)]}:{shape(right)}" if left is node else f"r{METHODS[type(op)]}:{shape(left)}"
        case ast.Compare(left, [op, *_], [right, *_]):
            other = shape(right if left is node else left)
            if other != "NoneType":
                yield f"{'' if left is node else 'r'}{type(op).__name__}:{other}"
        case ast.Subscript(value, index, context):
            yield f"{type(context).__name__}[{shape(index)}]" if value is node else f"index:{last_name(value)}"
        case ast.Assign(targets=[ast.Tuple(elts=parts)]):
            yield f"unpack:{len(parts)}"
        case ast.If() | ast.While() | ast.UnaryOp(op=ast.Not()):
            yield "tested"
        case ast.IfExp(test) if test is node:
            yield "tested"
        case ast.BoolOp(op, [*_, last]):
            yield f"{type(op).__name__}:{shape(last)}"
        case ast.For() | ast.comprehension():
            yield "iterated"
        case ast.Assign() | ast.AnnAssign() | ast.Return() | ast.Tuple() | ast.Dict() | ast.List():
            pass
        case other:
            yield type(other).__name__


def shape(node: ast.expr) -> str:
    if isinstance(node, ast.Constant):
        return type(node.value).__name__
    if isinstance(node, ast.Tuple | ast.List | ast.Set) and node.elts and isinstance(node.elts[0], ast.Constant):
        return f"{shape(node.elts[0])}s"
    if isinstance(node, ast.Call) and last_name(node) == "len":
        return "int"
    return "" if isinstance(node, ast.Name | ast.Attribute | ast.Call | ast.Subscript) else type(node).__name__


def _results(function: Function) -> Iterator[ast.expr]:
    """The returned expressions, and what was assigned to those that are names."""
    flow = flow_of(function)
    for value in filter(None, (statement.value for statement in flow.returns[:8])):
        yield value
        if isinstance(value, ast.Name) and value in flow.reaching:
            yield from [origin.node for origin in origins(flow.reaching[value]) if isinstance(origin, Assigned)][:3]


def result_descriptions(function: Function) -> Iterator[str]:
    """Words for what the function returns, such as `return join()`."""
    for node in _results(function):
        if isinstance(node, ast.Call):
            yield f"return {last_name(node)}()"
        elif isinstance(node, ast.Name | ast.Attribute):
            yield f"return {last_name(node).strip('_')}"
        elif isinstance(node, ast.BinOp):
            yield f"return {METHODS[type(node.op)]}:{shape(node.left)}:{shape(node.right)}"
        elif isinstance(node, ast.Subscript):
            yield f"return {last_name(node).strip('_')}[{shape(node.slice)}]"


def slot_uses(slot: Slot) -> list[Use]:
    """For `*args`, the uses of the variables that loop over it."""
    if slot.kind is not Kind.PARAMETER:
        return []
    uses = uses_of(slot.function, slot.name)
    if not slot.is_starred:
        return uses
    loops = [use.parent for use in uses if isinstance(use.parent, ast.For | ast.comprehension)]
    names = [loop.target.id for loop in loops if isinstance(loop.target, ast.Name)]
    return (
        [use for name in names for use in reads(slot.function, name)]
        if slot.node is slot.function.node.args.vararg
        else []
    )


def described(slot: Slot, uses: list[Use]) -> list[str]:
    found = result_descriptions(slot.function) if slot.kind is Kind.RETURN else chain(*map(descriptions, uses))
    return list(dict.fromkeys(found))[:_MAX_DESCRIPTIONS]


def meets_unresolved_import(project: Project, slot: Slot, uses: list[Use]) -> bool:
    """Whether the value comes from or goes to a library that is not installed, whose types it may well have."""
    function = slot.function
    if slot.kind is Kind.RETURN:
        calls = [node for node in _results(function) if isinstance(node, ast.Call)]
    else:
        calls = [use.parent for use in uses if isinstance(use.parent, ast.Call)]
    for call in calls:
        parts = name_parts(call.func)
        binding = project.names.binding(function, parts[0]) if parts else None
        if isinstance(binding, Import) and project.names.lookup(function, binding.name) is None:
            return True
    return False
