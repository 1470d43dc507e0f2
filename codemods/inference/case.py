"""What is known about one open slot."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import NamedTuple

from annotbot.codemods.evidence.clue import Clue, Source
from annotbot.codemods.evidence.traits import Trait
from annotbot.codemods.evidence.uses import Use
from annotbot.codemods.inference.forms import Form
from annotbot.codemods.slots import Slot
from annotbot.codemods.types.model import Type, optional

NUMBER_OF = {source: number for number, source in enumerate(Source)}


class Candidate(NamedTuple):
    form: Form
    optional: bool

    @property
    def type(self) -> Type:
        return optional(self.form.type) if self.optional and not self.form.implies_none else self.form.type


class Option(NamedTuple):
    type: Type
    confidence: float
    #: None where the settings name the type.
    candidate: Candidate | None

    @classmethod
    def of(cls, candidate: Candidate, confidence: float) -> Option:
        return cls(candidate.type, confidence, candidate)


@dataclass(eq=False)
class Case:
    slot: Slot
    uses: list[Use]
    #: The attributes that every value must have.
    needs: frozenset[str]
    #: The type of its default, with its literal value, as of the last decisions.
    default: Type | None
    #: What it asks the project's habits about.
    traits: list[Trait]
    #: The clues that no decision can change.
    fixed: list[Clue]
    #: Classes to be named by their documented counterparts.
    stand_ins: dict[Type, Type]
    #: The clues from its own body and its relatives, as of the last decisions.
    derived: list[Clue] = field(default_factory=list[Clue])
    #: All clues, as of the last time that it was ranked.
    clues: list[Clue] = field(default_factory=list[Clue])
    candidates: list[Candidate] = field(default_factory=list[Candidate])
    #: The weight of each source's clues, by form: `{form: {source: weight}}`, and of those among them that allow None.
    support: dict[Form, dict[int, float]] = field(default_factory=dict[Form, dict[int, float]])
    nones: dict[int, float] = field(default_factory=dict[int, float])
    totals: dict[int, float] = field(default_factory=dict[int, float])
