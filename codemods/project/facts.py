"""Small per-file summaries, cached by content, so that a one-file run need not parse the whole project."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from types import GenericAlias
from typing import Any, Generic, Protocol, TypeVar

import msgspec

from annotbot.codemods.project.symbols import Module

FactT = TypeVar("FactT")


@dataclass(frozen=True, eq=False)
class Extractor(Generic[FactT]):
    """`extract` may depend only on the module's own text, name and Python version."""

    name: str
    #: A type that msgspec can round-trip: dataclasses, tuples, lists, dicts and scalars.
    shape: type[FactT]
    extract: Callable[[Module], FactT]

    def __post_init__(self) -> None:
        EXTRACTORS[self.name] = self


#: Those of the code that has been imported, which is about what the running command will ask for.
EXTRACTORS: dict[str, Extractor[Any]] = {}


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


class Shelf(Generic[FactT]):
    """One extractor's facts, by the key of each file's content. None stands for a file that does not load."""

    def __init__(self, store: FactStore, extractor: Extractor[FactT]) -> None:
        self._store = store
        self._extractor = extractor
        self._stored: dict[str, FactT | None] = {}
        self._added: dict[str, FactT | None] = {}
        shape: Any = GenericAlias(dict, (str, extractor.shape | None))
        with suppress(msgspec.MsgspecError):
            self._stored = msgspec.msgpack.decode(store.read(extractor.name) or b"", type=shape)

    def lacks(self, key: str) -> bool:
        return key not in self._stored

    def add(self, key: str, module: Module | None) -> None:
        self._added[key] = None if module is None else self._extractor.extract(module)

    def close(self, keys: Mapping[Path, str]) -> dict[Path, FactT]:
        """Store what is new, and give the facts of these files."""
        known = self._stored | self._added
        if self._added:
            # The previous generation stays, since a run sees each edited file before and after its edit.
            recent = dict(list(self._stored.items())[-len(keys) :])
            kept = recent | {key: known[key] for key in keys.values()}
            with suppress(UnicodeError):  # A lone surrogate in a string literal has no UTF-8 form.
                self._store.write(self._extractor.name, msgspec.msgpack.encode(kept))
        return {path: fact for path, key in keys.items() if (fact := known[key]) is not None}
