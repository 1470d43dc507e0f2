"""Which modules an import runs: those that it surely does, and those that it may."""

from __future__ import annotations

import ast
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import msgspec

from annotbot.codemods.project.branches import is_type_checking, last_name
from annotbot.codemods.project.facts import Extractor
from annotbot.codemods.project.index import Project
from annotbot.codemods.project.source import Source
from annotbot.codemods.project.symbols import FunctionNode, Module

_STORED = "installed-imports"
_LOADERS = {"import_module", "__import__"}


@dataclass(frozen=True)
class _Imports:
    """A name after `from a import` stands as `a.name`, since it may be a submodule."""

    #: Unconditional, at module level.
    always: list[str]
    #: Anywhere that runs, in functions too.
    ever: list[str]
    #: Packages from which it imports modules by a computed name.
    scanned: list[str]
    #: It holds only imports, constants and plain definitions, so running it does nothing of its own.
    is_inert: bool


def imported_names(module: Module, node: ast.Import | ast.ImportFrom) -> list[str]:
    if isinstance(node, ast.Import):
        return [alias.name for alias in node.names]
    source = module.absolute(node)
    return [source, *(f"{source}.{alias.name}" for alias in node.names if alias.name != "*")]


def _imports(module: Module) -> _Imports:
    nodes = module.source.nodes
    guards = [(node.lineno, node.body[-1].end_lineno or 0) for node in nodes(ast.If) if is_type_checking(node.test)]
    statements = [*nodes(ast.Import), *nodes(ast.ImportFrom)]
    running = [node for node in statements if not any(start <= node.lineno <= end for start, end in guards)]
    ever = {name for node in running for name in imported_names(module, node)}
    package = module.name if module.is_package else module.name.rpartition(".")[0]
    top = module.name.partition(".")[0]
    scanned: set[str] = set()
    loads_by_name = any(loader in module.source.text for loader in _LOADERS)
    for call in nodes(ast.Call) if loads_by_name else ():
        if last_name(call.func) not in _LOADERS or not call.args:
            continue
        first, text = call.args[0], ast.unparse(call)
        if isinstance(first, ast.Constant) and isinstance(first.value, str) and not first.value.startswith("."):
            ever.add(first.value)
        elif f"'{top}." in text or module.scope_at(call) is module:
            scanned.add(top)
        elif len(call.args) + len(call.keywords) > 1 or "__" in ast.unparse(first) or "_modules(" in module.source.text:
            scanned.add(package)
    return replace(_top_level(module), ever=sorted(ever), scanned=sorted(scanned))


def _top_level(module: Module) -> _Imports:
    """All that matters of an installed module, which cannot reach the project's files."""
    statements = [node for node in module.body if isinstance(node, ast.Import | ast.ImportFrom)]
    always = [name for node in statements for name in imported_names(module, node)]
    return _Imports(always, [], [], all(map(_is_inert, module.body)))


def _is_inert(node: ast.stmt) -> bool:
    match node:
        case ast.Import() | ast.ImportFrom() | ast.Pass() | ast.Expr(ast.Constant()):
            return True
        case ast.If(test=test, orelse=[]):
            return is_type_checking(test)
        case ast.Delete(targets=targets):
            return all(isinstance(target, ast.Name) for target in targets)
        case (
            ast.Assign(targets=[ast.Name()], value=value) | ast.AnnAssign(target=ast.Name(), value=ast.expr() as value)
        ):
            return not _calls(value)
        case ast.ClassDef(bases=[], keywords=[], decorator_list=[], body=body):
            return all(map(_is_inert, body))
        case _:
            return isinstance(node, FunctionNode) and not node.decorator_list and not _calls(node.args)


def _calls(node: ast.AST) -> bool:
    return any(isinstance(inner, ast.Call) for inner in ast.walk(node))


_IMPORTS = Extractor("run-time-imports", _Imports, _imports)


