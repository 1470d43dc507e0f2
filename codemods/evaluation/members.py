"""The types of names and attributes."""

from __future__ import annotations

import ast
from typing import TYPE_CHECKING

from annotbot.codemods.evaluation.containers import filled
from annotbot.codemods.project.attributes import instance_stores, methods
from annotbot.codemods.project.branches import last_name
from annotbot.codemods.project.flow_values import Assigned, Value
from annotbot.codemods.project.symbols import Class, Function, Import, Module, Symbol, Variable
from annotbot.codemods.types.model import ANY, NEVER, NONE, SELF, STR, TYPE, UNION, Type, generic, members, union
from annotbot.codemods.types.reading import new_type_base, substitute
from annotbot.codemods.types.relations import widened

if TYPE_CHECKING:
    from annotbot.codemods.evaluation.evaluator import Evaluator


class Members:
    """Modules and functions are values too. Their types are handles, which `held` turns back into symbols."""

    def __init__(self, evaluator: Evaluator) -> None:
        self._evaluator = evaluator
        self._reader = evaluator.reader
        self._relations = evaluator.relations
        self._project = evaluator.project
        self._handles: dict[Module | Function, str] = {}
        self._held: dict[str, Module | Function] = {}
        self._stores: dict[Class, dict[str, list[tuple[Function, Value]]]] = {}

    def handle(self, symbol: Module | Function, *receiver: Type) -> Type:
        if symbol not in self._handles:
            name = self._handles[symbol] = f"@{len(self._handles)}"
            self._held[name] = symbol
        return Type(self._handles[symbol], receiver)

    def held(self, type_: Type) -> Module | Function | None:
        return self._held.get(type_.name)

    def stores(self, cls: Class) -> dict[str, list[tuple[Function, Value]]]:
        if cls not in self._stores:
            self._stores[cls] = {} if cls.module.is_stub else instance_stores(cls)
        return self._stores[cls]

    def instance(self, cls: Class) -> Type:
        return self._reader.named(cls)

    def of_symbol(self, symbol: Symbol | None) -> Type:
        if symbol is None:
            return ANY
        if isinstance(symbol, Class):
            return generic(TYPE, self.instance(symbol))
        if isinstance(symbol, Variable):
            return self._evaluator.shared(symbol, lambda: self._variable(symbol))
        return self.handle(symbol)

    def _variable(self, variable: Variable) -> Type:
        scope = variable.scope
        if new_type_base(variable):
            return generic(TYPE, self._reader.named(variable))
        if variable.annotation is not None and not isinstance(variable.node, ast.arg):
            if last_name(variable.annotation) == "TypeAlias" and variable.value is not None:
                return generic(TYPE, self._reader.expand(self._reader.read(scope, variable.value)))
            if last_name(variable.annotation) != "Final" or isinstance(variable.annotation, ast.Subscript):
                return self._reader.expand(self._reader.read(scope, variable.annotation))
        frame = self._evaluator.frame(scope)
        found = union(frame.value(value) for value in frame.flow.assigned.get(variable.name, ()))
        if found == NEVER or (found == NONE and isinstance(scope, Module)):
            return ANY  # A global that starts as None is set elsewhere.
        return widened(filled(found, [(frame, variable.name)]))

    def attribute(self, owner: Type, name: str) -> Type:
        """Of a union, the attribute of the members that have it."""
        if owner == NEVER:
            return NEVER
        found = [self.lookup(member, name) for member in members(owner) if member != NONE]
        known = [type_ for type_ in found if type_ is not None]
        return union(known) if known else ANY

    def lookup(self, owner: Type, name: str, after: Class | None = None) -> Type | None:
        """None if it has no such attribute. `after` starts the search behind that class, as `super()` does."""
        if owner == ANY:
            return ANY
        if name == "__class__":
            return generic(TYPE, widened(owner))
        held = self.held(owner)
        if isinstance(held, Module):
            return self.of_symbol(self._project.names.member(held, name))
        on_class = owner.name == TYPE
        if (held or on_class) and name in ("__name__", "__qualname__", "__module__"):
            return STR
        instance = (owner.args[0] if owner.args else ANY) if on_class else widened(owner)
        cls = self._reader.class_of(instance)
        if cls is None or instance.name == UNION:
            return ANY
        mro = self._project.hierarchy.mro(cls)
        for base in mro[mro.index(after) + 1 :] if after in mro else mro:
            binding = base.binding(name)
            symbol = self._project.names.follow(binding) if isinstance(binding, Import | Variable) else binding
            if isinstance(symbol, Function):
                return self._method(symbol, instance, on_class)
            if isinstance(symbol, Class):
                return self.of_symbol(symbol)
            if binding is not None or name in self.stores(base):
                if binding is not None and self._is_enum(cls) and not name.startswith("_") and base is cls:
                    return instance
                return self._field(base, name, instance)
        return ANY if self._relations.has(instance, name) is None else None

    def _is_enum(self, cls: Class) -> bool:
        return any(base.fullname == "enum.Enum" for base in self._project.hierarchy.mro(cls))

    def _method(self, function: Function, instance: Type, on_class: bool) -> Type:
        if function.is_property:
            return ANY if on_class else self._evaluator.calls.invoke(self.handle(function, instance), [])
        bound = function.receiver is not None and (not on_class or "classmethod" in function.decorators)
        return self.handle(function, instance) if bound else self.handle(function)

    def _field(self, cls: Class, name: str, instance: Type) -> Type:
        found = self.field(cls, name)
        if self._relations.parameters(cls) or SELF in members(found):
            seen_as = self._relations.ancestors(instance).get(self.instance(cls).name, instance)
            found = substitute(found, self._relations.solution(seen_as) | {SELF.name: instance})
        kind = self._reader.class_of(found)
        if kind is not None and name in cls.bindings and "__get__" in self._relations.attributes(kind):
            return ANY
        return found

    def field(self, cls: Class, name: str) -> Type:
        return self._evaluator.shared((cls, name), lambda: self._stored(cls, name))

    def declared_field(self, cls: Class, name: str) -> Type | None:
        """The attribute's annotation in the class or a base. Aliases stay."""
        for base in self._project.hierarchy.mro(cls):
            binding = base.binding(name)
            if isinstance(binding, Variable) and binding.annotation is not None:
                declared = self._reader.read(base, binding.annotation)
                return None if declared == ANY and binding.value is not None else declared
            for method, value in self.stores(base).get(name, ()):
                if isinstance(value, Assigned) and value.annotation is not None:
                    return self._reader.read(method, value.annotation)
        return None

    def _stored(self, cls: Class, name: str) -> Type:
        if (declared := self.declared_field(cls, name)) is not None:
            return self._reader.expand(declared)
        frame = self._evaluator.frame
        found = [frame(method).value(value) for method, value in self.stores(cls).get(name, ())]
        if isinstance(binding := cls.binding(name), Variable):
            found.append(self.of_symbol(binding))
        joined = union(found)
        if joined == NONE:
            return union((NONE, ANY))  # Whatever sets it is outside the class.
        return filled(joined, ((frame(method), f"{method.parameters[0].arg}.{name}") for method in methods(cls)))
