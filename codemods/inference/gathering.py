"""Collects the evidence for the open slots of some modules, and keeps it current as slots are decided."""

from __future__ import annotations

import ast
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import partial

from annotbot.codemods.evaluation.evaluator import Evaluator
from annotbot.codemods.evidence.body import body_clues
from annotbot.codemods.evidence.call_sites import CallSites
from annotbot.codemods.evidence.class_names import ClassNames
from annotbot.codemods.evidence.clue import Clue, Source
from annotbot.codemods.evidence.docstrings import Docstrings
from annotbot.codemods.evidence.doctests import example_modules
from annotbot.codemods.evidence.ducks import Ducks
from annotbot.codemods.evidence.families import family_clues
from annotbot.codemods.evidence.forwarding import forwarding_clues
from annotbot.codemods.evidence.priors import Priors
from annotbot.codemods.evidence.returns import return_clues
from annotbot.codemods.evidence.special_methods import special_type
from annotbot.codemods.evidence.stand_ins import StandIns
from annotbot.codemods.evidence.structure import structure_clues
from annotbot.codemods.evidence.traits import (
    Trait,
    documented_traits,
    guessing_traits,
    habit_traits,
    prior_traits,
    variable_traits,
)
from annotbot.codemods.evidence.uses import Use, described, needs, slot_uses
from annotbot.codemods.evidence.wsgi import wsgi_type
from annotbot.codemods.inference.case import Case
from annotbot.codemods.inference.context import Context
from annotbot.codemods.inference.witnesses import Witnesses
from annotbot.codemods.project.index import Project
from annotbot.codemods.project.symbols import Function, Module, Scope
from annotbot.codemods.project.words import noun, singular
from annotbot.codemods.slots import Kind, Slot, signature_slots
from annotbot.codemods.types.model import ANY, NONE, Type


