"""Rebuild priors.json and ranking.npz in the source tree, and print the calibration check.

python -m benchmarks.training
"""

from __future__ import annotations

from functools import partial
from multiprocessing import Pool
from pathlib import Path

import msgspec
import numpy as np

from annotbot.codemods.evidence.priors import PriorTable
from annotbot.codemods.inference.ranking import Ranker
from benchmarks.training import calibration, network, priors
from benchmarks.training.packages import CORPORA, FOLDS, NAMES, fold_of
from benchmarks.training.samples import Recorder, Samples

CODEMODS = Path(__file__).parents[2] / "codemods"
#: The first model sees no decided slots. The next learns how far its own decisions can be trusted as evidence.
GENERATIONS = 2


def samples(ranker: Ranker | None, tables: list[PriorTable], name: str) -> Samples:
    recorder = Recorder(name, ranker, tables[fold_of(name)])
    recorder.solve()
    return recorder.samples()


def main() -> None:
    with Pool(maxtasksperchild=1) as pool:
        counts = dict(zip(NAMES, pool.map(priors.count, NAMES, 1), strict=True))
        table = priors.table(counts.values())
        # A package is solved with priors that never saw it, as a user's is.
        folds = [priors.table(c for name, c in counts.items() if fold_of(name) != fold) for fold in range(FOLDS)]
        weights = None
        for _ in range(GENERATIONS):
            collected = pool.map(partial(samples, weights and Ranker(weights), folds), NAMES, 1)
            weights = network.fit(dict(zip(NAMES, collected, strict=True)))
        assert weights is not None
        measured = dict(
            zip(CORPORA, pool.map(partial(calibration.outcomes, Ranker(weights), table), CORPORA, 1), strict=True)
        )
    print(*calibration.left_out_table(measured), sep="\n")
    weights["calibrated.weight"][1, 1], weights["calibrated.bias"][1] = calibration.platt(measured.values())
    (CODEMODS / "evidence/priors.json").write_bytes(msgspec.json.encode(table) + b"\n")
    np.savez_compressed(CODEMODS / "inference/ranking.npz", **weights)


if __name__ == "__main__":
    main()
