"""Which functions, classes and modules an expression may stand for at run time.

`Names` answers as a type checker does, with one definition and from stubs. A guard needs every candidate, and source.
Containers are transparent: a list of functions stands for those functions.
"""

from __future__ import annotations

import ast
import builtins
from collections.abc import Iterable, Iterator

from annotbot.codemods.errors import SourceError
from annotbot.codemods.hazards.conduits import (
    MEMBER_GETTERS,
    MEMBER_LISTERS,
    SIGNATURE_MAKERS,
    TRANSPARENT,
    holds_arguments,
)
from annotbot.codemods.hazards.kinds import Foreign, Instance, Signature, Value
from annotbot.codemods.hazards.readers import TELLING_METHODS, is_listed, listed_reader
from annotbot.codemods.hazards.syntax import Syntax, arguments_of, constant_start, puts
from annotbot.codemods.project.branches import name_parts
from annotbot.codemods.project.index import Project
from annotbot.codemods.project.symbols import Binding, Class, Function, Import, Module, Origin, Scope, Variable

MAX_STEPS = 3000
MAX_DEPTH = 60


class Values:
    def __init__(self, project: Project) -> None:
        self.project = project
        self.syntax = Syntax()
        self._answers: dict[ast.expr, list[Value]] = {}
        self._sources: dict[Module, Module | None] = {}

    def of(self, scope: Scope, node: ast.expr) -> list[Value]:
        if node not in self._answers:
            self._answers[node] = Evaluation(self).expression(scope, node)
        return self._answers[node]

    def member(self, owner: Value, name: str) -> list[Value]:
        return Evaluation(self).member(owner, name)

    def returned(self, function: Function) -> list[Value]:
        return Evaluation(self).returned(function)

    def ancestry(self, cls: Class) -> list[Class | Foreign]:
        """The class and then its bases, as far as their source is read."""
        return Evaluation(self).ancestry(cls)

    def runnable(self, module: Module) -> Module | None:
        """The source behind a stub."""
        if not module.is_stub:
            return module
        if module not in self._sources:
            path = module.path.with_suffix(".py")
            try:
                if not path.is_file():
                    self._sources[module] = None
                elif module.origin is Origin.PROJECT:
                    self._sources[module] = self.project.load(path)
                else:
                    self._sources[module] = Module(
                        module.name, self.project.source(path), module.origin, module.version
                    )
            except SourceError:
                self._sources[module] = None
        return self._sources[module]


