"""Subtyping, close enough to a checker's to rank candidates and to pick overloads. Aliases must be expanded."""

from __future__ import annotations

import ast

from annotbot.codemods.project.attributes import instance_stores
from annotbot.codemods.project.branches import last_name
from annotbot.codemods.project.index import Project
from annotbot.codemods.project.symbols import Class, Function, Variable
from annotbot.codemods.types.model import (
    ANY,
    BOOL,
    BYTES,
    CALLABLE,
    COMPLEX,
    ELLIPSIS,
    FLOAT,
    INT,
    ITERABLE,
    ITERATOR,
    NEVER,
    NONE,
    OBJECT,
    PARAMETERS,
    STR,
    TUPLE,
    TYPE,
    UNION,
    Type,
    generic,
    is_literal,
    members,
    union,
)
from annotbot.codemods.types.reading import TypeReader, new_type_base, substitute

#: What each type variable has been matched with.
Solution = dict[str, Type]

_PROMOTIONS = {(FLOAT, INT), (FLOAT, BOOL), (COMPLEX, INT), (COMPLEX, FLOAT)}
_ON_EVERY_OBJECT = {"__class__", "__dict__", "__doc__", "__module__", "__slots__", "__class_getitem__", "__init__"}


def widened(type_: Type) -> Type:
    """With its literal members replaced by their classes."""
    if type_.name == UNION:
        return union(map(widened, type_.args))
    if not is_literal(type_):
        return type_
    first = type_.name[1]
    return STR if first in "'\"" else BYTES if first == "b" else BOOL if first in "TF" else INT


def tuple_element(type_: Type) -> Type:
    return union(item for item in type_.args if item != ELLIPSIS and item.name != PARAMETERS) if type_.args else ANY


