"""Errors that depend on the order in which pyright reads the code, so that only a last pass can judge them.

pyright misses some errors in a function that it first reads to infer a type for another file. An annotation on the way
to that function, or in it, ends the inference, and the old error shows.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping
from itertools import islice
from typing import Any

from annotbot.codemods.project.index import Project
from annotbot.codemods.proposal import AnyCodemod, Fault, Proposal
from annotbot.verify.circles import NAMED, OWN_FILE, circle
from annotbot.verify.comparison import Place, place_of
from annotbot.verify.focus import Focus
from annotbot.verify.ledger import Ledger

_HOPS = 2


class Unsteady:
    def __init__(self, project: Project, codemod: AnyCodemod, ledger: Ledger) -> None:
        self._project = project
        self._codemod = codemod
        self._ledger = ledger
        self._times: Counter[Place] = Counter()

    def hold_around(self, fault: Fault, focus: Focus) -> None:
        """More is held each time that a pass shows the error."""
        surroundings = self._surroundings(fault, focus, self._ledger.applied())
        self._times[place_of(fault)] += 1
        untried = islice(surroundings, self._times[place_of(fault)] - 1, None)
        for key in next((keys for keys in untried if keys), list(self._ledger.applied())):
            self._ledger.reject_all_forms(key, fault)

    def _surroundings(self, fault: Fault, focus: Focus, standing: Mapping[str, Proposal[Any]]) -> Iterator[list[str]]:
        suspects = self._codemod.suspects(self._project, fault, standing)
        callers = focus.callers(fault, _HOPS)
        yield [
            *suspects,
            *circle(self._project, fault, OWN_FILE, standing.values()),
            *(key for key, proposal in standing.items() if focus.region_at(proposal) in callers),
        ]
        files = {region.path for region in focus.callers(fault, _HOPS + 1)}
        yield [
            *suspects,
            *(key for key, proposal in standing.items() if proposal.path in files),
        ]
        yield circle(self._project, fault, NAMED, standing.values())
