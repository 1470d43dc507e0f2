"""Decides the surest slots first, and lets each decision inform the rest, until nothing more can be decided."""

from __future__ import annotations

import ast
import sys
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import chain, repeat

from annotbot.codemods.evidence.priors import Priors, shipped_priors
from annotbot.codemods.evidence.strangers import Strangers
from annotbot.codemods.inference.attributes import attribute_decision
from annotbot.codemods.inference.candidates import Candidates
from annotbot.codemods.inference.case import Case
from annotbot.codemods.inference.context import Context, context_of
from annotbot.codemods.inference.decision import Decision
from annotbot.codemods.inference.features import Features, Floats
from annotbot.codemods.inference.gathering import Gathering
from annotbot.codemods.inference.ranking import Ranker, shipped_ranker
from annotbot.codemods.inference.verdicts import Ranked, Verdicts
from annotbot.codemods.project.catalogue import Catalogue
from annotbot.codemods.project.index import Project
from annotbot.codemods.proposal import Progress, no_progress
from annotbot.codemods.slots import Kind, Slot
from annotbot.codemods.types.model import Type

#: The confidence that the first rounds ask for. Later ones ask for the user's minimum.
_FIRST_ROUNDS = (0.96,)
_BATCH = 2000


#: Whether a slot will stay bare, though this type is sure.
Barred = Callable[[Slot, Type], bool]


def infer(project: Project, slots: Sequence[Slot], progress: Progress, is_barred: Barred) -> list[Decision]:
    """A decision for each of these bare slots."""
    if not slots:
        return []
    context = context_of(project, list(dict.fromkeys(slot.function.module for slot in slots)))
    solver = Solver(project, context, shipped_ranker(), Priors(shipped_priors(), project.view(Catalogue).libraries))
    solver.solve(progress, is_barred)
    return [solver.decision(slot) for slot in slots]


class Solver:
    def __init__(self, project: Project, context: Context, ranker: Ranker, priors: Priors) -> None:
        sys.setrecursionlimit(max(sys.getrecursionlimit(), 10_000))
        self._minimum = project.options.min_confidence
        self._ranker = ranker
        self._gathering = Gathering(project, context, priors)
        self._candidates = Candidates(project)
        self._features = Features(project)
        self._verdicts = Verdicts(self._gathering.evaluator)
        self._strangers = project.view(Strangers)
        self._ranked: dict[ast.AST, Ranked] = {}

    def solve(self, progress: Progress = no_progress, is_barred: Barred = lambda slot, type_: False) -> None:
        """What will stay bare is no evidence. The next run would decide it anew, and come to other results."""
        gathering = self._gathering
        total = len(gathering.open)
        for bar in chain(_FIRST_ROUNDS, repeat(0.0)):
            progress("Inferring", total - len(gathering.open), total)
            changed = gathering.refresh()
            for start in range(0, len(changed), _BATCH):
                self.rank(changed[start : start + _BATCH])
            ready = [self._ranked[node] for node in gathering.open]
            ready = [ranked for ranked in ready if ranked.is_sure(max(bar, self._minimum))]
            ready = [ranked for ranked in ready if not is_barred(ranked.case.slot, ranked.options[0].type)]
            if not ready and bar <= self._minimum:
                break
            gathering.decide([(ranked.case, ranked.options[0].type) for ranked in ready])
        progress("Inferring", total, total)

    def rank(self, cases: Sequence[Case]) -> None:
        for case in cases:
            self._candidates.prepare(case)
        live = [case for case in cases if case.candidates]
        chances = iter(self.chances(live, self._features.rows(live)).tolist() if live else ())
        for case in cases:
            self._ranked[case.slot.node] = self._verdicts.ranked(case, [next(chances) for _ in case.candidates])

    def chances(self, cases: Sequence[Case], rows: Floats) -> Floats:
        return self._ranker.chances(rows, [len(case.candidates) for case in cases])

    def decision(self, slot: Slot) -> Decision:
        decision, module = self._decision(slot), slot.function.module
        choices = (replace(c, type=self._strangers.localized(c.type, module)) for c in decision.choices)
        return replace(decision, choices=tuple(choices))

    def _decision(self, slot: Slot) -> Decision:
        if slot.kind is Kind.ATTRIBUTE:
            return attribute_decision(self._gathering.evaluator, slot)
        ranked = self._ranked.get(slot.node)
        return (
            self._verdicts.decision(slot, ranked)
            if ranked
            else Decision(slot, (), "an overload is written by hand", True)
        )
