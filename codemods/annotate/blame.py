"""Which annotations may have caused an error."""

from __future__ import annotations

from collections.abc import Mapping

from annotbot.codemods.project.index import Project
from annotbot.codemods.proposal import Fault, Proposal
from annotbot.codemods.slots import Annotation


def suspects(project: Project, fault: Fault, applied: Mapping[str, Proposal[Annotation]]) -> list[str]:
    return []
