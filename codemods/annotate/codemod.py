"""Puts inference, guards and editing together."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

from annotbot.codemods.annotate.blame import suspects
from annotbot.codemods.annotate.equivalence import difference
from annotbot.codemods.annotate.scope import slots_in_scope
from annotbot.codemods.editing.annotations import can_spell, render
from annotbot.codemods.hazards.guards import Guards
from annotbot.codemods.inference.decision import Decision
from annotbot.codemods.inference.solver import infer
from annotbot.codemods.project.index import Project
from annotbot.codemods.proposal import Fault, Findings, Item, Left, Progress, Proposal, Splice, Why
from annotbot.codemods.slots import Annotation, Kind, Slot
from annotbot.codemods.types.model import Type
from annotbot.codemods.types.spelling import spell


class Annotate:
    name = "annotate"
    title = "Add type annotations for"
    suffixes = (".py",)

    def survey(self, project: Project, path: Path) -> Sequence[Item]:
        slots = [slot for slot in slots_in_scope(project, project.load(path)) if slot.kind is not Kind.ATTRIBUTE]
        return [Item(slot.subject, slot.line, slot.is_annotated, slot.function.qualname) for slot in slots]

    def propose(self, project: Project, paths: Sequence[Path], progress: Progress) -> Findings[Annotation]:
        outcomes = [outcome(project, decision) for decision in decide(project, paths, progress)]
        return Findings(
            tuple(found for found in outcomes if isinstance(found, Proposal)),
            tuple(found for found in outcomes if isinstance(found, Left)),
        )

    def render(self, project: Project, path: Path, proposals: Sequence[Proposal[Annotation]]) -> Sequence[Splice]:
        return render(project, project.load(path), [proposal.edit for proposal in proposals])

    def difference(self, path: Path, before: str, after: str, proposals: Sequence[Proposal[Annotation]]) -> str | None:
        return difference(before, after)

    def suspects(self, project: Project, fault: Fault, applied: Mapping[str, Proposal[Annotation]]) -> Sequence[str]:
        return suspects(project, fault, applied)


def decide(project: Project, paths: Sequence[Path], progress: Progress) -> list[Decision]:
    """A decision for each bare slot in scope."""
    slots = [slot for path in paths for slot in slots_in_scope(project, project.load(path)) if not slot.is_annotated]
    own = {slot.node for slot in slots}

    @cache
    def is_barred(slot: Slot, type_: Type) -> bool:
        return slot.node in own and _obstacle(project, slot, type_) is not None

    return infer(project, slots, progress, is_barred)


def _obstacle(project: Project, slot: Slot, type_: Type) -> tuple[Why, str] | None:
    guards = project.view(Guards)
    if reason := guards.slot_hazard(slot) or guards.type_hazard(slot, type_):
        return Why.GUARDED, reason
    return None if can_spell(project, slot, type_) else (Why.BLANK, f"{spell(type_)} cannot be named here")


def outcome(project: Project, decision: Decision) -> Proposal[Annotation] | Left:
    slot = decision.slot
    path = slot.function.module.path

    def left(why: Why, reason: str) -> Left:
        return Left(slot.key, path, slot.line, slot.subject, why, reason)

    if reason := project.view(Guards).slot_hazard(slot):
        return left(Why.GUARDED, reason)
    if not decision.choices:
        return left(Why.MANUAL if decision.manual else Why.BLANK, decision.reason)
    best = decision.choices[0]
    if obstacle := _obstacle(project, slot, best.type):
        return left(*obstacle)
    first, *fallbacks = (
        Proposal(
            key=slot.key,
            path=path,
            line=slot.line,
            subject=slot.subject,
            summary=spell(choice.type),
            reason=choice.reason,
            edit=Annotation(slot, choice.type),
            confidence=choice.confidence,
        )
        for choice in decision.choices
        if choice is best or not _obstacle(project, slot, choice.type)
    )
    return replace(first, fallbacks=tuple(fallbacks))
