"""A function's signature as its callers see it, with aliases expanded and type variables fixed."""

from __future__ import annotations

import ast
from collections.abc import Sequence
from dataclasses import dataclass, replace
from inspect import Parameter as Kinds

from annotbot.codemods.project.branches import last_name
from annotbot.codemods.project.index import Project
from annotbot.codemods.project.symbols import Function, Variable
from annotbot.codemods.types.model import ANY, NEVER, SELF, STR, Type, members, union
from annotbot.codemods.types.reading import TypeReader, substitute
from annotbot.codemods.typetests.names import UntestableError


@dataclass(frozen=True)
class Parameter:
    name: str
    kind: int
    type: Type
    #: The base call passes it.
    is_needed: bool
    has_default: bool
    #: A type variable takes its meaning from the argument, so no argument is sure to be wrong.
    is_generic: bool
    #: The attributes that its annotation names, as in `Literal[Color.RED]`.
    named: frozenset[str]


@dataclass(frozen=True)
class Signature:
    parameters: tuple[Parameter, ...]
    result: Type
    is_awaited: bool


def signatures(project: Project, forms: Sequence[Function]) -> list[Signature]:
    """Of a function, or of each of its overloads. Raises `UntestableError`."""
    found = [_signature(project, form) for form in forms]
    # What tells overloads apart is always passed, or an earlier one would take the call.
    types = [{parameter.name: parameter.type for parameter in signature.parameters} for signature in found]
    return [
        replace(
            signature,
            parameters=tuple(
                replace(p, is_needed=p.is_needed or any(other.get(p.name) != p.type for other in types))
                for p in signature.parameters
            ),
        )
        for signature in found
    ]


def _signature(project: Project, function: Function) -> Signature:
    reader = project.view(TypeReader)
    own = reader.named(function.owner) if function.owner else ANY

    def read(node: ast.expr | None) -> Type:
        return ANY if node is None else substitute(reader.expand(reader.read(function, node)), {SELF.name: own})

    result = own if function.name == "__init__" else read(function.node.returns)
    if result == NEVER:
        raise UntestableError("it never returns, so pyright would skip every call after the first")
    if result == ANY and last_name(function.node.returns or ast.Name("")) != "Any":
        raise UntestableError("its return type cannot be resolved")
    a = function.node.args
    kinds = {
        **dict.fromkeys(a.posonlyargs, Kinds.POSITIONAL_ONLY),
        **dict.fromkeys(a.args, Kinds.POSITIONAL_OR_KEYWORD),
        **dict.fromkeys(filter(None, [a.vararg]), Kinds.VAR_POSITIONAL),
        **dict.fromkeys(a.kwonlyargs, Kinds.KEYWORD_ONLY),
    }
    written = {node: read(node.annotation) for node in kinds if node is not function.receiver}
    variables = [variable for type_ in (*written.values(), result) for variable in reader.variables(type_)]
    values = {variable.name: _stand_in(reader, variable) for variable in variables}
    if function.receiver and function.receiver.annotation:
        receiver = read(function.receiver.annotation)
        values |= {variable.name: own for variable in reader.variables(receiver)}
    parameters: list[Parameter] = []
    for node, type_ in written.items():
        shapes_result = not set(reader.variables(type_)).isdisjoint(reader.variables(result))
        choices = [member for member in members(type_) if not shapes_result or reader.variables(member)]
        has_default = node.arg in function.defaults or node is a.vararg
        hidden = node.arg.startswith("__") and not node.arg.endswith("__") and node in a.args
        named = ast.walk(node.annotation) if node.annotation else ()
        parameters.append(
            Parameter(
                name=node.arg,
                kind=Kinds.POSITIONAL_ONLY if hidden else kinds[node],
                type=substitute(union(choices), values),
                is_needed=shapes_result or not has_default,
                has_default=has_default,
                is_generic=bool(reader.variables(type_)),
                named=frozenset(part.attr for part in named if isinstance(part, ast.Attribute)),
            )
        )
    streams = result.qualname in ("AsyncIterator", "AsyncGenerator", "AsyncIterable")
    is_awaited = isinstance(function.node, ast.AsyncFunctionDef) and not streams
    return Signature(tuple(parameters), substitute(result, values), is_awaited)


def _stand_in(reader: TypeReader, variable: Type) -> Type:
    """One type that the variable may be: its bound, its first constraint, or `str`."""
    symbol = reader.symbol(variable)
    assert isinstance(symbol, Variable) and isinstance(symbol.value, ast.Call)
    if last_name(symbol.value) != "TypeVar":
        raise UntestableError(f"it takes its shape from {symbol.name}, a {last_name(symbol.value)}")
    limits = [*symbol.value.args[1:], *(k.value for k in symbol.value.keywords if k.arg == "bound")]
    return members(reader.expand(reader.read(symbol.scope, limits[0])))[0] if limits else STR
