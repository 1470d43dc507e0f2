"""Code that replaces a module's attribute from outside: an assignment, `setattr`, `mock.patch`."""

from __future__ import annotations

import ast
import os
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from annotbot.codemods.project.branches import last_name, name_parts
from annotbot.codemods.project.facts import Extractor
from annotbot.codemods.project.index import Project
from annotbot.codemods.project.symbols import Import, Module, Origin, Variable

_PATCHER = re.compile(r"(?i)patch|mock|setattr|delattr|\bspy\b|stub")
_MENTIONS_PATCHER = re.compile(rb"patch|mock|setattr|delattr")
_SETS_ATTRIBUTE = re.compile(rb"(?:set|del)attr\(")
_DOTTED = re.compile(r"(?:\w+\.)*\w*[.:]\w+\Z")
#: The owner of an attribute that is patched through something that the text does not tell.
_ANY_MODULE = "?"


@dataclass(frozen=True)
class _Write:
    #: The dotted name of what holds the attribute.
    owner: str
    name: str
    line: int


def _owner(module: Module, node: ast.expr, follow: bool = True) -> str | None:
    """The dotted name behind an expression that may be a module."""
    match node:
        case ast.Attribute(value, attr):
            return (base := _owner(module, value, follow)) and f"{base}.{attr}"
        case ast.Subscript(ast.Attribute(attr="modules"), key) | ast.Call(
            ast.Name("import_module" | "__import__") | ast.Attribute(attr="import_module" | "importorskip"), [key, *_]
        ):
            if isinstance(key, ast.Constant) and isinstance(key.value, str):
                return key.value
            return module.name if last_name(key) == "__name__" else _ANY_MODULE
        case ast.Name(id=name) if name not in ("self", "cls"):
            scope = module.scope_at(node)
            while name not in scope.bindings and scope.parent is not None:
                scope = scope.parent
            binding = scope.binding(name)
            if isinstance(binding, Variable) and binding.value is not None and follow:
                return _owner(module, binding.value, follow=False)
            return binding.dotted if isinstance(binding, Import) else None
        case _:
            return None


def _patched(module: Module, call: ast.Call) -> Iterator[_Write]:
    arguments = [*call.args, *(k.value for k in call.keywords if k.arg in ("target", "attribute", "name"))]
    match arguments:
        case [ast.JoinedStr([*_, ast.Constant(str(tail))]) | ast.BinOp(right=ast.Constant(str(tail))), *_] if (
            "." in tail
        ):
            yield _Write(_ANY_MODULE, tail.rpartition(".")[2], call.lineno)
        case [target, *rest]:
            is_text = isinstance(target, ast.Constant) and isinstance(target.value, str)
            owner = str(target.value) if isinstance(target, ast.Constant) and is_text else _owner(module, target)
            if owner is None and isinstance(target, ast.Name) and last_name(call.func) == "object":
                owner = None if target.id in ("self", "cls") or target.id[0].isupper() else _ANY_MODULE
            names = [a.value for a in rest[:1] if isinstance(a, ast.Constant) and isinstance(a.value, str)]
            names += [k.arg for k in call.keywords if k.arg and last_name(call.func) == "multiple"]
            if owner and rest and not names and last_name(call.func) in ("setattr", "delattr"):
                names = _quoted_names(module)  # The name is computed, as in a loop over a table.
            yield from (_Write(owner, name, call.lineno) for name in names if owner)
        case _:
            pass


def _quoted_names(module: Module) -> list[str]:
    values = (node.value for node in module.source.nodes(ast.Constant))
    return sorted({value for value in values if isinstance(value, str) and value.isidentifier()})


def _writes(module: Module) -> list[_Write]:
    nodes = module.source.nodes
    found = [
        _Write(owner, node.attr, node.lineno)
        for node in nodes(ast.Attribute)
        if type(node.ctx) is not ast.Load and (owner := _owner(module, node.value))
    ]
    if _MENTIONS_PATCHER.search(module.source.data):
        calls = [call for call in nodes(ast.Call) if _PATCHER.search(".".join(name_parts(call.func) or ()))]
        found += [write for call in calls for write in _patched(module, call)]
        # A target may reach its patch through a constant or a loop.
        if any(not last_name(c.func).endswith("attr") or isinstance(c.func, ast.Attribute) for c in calls):
            targets = [
                a for call in calls for a in (*call.args[:1], *(k.value for k in call.keywords if k.arg == "target"))
            ]
            is_indirect = any(isinstance(target, ast.Name) and not _owner(module, target) for target in targets)
            for node in nodes(ast.Constant) if is_indirect else targets:
                if isinstance(node, ast.Constant) and isinstance(node.value, str) and _DOTTED.match(node.value):
                    owner, _, name = node.value.replace(":", ".").rpartition(".")
                    found.append(_Write(owner, name, node.lineno))
    return found


_WRITES = Extractor("attribute-writes", list[_Write], _writes)


class Rebindings:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._installed: dict[tuple[str, str], list[tuple[Path, _Write]]] = {}
        self._sources: dict[str, list[tuple[str, bytes]]] = {}

    def place(self, module: str, name: str) -> str | None:
        """Where the attribute is replaced, in the project or in the module's own library."""
        for path, write in (*self._own.get(name, ()), *self._in_library(module.partition(".")[0], name)):
            if write.owner in (module, _ANY_MODULE) or self._resolved(path, write.owner) == module:
                shown = self._project.relative(path) if path.is_relative_to(self._project.root) else path.name
                return f"{shown}:{write.line}"
        return None

    def _resolved(self, path: Path, dotted: str) -> str | None:
        importer = self._project.module_at(path) if path in self._project.facts(_WRITES) else None
        top, *rest = dotted.split(".")
        found = self._project.names.descend(self._project.find(top, importer), rest)
        return found.name if isinstance(found, Module) else None

    @cached_property
    def _own(self) -> dict[str, list[tuple[Path, _Write]]]:
        by_name: dict[str, list[tuple[Path, _Write]]] = defaultdict(list)
        for path, writes in self._project.facts(_WRITES).items():
            for write in writes:
                by_name[write.name].append((path, write))
        return by_name

    def _in_library(self, top: str, name: str) -> list[tuple[Path, _Write]]:
        if (top, name) not in self._installed:
            word = name.encode()
            assigned, quoted = re.compile(rb"(?<!self)\.%s\s*=[^=]" % word), re.compile(rb"['\"]%s['\"]" % word)
            likely = [
                module
                for module, data in self._library(top)
                if word in data and (assigned.search(data) or (_SETS_ATTRIBUTE.search(data) and quoted.search(data)))
            ]
            modules = filter(None, map(self._project.running, likely))
            self._installed[top, name] = [(m.path, w) for m in modules for w in _writes(m) if w.name == name]
        return self._installed[top, name]

    def _library(self, top: str) -> list[tuple[str, bytes]]:
        """The text of an installed package's modules, without its tests."""
        if top not in self._sources:
            module = self._project.running(top)
            self._sources[top] = []
            if module is not None and module.origin is Origin.INSTALLED and module.is_package:
                root = module.path.parent if module.path.suffix else module.path
                for directory, folders, files in os.walk(root):
                    folders[:] = sorted(set(folders) - {"tests", "__pycache__"})
                    package = [top, *Path(directory).relative_to(root).parts]
                    for file in sorted(file for file in files if file.endswith(".py")):
                        name = ".".join([*package, file[:-3]]).removesuffix(".__init__")
                        self._sources[top].append((name, self._project.data(Path(directory, file))))
        return self._sources[top]
