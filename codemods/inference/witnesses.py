"""Keeps the project's habits up to date with what is annotated, documented, decided and assigned."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from annotbot.codemods.evaluation.evaluator import Evaluator
from annotbot.codemods.evidence.call_sites import is_stand_in
from annotbot.codemods.evidence.class_names import ClassNames
from annotbot.codemods.evidence.clue import Source
from annotbot.codemods.evidence.docstrings import Docstrings
from annotbot.codemods.evidence.habits import Habits, Testimony
from annotbot.codemods.evidence.priors import Priors
from annotbot.codemods.evidence.traits import (
    Trait,
    documented_traits,
    guessing_traits,
    name_traits,
    prior_traits,
    variable_traits,
)
from annotbot.codemods.inference.forms import Forms
from annotbot.codemods.project.flow_values import Argument, Assigned, Augmented
from annotbot.codemods.project.symbols import Class, Scope, Variable
from annotbot.codemods.project.words import noun
from annotbot.codemods.slots import Slot
from annotbot.codemods.types.model import ANY, NONE, Type, members, optional


class Witnesses:
    def __init__(self, evaluator: Evaluator, priors: Priors) -> None:
        self.habits = Habits()
        self._evaluator = evaluator
        self._priors = priors
        self._forms = evaluator.project.view(Forms)
        self._docstrings = evaluator.project.view(Docstrings)
        self._class_names = evaluator.project.view(ClassNames)

    def _plain(self, type_: Type) -> Type:
        return self._forms.of(type_)[0].type

    def typed(self, slot: Slot, traits: list[Trait], type_: Type) -> None:
        """A slot that is annotated or decided. Nothing tells the two apart, in this run or the next."""
        form, allows_none = self._forms.of(type_)
        module = slot.function.module
        suggested = [clue.type for clue in self._priors.clues(prior_traits(slot, [], ())[0])[:1]]
        suggested += [self._docstrings.stated(slot.function, slot.name), self._class_names.guess(module, slot.name)]
        independent = form is self._forms.unknown or form.type not in map(self._plain, suggested)
        # Where None is the default, it says nothing about the name.
        with_none = allows_none and form.type not in (ANY, NONE) and slot.name not in slot.function.defaults
        said = optional(form.type) if with_none else form.type
        self.habits.testify(
            slot.node, (Testimony(trait, said, module.path, slot.line, independent) for trait in traits)
        )

    def documented(self, slot: Slot) -> None:
        said = self._plain(self._docstrings.stated(slot.function, slot.name))
        if said != ANY:
            place = slot.function.module.path, slot.line
            self.habits.testify(slot, (Testimony(trait, said, *place) for trait in documented_traits(slot)))

    def fields(self, cls: Class) -> None:
        for name in cls.bindings:
            field = cls.binding(name)
            if isinstance(field, Variable) and field.annotation is not None:
                said = self._plain(self._evaluator.reader.read(cls, field.annotation))
                traits = name_traits(cls.module, name.strip("_"))
                self.habits.testify(field, (Testimony(t, said, cls.module.path, field.node.lineno) for t in traits))

    def variables(self, scope: Scope, nouns: frozenset[str]) -> None:
        """Locals, attributes and keyword arguments that are named like an open slot."""
        found: list[Testimony] = []
        for name, type_, line in self._named_values(scope, nouns):
            said = self._plain(self._evaluator.calls.exported(type_)) if ANY not in members(type_) else ANY
            if said not in (ANY, NONE) and not is_stand_in(self._evaluator, scope, said):
                found += [
                    Testimony(trait, said, scope.module.path, line) for trait in variable_traits(scope.module, name)
                ]
        self.habits.testify(scope, found)

    def _named_values(self, scope: Scope, nouns: frozenset[str]) -> Iterator[tuple[str, Type, int]]:
        frame = self._evaluator.frame(scope)
        line = scope.body[0].lineno if scope.body else 1
        for name, values in frame.flow.assigned.items():
            if noun(name) in nouns and not isinstance(values[0], Argument):
                for value in values[:3]:
                    if not isinstance(value, Augmented):
                        yield name, frame.value(value), value.node.lineno if isinstance(value, Assigned) else line
        for target, value in frame.flow.stores.items():
            copied = isinstance(value, Assigned) and isinstance(value.node, ast.Name)
            if isinstance(target, ast.Attribute) and noun(target.attr) in nouns and not copied:
                yield target.attr, frame.value(value), target.lineno
        for call in frame.flow.calls.values():
            for keyword in call.keywords:
                if keyword.arg and noun(keyword.arg) in nouns and not isinstance(keyword.value, ast.Name):
                    yield keyword.arg, frame.type_of(keyword.value), keyword.lineno

    def guess(self, slot: Slot, name: str) -> Type:
        """The likeliest type of a variable of this name near the slot, for the element of a container."""
        module = slot.function.module
        traits = guessing_traits(module, name)
        for clues in (*map(self.habits.clues, traits), self._priors.clues(Trait(Source.NAME_PRIOR, name))):
            if clues and clues[0].type != ANY and clues[0].weight > 0.55 * sum(clue.weight for clue in clues):
                return self._plain(clues[0].type)
        return self._class_names.guess(module, name)
