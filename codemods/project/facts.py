"""Small per-file summaries, cached by content, so that a one-file run need not parse the whole project."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Generic, Protocol, TypeVar

from annotbot.codemods.project.symbols import Module

FactT = TypeVar("FactT")


@dataclass(frozen=True, eq=False)
class Extractor(Generic[FactT]):
    """`extract` may depend only on the module's own text, name and Python version."""

    name: str
    #: A type that msgspec can round-trip: dataclasses, tuples, lists, dicts and scalars.
    shape: type[FactT]
    extract: Callable[[Module], FactT]


class FactStore(Protocol):
    """Keeps bytes between runs of one version of annotbot. It may forget anything."""

    def read(self, name: str) -> bytes | None: ...

    def write(self, name: str, data: bytes) -> None: ...


class MemoryStore:
    def __init__(self) -> None:
        self._entries: dict[str, bytes] = {}

    def read(self, name: str) -> bytes | None:
        return self._entries.get(name)

    def write(self, name: str, data: bytes) -> None:
        self._entries[name] = data
