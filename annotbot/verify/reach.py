"""Which files an edit can bring errors to.

Importing an edited file is too wide a test: where every module imports the top package, it names them all. So this
follows symbols. A symbol is affected if it is edited, or if its type can be made from an affected one; a file is
reached if it mentions an affected symbol. Symbols are matched by name, which can only add files.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path

from annotbot.codemods.project.index import Project
from annotbot.codemods.project.source import PYTHON_SUFFIXES
from annotbot.codemods.project.symbols import Import, Module
from annotbot.verify.outline import OUTLINES, outline


def reach(project: Project, changes: Mapping[Path, bytes]) -> list[Path]:
    """The changed Python files, and those that can see what changed in them."""
    changed = [path for path in changes if path.suffix in PYTHON_SUFFIXES]
    if not changed:
        return []
    outlines = project.facts(OUTLINES)
    after = project.with_changes(changes)
    edited: list[tuple[Path, str]] = []
    for path in changed:
        old = outlines[path].checksums if path in outlines else {}
        new = outline(module).checksums if (module := after.module_at(path)) else {}
        if old.get("*") != new.get("*") or path.name == "__builtins__.pyi":
            return sorted({*readable(project), *changed})
        # A name that is only added reaches others through a star import, where it can hide one of theirs.
        starred = (path.parent.name if path.stem == "__init__" else path.stem) in project.view(_Index).starred
        names = [name for name in old | new if old.get(name) != new.get(name) and (name in old or starred)]
        edited += [(path, name) for name in names if not _is_same_import(project, after, path, name)]
        if old.get("__all__") != new.get("__all__"):
            edited += [(path, name) for name in old]
    affected = project.view(_Index).spread(edited)
    # What does not parse here may still be read by pyright, which knows newer syntax.
    reached = {p for p in readable(project) if p not in outlines or not affected.isdisjoint(outlines[p].mentions)}
    return sorted(reached.union(changed))


def _is_same_import(before: Project, after: Project, path: Path, name: str) -> bool:
    """Whether the name is imported by another path now, and still is the same definition."""
    meanings: set[tuple[Path, str]] = set()
    for project in (before, after):
        module = project.module_at(path)
        bindings = module.bindings.get(name, ()) if module else ()
        found = project.names.follow(bindings[0]) if len(bindings) == 1 and isinstance(bindings[0], Import) else None
        if found is None or isinstance(found, Module):
            return False
        meanings.add((found.module.path, found.qualname))
    return len(meanings) == 1


def readable(project: Project) -> list[Path]:
    return [path for path in project.files if project.digest(path)]


class _Index:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._outlines = project.facts(OUTLINES)
        self.starred = {name for found in self._outlines.values() for name in found.starred}
        self._members = {name for found in self._outlines.values() for name in found.members}
        self._users: dict[str, list[tuple[Path, str]]] = defaultdict(list)
        for path, found in self._outlines.items():
            for name, sources in found.sources.items():
                symbol = (path, name)
                for source in sources:
                    if source[0] != ".":
                        self._users[source].append(symbol)

    def spread(self, edited: list[tuple[Path, str]]) -> set[str]:
        """The mentions by which other files can come to an affected symbol."""
        affected: set[str] = set()
        seen = set(edited)
        pending = list(seen)
        while pending:
            path, name = pending.pop()
            own = f".{name}"
            sources = self._outlines[path].sources if path in self._outlines else {}
            users = [(path, other) for other, found in sources.items() if own in found]
            holders = (path.stem, *Path(self._project.relative(path)).parent.parts)
            for mention in (name, *(f"@{holder}" for holder in holders if name in self._members)):
                if mention not in affected:
                    affected.add(mention)
                    users += self._users.get(mention, ())
            # `__all__` holds names as strings, and has the same type whatever they are.
            pending += [user for user in dict.fromkeys(users) if user not in seen and user[1] != "__all__"]
            seen.update(users)
        return affected
