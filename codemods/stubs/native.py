"""Everything that the given C++ sources declare and bind."""

from __future__ import annotations

import os
import re
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import TypeVar

from annotbot.codemods.cpp.bindings import MENTION, Bound, read_bindings
from annotbot.codemods.cpp.declarations import Enumeration, Record, enumerations, records
from annotbot.codemods.cpp.unit import SUFFIXES, Unit, Units, name_path
from annotbot.codemods.errors import AnnotbotError, SourceError
from annotbot.codemods.project import discovery
from annotbot.codemods.project.index import Project

DeclaredT = TypeVar("DeclaredT", Record, Enumeration)

_DEFINITION = re.compile(rb"\b(?:class|struct|enum|union)\b([^;{}()]{0,200})[{(]|\}\s*(\w+)\s*;")


class Native:
    """A view of the project. A file is parsed only if it binds something or defines a name that is asked for."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._units = project.view(Units)
        self._records: dict[str, list[Record]] = {}
        self._enumerations: dict[str, list[Enumeration]] = {}

    @cached_property
    def _files(self) -> list[Path]:
        given = [Path(os.path.normpath(self._project.root / name)) for name in self._project.options.stub_sources]
        found: list[Path] = []
        for place in given or [self._project.root]:
            if not place.exists():
                raise AnnotbotError(f"the C++ sources {place} do not exist")
            inside = [
                path for path in (discovery.walk(place) if place.is_dir() else [place]) if path.suffix in SUFFIXES
            ]
            if not inside:
                raise AnnotbotError(f"no C++ file in {place}; name the sources with --sources or stub-sources")
            found += inside
        for path in found if given else ():
            try:
                self._project.source(path)
            except SourceError as error:
                raise AnnotbotError(f"{path}: {error}") from error
        return sorted(set(found))

    @cached_property
    def bound(self) -> list[Bound]:
        paths = (path for path in self._files if MENTION.search(self._project.data(path)))
        found = [bound for path in paths for bound in read_bindings(self._units.at(path))]
        opened = [bound for bound in found if not bound.is_extension]
        for extension in (bound for bound in found if bound.is_extension and bound.members):
            for owner in self._bound_as(opened, extension.cpp_type):
                owner.members += extension.members
                owner.is_open |= extension.is_open
        return opened

    def bound_as(self, cpp_type: str) -> list[Bound]:
        return self._bound_as(self.bound, cpp_type)

    @staticmethod
    def _bound_as(candidates: Sequence[Bound], cpp_type: str) -> list[Bound]:
        wanted = name_path(cpp_type)
        arguments = cpp_type.partition("<")[2].replace(" ", "")
        return [
            bound
            for bound in candidates
            if bound.cpp_type.partition("<")[2].replace(" ", "") == arguments
            and _same_end(wanted, name_path(bound.cpp_type))
        ]

    @cached_property
    def _definers(self) -> dict[str, list[Path]]:
        """For each word in the head of a definition, in lower case, the files that have it."""
        found: dict[str, list[Path]] = defaultdict(list)
        for path in self._files:
            heads = b" ".join(a or b for a, b in _DEFINITION.findall(self._project.data(path)))
            for word in set(re.findall(rb"\w+", heads.lower())):
                found[word.decode()].append(path)
        return found

    def _defining(self, name: str) -> list[Unit]:
        return [self._units.at(path) for path in self._definers.get(name.lower(), ())]

    def records(self, name: str) -> list[Record]:
        """The classes of this name, in any case."""
        if name not in self._records:
            found = (record for unit in self._defining(name) for record in records(unit))
            self._records[name] = [record for record in found if record.path[-1].lower() == name.lower()]
        return self._records[name]

    def enumerations(self, name: str) -> list[Enumeration]:
        if name not in self._enumerations:
            found = (enum for unit in self._defining(name) for enum in enumerations(unit))
            self._enumerations[name] = [enum for enum in found if enum.path[-1] == name]
        return self._enumerations[name]

    def where(self, unit: Unit, offset: int) -> str:
        return f"{self._project.relative(unit.source.path)}:{unit.source.line_of(offset)}"


def sole(candidates: Sequence[DeclaredT], cpp_name: str) -> DeclaredT | None:
    """The one definition that the name can mean."""
    found = [candidate for candidate in candidates if _same_end(candidate.path, name_path(cpp_name))]
    return found[0] if len(found) == 1 else None


def _same_end(one: tuple[str, ...], other: tuple[str, ...]) -> bool:
    """Either name may leave out scopes that the other spells."""
    shared = min(len(one), len(other))
    return shared > 0 and one[-shared:] == other[-shared:]
