"""All the ways in which a reader of annotations reaches a function, put together."""

from __future__ import annotations

from collections.abc import Iterator

from annotbot.codemods.hazards.arguments import Arguments
from annotbot.codemods.hazards.class_hooks import hook_reads
from annotbot.codemods.hazards.decorators import decorator_reads
from annotbot.codemods.hazards.handling import Read
from annotbot.codemods.hazards.introspection import Introspection
from annotbot.codemods.hazards.readers import EVERY_MEMBER, TORCHSCRIPT, UNREADABLE, UNTRACED
from annotbot.codemods.hazards.values import Values
from annotbot.codemods.hazards.wrappers import Wrappers
from annotbot.codemods.project.index import Project
from annotbot.codemods.project.symbols import Class, Function, Origin, Scope


class Reading:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._direct: dict[Scope, list[Read]] = {}
        self._of_class: dict[Class, list[tuple[Class, Read]]] = {}
        self._of_function: dict[Function, list[Read]] = {}

    def reads(self, function: Function) -> list[Read]:
        if function not in self._of_function:
            self._of_function[function] = list(self._reads(function))
        return self._of_function[function]

    def _reads(self, function: Function) -> Iterator[Read]:
        yield from (read for read in self.direct(function) if read.of_function)
        for cls, read in self._class_reads(function.owner) if function.owner else ():
            whole = read.reader is TORCHSCRIPT and cls is function.owner and not cls.node.bases
            if whole or (read.of_method(function.name) and self._inherits(cls, function)):
                yield read
        yield from (read for read in self.direct(function.module) if read.part == EVERY_MEMBER)
        # A function that is compiled, or checked from its source, takes the definitions inside it along.
        outer: Scope | None = function.scope
        while outer is not None and not isinstance(outer, Function):
            outer = outer.parent
        yield from (read for read in (self.reads(outer) if outer else ()) if read.reader.sees_body)

    def direct(self, scope: Scope) -> list[Read]:
        """The reads of this very function, class or module."""
        if scope not in self._direct:
            found: list[Read] = []
            if isinstance(scope, Class | Function):
                found += decorator_reads(self._project, scope)
                found += self._project.view(Arguments).reads(scope)
            if isinstance(scope, Function):
                found += self._project.view(Wrappers).reads(scope)
            if isinstance(scope, Class):
                found += hook_reads(self._project, scope)
            self._direct[scope] = [*found, *self._project.view(Introspection).reads.get(scope, ())]
        return self._direct[scope]

    def introspected(self) -> list[Scope]:
        """What the project's own calls hand to a reader."""
        return list(self._project.view(Introspection).reads)

    def _class_reads(self, cls: Class) -> list[tuple[Class, Read]]:
        """A subclass that is read shows the methods that it inherits."""
        if cls not in self._of_class:
            family = [cls, *self._project.hierarchy.subclasses(cls)] if cls.module.origin is Origin.PROJECT else [cls]
            self._of_class[cls] = [
                (member, read)
                for member in family
                for read in self.direct(member)
                if member is cls or read.reader not in (UNREADABLE, UNTRACED)
            ]
        return self._of_class[cls]

    def _inherits(self, cls: Class, method: Function) -> bool:
        return cls is method.owner or method in self._project.view(Values).member(cls, method.name)