class Gathering:
    def __init__(self, project: Project, context: Context, priors: Priors) -> None:
        self.evaluator = Evaluator(project)
        self._priors = priors
        self._docstrings = project.view(Docstrings)
        self._class_names = project.view(ClassNames)
        self._witnesses = Witnesses(self.evaluator, priors)
        self._ducks = Ducks(project, context.solved)
        self._stand_ins = StandIns(self.evaluator, context.solved)
        self._call_sites = CallSites(self.evaluator, context.solved)
        #: By the node of the parameter or the function.
        self.open: dict[ast.AST, Case] = {}
        self._askers: dict[Trait, list[Case]] = defaultdict(list)
        for module in context.solved:
            self._enter(module, None)
        for module in context.consulted:
            self._enter(module, context.names)
        names = {
            case.slot.name if case.slot.kind is Kind.PARAMETER else case.slot.function.name
            for case in self.open.values()
        }
        self._nouns = frozenset(noun(form) for name in names for form in (name, singular(name)) if form)
        self._scopes = [scope for module in context.solved for scope in (module, *module.functions)]
        self._scopes += [example for function in self._exemplified() for example in example_modules(function)]
        self._stale: set[object] = {*self.open.values(), *(("scan", scope) for scope in self._scopes)}

    def _enter(self, module: Module, names: frozenset[str] | None) -> None:
        """With `names`, the module only testifies, and only about slots of those names."""
        for cls in module.classes:
            self._witnesses.fields(cls)
        for function in module.functions:
            for slot in signature_slots(function) if "overload" not in function.decorators else ():
                if names is None or (slot.name if slot.kind is Kind.PARAMETER else function.name) in names:
                    self._witnesses.documented(slot)
                    if slot.annotation is not None:
                        declared = self.evaluator.reader.read(function.scope, slot.annotation)
                        self._witnesses.typed(slot, self._habit_traits(slot, slot_uses(slot)), declared)
                    elif names is None:
                        self.open[slot.node] = self._case(slot)

    def _exemplified(self) -> Iterable[Function]:
        """Examples are read where the docstring leaves some parameter's type unsaid."""
        slots = (case.slot for case in self.open.values() if case.slot.kind is Kind.PARAMETER)
        return dict.fromkeys(
            slot.function for slot in slots if self._docstrings.stated(slot.function, slot.name) == ANY
        )

    def _habit_traits(self, slot: Slot, uses: list[Use]) -> list[Trait]:
        entry = self._docstrings.entry(slot.function, slot.name)
        return habit_traits(slot, self._docstrings.phrase(slot), entry.type if entry else "", described(slot, uses))

    def _case(self, slot: Slot) -> Case:
        function = slot.function
        uses = slot_uses(slot)
        name = slot.name if slot.kind is Kind.PARAMETER else function.name
        traits = [*self._habit_traits(slot, uses), *documented_traits(slot), *variable_traits(function.module, name)]
        needed = frozenset(filter(None, (needs(use) for use in uses if not use.guarded)))
        case = Case(slot, uses, needed, None, traits, [], self._stand_ins.for_slot(function.module, needed))
        case.fixed = list(self._fixed_clues(case, name))
        element = singular(name) if slot.kind is Kind.PARAMETER else None
        for trait in (*traits, *(guessing_traits(function.module, element) if element else ())):
            self._askers[trait].append(case)
        return case

    def _fixed_clues(self, case: Case, name: str) -> Iterator[Clue]:
        slot = case.slot
        module = slot.function.module
        if special := special_type(slot) or wsgi_type(self.evaluator.project, slot, case.uses):
            yield Clue(Source.SPECIAL, special, module.path, slot.line)
        yield from self._docstrings.clues(slot)
        yield from self._class_names.clues(module, name)
        if slot.name == "other" and slot.function.owner is not None:
            yield Clue(
                Source.CLASS_NAME, self.evaluator.members.instance(slot.function.owner), module.path, slot.line, 3
            )
        yield from self._ducks.clues(slot, case.needs or frozenset(filter(None, map(needs, case.uses))))
        for trait in prior_traits(slot, self._docstrings.phrase(slot), described(slot, case.uses)):
            yield from self._priors.clues(trait)

    def refresh(self) -> list[Case]:
        """The open cases whose clues have changed since the last call."""
        changed: set[Case | None] = set()
        for scope in self._scopes:
            if ("scan", scope) in self._stale:
                changed.update(map(self.open.get, self._scan(scope)))
        for trait in self._witnesses.habits.settle():
            changed.update(self._askers.get(trait, ()))
        found: list[Case] = []
        for case in self.open.values():
            if case in self._stale or case in changed:
                with self.evaluator.reading_for(case):
                    derived = list(self._derived_clues(case)) if case in self._stale or _guesses(case) else case.derived
                if case in changed or derived != case.derived or not case.clues:
                    case.derived = derived
                    habits = [clue for trait in case.traits for clue in self._witnesses.habits.clues(trait)]
                    case.clues = [*case.fixed, *derived, *self._call_sites.clues(case.slot.node), *habits]
                    found.append(case)
        self._stale = set()
        return found

    def _scan(self, scope: Scope) -> set[ast.AST]:
        with self.evaluator.reading_for(("scan", scope)):
            self._witnesses.variables(scope, self._nouns)
            return self._call_sites.scan(scope)

    def _derived_clues(self, case: Case) -> Iterator[Clue]:
        evaluator, slot = self.evaluator, case.slot
        if node := slot.function.defaults.get(slot.name):
            case.default = evaluator.frame(slot.function.scope).type_of(node)
            if case.default != NONE:
                yield Clue(Source.DEFAULT, evaluator.calls.exported(case.default), slot.function.module.path, slot.line)
        yield from family_clues(evaluator, slot)
        if slot.kind is Kind.RETURN:
            yield from return_clues(evaluator, slot.function)
        else:
            yield from body_clues(evaluator, slot, case.uses)
            yield from forwarding_clues(evaluator, case.uses)
            yield from structure_clues(evaluator, slot, case.uses, partial(self._witnesses.guess, slot))

    def decide(self, decided: Sequence[tuple[Case, Type]]) -> None:
        for case, type_ in decided:
            del self.open[case.slot.node]
            self._witnesses.typed(case.slot, self._habit_traits(case.slot, case.uses), type_)
        self._stale |= self.evaluator.decide((case.slot.node, type_) for case, type_ in decided)


def _guesses(case: Case) -> bool:
    """Whether a clue can take the type of a container's element from the habits."""
    return bool(singular(case.slot.name)) or any(clue.source is Source.STRUCTURE for clue in case.derived)
