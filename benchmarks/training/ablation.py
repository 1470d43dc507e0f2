"""What each kind of evidence adds: inference alone, without guards or pyright, with that kind's clues withheld.

python -m benchmarks.training.ablation [CORPUS...]
"""

from __future__ import annotations

import sys
from collections.abc import Sequence
from multiprocessing import Pool
from statistics import mean

from annotbot.codemods.evidence.clue import Source
from annotbot.codemods.evidence.priors import shipped_priors
from annotbot.codemods.inference.case import Case
from annotbot.codemods.inference.ranking import shipped_ranker
from benchmarks.training.packages import CORPORA
from benchmarks.training.samples import Recorder

KINDS = {
    "nothing": "",
    "docstrings": "DOCSTRING PROSE LISTED_VALUES RELATED_DOCSTRING DOCUMENTED_NEARBY DOCUMENTED_ELSEWHERE PHRASE_HABIT",
    "defaults": "DEFAULT",
    "calls, in and out": "CALLER POSSIBLE_CALLER FORWARDED LIBRARY RETURNED",
    "uses in the body": "CHECKED COMPARED CLOSED_SET REASSIGNED ATTRIBUTE STRUCTURE DUCK",
    "returned values": "BODY PART_OF_BODY",
    "overrides and protocols": "BASE OVERRIDE SPECIAL",
    "habits and class names": "CLASS_NAME MODULE_HABIT PACKAGE_HABIT PROJECT_HABIT TWIN NOUN_HABIT WORD_HABIT "
    "USE_HABIT VARIABLE_NEARBY VARIABLE_ELSEWHERE",
    "priors": "NAME_PRIOR LAST_WORD_PRIOR FIRST_WORD_PRIOR USE_PRIOR PHRASE_PRIOR",
}


class Withholding(Recorder):
    withheld: frozenset[Source] = frozenset()

    def rank(self, cases: Sequence[Case]) -> None:
        for case in cases:
            case.clues = [clue for clue in case.clues if clue.source not in self.withheld]
        super().rank(cases)


def figures(kind: str, name: str) -> tuple[float, float]:
    solver = Withholding(name, shipped_ranker(), shipped_priors())
    solver.withheld = frozenset(Source[source] for source in KINDS[kind].split())
    solver.solve()
    outcomes = solver.outcomes()
    verdicts = [outcome.verdict for outcome in outcomes if outcome.written]
    return 100 * verdicts.count("exact") / len(outcomes), 100 * verdicts.count("wrong") / len(verdicts)


if __name__ == "__main__":
    print("| Withheld | Exact | Wrong |\n|---|---|---|")
    with Pool(maxtasksperchild=1) as pool:
        for kind in KINDS:
            exact, wrong = zip(
                *pool.starmap(figures, [(kind, name) for name in sys.argv[1:] or CORPORA], 1), strict=True
            )
            print(f"| {kind} | {mean(exact):.1f} | {mean(wrong):.1f} |", flush=True)
