"""A small neural network that weighs the evidence for each candidate against that for its rivals."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import cache
from importlib.resources import files

import numpy as np

from annotbot.codemods.inference.features import Floats


class Ranker:
    def __init__(self, weights: Mapping[str, Floats]) -> None:
        self._weights = {name: np.asarray(values, np.float32) for name, values in weights.items()}

    def _layer(self, name: str, values: Floats) -> Floats:
        return values @ self._weights[f"{name}.weight"].T + self._weights[f"{name}.bias"]

    def chances(self, rows: Floats, counts: Sequence[int]) -> Floats:
        """For each row, the chance that the authors would write exactly it, and that they would accept it.

        `counts` says how many rows in turn belong to one slot.
        """
        own = np.maximum(self._layer("own", rows), 0)
        own = np.maximum(self._layer("mixed", own), 0)
        rivals = np.repeat(np.maximum.reduceat(own, np.cumsum([0, *counts[:-1]])), counts, axis=0)
        compared = np.maximum(self._layer("compared", np.concatenate([own, rivals], axis=1)), 0)
        logits = self._layer("calibrated", self._layer("verdict", compared))
        return np.round(1 / (1 + np.exp(-np.clip(logits, -30, 30))), 3)


@cache
def shipped_ranker() -> Ranker:
    with files("annotbot.codemods.inference").joinpath("ranking.npz").open("rb") as file, np.load(file) as weights:
        return Ranker(weights)
