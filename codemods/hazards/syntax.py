"""Lookups in syntax trees that the guards share. Each covers one statement or scope, and is built when first needed."""

from __future__ import annotations

import ast
import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator

from annotbot.codemods.project.symbols import Class, Function, FunctionNode, Module, Scope, Variable

_COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
_Exit = ast.Return | ast.Yield | ast.YieldFrom
_BLOCKS = ("body", "orelse", "finalbody", "handlers", "cases")
_ADDERS = {"append", "appendleft", "add", "extend", "insert", "update", "setdefault"}


class Syntax:
    def __init__(self) -> None:
        self._parents: dict[ast.AST, ast.AST] = {}
        self._stores: dict[Class, dict[str, list[tuple[Scope, ast.expr]]]] = {}
        self._mentions: dict[Module, dict[str, list[ast.Name | ast.Attribute]]] = {}
        self._loop_names: dict[Module, set[str]] = {}
        self._exits: dict[Module, dict[Scope, list[_Exit]]] = {}

    def parent(self, scope: Scope, node: ast.expr | ast.keyword | ast.comprehension) -> ast.AST | None:
        """For a keyword or a comprehension clause, a node inside it must have been asked about first."""
        if node not in self._parents and not isinstance(node, ast.comprehension):
            index = bisect_left(scope.body, (node.lineno, node.col_offset), key=_end)
            for statement in scope.body[index : index + 1]:
                for outer in _walk_scope([statement]):
                    self._parents.update(dict.fromkeys(ast.iter_child_nodes(outer), outer))
        return self._parents.get(node)

    def mentions(self, scope: Scope, name: str) -> list[ast.Name | ast.Attribute]:
        """Where the scope, with those inside it, reads a variable or (given `.name`) an attribute."""
        module = scope.module
        if module not in self._mentions:
            found = self._mentions[module] = defaultdict(list)
            for node in module.source.nodes(ast.Name):
                found[node.id].append(node)
            for node in module.source.nodes(ast.Attribute):
                found[f".{node.attr}"].append(node)
        nodes = [node for node in self._mentions[module].get(name, ()) if isinstance(node.ctx, ast.Load)]
        if isinstance(scope, Class | Function):
            return [node for node in nodes if scope.node.lineno <= node.lineno <= (scope.node.end_lineno or 0)]
        return nodes

    def iterated(self, scope: Scope, name: ast.Name) -> ast.expr | None:
        """What the name runs over, if a comprehension binds it."""
        module = scope.module
        if module not in self._loop_names:
            clauses = module.source.nodes(ast.comprehension)
            self._loop_names[module] = {found for clause in clauses for found in _names_in(clause.target)}
        node: ast.AST | None = name if name.id in self._loop_names[module] else None
        while isinstance(node, ast.expr | ast.keyword | ast.comprehension):
            for clause in node.generators if isinstance(node, _COMPREHENSIONS) else ():
                if name.id in _names_in(clause.target) and name not in ast.walk(clause.iter):
                    return clause.iter
            node = self.parent(scope, node)
        return None

    def exits(self, function: Function) -> list[_Exit]:
        """Its own `return` and `yield`."""
        module = function.module
        if module not in self._exits:
            found = self._exits[module] = defaultdict(list)
            for kind in (ast.Return, ast.Yield, ast.YieldFrom):
                for node in module.source.nodes(kind):
                    found[module.scope_at(node)].append(node)
        return self._exits[module].get(function, [])

    def stores(self, cls: Class) -> dict[str, list[tuple[Scope, ast.expr]]]:
        """What the methods put in each attribute of `self`, or add to it."""
        if cls not in self._stores:
            found = self._stores[cls] = defaultdict(list)
            pending: list[tuple[Scope, ast.AST]] = [
                (m, s) for m in cls.descendants() if isinstance(m, Function) for s in m.body
            ]
            for method, statement in pending:
                for holder, value in puts(statement.value if isinstance(statement, ast.Expr) else statement):
                    if isinstance(holder, ast.Attribute) and isinstance(holder.value, ast.Name):
                        found[holder.attr].append((method, value))
                if not isinstance(statement, FunctionNode | ast.ClassDef):
                    pending += [(method, inner) for name in _BLOCKS for inner in getattr(statement, name, ())]
        return self._stores[cls]


