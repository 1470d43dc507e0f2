"""The first suspensions, by greedy set cover: one return that explains twenty errors goes before their parameters."""

from __future__ import annotations

import heapq
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import TypeVar

ErrorT = TypeVar("ErrorT")

#: The chance that suspending a suspect removes the error, by its rank.
_CHANCES = (1.0, 0.6, 0.4, 0.25)


def cover(suspects: Mapping[ErrorT, Sequence[str]], cost: Callable[[str], float]) -> Iterator[tuple[str, list[ErrorT]]]:
    """Keys to suspend, each with the errors that it should remove. The error that suspects it most comes first."""
    shares: dict[str, dict[ErrorT, float]] = defaultdict(dict)
    for error, keys in suspects.items():
        for key, chance in zip(keys, _CHANCES, strict=False):
            shares[key][error] = chance
    served: set[ErrorT] = set()

    def rank(key: str) -> tuple[float, str]:
        return -sum(chance for error, chance in shares[key].items() if error not in served) / cost(key), key

    heap = sorted(map(rank, shares))
    while heap:
        entry = heapq.heappop(heap)
        key = entry[1]
        if entry != rank(key):
            heapq.heappush(heap, rank(key))
        elif errors := [error for error in shares[key] if error not in served]:
            served.update(errors)
            yield key, sorted(errors, key=shares[key].__getitem__, reverse=True)
