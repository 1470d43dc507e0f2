"""Which files go into one pull request."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from difflib import SequenceMatcher

#: Files whose edits need each other.
Unit = tuple[str, ...]


@dataclass(frozen=True)
class Batch:
    units: tuple[Unit, ...]

    @property
    def paths(self) -> list[str]:
        return [path for unit in self.units for path in unit]

    def halves(self) -> tuple[Batch, Batch]:
        middle = len(self.units) // 2
        return Batch(self.units[:middle]), Batch(self.units[middle:])


def units(paths: Iterable[str], links: Iterable[tuple[str, str]]) -> list[Unit]:
    """The linked groups among `paths`, in their order."""
    joined = {path: {path} for path in paths}
    for one, other in links:
        larger, smaller = sorted((joined[one], joined[other]), key=len, reverse=True)
        if larger is not smaller:
            larger |= smaller
            joined |= dict.fromkeys(smaller, larger)
    ordered: dict[int, list[str]] = {}
    for path, group in joined.items():
        ordered.setdefault(id(group), []).append(path)
    return [tuple(group) for group in ordered.values()]


def groups(linked: Iterable[Unit], owners: Callable[[str], tuple[str, ...]]) -> list[list[Unit]]:
    """The units by folder and owners, in the order of each group's first."""
    grouped: dict[object, list[Unit]] = {}
    for unit in linked:
        grouped.setdefault(frozenset((path.rpartition("/")[0], owners(path)) for path in unit), []).append(unit)
    return list(grouped.values())


def batches(group: Iterable[Unit], lines: Callable[[str], int], max_files: int, max_lines: int) -> Iterator[Batch]:
    """Fill batches up to the caps. A unit is never split, so one that is above a cap goes alone."""
    filling: tuple[Unit, ...] = ()
    for unit in group:
        paths = Batch((*filling, unit)).paths
        if filling and (len(paths) > max_files or sum(map(lines, paths)) > max_lines):
            yield Batch(filling)
            filling = ()
        filling += (unit,)
    if filling:
        yield Batch(filling)


def changed_lines(before: bytes, after: bytes) -> int:
    """Added and removed lines together, as a pull request counts them."""
    matcher = SequenceMatcher(None, before.splitlines(), after.splitlines())
    return sum(i2 - i1 + j2 - j1 for kind, i1, i2, j1, j2 in matcher.get_opcodes() if kind != "equal")