def puts(node: ast.AST) -> list[tuple[ast.expr, ast.expr]]:
    """The variables or attributes that the node assigns or adds to, each with the value."""
    match node:
        case ast.Assign(targets=targets, value=value):
            return [(holder, value) for target in targets for holder in holders(target)]
        case ast.AnnAssign(value=ast.expr() as value) | ast.AugAssign(value=value) | ast.NamedExpr(value=value):
            return [(holder, value) for holder in holders(node.target)]
        case ast.For() | ast.AsyncFor() | ast.comprehension():
            return [(holder, node.iter) for holder in holders(node.target)]
        case ast.Call(func=ast.Attribute(value=container, attr=method)) if method in _ADDERS:
            return [(holder, value) for holder in holders(container) for value in arguments_of(node)]
        case _:
            return []


def holders(target: ast.expr) -> list[ast.expr]:
    match target:
        case ast.Name() | ast.Attribute():
            return [target]
        case ast.Subscript(value=inner) | ast.Starred(value=inner):
            return holders(inner)
        case ast.Call(func=ast.Attribute(value=inner, attr="setdefault" | "get")):
            return holders(inner)
        case ast.Tuple(elts=elements) | ast.List(elts=elements):
            return [holder for element in elements for holder in holders(element)]
        case _:
            return []


def constant_start(scope: Scope, text: ast.expr) -> str:
    """What a computed string is known to start with."""
    match text:
        case ast.Constant(value=str(start)):
            return re.split("[%{]", start)[0]
        case ast.JoinedStr(values=[first, *_]) | ast.BinOp(left=first) | ast.Call(ast.Attribute(first, "format")):
            return constant_start(scope, first)
        case ast.Name(id=name) if isinstance(found := scope.binding(name), Variable) and found.value:
            return constant_start(scope.module, found.value) if scope.parent else ""
        case _:
            return ""


def arguments_of(call: ast.Call) -> list[ast.expr]:
    return [*call.args, *(keyword.value for keyword in call.keywords)]


def receiving(function: Function, call: ast.Call | None, argument: ast.expr | None, bound: bool) -> list[ast.arg]:
    """The parameters that an argument may land in. Without a call, the function is applied as a decorator."""
    signature = function.node.args
    positional = [*signature.posonlyargs, *signature.args][bound and function.receiver is not None :]
    given: list[ast.expr | None] = [*call.args] if call else [argument]
    if argument in given:
        index = given.index(argument)
        starred = [i for i, value in enumerate(given[: index + 1]) if isinstance(value, ast.Starred)]
        reached = positional[starred[0] :] if starred else positional[index : index + 1]
        return [*reached, *([signature.vararg] if signature.vararg and (starred or not reached) else [])]
    name = next((keyword.arg for keyword in call.keywords if keyword.value is argument), None) if call else None
    named = [parameter for parameter in (*positional, *signature.kwonlyargs) if name in (parameter.arg, None)]
    return [*named, *([signature.kwarg] if signature.kwarg and (name is None or not named) else [])]


def own_nodes(scope: Scope) -> Iterator[ast.AST]:
    """The nodes of a body, without the bodies of the functions and classes in it."""
    return _walk_scope(scope.body)


def _walk_scope(body: list[ast.stmt]) -> Iterator[ast.AST]:
    pending: list[ast.AST] = [*body]
    for node in pending:
        yield node
        children = ast.iter_child_nodes(node)
        opens_scope = isinstance(node, FunctionNode | ast.ClassDef)
        pending += [child for child in children if not isinstance(child, ast.stmt)] if opens_scope else children


def _end(statement: ast.stmt) -> tuple[int, int]:
    return statement.end_lineno or 0, statement.end_col_offset or 0


def _names_in(target: ast.expr) -> set[str]:
    return {holder.id for holder in holders(target) if isinstance(holder, ast.Name)}
