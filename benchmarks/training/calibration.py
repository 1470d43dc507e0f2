"""Makes the network's confidence mean what it says on code unlike that which it was trained on.

To check the shipped model: python -m benchmarks.training.calibration [CORPUS...]
"""

from __future__ import annotations

import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial
from multiprocessing import Pool

import numpy as np

from annotbot.codemods.evidence.priors import PriorTable, shipped_priors
from annotbot.codemods.inference.ranking import Ranker, shipped_ranker
from benchmarks.training.packages import CORPORA
from benchmarks.training.samples import Outcome, Recorder

_BANDS = ((0.5, 0.7), (0.7, 0.8), (0.8, 0.9), (0.9, 0.95), (0.95, 1.01))


def _points(outcomes: Sequence[Outcome]) -> tuple[np.ndarray, np.ndarray]:
    """Rows of a logit and a one, and whether each was accepted."""
    kept = [outcome for outcome in outcomes if outcome.confidence > 0.3]
    chance = np.clip([outcome.confidence for outcome in kept], 0.0005, 0.9995)
    rows = np.stack([np.log(chance / (1 - chance)), np.ones(len(kept))], axis=1)
    return rows, np.array([outcome.verdict in ("exact", "close") for outcome in kept])


def platt(corpora: Iterable[Sequence[Outcome]]) -> np.ndarray:
    """The slope and the offset of a logistic fit, by Newton's method. Each corpus counts the same."""
    points = [_points(outcomes) for outcomes in corpora]
    rows, right = (np.concatenate(column) for column in zip(*points, strict=True))
    weight = np.concatenate([np.full(len(part), 1 / len(part)) for _, part in points])
    fitted = np.zeros(2)
    for _ in range(20):
        chance = 1 / (1 + np.exp(-rows @ fitted))
        curvature = (rows.T * weight * chance * (1 - chance)) @ rows
        fitted += np.linalg.solve(curvature, rows.T @ (weight * (right - chance)))
    return fitted


def left_out_table(corpora: Mapping[str, Sequence[Outcome]]) -> Iterator[str]:
    """For each corpus, calibrated on the others: the share accepted in each band of confidence."""
    yield f"| Left out | {' | '.join(f'{low:.0%} to {min(high, 1):.0%}' for low, high in _BANDS)} |"
    yield "|---" * (len(_BANDS) + 1) + "|"
    for name, outcomes in corpora.items():
        rows, right = _points(outcomes)
        chance = 1 / (1 + np.exp(-rows @ platt(other for key, other in corpora.items() if key != name)))
        bands = [right[(low <= chance) & (chance < high)] for low, high in _BANDS]
        yield f"| {name} | {' | '.join(f'{band.mean():.0%}' if len(band) else '-' for band in bands)} |"


def outcomes(ranker: Ranker, table: PriorTable, name: str) -> list[Outcome]:
    recorder = Recorder(name, ranker, table)
    recorder.solve()
    return recorder.outcomes()


if __name__ == "__main__":
    names = sys.argv[1:] or CORPORA
    with Pool(maxtasksperchild=1) as pool:
        measured = pool.map(partial(outcomes, shipped_ranker(), shipped_priors()), names, 1)
    print(*left_out_table(dict(zip(names, measured, strict=True))), sep="\n")
