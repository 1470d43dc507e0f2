"""Every reason to leave code alone, behind three questions. Each answer is a reason for the report, or None."""

from __future__ import annotations

from functools import cache

from annotbot.codemods.hazards.compiled import Compiled
from annotbot.codemods.hazards.future_import import future_import
from annotbot.codemods.hazards.import_hooks import ImportHooks
from annotbot.codemods.hazards.namespace import Namespaces
from annotbot.codemods.hazards.reading import Reading
from annotbot.codemods.hazards.sibling_stub import sibling_stub
from annotbot.codemods.hazards.torchscript import TorchScript
from annotbot.codemods.hazards.type_comments import has_type_comments, type_comment
from annotbot.codemods.project.index import Project
from annotbot.codemods.project.symbols import Module
from annotbot.codemods.slots import Kind, Slot
from annotbot.codemods.types.model import Type, is_literal, walk


class Guards:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._has_type_comments = cache(has_type_comments)
        self._files: dict[Module, str | None] = {}
        self._futures: dict[Module, str | None] = {}

    def slot_hazard(self, slot: Slot) -> str | None:
        """Why the slot takes no annotation at all."""
        return (
            self._file_hazard(slot.function.module)
            or (type_comment(slot) if self._has_type_comments(slot.function.module) else None)
            or self._reader_hazard(slot)
            or self._project.view(TorchScript).slot_reason(slot)
        )

    def type_hazard(self, slot: Slot, type_: Type) -> str | None:
        """Why the slot cannot take this type, though it may take another."""
        module = slot.function.module
        listed = self._project.view(Namespaces).listed(module)
        if listed and "TYPE_CHECKING" not in module.bindings and _needs_import(module, type_):
            return listed
        return self._project.view(TorchScript).type_reason(slot, type_)

    def future_import_hazard(self, module: Module) -> str | None:
        """Why `from __future__ import annotations` must not be added."""
        if module not in self._futures:
            namespaces = self._project.view(Namespaces)
            self._futures[module] = (
                future_import(self._project, module)
                or namespaces.listed(module)
                or namespaces.flag_clash(module)
                or self._project.view(TorchScript).future_import_reason(module)
            )
        return self._futures[module]

    def _file_hazard(self, module: Module) -> str | None:
        if module not in self._files:
            self._files[module] = (
                sibling_stub(self._project, module)
                or self._project.view(Compiled).reason(module)
                or self._project.view(ImportHooks).reason(module)
            )
        return self._files[module]

    def _reader_hazard(self, slot: Slot) -> str | None:
        # Python keeps no record of `self.x: T = v`, so only a reader of the source can see it.
        reads = self._project.view(Reading).reads(slot.function)
        return next((read.reason for read in reads if slot.kind is not Kind.ATTRIBUTE or read.reader.sees_body), None)


def _needs_import(module: Module, type_: Type) -> bool:
    """A builtin may need one too, as `builtins.list`, where the module gives its name to something else."""
    for part in walk(type_):
        if is_literal(part) or (part.is_named and part.module not in ("builtins", module.name)):
            return True
        if part.module == "builtins" and any(part.qualname in scope.bindings for scope in (module, *module.classes)):
            return True
    return False
