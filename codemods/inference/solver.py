"""Decides each slot."""

from __future__ import annotations

import ast
from collections.abc import Sequence

from annotbot.codemods.inference.decision import Choice, Decision
from annotbot.codemods.project.index import Project
from annotbot.codemods.proposal import Progress
from annotbot.codemods.slots import Kind, Slot
from annotbot.codemods.types.model import NONE, Type


def infer(project: Project, slots: Sequence[Slot], progress: Progress) -> list[Decision]:
    return [_decide(slot) for slot in slots]


def _decide(slot: Slot) -> Decision:
    default = slot.function.defaults.get(slot.name)
    if slot.kind is Kind.RETURN and slot.function.name == "__init__":
        return Decision(slot, (Choice(NONE, 1.0, "special method"),))
    if slot.kind is Kind.PARAMETER and isinstance(default, ast.Constant) and default.value not in (None, ...):
        return Decision(slot, (Choice(Type(f"builtins:{type(default.value).__name__}"), 0.7, "default"),))
    return Decision(slot, (), "no evidence")
