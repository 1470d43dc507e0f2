"""A module's top-level statements, by the names that they define and mention."""

from __future__ import annotations

import ast
import re
import zlib
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from annotbot.codemods.project.facts import Extractor
from annotbot.codemods.project.symbols import FunctionNode, Module

_WORD = re.compile(r"[^\W\d]\w*")
#: A longer string is prose, and no quoted type.
_LONGEST_TYPE = 300


class Outline(NamedTuple):
    """In mentions, `.name` is this module's own; `name` is any module's; `@name` may be a module used as a value."""

    #: For each name that the module binds, what its type can be made from.
    sources: dict[str, list[str]]
    #: Everything that the module takes from others.
    mentions: list[str]
    #: For each name that the module binds, a checksum of the statements that do.
    checksums: dict[str, int]
    #: The names that it could ask of a module that is held as a value: attributes, and the members of protocols.
    members: list[str]
    #: The last parts of the names of the modules that it star-imports.
    starred: list[str]


def outline(module: Module) -> Outline:
    reader = _Reader(module)
    for statement in module.body:
        reader.statement(statement, [])
    sources = {name: sorted(found) for name, found in reader.sources.items()}
    mentions = sorted(name for name in reader.mentions if name[0] != ".")
    members = sorted(reader.members.union(*(cls.bindings for cls in module.classes)))
    stars = [node for node in module.source.nodes(ast.ImportFrom) if node.names[0].name == "*"]
    starred = [module.absolute(node).rpartition(".")[2] for node in stars]
    return Outline(sources, mentions, reader.checksums, members, starred)


OUTLINES = Extractor("outlines", Outline, outline)


class _Reader:
    def __init__(self, module: Module) -> None:
        self._module = module
        self._starred = "*" in module.bindings
        self._imported = {(a.asname or a.name).partition(".")[0]: a.name for a in module.source.nodes(ast.alias)}
        self.sources: dict[str, set[str]] = {}
        self.members: set[str] = set()
        self.checksums: dict[str, int] = {}
        self.mentions = {part for alias in module.source.nodes(ast.alias) for part in alias.name.split(".")}

    def statement(self, node: ast.stmt, context: list[ast.AST]) -> None:
        """`context` holds the tests and headers of the blocks around it."""
        blocks = [block for name in ("body", "orelse", "finalbody") if (block := getattr(node, name, None))]
        blocks += [part.body for part in (*getattr(node, "handlers", ()), *getattr(node, "cases", ()))]
        if isinstance(node, ast.Import | ast.ImportFrom):
            for alias in node.names:
                origin = self._module.absolute(node) if isinstance(node, ast.ImportFrom) else ""
                renamed = alias.name.split(".") if alias.asname else []
                self._define([(alias.asname or alias.name).partition(".")[0]], renamed, f"{origin} {alias.name}")
        elif isinstance(node, FunctionNode | ast.ClassDef):
            self._define([node.name], self._names([node, *context]), self._text(node))
        elif blocks:
            header = [child for child in ast.iter_child_nodes(node) if not isinstance(child, ast.stmt)]
            header = [part for child in header for part in _without_body(child)]
            self._define(_assigned(header), self._names(header), "")
            for block in blocks:
                for inner in block:
                    self.statement(inner, [*context, *header])
        else:
            self._define(_assigned([node]), self._names([node, *context]), self._text(node))

    def _define(self, names: Iterable[str], sources: Iterable[str], text: str) -> None:
        for name in names:
            self.sources.setdefault(name, set()).update(sources)
            self.checksums[name] = zlib.crc32(text.encode("utf-8", "surrogatepass"), self.checksums.get(name, 0))

    def _text(self, node: ast.stmt) -> str:
        source = self._module.source
        first = min([node, *getattr(node, "decorator_list", ())], key=lambda part: part.lineno)
        return source.text[source.span(first)[0] : source.span(node)[1]]

    def _names(self, roots: list[ast.AST]) -> set[str]:
        """What the nodes mention outside the bodies that a checker does not look into from elsewhere."""
        sealed: list[ast.AST] = []
        visible = set(self._walk(roots, sealed))
        self.mentions.update(visible, self._walk(sealed, None))
        return visible

    def _walk(self, roots: list[ast.AST], sealed: list[ast.AST] | None) -> Iterator[str]:
        pending: list[Any] = list(roots)
        while pending:
            node = pending.pop()
            kind: type = node.__class__
            if kind is ast.Name or kind is ast.Attribute:
                parts: list[str] = []
                while isinstance(node, ast.Attribute):
                    parts.append(node.attr)
                    node = node.value
                if not (isinstance(node, ast.Name) and node.id in self._imported):
                    self.members.update(parts)
                if isinstance(node, ast.Name):
                    yield from self._chain(node.id, parts)
                else:
                    pending.append(node)
            elif kind is ast.Constant:
                if isinstance(node.value, str) and len(node.value) <= _LONGEST_TYPE and _may_be_type(node.value):
                    for dotted in re.findall(r"[^\W\d][\w.]*", node.value):
                        head, *rest = _WORD.findall(dotted)
                        yield from self._chain(head, rest[::-1])
            elif sealed is not None and isinstance(node, FunctionNode) and _is_sealed(node):
                sealed += node.body
                pending += [node.args, node.returns, *node.decorator_list]
            else:
                pending += ast.iter_child_nodes(node)

    def _chain(self, head: str, tail: list[str]) -> Iterator[str]:
        """`tail` is the attributes, the last one first."""
        if head in self._module.bindings:
            yield f".{head}"
        if head in self._imported or self._starred:
            real = self._imported.get(head, head).rpartition(".")[2]
            yield from (head, real, *tail)
            yield f"@{tail[0] if tail else real}"
            if not tail:
                yield f"@{head}"


def _may_be_type(text: str) -> bool:
    return not re.search(r"\w +\w", text)


def _is_sealed(function: FunctionNode) -> bool:
    """Its callers go by its declared return, and it sets no attribute or outer variable."""
    if function.returns is None:
        return False
    return not any(
        isinstance(node, ast.Global) or (isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store))
        for node in ast.walk(function)
    )


def _without_body(node: ast.AST) -> list[ast.AST]:
    if isinstance(node, ast.ExceptHandler | ast.match_case):
        return [child for child in ast.iter_child_nodes(node) if not isinstance(child, ast.stmt)]
    return [node]


def _assigned(roots: list[ast.AST]) -> set[str]:
    nodes = [node for root in roots for node in ast.walk(root)]
    return {node.id for node in nodes if isinstance(node, ast.Name) and not isinstance(node.ctx, ast.Load)}
