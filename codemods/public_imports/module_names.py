"""The names that a file gives to imported modules: how firmly they are bound, and who else needs them."""

from __future__ import annotations

import ast
import re
from functools import cached_property

from annotbot.codemods.editing.namespace import Namespace
from annotbot.codemods.project.habits import Habits
from annotbot.codemods.project.symbols import Import, Scope
from annotbot.codemods.public_imports.context import Context


class ModuleNames:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._project = context.project
        self._code = context.code
        self._mentions: dict[str, int] = {}
        self.namespace = Namespace(context.project, context.code)

    def is_plain(self, binding: Import, scope: Scope) -> bool:
        """Whether the name means that module, and nothing else, wherever the scope uses it."""
        group = binding.scope.bindings[binding.name]
        is_one_module = all(isinstance(other, Import) and other.dotted == binding.dotted for other in group)
        return (
            is_one_module
            and binding.name not in self.inline_names
            and not self.namespace.is_unsettled(scope, binding.name)
        )

    @cached_property
    def inline_names(self) -> set[str]:
        """The parameters of lambdas and the variables of comprehensions, which have no scope in the index."""
        nodes = self._code.source.nodes
        targets = [node for loop in nodes(ast.comprehension) for node in ast.walk(loop.target)]
        parameters = [node for function in nodes(ast.Lambda) for node in ast.walk(function.args)]
        return {n.id for n in targets if isinstance(n, ast.Name)} | {
            n.arg for n in parameters if isinstance(n, ast.arg)
        }

    def mentions(self, binding: Import) -> int:
        """How often the file's text has the imported module's name, outside imports. Strings and comments count."""
        written = binding.alias.name if keeps_root(binding) else binding.name
        if written not in self._mentions:
            pattern = re.compile(rf"(?<![\w.]){re.escape(written)}\b")
            source = self._code.source
            statements = {other.node for other in self._context.imports}
            inside = sum(len(pattern.findall(source.text, *source.span(node))) for node in statements)
            self._mentions[written] = len(pattern.findall(source.text)) - inside
        return self._mentions[written]

    def is_passed_on(self, loader: Import) -> bool:
        """Whether other files may get the imported module from this one."""
        if loader.scope is not self._code or self._context.is_example:
            return False
        if self._code.is_package or loader.alias.asname == loader.alias.name or self.namespace.heirs:
            return True
        if self._project.view(Habits).uses[self._code.name, loader.name]:
            return True
        attribute = f".{loader.name}".encode()
        own = self._code.name.rpartition(".")[2].encode()
        others = (self._project.data(path) for path in self._project.files if path != self._code.path)
        taken = re.compile(
            rb"\b%s(%s\b|\b[^\n]*\b%s\b| as )" % (re.escape(own), re.escape(attribute), re.escape(attribute[1:]))
        )
        return any(own in data and attribute[1:] in data and taken.search(data) for data in others)


def imported_module(binding: Import) -> str:
    """The module that the statement asks for."""
    return binding.dotted if binding.attribute else binding.alias.name


def keeps_root(binding: Import) -> bool:
    """`import a.b`, which binds `a`."""
    return binding.attribute is None and binding.alias.asname is None
