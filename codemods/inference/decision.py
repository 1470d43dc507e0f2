"""What inference concludes about a slot."""

from __future__ import annotations

from dataclasses import dataclass

from annotbot.codemods.evidence.clue import Clue
from annotbot.codemods.slots import Slot
from annotbot.codemods.types.model import Type


@dataclass(frozen=True)
class Choice:
    type: Type
    #: The chance that a maintainer would accept it.
    confidence: float
    #: The sources of evidence that support it.
    reason: str


@dataclass(frozen=True)
class Decision:
    slot: Slot
    #: The type to write and then its fallbacks; empty if the slot stays blank.
    choices: tuple[Choice, ...]
    #: Why it stays blank.
    reason: str = ""
    #: It takes a person: overloads or a new TypeVar.
    manual: bool = False
    #: The best candidate, also where it is below the threshold.
    best: Choice | None = None
    clues: tuple[Clue, ...] = ()
