"""Remembers each body's types, and forgets them when a slot that they rest on is decided."""

from __future__ import annotations

import ast
from collections import defaultdict
from collections.abc import Callable, Generator, Iterable
from contextlib import contextmanager

from annotbot.codemods.evaluation.calls import Calls
from annotbot.codemods.evaluation.frame import Frame
from annotbot.codemods.evaluation.members import Members
from annotbot.codemods.project.index import Project
from annotbot.codemods.project.symbols import Function, Scope
from annotbot.codemods.types.model import NEVER, Type
from annotbot.codemods.types.reading import TypeReader
from annotbot.codemods.types.relations import Relations


class Evaluator:
    """A decided slot counts exactly as an annotated one, so that the next run starts where this one ends."""

    def __init__(self, project: Project) -> None:
        self.project = project
        self.reader = project.view(TypeReader)
        self.relations = project.view(Relations)
        self.members = Members(self)
        self.calls = Calls(self)
        #: How many expressions are being evaluated, one inside the other.
        self.depth = 0
        self._decided: dict[ast.AST, Type] = {}
        self._frames: dict[Scope, Frame] = {}
        self._shared: dict[object, Type] = {}
        self._final: set[object] = set()
        self._readers: dict[object, set[object]] = defaultdict(set)
        #: The frame or shared result that is being computed.
        self.active: object = None

    def declared(self, function: Function, node: ast.arg | None) -> Type | None:
        """The type of a parameter, or with None of the return, as annotated or decided. Aliases stay."""
        annotation = function.node.returns if node is None else node.annotation
        if annotation is not None:
            return self.reader.read(function.scope, annotation)
        key = node or function.node
        found = self._decided.get(key)
        if found is None:
            self._readers[key].add(self.active)
        return found

    def decide(self, types: Iterable[tuple[ast.AST, Type]]) -> set[object]:
        """Record types by their parameter or function node. Returns the readers whose results may have changed."""
        pending: list[object] = []
        for node, type_ in types:
            self._decided[node] = type_
            pending.append(node)
            # Callers saw this result already, so there is nothing to tell them, now or later.
            if self._shared.get((node, "result")) == self.reader.expand(type_):
                self._final.add((node, "result"))
        stale: set[object] = set()
        while pending:
            for reader in self._readers.pop(pending.pop(), ()):
                if reader not in stale and reader not in self._final:
                    stale.add(reader)
                    pending.append(reader)
                    self._shared.pop(reader, None)
                    if isinstance(reader, Scope):
                        self._frames.pop(reader, None)
        return stale

    def frame(self, scope: Scope) -> Frame:
        self._readers[scope].add(self.active)
        frame = self._frames.get(scope)
        if frame is None:
            frame = self._frames[scope] = Frame(self, scope)
        return frame

    @contextmanager
    def reading_for(self, reader: object) -> Generator[None]:
        """`decide` will name the reader when anything that is read in here changes."""
        outer, self.active = self.active, reader
        yield
        self.active = outer

    def shared(self, key: object, compute: Callable[[], Type]) -> Type:
        """A result that several bodies use, such as an attribute's type. Inside its own computation it is `NEVER`."""
        self._readers[key].add(self.active)
        found = self._shared.get(key)
        if found is None:
            self._shared[key] = NEVER
            outer, self.active = self.active, key
            found = self._shared[key] = compute()
            self.active = outer
        return found