class Loading:
    """Modules go by their full names. Another library's modules count, but what they import in turn does not."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._imports: dict[str, _Imports | None] = {}
        self._names: dict[tuple[str, Path | None], list[str]] = {}
        self._edges: dict[tuple[str, bool], frozenset[str]] = {}
        self._closures: dict[tuple[str, bool], frozenset[str]] = {}

    @cached_property
    def _own(self) -> dict[str, tuple[Path, _Imports]]:
        facts = self._project.facts(_IMPORTS)
        return {
            self._project.layout.name_of(path): (path, fact) for path, fact in facts.items() if path.suffix == ".py"
        }

    def is_own(self, name: str) -> bool:
        return self._project.layout.find_own(name.partition(".")[0]) is not None and name in self._own

    def _of(self, name: str) -> _Imports | None:
        if name not in self._imports:
            self._imports[name] = self._own[name][1] if self.is_own(name) else self._installed(name)
        return self._imports[name]

    def _installed(self, name: str) -> _Imports | None:
        """Kept between runs, since importing a large library runs hundreds of its files."""
        path = self._project.layout.find_running(name)
        if path is None:
            return None
        key = f"{name} {path.name} {Source(path, self._project.data(path)).digest}"
        if key not in self._stored and (module := self._project.running(name)):
            self._stored[key] = _top_level(module)
        return self._stored.get(key)

    @cached_property
    def _stored(self) -> dict[str, _Imports]:
        with suppress(msgspec.MsgspecError):
            return msgspec.msgpack.decode(self._project.store.read(_STORED) or b"", type=dict[str, _Imports])
        return {}

    def modules(self, dotted: Iterable[str], importer: Path | None = None) -> Iterator[str]:
        """The modules among imported names, with the packages above them."""
        for name in dotted:
            if (name, None) not in self._names:
                self._names[name, None] = self._existing(name, None)
            found = self._names[name, None]
            if not found and importer is not None:
                if (name, importer.parent) not in self._names:
                    self._names[name, importer.parent] = self._existing(name, importer)
                found = self._names[name, importer.parent] or [name.partition(".")[0]]
            yield from found

    def _existing(self, name: str, script: Path | None) -> list[str]:
        layout, parent = self._project.layout, name.rpartition(".")[0]
        if script is not None:
            path = layout.find_beside(name, script)
            return [*(self._existing(parent, script) if parent else ()), *([layout.name_of(path)] if path else ())]
        above = list(self.modules([parent])) if parent else []
        if parent and parent not in above:
            return above
        exists = layout.find_own(name) or layout.find_standard(name) or layout.find_installed(name)
        return [*above, name] if exists else above

    def _next(self, name: str, surely: bool) -> frozenset[str]:
        if (name, surely) not in self._edges:
            found = set(self.modules([name]))
            if imports := self._of(name):
                path = self._own[name][0] if self.is_own(name) else self._project.root
                found.update(self.modules(imports.always if surely else imports.ever, path))
                for package in () if surely else imports.scanned:
                    found.update(other for other in self._own if other.startswith(f"{package}."))
            self._edges[name, surely] = frozenset(found)
        return self._edges[name, surely]

    def _closure(self, name: str, surely: bool) -> frozenset[str]:
        if (name, surely) not in self._closures:
            top, parent = name.partition(".")[0], name.rpartition(".")[0]
            found = {name, *(self._closure(parent, surely) if parent else ())}
            pending, known = [name], len(self._stored)
            while pending:
                current = pending.pop()
                if current.partition(".")[0].lstrip("_") == top.lstrip("_") or self.is_own(current):
                    fresh = self._next(current, surely) - found
                    found |= fresh
                    pending += fresh
            self._closures[name, surely] = frozenset(found)
            if len(self._stored) > known:
                self._project.store.write(_STORED, msgspec.msgpack.encode(self._stored))
        return self._closures[name, surely]

    def surely_loads(self, name: str) -> frozenset[str]:
        return self._closure(name, surely=True)

    def may_reach(self, name: str, importer: Module) -> bool:
        """Whether importing the module can run the importer. Any function counts, as it may be called meanwhile."""
        is_own = self._project.layout.find_own(name) is not None
        return is_own and importer.name in self._closure(name, surely=False)

    def is_inert(self, name: str) -> bool:
        imports = self._of(name)
        return self._project.layout.find_standard(name) is not None if imports is None else imports.is_inert

    def is_imported(self, importer: Module) -> bool:
        return any(importer.name in self._next(name, surely=False) for name in self._own if name != importer.name)
