"""A function or class may be given to a reader as an argument, in any file: `app.add_api_route("/", handler)`."""

from __future__ import annotations

import ast
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from annotbot.codemods.hazards import readers
from annotbot.codemods.hazards.handling import Handling, Read
from annotbot.codemods.hazards.syntax import arguments_of
from annotbot.codemods.hazards.values import Values
from annotbot.codemods.project.branches import last_name, name_parts
from annotbot.codemods.project.dependents import Dependents
from annotbot.codemods.project.facts import Extractor
from annotbot.codemods.project.index import Project
from annotbot.codemods.project.symbols import Class, Function, Import, Module, Scope, Variable

#: Calls that neither read nor keep a class or function, and account for most that are passed.
_INERT = {"isinstance", "issubclass", "super", "hasattr", "callable", "len", "print", "id", "type", "range", "str"}


def _passed(module: Module) -> Iterator[tuple[str, ast.expr]]:
    """The arguments that may name a definition, each with the name that it would be defined by."""
    defined: dict[str, str] = {}
    for alias in module.source.nodes(ast.alias):
        defined[alias.asname or alias.name.partition(".")[0]] = alias.name.rpartition(".")[2]
    nodes = module.source.nodes
    methods = {node.name for node in (*nodes(ast.FunctionDef), *nodes(ast.AsyncFunctionDef), *nodes(ast.ClassDef))}
    defined |= {name: name for name in methods}
    starred = "*" in module.bindings
    for call in nodes(ast.Call):
        if isinstance(call.func, ast.Name) and call.func.id in _INERT:
            continue
        pending = arguments_of(call)
        for node in pending:
            if isinstance(node, ast.Name):
                if node.id in defined or starred:
                    yield defined.get(node.id, node.id), node
            elif isinstance(node, ast.Attribute):
                parts = name_parts(node)
                if node.attr in methods or (parts and parts[0] in defined):
                    yield node.attr, node
            elif isinstance(node, ast.List | ast.Tuple | ast.Set):
                pending += node.elts
            elif isinstance(node, ast.Dict):
                pending += node.values


def _is_local(module: Module, node: ast.expr) -> bool:
    """Whether it is a variable that merely shares its name with a definition."""
    scope = module.scope_at(node)
    return isinstance(node, ast.Name) and isinstance(scope.binding(node.id), Variable) and scope is not module


def _passed_names(module: Module) -> tuple[list[str], dict[str, str]]:
    """The names that the module passes, and the names that it gives to others."""
    names = {name for name, node in _passed(module) if not _is_local(module, node)}
    renamed: dict[str, str] = {}
    for name, group in module.bindings.items():
        for binding in group:
            if isinstance(binding, Import) and binding.attribute not in (None, name):
                renamed[name] = binding.attribute or ""
            elif isinstance(binding, Variable) and isinstance(binding.value, ast.Name | ast.Attribute):
                renamed[name] = last_name(binding.value)
    return sorted(names), renamed


_PASSED_NAMES = Extractor("passed-names", tuple[list[str], dict[str, str]], _passed_names)


class Arguments:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._passers: dict[str, list[Path]] = defaultdict(list)
        self._aliases: dict[str, list[str]] = defaultdict(list)
        self._sites: dict[Module, dict[str, list[ast.expr]]] = {}
        for path, (names, renamed) in project.facts(_PASSED_NAMES).items():
            for name in names:
                self._passers[name].append(path)
            for alias, name in renamed.items():
                self._aliases[name].append(alias)

    def reads(self, definition: Class | Function) -> Iterator[Read]:
        values, handling = self._project.view(Values), self._project.view(Handling)
        for scope, node in self._mentions(definition):
            if definition in values.of(scope, node):
                reads = handling.reads(handling.use(scope, node, readers.ITSELF))
                # Most callbacks go to libraries that only call them, so only a seen read counts.
                yield from (read for read in reads if read.reader is not readers.UNREADABLE)

    def _mentions(self, definition: Class | Function) -> Iterator[tuple[Scope, ast.expr]]:
        home, can_name = definition.module.path, self._project.view(Dependents).can_name
        for name in dict.fromkeys([definition.name, *self._aliases.get(definition.name, ())]):
            for path in self._passers.get(name, ()):
                visible = path == home if definition.is_local else can_name(path, home)
                if visible and (module := self._project.module_at(path)):
                    yield from ((module.scope_at(node), node) for node in self._sites_in(module).get(name, ()))

    def _sites_in(self, module: Module) -> dict[str, list[ast.expr]]:
        if module not in self._sites:
            found = self._sites[module] = defaultdict(list)
            for name, node in _passed(module):
                found[name].append(node)
        return self._sites[module]
