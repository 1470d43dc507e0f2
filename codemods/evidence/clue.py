"""One observation about a slot."""

from __future__ import annotations

from pathlib import Path
from typing import NamedTuple

from annotbot.codemods.types.model import Type


class Clue(NamedTuple):
    #: The source of evidence, such as `docstring` or `caller`.
    source: str
    type: Type
    path: Path
    line: int
    #: How much it counts beside other clues of its source.
    weight: float = 1.0
