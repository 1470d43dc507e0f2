"""The places that take an annotation."""

from __future__ import annotations

import ast
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property

from annotbot.codemods.project.symbols import Class, Function, Scope
from annotbot.codemods.types.model import Type


class Kind(StrEnum):
    PARAMETER = "parameter"
    RETURN = "return"
    #: The statement `self.name = value` in `__init__`.
    ATTRIBUTE = "attribute"


@dataclass(frozen=True, eq=False)
class Slot:
    function: Function
    kind: Kind
    #: The parameter's or attribute's name; `return` for the return.
    name: str
    node: ast.arg | ast.stmt
    annotation: ast.expr | None

    @property
    def is_annotated(self) -> bool:
        return self.annotation is not None

    @property
    def is_starred(self) -> bool:
        """`*args` or `**kwargs`, which are annotated by their elements."""
        return self.node is self.function.node.args.vararg or self.node is self.function.node.args.kwarg

    @property
    def line(self) -> int:
        return self.node.lineno

    @property
    def subject(self) -> str:
        if self.kind is Kind.ATTRIBUTE:
            return self.function.scope.qualify(self.name)
        return (
            f"{self.function.qualname}({self.name})" if self.kind is Kind.PARAMETER else f"{self.function.qualname}()"
        )

    @cached_property
    def key(self) -> str:
        """Unique in the project, and unchanged when lines move."""
        scope: Scope = self.function
        namesakes = ""
        while isinstance(scope, Class | Function):
            namesakes += f"#{scope.scope.bindings[scope.name].index(scope)}"
            scope = scope.scope
        return f"{self.function.module.name}:{self.subject}{namesakes}"


@dataclass(frozen=True)
class Annotation:
    """The edit that `annotate` proposes."""

    slot: Slot
    type: Type


def signature_slots(function: Function) -> list[Slot]:
    """Its parameters, without the receiver, and then its return."""
    parameters = [p for p in function.parameters if p is not function.receiver]
    slots = [Slot(function, Kind.PARAMETER, p.arg, p, p.annotation) for p in parameters]
    return [*slots, Slot(function, Kind.RETURN, "return", function.node, function.node.returns)]


def attribute_slots(function: Function) -> list[Slot]:
    """For `__init__`: each attribute that it first sets unconditionally, and that the class does not declare.

    A private one counts only if it keeps a parameter whose default is a string, since that may be a `Literal`.
    """
    if function.name != "__init__" or function.owner is None or function.receiver is None:
        return []
    slots: dict[str, Slot] = {}
    for statement in function.body:
        match statement:
            case (
                ast.Assign(targets=[ast.Attribute(ast.Name(id=base), name)])
                | ast.AnnAssign(target=ast.Attribute(ast.Name(id=base), name))
            ) if base == function.receiver.arg and name not in function.owner.bindings:
                default = function.defaults.get(statement.value.id) if isinstance(statement.value, ast.Name) else None
                if name.startswith("_") and not (isinstance(default, ast.Constant) and isinstance(default.value, str)):
                    continue
                annotation = statement.annotation if isinstance(statement, ast.AnnAssign) else None
                slots.setdefault(name, Slot(function, Kind.ATTRIBUTE, name, statement, annotation))
            case _:
                pass
    return list(slots.values())
