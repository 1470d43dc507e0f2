"""Every reason to leave code alone, behind three questions. Each answer is a reason for the report, or None."""

from __future__ import annotations

from annotbot.codemods.hazards.future_import import future_import
from annotbot.codemods.hazards.sibling_stub import sibling_stub
from annotbot.codemods.hazards.type_comments import type_comment
from annotbot.codemods.project.index import Project
from annotbot.codemods.project.symbols import Module
from annotbot.codemods.slots import Slot
from annotbot.codemods.types.model import Type

_PLAIN = {"property", "setter", "deleter", "staticmethod", "classmethod", "abstractmethod", "cached_property"}


class Guards:
    def __init__(self, project: Project) -> None:
        self._project = project

    def slot_hazard(self, slot: Slot) -> str | None:
        """Why the slot takes no annotation at all."""
        if unknown := slot.function.decorators - _PLAIN:
            return f"@{min(unknown)} may act on annotations"
        return sibling_stub(self._project, slot.function.module) or type_comment(slot)

    def type_hazard(self, slot: Slot, type_: Type) -> str | None:
        """Why the slot cannot take this type, though it may take another."""
        return None

    def future_import_hazard(self, module: Module) -> str | None:
        """Why `from __future__ import annotations` must not be added."""
        return future_import(self._project, module)