class Evaluation:
    """One question. Its budget and its cycles do not touch another's, so no answer depends on the order of asking."""

    def __init__(self, values: Values) -> None:
        self.values = values
        self.project = values.project
        self.syntax = values.syntax
        self._seen: dict[object, list[Value]] = {}
        self._depth = 0

    def _once(self, key: object, found: Iterable[Value]) -> list[Value]:
        if key not in self._seen:
            if self._depth > MAX_DEPTH or len(self._seen) > MAX_STEPS:
                return []
            self._seen[key] = []
            self._depth += 1
            self._seen[key] = list(dict.fromkeys(found))
            self._depth -= 1
        return self._seen[key]

    def expression(self, scope: Scope, node: ast.expr) -> list[Value]:
        return [] if isinstance(node, ast.Constant) else self._once(node, self._expression(scope, node))

    def each(self, scope: Scope, nodes: Iterable[ast.expr | None]) -> Iterator[Value]:
        for node in nodes:
            if node is not None:
                yield from self.expression(scope, node)

    def _expression(self, scope: Scope, node: ast.expr) -> Iterator[Value]:
        match node:
            case ast.Name(id=name):
                iterated = self.syntax.iterated(scope, node)
                yield from self.expression(scope, iterated) if iterated else self._name(scope, name)
            case ast.Attribute(value=base, attr=name):
                owners = self.expression(scope, base)
                for owner in owners:
                    yield from self.member(owner, name)
                if not owners and name in TELLING_METHODS:
                    yield Foreign(TELLING_METHODS[name])
            case ast.Call():
                yield from self._call(scope, node)
            case ast.IfExp(body=first, orelse=second) | ast.BinOp(left=first, right=second):
                yield from self.each(scope, [first, second])
            case ast.List(elts=parts) | ast.Tuple(elts=parts) | ast.Set(elts=parts):
                yield from self.each(scope, parts)
            case ast.Dict(values=parts) | ast.BoolOp(values=parts):
                yield from self.each(scope, parts)
            case ast.Lambda(body=body):
                # As a decorator, `lambda f: register(key, f)` does what `register` does.
                yield Foreign("types.LambdaType")
                yield from self.each(scope, [body, body.func if isinstance(body, ast.Call) else None])
            case ast.ListComp(elt=inner) | ast.SetComp(elt=inner) | ast.GeneratorExp(elt=inner):
                yield from self.expression(scope, inner)
            case ast.Subscript() | ast.Starred() | ast.NamedExpr() | ast.Await() | ast.DictComp():
                yield from self.expression(scope, node.value)
            case _:
                pass

    def _name(self, scope: Scope, name: str) -> Iterator[Value]:
        binding = self.project.names.binding(scope, name)
        found = list(self.bound(binding.scope, name) if binding else self._starred(scope.module, name))
        yield from found
        if not found and hasattr(builtins, name):
            yield Foreign(f"builtins.{name}")

    def bound(self, scope: Scope, name: str) -> list[Value]:
        return self._once((scope, name), self._bound(scope, name))

    def _bound(self, scope: Scope, name: str) -> Iterator[Value]:
        for binding in scope.bindings.get(name, ()):
            yield from self._binding(binding)

    def _starred(self, module: Module, name: str) -> Iterator[Value]:
        for star in module.bindings.get("*", ()):
            for source in self._imported(star.source, module) if isinstance(star, Import) else ():
                if not isinstance(source, Foreign):
                    yield from self.member(source, name)
                elif not hasattr(builtins, name):
                    yield Foreign(f"{source.dotted}.{name}")

    def _binding(self, binding: Binding) -> Iterator[Value]:
        if isinstance(binding, Import):
            for source in self._imported(binding.source, binding.scope.module):
                yield from self.member(source, binding.attribute) if binding.attribute else [source]
        elif not isinstance(binding, Variable):
            yield binding
            yield from self._listed_here(binding.fullname)
        elif isinstance(binding.node, ast.arg) and isinstance(binding.scope, Function):
            yield from self.parameter(binding.scope, binding.node)
        elif isinstance(binding.node, ast.For | ast.AsyncFor):
            yield from self.expression(binding.scope, binding.node.iter)
        elif isinstance(binding.node, ast.With | ast.AsyncWith):
            yield from self.each(binding.scope, [item.context_expr for item in binding.node.items])
        elif isinstance(binding.node, ast.Assign | ast.AnnAssign | ast.AugAssign):
            yield from self.each(binding.scope, [binding.node.value])

    def _listed_here(self, dotted: str) -> list[Value]:
        """The project may itself be the library in the table."""
        reader = listed_reader(dotted)
        return [Foreign(dotted)] if reader and not listed_reader(dotted.rpartition(".")[0]) else []

    def _imported(self, name: str, importer: Module) -> list[Value]:
        top = name.partition(".")[0]
        own = self.project.layout.find_own(top)
        is_own = own is not None and own.suffix in (".py", ".pyi")
        if is_listed(name) and not is_own:
            return [Foreign(name)]
        found = self.project.find(name, importer)
        if module := found and self.values.runnable(found):
            return [module]
        # A package's own compiled modules are taken to read nothing.
        return [] if is_own or top == importer.name.partition(".")[0] else [Foreign(name)]

    def parameter(self, function: Function, parameter: ast.arg) -> Iterator[Value]:
        if parameter is function.receiver and function.owner:
            is_class = "classmethod" in function.decorators or function.name in ("__new__", "__init_subclass__")
            yield function.owner if is_class else Instance(function.owner)
            return
        yield from self.each(function.scope, [function.defaults.get(parameter.arg)])
        for declared in self.each(function.scope, [parameter.annotation]):
            if isinstance(declared, Class):
                yield Instance(declared)
            elif isinstance(declared, Foreign) and listed_reader(declared.dotted):
                yield declared

    def member(self, owner: Value, name: str) -> list[Value]:
        return self._once((owner, ".", name), self._member(owner, name))

    def _member(self, owner: Value, name: str) -> Iterator[Value]:
        if isinstance(owner, Foreign):
            yield Foreign(f"{owner.dotted}.{name}")
        elif name == "__dict__":
            yield from self._members(owner, inherited=False)
        elif isinstance(owner, Module):
            found = self.bound(owner, name) if name in owner.bindings else list(self._starred(owner, name))
            yield from found
            if owner.is_package and not any(isinstance(value, Module) for value in found):
                submodule = self.project.find(f"{owner.name}.{name}", owner) if not found else None
                yield from filter(None, [submodule and self.values.runnable(submodule)])
            if found:
                yield from self._listed_here(f"{owner.name}.{name}")
        elif isinstance(owner, Class | Instance):
            cls = owner if isinstance(owner, Class) else owner.cls
            found = [cls] if name == "__class__" else list(self._inherited(self.ancestry(cls), name))
            if isinstance(owner, Instance):
                found = [value for value in found if not (isinstance(value, Function) and value.is_property)]
            yield from found or [owner] * (name in TRANSPARENT)
        elif name in TRANSPARENT:
            yield owner
        elif isinstance(owner, Function):
            for statement in owner.scope.body:
                for holder, value in puts(statement):
                    if name_parts(holder) == [owner.name, name]:
                        yield from self.expression(owner.scope, value)
            # `f.register` and `f.setter` belong to what the decorator made of `f`.
            for decorator in self.each(owner.scope, owner.node.decorator_list):
                made = self.returned(decorator) if isinstance(decorator, Function) else [decorator]
                yield from (value for wrapper in made for value in self.member(wrapper, name))

    def _inherited(self, ancestry: list[Class | Foreign], name: str) -> Iterator[Value]:
        for cls in ancestry:
            if isinstance(cls, Class):
                for method, value in self.syntax.stores(cls).get(name, ()):
                    yield from self.expression(method, value)
                for value in self.bound(cls, name):
                    yield value
                    if isinstance(value, Function) and value.is_property:
                        yield from self.returned(value)
                if name in cls.bindings:
                    return
        yield from (Foreign(f"{base.dotted}.{name}") for base in ancestry if isinstance(base, Foreign))

    def ancestry(self, cls: Class) -> list[Class | Foreign]:
        found: list[Class | Foreign] = [cls]
        for current in found:
            if isinstance(current, Class):
                for base in self.each(current.scope, current.node.bases):
                    if isinstance(base, Class | Foreign) and base not in found:
                        found.append(base)
        return found

    def _members(self, owner: Value, inherited: bool = True) -> Iterator[Value]:
        if isinstance(owner, Module):
            for name in owner.bindings:
                yield from (value for value in self.bound(owner, name) if isinstance(value, Class | Function))
        elif isinstance(owner, Class | Instance):
            ancestry = self.ancestry(owner if isinstance(owner, Class) else owner.cls)
            for cls in ancestry if inherited else ancestry[:1]:
                yield from cls.children if isinstance(cls, Class) else ()

    def _lists_names(self, scope: Scope) -> bool:
        return any(self.syntax.mentions(scope, name) for name in ("dir", "__all__", ".__all__"))

    def _call(self, scope: Scope, node: ast.Call) -> Iterator[Value]:
        if isinstance(node.func, ast.Attribute) and node.func.attr in TRANSPARENT:
            held = self.expression(scope, node.func.value)
            yield from (value for value in held if isinstance(value, Function | Class | Signature))
        for callee in self.expression(scope, node.func):
            if isinstance(callee, Foreign):
                yield from self._foreign_call(scope, node, callee)
            elif isinstance(callee, Class):
                yield Instance(callee)
            elif isinstance(callee, Function | Instance):
                for function in [callee] if isinstance(callee, Function) else self.member(callee, "__call__"):
                    yield from self.returned(function) if isinstance(function, Function) else ()
                # What wraps a function may stand in for it.
                given = self.each(scope, arguments_of(node))
                yield from (
                    v for v in given if isinstance(v, Function) or (isinstance(v, Foreign) and listed_reader(v.dotted))
                )

    def returned(self, function: Function) -> list[Value]:
        return self._once((function, "return"), self._returned(function))

    def _returned(self, function: Function) -> Iterator[Value]:
        for node in self.syntax.exits(function):
            yield from self.each(function, [node.value])
            if not isinstance(node, ast.Return):
                yield Foreign("types.GeneratorType")

    def _foreign_call(self, scope: Scope, node: ast.Call, callee: Foreign) -> Iterator[Value]:
        first = self.each(scope, node.args[:1])
        match callee.dotted, node.args:
            case dotted, _ if dotted in SIGNATURE_MAKERS:
                yield from (Signature(value) for value in first if isinstance(value, Function | Class | Instance))
            case dotted, [_, ast.Constant(value=str(name)), *_] if dotted in MEMBER_GETTERS:
                yield from (value for owner in first for value in self.member(owner, name))
            case dotted, [_, *_] if dotted in MEMBER_LISTERS or (dotted in MEMBER_GETTERS and self._lists_names(scope)):
                yield from (value for owner in first for value in self._members(owner, dotted != "builtins.vars"))
            case dotted, [_, name, *_] if dotted in MEMBER_GETTERS:
                # Such as `getattr(self, f"on_{event}")`.
                prefix = constant_start(scope, name)
                owners = (owner for owner in first if prefix or not isinstance(owner, Module))
                found = (value for owner in owners for value in self._members(owner, bool(prefix.strip("_"))))
                yield from (v for v in found if isinstance(v, Class | Function) and v.name.startswith(prefix))
            case "builtins.globals", _:
                yield from self._members(scope.module)
            case "builtins.type", [_]:
                yield from (value.cls for value in first if isinstance(value, Instance))
            case "builtins.super", _:
                if isinstance(scope, Function) and scope.owner:
                    for base in self.each(scope.owner.scope, scope.owner.node.bases):
                        yield Instance(base) if isinstance(base, Class) else base
            case "importlib.import_module" | "builtins.__import__", [ast.Constant(value=str(name))]:
                yield from self._imported(name, scope.module)
            case dotted, _:
                yield callee
                if holds_arguments(dotted):
                    yield from self.each(scope, arguments_of(node))
