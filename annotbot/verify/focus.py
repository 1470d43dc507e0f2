"""Makes a round cost what its errors do, and not what their files do.

pyright checks whole files, and errors gather in the largest. So a round sends each file with the bodies emptied that
it is not about, except those that pyright infers types from. Names stand in for symbols here, and chains are cut
short, so such a round only advises: the last check is always of the real text.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from enum import Enum
from pathlib import Path
from typing import Any

from annotbot.codemods.project.index import Project
from annotbot.codemods.proposal import Fault, Proposal, Splice
from annotbot.verify.checker import text_of
from annotbot.verify.regions import Region, Regions
from annotbot.verify.revision import Revision

Revisions = Mapping[Path, Revision]

#: How many functions without a declared return a type is followed through.
_HOPS = 3
#: A name that more functions mention is followed only within its file, until the search seems over.
_COMMON = 12
_QUOTED = re.compile(r'"(\w+)"')


class Depth(Enum):
    """For each hop from an edit, whether common names are followed into other files."""

    NEAREST = (False,)
    LIKELY = (True, *[False] * (_HOPS - 1))
    THOROUGH = (True,) * _HOPS


class Focus:
    def __init__(self, project: Project, scope: Sequence[Path], rewritten: bool = False) -> None:
        """Files that are `rewritten` whole keep nothing of their old functions, so each is one region."""
        self._project = project
        self._files = {path: Regions(path, None if rewritten else project.module_at(path)) for path in scope}
        self._mentioners: dict[str, list[Region]] = defaultdict(list)
        self._namesakes: dict[str, list[Region]] = defaultdict(list)
        self._setters: dict[str, list[Region]] = defaultdict(list)
        for regions in self._files.values():
            for region in regions:
                for name in region.mentions:
                    self._mentioners[name].append(region)
                for name in region.stores:
                    self._setters[name].append(region)
                self._namesakes[region.name].append(region)

    def region_of(self, fault: Fault) -> Region:
        return self._files[fault.path].at(fault.start)

    def is_most(self, regions: Collection[Region]) -> bool:
        """Whether checking them costs about half as much as checking everything, or more. Emptied files cost too."""
        touched = sum(len(self._files[path].functions) for path in {region.path for region in regions})
        return 4 * len(regions) + touched > sum(len(file.functions) for file in self._files.values())

    def behind(self, faults: Sequence[Fault], suspects: Sequence[Proposal[Any]]) -> set[Region]:
        """The functions that the errors name, and those of their suspects."""
        found = set(filter(None, map(self.region_at, suspects)))
        for fault in faults:
            if self.region_of(fault).function is None:
                found.update(r for name in _QUOTED.findall(fault.message) for r in self._namesakes.get(name, ()))
        return found

    def callers(self, fault: Fault, hops: int) -> set[Region]:
        """The error's function, and those whose inferred types can come from it."""
        found = front = {self.region_of(fault)}
        for _ in range(hops):
            front = {user for region in front for user in self._users(region, True, False) if user.function} - found
            found = found | front
        return found

    def region_at(self, proposal: Proposal[Any]) -> Region | None:
        return self._files[proposal.path].at_line(proposal.line) if proposal.path in self._files else None

    def affected(self, before: Revisions, after: Revisions, depth: Depth) -> set[Region]:
        """Where errors can come or go between two states of the edits."""
        thorough = depth is not Depth.NEAREST
        edited: set[Region] = set()
        for path in (before.keys() | after.keys()) & self._files.keys():
            old, new = before.get(path), after.get(path)
            if old is not new:
                differing = set(old.splices if old else ()).symmetric_difference(new.splices if new else ())
                edited.update(self._files[path].at(splice.start) for splice in differing)
        found = {region for region in edited if thorough or region.function}
        front = [(region, thorough or self._is_inferred(region, before, after)) for region in found]
        for all_names in depth.value:
            users = {user for region, shows in front for user in self._users(region, shows, all_names)} - found
            found |= users
            front = [(user, self._is_inferred(user, after)) for user in users]
        return found

    def _users(self, region: Region, by_name: bool, thorough: bool) -> Iterable[Region]:
        function = region.function
        if function is None:
            return
        name = function.owner.name if function.owner and function.name in ("__init__", "__new__") else function.name
        for attribute in region.stores:
            yield from self._mentioning(attribute, region, 4 * _COMMON if thorough else 0)
        if by_name:
            yield from self._mentioning(name, region, None if thorough else _COMMON)
        if thorough and name != function.name:
            yield from self._mentioning(function.name, region, 0)

    def _mentioning(self, name: str, origin: Region, limit: int | None) -> list[Region]:
        users = self._mentioners.get(name, [])
        if limit is None or len(users) <= limit:
            return users
        return [user for user in self._files[origin.path] if name in user.mentions]

    def narrowed(self, wanted: set[Region], needed: set[Region], revisions: Revisions) -> dict[Path, Revision]:
        """The files of the wanted regions, edited and with needless bodies emptied."""
        kept, front, names = wanted | needed, list(wanted | needed), set[str]()
        for _ in range(_HOPS):
            fresh = set[str]().union(*(region.mentions for region in front)) - names
            names |= fresh
            sources = {r for name in fresh for r in self._namesakes.get(name, ()) if self._is_inferred(r, revisions)}
            sources.update(region for name in fresh for region in self._setters.get(name, ()))
            front = list(sources - kept)
            kept |= sources
        return {path: self._emptied(path, kept, revisions) for path in sorted({region.path for region in wanted})}

    def _emptied(self, path: Path, kept: Collection[Region], revisions: Revisions) -> Revision:
        regions = self._files[path]
        emptied = {
            region: Splice(region.body_start, region.end, "return" if region.is_procedure else "return __unknown__")
            for region in regions.functions
            # Operators and statements call special methods without naming them.
            if region not in kept and not (region.name.endswith("__") and self._is_inferred(region, revisions))
            if not region.is_generator
        }
        edits = revisions[path].splices if path in revisions else []
        for edit in edits:
            first, last = regions.at(edit.start), regions.at(edit.end)
            if first is not last or edit.start < first.body_start < edit.end or edit.end == first.body_start:
                emptied.pop(first, None)
                emptied.pop(last, None)
            if first is not last:
                emptied = {r: splice for r, splice in emptied.items() if not edit.start <= r.start <= edit.end}
        outside = [e for e in edits if (region := regions.at(e.start)) not in emptied or e.start < region.body_start]
        return Revision(text_of(self._project, path), [*outside, *emptied.values()])

    def _is_inferred(self, region: Region, *states: Revisions) -> bool:
        """Whether pyright reads its body to learn what it returns, in any of the states."""
        if region.function is None or region.function.node.returns is not None or region.is_procedure:
            return False
        headers = (
            state[region.path].edited(region.start, region.body_start) for state in states if region.path in state
        )
        return sum("->" in header for header in headers) < len(states)
