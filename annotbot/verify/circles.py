"""Where to look for the cause of an error that has outlasted its suspects."""

from __future__ import annotations

import re
from collections.abc import Collection
from typing import Any

from annotbot.codemods.project.index import Project
from annotbot.codemods.proposal import Fault, Proposal
from annotbot.verify.checker import text_of
from annotbot.verify.revision import line_at

#: The error's file, whatever that file names, and everything.
OWN_FILE, NAMED, EVERYTHING = 1, 2, 3
_WORD = re.compile(r"\w+")


def circle(project: Project, fault: Fault, width: int, proposals: Collection[Proposal[Any]]) -> list[str]:
    """The keys within one circle; in the error's file, the nearest first."""
    text = text_of(project, fault.path)
    if width == OWN_FILE:
        line = line_at(text, fault.start)
        proposals = sorted((p for p in proposals if p.path == fault.path), key=lambda p: abs(p.line - line))
    elif width == NAMED:
        words = set(_WORD.findall(text + fault.message))
        proposals = [p for p in proposals if words.issuperset(_WORD.findall(p.subject.partition("(")[0])[-1:])]
    return [proposal.key for proposal in proposals]
