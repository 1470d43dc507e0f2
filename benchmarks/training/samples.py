"""Runs the solver on a stripped package, and labels what it ranks by what the authors wrote."""

from __future__ import annotations

import ast
import warnings
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from annotbot.codemods.evidence.priors import Priors, PriorTable
from annotbot.codemods.inference.case import Case
from annotbot.codemods.inference.context import Context
from annotbot.codemods.inference.features import Floats
from annotbot.codemods.inference.ranking import Ranker
from annotbot.codemods.inference.solver import Solver
from annotbot.codemods.project.catalogue import Catalogue
from annotbot.codemods.project.index import Project
from annotbot.codemods.slots import Slot, signature_slots
from annotbot.codemods.types.model import Type
from annotbot.codemods.types.spelling import spell
from benchmarks.accuracy import score
from benchmarks.training.packages import folder_of, modules_of, project_of


class Answers:
    """Judges a type as the accuracy benchmark would."""

    def __init__(self, name: str, project: Project) -> None:
        self._project = project
        with warnings.catch_warnings(action="ignore"):
            self.before, self.truth = (score.Tree(folder_of(name) / side) for side in ("input", "truth"))
        self._read: dict[tuple[Type, str, str], score.Type] = {}

    def key(self, slot: Slot) -> score.Slot:
        role = "".join(f"@{mark}" for mark in slot.function.decorators & {"setter", "deleter"})
        return self._project.relative(slot.function.module.path), slot.function.qualname + role, slot.name

    def written(self, slot: Slot) -> score.Written | None:
        return self.truth.slots.get(self.key(slot))

    def verdict(self, slot: Slot, type_: Type) -> str:
        """Where the authors wrote `Any`, a narrower type is wrong."""
        written = self.written(slot)
        assert written is not None
        key = type_, written.file, written.owner
        if key not in self._read:
            node = ast.parse(spell(type_), mode="eval").body
            self._read[key] = self.before.type_of(score.Written(node, written.file, written.owner))
        ours, theirs = self._read[key], self.truth.type_of(written)
        return "exact" if ours == theirs else score.verdict(ours, theirs)


@dataclass(frozen=True)
class Samples:
    rows: np.ndarray
    #: For each row: whether it is exact, and whether it is exact or close.
    labels: np.ndarray
    #: For each slot: its number of rows, and whether the benchmark scores it.
    counts: np.ndarray
    scored: np.ndarray


@dataclass(frozen=True)
class Outcome:
    verdict: str
    confidence: float
    written: bool


class Recorder(Solver):
    """Keeps the first and the last ranking of each slot that has an answer. Without a ranker it decides nothing."""

    def __init__(self, name: str, ranker: Ranker | None, priors: PriorTable) -> None:
        self.project = project_of(name, "input")
        self.answers = Answers(name, self.project)
        self.modules = modules_of(self.project)
        self._blind = ranker is None
        self._seen: dict[Case, list[tuple[np.ndarray, list[Type]]]] = {}
        libraries = self.project.view(Catalogue).libraries
        super().__init__(self.project, Context(self.modules), ranker or Ranker({}), Priors(priors, libraries))

    def chances(self, cases: Sequence[Case], rows: Floats) -> Floats:
        ends = np.cumsum([len(case.candidates) for case in cases])
        for case, own in zip(cases, np.split(rows, ends[:-1]), strict=True):
            if self.answers.written(case.slot):
                self._seen.setdefault(case, [])[1:] = [(own.astype(np.float16), [c.type for c in case.candidates])]
        return np.zeros((len(rows), 2), np.float32) if self._blind else super().chances(cases, rows)

    def samples(self) -> Samples:
        seen = [(case.slot, rows, types) for case, rankings in self._seen.items() for rows, types in rankings]
        verdicts = [self.answers.verdict(slot, type_) for slot, _, types in seen for type_ in types]
        return Samples(
            np.concatenate([rows for _, rows, _ in seen]),
            np.array([(verdict == "exact", verdict in ("exact", "close")) for verdict in verdicts]),
            np.array([len(types) for _, _, types in seen]),
            np.array([self.answers.truth.type_of(self.answers.written(slot)) != score.ANY for slot, _, _ in seen]),
        )

    def outcomes(self) -> list[Outcome]:
        """For each slot that the benchmark scores, the best candidate."""
        slots = {self.answers.key(s): s for m in self.modules for f in m.functions for s in signature_slots(f)}
        found: list[Outcome] = []
        for slot in slots.values():
            if not slot.is_annotated and self.answers.truth.type_of(self.answers.written(slot)) != score.ANY:
                decision = self.decision(slot)
                best = None if decision.manual else decision.best
                verdict = self.answers.verdict(slot, best.type) if best else "blank"
                found.append(Outcome(verdict, best.confidence if best else 0.0, bool(decision.choices)))
        return found
