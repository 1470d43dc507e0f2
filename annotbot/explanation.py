"""Why each slot of a file gets its annotation, or none."""

from __future__ import annotations

import ast
from dataclasses import dataclass, replace
from pathlib import Path

from annotbot import pipeline
from annotbot.codemods.annotate.codemod import Annotate, decide
from annotbot.codemods.annotate.scope import slots_in_scope
from annotbot.codemods.errors import AnnotbotError
from annotbot.codemods.inference.decision import Decision
from annotbot.codemods.project.symbols import Function, Module
from annotbot.codemods.proposal import Progress
from annotbot.codemods.slots import Slot
from annotbot.codemods.types.spelling import spell
from annotbot.outcome import Mode, Outcome, Problem
from annotbot.workspace import Workspace


@dataclass(frozen=True)
class Evidence:
    source: str
    type: str
    #: None for what was not seen at one place.
    path: Path | None
    line: int


@dataclass(frozen=True)
class Explanation:
    subject: str
    path: Path
    line: int
    #: `annotated`, `write`, `held`, `blank`, `guarded` or `manual`.
    verdict: str
    #: The annotation, or the best candidate where none is written.
    type: str | None = None
    confidence: float | None = None
    reason: str = ""
    diagnostic: Problem | None = None
    fallbacks: tuple[str, ...] = ()
    evidence: tuple[Evidence, ...] = ()


def explain_file(
    workspace: Workspace, path: Path, line: int | None, mode: Mode, progress: Progress
) -> tuple[Outcome, list[Explanation]]:
    project = workspace.project
    if line is not None and (module := project.module_at(path)):
        _function_at(module, line)
    outcome = pipeline.run(workspace, Annotate(), [path], mode, progress)
    for skipped in outcome.skipped:
        raise AnnotbotError(f"{project.relative(path)} is skipped: {skipped.reason}")
    module = project.load(path)
    chosen = None if line is None else _function_at(module, line)
    decisions = {decision.slot.key: decision for decision in decide(project, [path], progress)}
    slots = [slot for slot in slots_in_scope(project, module) if chosen in (None, slot.function)]
    return outcome, [_explain(slot, decisions.get(slot.key), outcome) for slot in slots]


def _function_at(module: Module, line: int) -> Function:
    for function in reversed(module.functions):
        node = function.node
        if min(part.lineno for part in (node, *node.decorator_list)) <= line <= (node.end_lineno or 0):
            return function
    raise AnnotbotError(f"line {line} of {module.path.name} is not in a function")


def _explain(slot: Slot, decision: Decision | None, outcome: Outcome) -> Explanation:
    found = Explanation(slot.subject, slot.function.module.path, slot.line, "annotated")
    if decision is None:
        return replace(found, type=slot.annotation and ast.unparse(slot.annotation))
    evidence = (Evidence(clue.source, spell(clue.type), clue.path, clue.line) for clue in decision.clues)
    found = replace(found, verdict="blank", reason=decision.reason, evidence=tuple(dict.fromkeys(evidence)))
    if best := decision.choices[0] if decision.choices else decision.best:
        fallbacks = tuple(spell(choice.type) for choice in decision.choices[1:])
        found = replace(found, type=spell(best.type), confidence=best.confidence, fallbacks=fallbacks)
    for edit in outcome.written:
        if edit.key == slot.key:
            return replace(found, verdict="write", type=edit.summary, confidence=edit.confidence, reason=edit.reason)
    for held in outcome.held:
        if held.edit.key == slot.key:
            found = replace(found, type=held.edit.summary, confidence=held.edit.confidence)
            return replace(found, verdict="held", reason=held.reason, diagnostic=held.problem)
    left = next((left for left in outcome.left if left.key == slot.key), None)
    return replace(found, verdict=left.why.value, reason=left.reason) if left else found
