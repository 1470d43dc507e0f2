"""The places where a file names something by a module's path."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from dataclasses import dataclass

from annotbot.codemods.errors import SourceError
from annotbot.codemods.project.branches import last_name
from annotbot.codemods.project.index import Project
from annotbot.codemods.project.source import Source
from annotbot.codemods.project.symbols import Import, Module, Scope
from annotbot.codemods.public_imports.targets import Target, Targets


@dataclass(frozen=True)
class Use:
    """A dotted name that starts at an imported module, as far as the first part that is no module."""

    binding: Import
    target: Target
    scope: Scope
    text: str
    start: int
    end: int
    line: int
    is_quoted: bool
    is_assigned: bool


def imports_of(module: Module) -> Iterator[Import]:
    """In every scope. Only a function that holds an import has its bindings read."""
    statements = [*module.source.nodes(ast.Import), *module.source.nodes(ast.ImportFrom)]
    for scope in dict.fromkeys(map(module.scope_at, statements)):
        yield from (binding for group in scope.bindings.values() for binding in group if isinstance(binding, Import))


def annotations_of(module: Module) -> Iterator[ast.expr]:
    nodes = module.source.nodes
    yield from filter(None, (node.annotation for node in (*nodes(ast.arg), *nodes(ast.AnnAssign))))
    yield from filter(None, (node.returns for node in (*nodes(ast.FunctionDef), *nodes(ast.AsyncFunctionDef))))


def dotted_uses(project: Project, module: Module, imports: list[Import]) -> list[Use]:
    """In code, and in quoted annotations."""
    roots = {b.name for b in imports if b.attribute is None or isinstance(project.names.follow(b), Module)}
    if not roots:
        return []
    finder = _Finder(project, module, roots)
    found = list(finder.uses(module.source, None))
    for annotation in annotations_of(module):
        for string in _quoted(annotation):
            start, end = module.source.span(string)
            text = module.source.text[start:end]
            quote = 3 if text[:3] in ('"""', "'''") else 1
            if "." in text and text[quote:-quote] == string.value:
                try:
                    # The parenthesis stands for the quote, and lets the text span lines.
                    found += finder.uses(
                        Source(module.path.with_suffix(""), f"({string.value})".encode()), (string, start + quote - 1)
                    )
                except SourceError:
                    continue
    return sorted(found, key=lambda use: use.start)


def _quoted(node: ast.expr) -> Iterator[ast.Constant]:
    """The strings that stand for types, unlike those in `Literal` and the notes in `Annotated`."""
    match node:
        case ast.Constant(value=str()):
            yield node
        case ast.Subscript(value=head, slice=ast.Tuple(elts=[first, *_])) if last_name(head) == "Annotated":
            yield from _quoted(first)
        case ast.Subscript(value=head, slice=inner) if last_name(head) != "Literal":
            yield from _quoted(inner)
        case ast.Tuple(elts=items) | ast.List(elts=items):
            for item in items:
                yield from _quoted(item)
        case ast.BinOp(left=left, right=right):
            yield from (*_quoted(left), *_quoted(right))
        case _:
            pass


class _Finder:
    def __init__(self, project: Project, module: Module, roots: set[str]) -> None:
        self._project = project
        self._module = module
        self._roots = roots
        self._targets = project.view(Targets)
        self._judged: dict[tuple[str, ...], tuple[int, Target | None]] = {}

    def uses(self, source: Source, quoted: tuple[ast.Constant, int] | None) -> Iterator[Use]:
        inner: set[ast.expr] = set()
        for node in source.nodes(ast.Attribute):
            if node in inner:
                continue
            chain = [node]
            while type(root := chain[-1].value) is ast.Attribute:
                chain.append(root)
                inner.add(root)
            if type(root) is not ast.Name or root.id not in self._roots:
                continue
            chain.reverse()
            place = quoted[0] if quoted else node
            scope = self._module.scope_at(place)
            binding = self._project.names.binding(scope, root.id)
            if not isinstance(binding, Import):
                continue
            length, target = self._judge(binding, [link.attr for link in chain])
            if target is not None:
                start, end = source.span(chain[length - 1])
                shift = quoted[1] if quoted else 0
                line = place.lineno
                is_assigned = not isinstance(chain[length - 1].ctx, ast.Load)
                text = source.text[start:end]
                yield Use(binding, target, scope, text, start + shift, end + shift, line, bool(quoted), is_assigned)

    def _judge(self, binding: Import, attributes: list[str]) -> tuple[int, Target | None]:
        """How many of the attributes the path takes, and what it is."""
        key = binding.dotted, *attributes
        if key not in self._judged:
            known = binding.dotted.count(".") + 1
            parts = [*binding.dotted.split("."), *attributes]
            split = self._targets.split(self._module, parts, known)
            exists = split < len(parts) and (
                binding.attribute is None or self._project.find(binding.dotted, self._module)
            )
            target = self._targets.judge(self._module, ".".join(parts[:split]), parts[split]) if exists else None
            self._judged[key] = split - known + 1, target
        return self._judged[key]
