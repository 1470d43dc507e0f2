"""The order of imports, as isort and ruff keep it."""

from __future__ import annotations

import sys
from enum import IntEnum
from typing import Any

from annotbot.codemods.editing.statements import Imported, Statement
from annotbot.codemods.project.habits import Habits, name_order, natural_order
from annotbot.codemods.project.index import Project
from annotbot.codemods.project.symbols import Module, Origin


class Section(IntEnum):
    FUTURE = 0
    STANDARD = 1
    INSTALLED = 2
    OWN = 3
    RELATIVE = 4


class ImportOrder:
    def __init__(self, project: Project, module: Module) -> None:
        self._project = project
        self._module = module
        self.style = project.view(Habits).style(module)
        self._sections: dict[str, Section] = {"": Section.RELATIVE, "__future__": Section.FUTURE}

    def section(self, statement: Statement) -> Section:
        top = statement.source.partition(".")[0]
        if top not in self._sections:
            self._sections[top] = self._section(top)
        return self._sections[top]

    def _section(self, top: str) -> Section:
        if top in sys.stdlib_module_names or top == "_typeshed":
            return Section.STANDARD
        layout = self._project.layout
        if not (layout.find_own(top) or layout.find_beside(top, self._module.path)):
            return Section.INSTALLED
        found = self._project.find(top, self._module)
        return Section.INSTALLED if found and found.origin is not Origin.PROJECT else Section.OWN

    def key(self, statement: Statement) -> tuple[Any, ...]:
        """Within a section."""
        is_from = statement.module is not None
        name = statement.source.lstrip(".")
        dots = len(statement.source) - len(name)
        kind = is_from and not self.style.interleaved
        return kind, -dots, natural_order(name), name, is_from, self.name_key(statement.names[0])

    def name_key(self, name: Imported) -> tuple[object, ...]:
        return name.name != "*", name_order(name.name, self.style.alphabetical), name.alias or ""
