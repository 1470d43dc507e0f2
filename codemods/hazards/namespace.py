"""An edit binds `TYPE_CHECKING` and `annotations` at run time. Some programs notice a new name in a module."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator

from annotbot.codemods.hazards.syntax import Syntax
from annotbot.codemods.hazards.values import Values
from annotbot.codemods.project.branches import last_name
from annotbot.codemods.project.facts import Extractor
from annotbot.codemods.project.index import Project
from annotbot.codemods.project.symbols import Import, Module, Scope

#: A listing that keeps only some kinds of object, or some names, leaves out both new ones.
_FILTER = re.compile(
    r"isinstance|issubclass|callable\(|\bis(class|function|routine|module|builtin)\b|endswith|hasattr|== '"
    r"|(?<!not )\b\w+(\[0\])?\.startswith\('_*[a-zA-Z]"
)
_FLAG = "annotations"


def _listings(module: Module) -> Iterator[tuple[ast.expr, ast.expr | None]]:
    """Each expression that may list a module's names, with that module; None stands for this one."""
    imported = {alias.asname or alias.name.partition(".")[0] for alias in module.source.nodes(ast.alias)}

    def is_imported(node: ast.expr) -> bool:
        return is_imported(node.value) if isinstance(node, ast.Attribute) else last_name(node) in imported

    for call in module.source.nodes(ast.Call):
        name = last_name(call.func)
        if name in ("dir", "vars", "locals", "globals") and not call.args and isinstance(call.func, ast.Name):
            if name == "globals" or module.scope_at(call) is module:
                yield call, None
        elif name in ("dir", "vars", "getmembers") and len(call.args) == 1 and not call.keywords:
            if ast.unparse(call.args[0]) == "sys.modules[__name__]":
                yield call, None
            elif is_imported(call.args[0]):
                yield call, call.args[0]
    for node in module.source.nodes(ast.Attribute):
        if node.attr == "__dict__" and is_imported(node.value):
            yield node, node.value


def _takes_every_name(syntax: Syntax, scope: Scope, listing: ast.expr) -> bool:
    node = listing
    while True:
        outer = syntax.parent(scope, node)
        if isinstance(outer, ast.comprehension):
            return not _FILTER.search(ast.unparse(syntax.parent(scope, outer) or outer))
        if isinstance(outer, ast.For):
            return not _FILTER.search(ast.unparse(outer))
        if isinstance(outer, ast.Assign | ast.AugAssign):
            return any(
                last_name(t) == "__all__" for t in (outer.targets if isinstance(outer, ast.Assign) else [outer.target])
            )
        if isinstance(outer, ast.Call) and last_name(outer.func) in ("print", "len"):
            return True
        lists = isinstance(outer, ast.Call | ast.Attribute) and last_name(outer) in (
            "items",
            "keys",
            "values",
            "copy",
            "list",
            "sorted",
            "set",
            "tuple",
            "dict",
        )
        if not isinstance(outer, ast.expr) or not lists:
            return False
        node = outer


def _watches(module: Module) -> tuple[bool, bool]:
    """Whether the module takes every name of some module, and whether a star import could replace its `annotations`."""
    lists = re.search(rb"\b(dir|vars|locals|globals|getmembers)\(|__dict__", module.source.data) is not None
    syntax = Syntax()
    return (
        lists and any(_takes_every_name(syntax, module.scope_at(node), node) for node, _ in _listings(module)),
        _FLAG.encode() in module.source.data and "*" in module.bindings and _uses_flag_name(module),
    )


def _uses_flag_name(module: Module) -> bool:
    bindings = module.bindings.get(_FLAG)
    if bindings:
        return not all(isinstance(binding, Import) and binding.source == "__future__" for binding in bindings)
    names = [name for name in module.source.nodes(ast.Name) if name.id == _FLAG]
    return any(not module.scope_at(name).binding(_FLAG) for name in names)


_WATCHES = Extractor("namespace-watches", tuple[bool, bool], _watches)


class Namespaces:
    def __init__(self, project: Project) -> None:
        self._project = project
        #: Modules all of whose names are taken, each with the module that does it.
        self._listed: dict[Module, str] = {}
        self._shadowing: dict[Module, str] = {}
        values = project.view(Values)
        for path, (lists, shadowed) in project.facts(_WATCHES).items():
            watcher = project.module_at(path) if lists or shadowed else None
            if watcher and shadowed:
                self._spread(self._shadowing, watcher, watcher)
            for node, target in _listings(watcher) if watcher and lists else ():
                assert watcher
                scope = watcher.scope_at(node)
                if _takes_every_name(values.syntax, scope, node):
                    for listed in values.of(scope, target) if target else [watcher]:
                        if isinstance(listed, Module):
                            self._spread(self._listed, listed, watcher)

    def _spread(self, found: dict[Module, str], module: Module, watcher: Module) -> None:
        if module not in found:
            found[module] = watcher.name
            for source in self._project.names.star_sources(module):
                if source.export_parts is None:
                    self._spread(found, source, watcher)

    def listed(self, module: Module) -> str | None:
        watcher = self._listed.get(module)
        return watcher and f"{watcher} takes every name in this module, so no import can be added"

    def flag_clash(self, module: Module) -> str | None:
        """Why the module cannot bind the name `annotations`."""
        has_submodule = module.is_package and self._project.layout.find_own(f"{module.name}.{_FLAG}") is not None
        if has_submodule or (_FLAG.encode() in module.source.data and _uses_flag_name(module)):
            return f"the name `{_FLAG}` already means something in this module"
        watcher = self._shadowing.get(module)
        return watcher and f"a star import would replace `{_FLAG}` in {watcher}"
