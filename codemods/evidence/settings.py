"""The types that the project's settings name."""

from __future__ import annotations

import ast
from collections.abc import Mapping

from annotbot.codemods.errors import AnnotbotError, SourceError
from annotbot.codemods.project.branches import name_parts
from annotbot.codemods.project.index import Project
from annotbot.codemods.project.source import Source, parse
from annotbot.codemods.project.symbols import Module, Origin
from annotbot.codemods.types.model import ANY, UNION, Type, union
from annotbot.codemods.types.reading import TypeReader


class TypeSettings:
    """Use it through `project.view`. Types are written as in code, with full dotted names."""

    def __init__(self, project: Project) -> None:
        self._project = project
        options = project.options
        self.documented = self._read_all("docstring-types", options.docstring_types)
        self.named = self._read_all("name-types", options.name_types)
        replacements = self._read_all("replace-types", options.replace_types)
        self._replacements = {self._read("replace-types", old): new for old, new in replacements.items()}

    def replaced(self, type_: Type) -> Type:
        if type_ in self._replacements or not self._replacements:
            return self._replacements.get(type_, type_)
        arguments = tuple(map(self.replaced, type_.args))
        if type_.name == UNION:
            return union(arguments)
        return Type(self._replacements.get(Type(type_.name), type_).name, arguments)

    def _read_all(self, setting: str, table: Mapping[str, str]) -> dict[str, Type]:
        return {key: self._read(setting, text) for key, text in table.items()}

    def _read(self, setting: str, text: str) -> Type:
        try:
            tree = parse(text)
        except SourceError as error:
            raise AnnotbotError(f"{setting}: {text!r} is not a type") from error
        dotted = [parts for node in ast.walk(tree) if isinstance(node, ast.expr) and (parts := name_parts(node))]
        imports = "".join(f"import {parts[0]}\n" for parts in dotted if self._project.find(parts[0]) and parts[1:])
        source = Source(self._project.root / "settings.py", f"from typing import *\n{imports}".encode())
        scope = Module("settings", source, Origin.PROJECT, self._project.options.python_version)
        for parts in dotted:
            if self._project.names.descend(self._project.names.lookup(scope, parts[0]), parts[1:]) is None:
                raise AnnotbotError(f"{setting}: cannot find {'.'.join(parts)}; give its full dotted name")
        found = self._project.view(TypeReader).read_text(scope, text)
        if found == ANY:
            raise AnnotbotError(f"{setting}: {text!r} is not a type that annotbot can write")
        return found