class Relations:
    """Use it through `project.view`."""

    def __init__(self, project: Project) -> None:
        self._hierarchy = project.hierarchy
        self.reader = project.view(TypeReader)
        self._parameters: dict[Class, list[Type]] = {}
        self._ancestors: dict[Type, dict[str, Type]] = {}
        self._accepts: dict[tuple[Type, Type], bool] = {}
        self._attributes: dict[Class, frozenset[str]] = {}

    def parameters(self, cls: Class) -> list[Type]:
        """A generic class's type variables."""
        if cls not in self._parameters:
            bases = [base for base in cls.node.bases if isinstance(base, ast.Subscript)]
            listed = [base for base in bases if last_name(base) in ("Generic", "Protocol")]
            items = [item for base in listed or bases for item in getattr(base.slice, "elts", [base.slice])]
            found = [v for item in items for v in self.reader.variables(self.reader.read(cls.scope, item))]
            self._parameters[cls] = list(dict.fromkeys(found))
        return self._parameters[cls]

    def solution(self, instance: Type) -> Solution:
        cls = self.reader.class_of(instance)
        names = [variable.name for variable in self.parameters(cls)] if cls else []
        arguments = (tuple_element(instance),) if instance.name == TUPLE else instance.args
        return dict.fromkeys(names, ANY) | dict(zip(names, arguments, strict=False))

    def ancestors(self, instance: Type) -> dict[str, Type]:
        """By name: the type and its bases, nearest first, with their type arguments filled in."""
        if instance not in self._ancestors:
            found = self._ancestors[instance] = {instance.name: instance}
            symbol = self.reader.symbol(instance)
            if isinstance(symbol, Variable) and (node := new_type_base(symbol)):
                found.update(self.ancestors(self.reader.expand(self.reader.read(symbol.scope, node))))
            if cls := self.reader.class_of(instance):
                solution = self.solution(instance)
                for node in cls.node.bases:
                    base = self._hierarchy.base(cls, node)
                    if base is not None and last_name(node) not in ("Generic", "Protocol"):
                        written = self.reader.expand(self.reader.read(cls.scope, node))
                        filled = substitute(Type(self.reader.named(base).name, written.args), solution)
                        if base.name == "NamedTuple":
                            filled = Type(TUPLE, tuple(self.fields(cls).values()))
                        for name, ancestor in list(self.ancestors(filled).items()):
                            found.setdefault(name, ancestor)
                # An iterator need not say so in its bases: `enumerate` and `zip` do not.
                step = cls.binding("__next__")
                if ITERATOR not in found and isinstance(step, Function) and step.node.returns is not None:
                    element = substitute(self.reader.expand(self.reader.read(cls, step.node.returns)), solution)
                    found.update((name, generic(name, element)) for name in (ITERATOR, ITERABLE))
        return self._ancestors[instance]

    def fields(self, cls: Class) -> dict[str, Type]:
        declared = (cls.binding(name) for name in cls.bindings)
        return {
            field.name: self.reader.expand(self.reader.read(cls, field.annotation))
            for field in declared
            if isinstance(field, Variable) and field.annotation is not None
        }

    def attributes(self, cls: Class) -> frozenset[str]:
        """The names that its instances have, as far as its source and its bases' show."""
        if cls not in self._attributes:
            names = set(cls.bindings)
            if not cls.module.is_stub:
                names.update(instance_stores(cls))
            self._attributes[cls] = frozenset(names)
            self._attributes[cls] = frozenset(names).union(*map(self.attributes, self._hierarchy.mro(cls)[1:]))
        return self._attributes[cls]

    def has(self, instance: Type, name: str) -> bool | None:
        """Whether the type has the attribute; None if that cannot be told."""
        if instance.name in (CALLABLE, TYPE):
            return name in ("__call__", "__name__") or None
        cls = self.reader.class_of(widened(instance))
        if cls is None:
            return False if instance == NONE else None
        attributes = self.attributes(cls)
        if name in attributes or name in _ON_EVERY_OBJECT:
            return True
        if name == "__iter__" and "__getitem__" in attributes:
            return True
        return None if "__getattr__" in attributes or self._hierarchy.has_unknown_base(cls) else False

    def accepts(self, target: Type, value: Type) -> bool:
        """Whether the value can be passed where the target is declared. What is unknown fits."""
        found = self._accepts.get((target, value))
        if found is None:
            found = self._accepts[target, value] = self.match(target, value, {})
        return found

    def match(self, target: Type, value: Type, solution: Solution) -> bool:
        """Like `accepts`, and adds what it learns about the target's type variables to the solution."""
        if target in (ANY, OBJECT) or value == NEVER:
            return True
        if not target.args and self.reader.is_variable(target):
            return self._solve(target, value, solution)
        if value == ANY:
            solution.update((variable.name, ANY) for variable in self.reader.variables(target))
            return True
        if value.name == UNION:
            verdicts = [self.match(target, member, solution) for member in value.args]
            return all(verdicts)
        if target.name == UNION:
            return any(
                self.match(member, value, solution) for member in sorted(target.args, key=self.reader.is_variable)
            )
        if target == value:
            return True
        if is_literal(target):
            return False
        value = widened(value)
        if target.name == CALLABLE:
            if value.name == CALLABLE and len(value.args) == len(target.args) == 2:
                return self.match(target.args[1], value.args[1], solution)
            if value.name == TYPE and value.args and len(target.args) == 2:
                self.match(target.args[1], value.args[0], solution)
            return not (value.is_named or value == NONE) or self.has(value, "__call__") is not False
        return (target, value) in _PROMOTIONS or self._match_class(target, value, solution)

    def _match_class(self, target: Type, value: Type, solution: Solution) -> bool:
        base = self.ancestors(value).get(target.name)
        if base is None:
            cls = self.reader.class_of(target)
            if cls is None or not any(last_name(node) == "Protocol" for node in cls.node.bases):
                own = self.reader.class_of(value)
                return own is not None and self._hierarchy.has_unknown_base(own)
            return all(self.has(value, name) is not False for name in self.attributes(cls))
        if target.name == TUPLE and target.args and base.args:
            if ELLIPSIS in target.args or ELLIPSIS in base.args:
                return self.match(tuple_element(target), tuple_element(base), solution)
            if len(target.args) != len(base.args):
                return False
        verdicts = [self.match(wanted, given, solution) for wanted, given in zip(target.args, base.args, strict=False)]
        return all(verdicts)

    def _solve(self, variable: Type, value: Type, solution: Solution) -> bool:
        value = widened(value)
        limits = self.limits(variable)
        if limits and value != ANY and not all(self.accepts(union(limits), member) for member in members(value)):
            return False
        solution[variable.name] = union((solution.get(variable.name, NEVER), value))
        return True

    def limits(self, variable: Type) -> list[Type]:
        """A type variable's constraints, or its bound."""
        symbol = self.reader.symbol(variable)
        if not isinstance(symbol, Variable) or not isinstance(symbol.value, ast.Call):
            return []
        nodes = [*symbol.value.args[1:], *(k.value for k in symbol.value.keywords if k.arg == "bound")]
        limits = [self.reader.expand(self.reader.read(symbol.scope, node)) for node in nodes]
        return [substitute(limit, {v.name: ANY for v in self.reader.variables(limit)}) for limit in limits]
