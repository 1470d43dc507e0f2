"""One observation about a slot."""

from __future__ import annotations

from enum import StrEnum
from pathlib import Path
from typing import NamedTuple

from annotbot.codemods.types.model import Type


class Source(StrEnum):
    """Where a clue comes from. The values are shown to users; the ranking model has inputs for each."""

    DEFAULT = "default"
    DOCSTRING = "docstring"
    PROSE = "docstring prose"
    LISTED_VALUES = "documented values"
    SPECIAL = "protocol"
    CALLER = "caller"
    POSSIBLE_CALLER = "call by the same name"
    FORWARDED = "passed on"
    LIBRARY = "passed to a library"
    RELATED_DOCSTRING = "related docstring"
    CHECKED = "isinstance"
    COMPARED = "comparison"
    CLOSED_SET = "checked values"
    REASSIGNED = "reassigned"
    ATTRIBUTE = "attribute"
    STRUCTURE = "iterated or called"
    DUCK = "attributes used"
    BODY = "body"
    PART_OF_BODY = "some returns"
    RETURNED = "use of the result"
    BASE = "base method"
    OVERRIDE = "override"
    CLASS_NAME = "name of a class"
    ALIAS = "alias"
    MODULE_HABIT = "same name in the module"
    PACKAGE_HABIT = "same name in the package"
    PROJECT_HABIT = "same name in the project"
    TWIN = "function of the same name"
    NOUN_HABIT = "similar name"
    WORD_HABIT = "same last word"
    PHRASE_HABIT = "same docstring phrase"
    USE_HABIT = "same use in the project"
    DOCUMENTED_NEARBY = "documented so nearby"
    DOCUMENTED_ELSEWHERE = "documented so elsewhere"
    VARIABLE_NEARBY = "variable nearby"
    VARIABLE_ELSEWHERE = "variable elsewhere"
    NAME_PRIOR = "common name"
    LAST_WORD_PRIOR = "common last word"
    FIRST_WORD_PRIOR = "common first word"
    USE_PRIOR = "common use"
    PHRASE_PRIOR = "common docstring phrase"
    JOINED = "joined"
    WIDENED = "widened"


class Clue(NamedTuple):
    source: Source
    #: `ANY` where the source saw something that it could not name. That dilutes its other clues.
    type: Type
    #: None for what was not seen at one place.
    path: Path | None = None
    line: int = 0
    #: How much it counts beside other clues of its source.
    weight: float = 1.0
