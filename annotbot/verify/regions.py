"""A file as the parts that pyright can be asked about one by one: each outermost function, and all the rest."""

from __future__ import annotations

import ast
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from annotbot.codemods.project.flow import flow_of
from annotbot.codemods.project.symbols import Class, Function, Module, Scope


@dataclass(eq=False)
class Region:
    path: Path
    #: None for what lies outside functions.
    function: Function | None = None
    start: int = 0
    body_start: int = 0
    end: int = 0
    #: The names and attributes in it.
    mentions: set[str] = field(default_factory=set[str])
    #: The attributes and globals that it sets, whose types a checker infers from it.
    stores: set[str] = field(default_factory=set[str])

    @property
    def name(self) -> str:
        return self.function.name if self.function else ""

    @property
    def is_generator(self) -> bool:
        return self.function is not None and bool(flow_of(self.function).yields)

    @cached_property
    def is_procedure(self) -> bool:
        """It returns None, whatever the types are."""
        if self.function is None:
            return False
        flow = flow_of(self.function)
        return flow.falls_off and not flow.yields and all(statement.value is None for statement in flow.returns)


class Regions:
    def __init__(self, path: Path, module: Module | None) -> None:
        self.rest = Region(path)
        self.functions: list[Region] = []
        lines = self._lines = [self.rest] * (len(module.source.line_starts) + 1 if module else 0)
        if module is None:
            return
        source = module.source
        for function in _outermost(module):
            node = function.node
            start, end = _start(module, node), source.span(node)[1]
            region = Region(path, function, start, _start(module, node.body[0]), end, {function.name})
            self.functions.append(region)
            first, last = source.line_of(start), node.end_lineno or node.lineno
            lines[first : last + 1] = [region] * (last + 1 - first)
        for name in source.nodes(ast.Name):
            lines[name.lineno].mentions.add(name.id)
        for attribute in source.nodes(ast.Attribute):
            region = lines[attribute.lineno]
            region.mentions.add(attribute.attr)
            if attribute.ctx.__class__ is ast.Store and attribute.value.__class__ is ast.Name:
                region.stores.add(attribute.attr)
        for statement in source.nodes(ast.Global):
            lines[statement.lineno].stores.update(statement.names)

    def __iter__(self) -> Iterator[Region]:
        return iter((self.rest, *self.functions))

    def at_line(self, line: int) -> Region:
        return self._lines[line] if line < len(self._lines) else self.rest

    def at(self, offset: int) -> Region:
        index = bisect_right(self.functions, offset, key=lambda region: region.start) - 1
        return self.functions[index] if index >= 0 and offset <= self.functions[index].end else self.rest


def _outermost(scope: Scope) -> Iterator[Function]:
    for child in scope.children:
        yield from _outermost(child) if isinstance(child, Class) else (child,)


def _start(module: Module, node: ast.stmt) -> int:
    decorators: list[ast.expr] = getattr(node, "decorator_list", [])
    source = module.source
    return source.text.rindex("@", 0, source.span(decorators[0])[0]) if decorators else source.span(node)[0]
