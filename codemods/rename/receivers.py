"""The classes that the `x` of `x.name` is sure to be. A class and its instances are not told apart."""

from __future__ import annotations

import ast
from collections import defaultdict
from collections.abc import Iterable

from annotbot.codemods.project.branches import last_name
from annotbot.codemods.project.index import Project
from annotbot.codemods.project.symbols import Class, Function, Module, Scope, Variable
from annotbot.codemods.types.model import ANY, DICT, LIST, NONE, SELF, STR, TYPE, Type, generic, members, union
from annotbot.codemods.types.reading import TypeReader

_COLLECTIONS = {"list", "set", "frozenset", "deque", "Sequence", "Iterable", "Iterator", "Collection"}
_MAPPINGS = {"dict", "defaultdict", "OrderedDict", "Mapping", "MutableMapping"}

Store = tuple[Function, ast.Attribute, ast.stmt | None]


class Receivers:
    """A view of the project. Unlike inference, it never guesses: what is not declared or constructed is `ANY`."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._reader = project.view(TypeReader)
        self._types: dict[ast.expr, Type] = {}
        self._stores: dict[Module, dict[Class, list[Store]]] = {}
        self._families: dict[Class, list[Class]] = {}

    def family(self, cls: Class) -> list[Class]:
        """Every class that may give members to one of its instances."""
        if cls not in self._families:
            hierarchy = self._project.hierarchy
            heirs = [cls, *hierarchy.subclasses(cls)]
            self._families[cls] = list(dict.fromkeys(found for heir in heirs for found in hierarchy.mro(heir)))
        return self._families[cls]

    def classes(self, scope: Scope, node: ast.expr) -> list[Class] | None:
        found = [self._reader.class_of(member) for member in members(self.type_of(scope, node)) if member != NONE]
        return None if not found or None in found else list(filter(None, found))

    def stores(self, cls: Class) -> list[Store]:
        """Each `self.name` that its methods set, with the statement where that is a plain assignment."""
        module = cls.module
        if module not in self._stores:
            source = module.source
            statements: dict[ast.expr, ast.stmt] = {t: node for node in source.nodes(ast.Assign) for t in node.targets}
            statements |= {node.target: node for node in source.nodes(ast.AnnAssign)}
            found: dict[Class, list[Store]] = defaultdict(list)
            for node in sorted(source.nodes(ast.Attribute), key=lambda node: node.lineno):
                if isinstance(node.ctx, ast.Store) and isinstance(node.value, ast.Name):
                    scope = module.scope_at(node)
                    owner = _receiver_class(self._project.names.binding(scope, node.value.id))
                    if owner and isinstance(scope, Function):
                        found[owner].append((scope, node, statements.get(node)))
            self._stores[module] = found
        return self._stores[module].get(cls, [])

    def stored(self, store: Store) -> Type:
        scope, _, statement = store
        if isinstance(statement, ast.AnnAssign):
            return self._declared(scope, statement.annotation)
        return self.type_of(scope, statement.value) if isinstance(statement, ast.Assign) else ANY

    def type_of(self, scope: Scope, node: ast.expr) -> Type:
        if node not in self._types:
            self._types[node] = ANY
            self._types[node] = self._evaluate(scope, node)
        return self._types[node]

    def _evaluate(self, scope: Scope, node: ast.expr) -> Type:
        if isinstance(symbol := self._project.names.resolve(scope, node), Class):
            return self._reader.named(symbol)
        match node:
            case ast.Constant(value=value):
                return NONE if value is None else Type(f"builtins:{type(value).__name__}")
            case ast.JoinedStr():
                return STR
            case ast.Name(id=name):
                return self._narrowed(scope, node) or self._variable(scope, name)
            case ast.Attribute(value, "__class__") | ast.Call(ast.Name("type"), [value]):
                return self.type_of(scope, value)
            case ast.Attribute(value, name):
                return self._member(self.classes(scope, value), name, called=False)
            case ast.Call(ast.Name("super")):
                method = _method_around(scope)
                return self._reader.named(method.owner) if method and method.owner else ANY
            case ast.Call(callee):
                return self._result(scope, callee)
            case ast.IfExp(_, one, other):
                return self._any_of(scope, [one, other])
            case ast.List(items) | ast.Tuple(items) | ast.Set(items):
                return generic(LIST, self._any_of(scope, items) if items else ANY)
            case ast.Dict(_, values):
                return generic(DICT, ANY, self._any_of(scope, values) if values else ANY)
            case ast.Subscript(value, index) if not isinstance(index, ast.Slice):
                return _element(self.type_of(scope, value), subscripted=True)
            case _:
                return ANY

    def _any_of(self, scope: Scope, nodes: Iterable[ast.expr]) -> Type:
        return union(self.type_of(scope, node) for node in nodes)

    def _declared(self, scope: Scope, annotation: ast.expr | None) -> Type:
        found = ANY if annotation is None else self._reader.expand(self._reader.read(scope, annotation))
        method = _method_around(scope)
        own = self._reader.named(method.owner) if method and method.owner else ANY
        return union(own if m == SELF else m.args[0] if m.name == TYPE and m.args else m for m in members(found))

    def _variable(self, scope: Scope, name: str) -> Type:
        binding = self._project.names.binding(scope, name)
        if owner := _receiver_class(binding):
            return self._reader.named(owner)
        if not isinstance(binding, Variable):
            return ANY
        if binding.annotation is not None:
            return self._declared(binding.scope, binding.annotation)
        return union(
            self._bound(other) if isinstance(other, Variable) else ANY for other in binding.scope.bindings[name]
        )

    def _bound(self, variable: Variable) -> Type:
        if isinstance(variable.node, ast.For) and isinstance(variable.node.target, ast.Name):
            return _element(self.type_of(variable.scope, variable.node.iter), subscripted=False)
        return ANY if variable.value is None else self.type_of(variable.scope, variable.value)

    def _narrowed(self, scope: Scope, name: ast.Name) -> Type | None:
        """Under `isinstance(name, C)`, or after leaving the function where that is false."""
        if not isinstance(scope, Function) or len(scope.bindings.get(name.id, ())) != 1:
            return None
        for node in ast.walk(scope.node):
            guarded: list[tuple[ast.expr, list[ast.expr] | list[ast.stmt]]] = []
            match node:
                case ast.If(ast.UnaryOp(ast.Not(), test), [*_, ast.Return() | ast.Raise()]) if node in scope.body:
                    guarded = [(test, scope.body[scope.body.index(node) + 1 :])]
                case ast.If(test, body):
                    guarded = [(test, body)]
                case ast.BoolOp(ast.And(), values):
                    guarded = [(test, values[index + 1 :]) for index, test in enumerate(values)]
                case _:
                    pass
            for test, region in guarded:
                match test:
                    case ast.Call(ast.Name("isinstance"), [ast.Name(tested), cls]) if tested == name.id:
                        if any(name in ast.walk(part) for part in region):
                            return self._any_of(scope, cls.elts if isinstance(cls, ast.Tuple) else [cls])
                    case _:
                        pass
        return None

    def _result(self, scope: Scope, callee: ast.expr) -> Type:
        symbol = self._project.names.resolve(scope, callee)
        if isinstance(symbol, Function):
            return self._declared(symbol, symbol.node.returns)
        is_own_class = last_name(callee) in ("cls", "__class__", "type")
        if isinstance(symbol, Class) or is_own_class:
            return self.type_of(scope, callee)
        if isinstance(callee, ast.Attribute):
            owners = self.classes(scope, callee.value)
            return self._member(owners, callee.attr, called=True)
        return ANY

    def _member(self, owners: list[Class] | None, name: str, called: bool) -> Type:
        found: list[Type] = []
        for cls in (cls for owner in owners or () for cls in self.family(owner)):
            binding = cls.binding(name)
            stores = [store for store in self.stores(cls) if store[1].attr == name]
            declared = [store for store in stores if isinstance(store[2], ast.AnnAssign)]
            if isinstance(binding, Function):
                found.append(self._declared(binding, binding.node.returns) if binding.is_property != called else ANY)
            elif called:
                found += [ANY] if binding or stores else []
            elif isinstance(binding, Variable) and binding.annotation is not None:
                found.append(self._declared(cls, binding.annotation))
            else:
                found += [self._bound(binding) if isinstance(binding, Variable) else ANY] if binding else []
                found += map(self.stored, declared or stores)
        return union(found) if found else ANY


def _receiver_class(binding: object) -> Class | None:
    if isinstance(binding, Variable) and isinstance(binding.scope, Function) and binding.node is binding.scope.receiver:
        return binding.scope.owner
    return None


def _method_around(scope: Scope | None) -> Function | None:
    while scope is not None and not (isinstance(scope, Function) and scope.owner):
        scope = scope.parent
    return scope


def _element(container: Type, subscripted: bool) -> Type:
    def element(member: Type) -> Type:
        if member.qualname in _MAPPINGS and len(member.args) == 2:
            return member.args[subscripted]
        return member.args[0] if member.qualname in _COLLECTIONS and member.args else ANY

    return union(element(member) for member in members(container) if member != NONE)
