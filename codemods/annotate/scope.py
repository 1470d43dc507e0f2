"""Which slots a run is about."""

from __future__ import annotations

from annotbot.codemods.project.index import Project
from annotbot.codemods.project.public import PublicPaths
from annotbot.codemods.project.symbols import Module
from annotbot.codemods.slots import Slot, attribute_slots, signature_slots


def slots_in_scope(project: Project, module: Module) -> list[Slot]:
    functions = module.functions
    if project.options.public_only:
        functions = [function for function in functions if project.view(PublicPaths).is_public(function)]
    return [slot for function in functions for slot in (*signature_slots(function), *attribute_slots(function))]
