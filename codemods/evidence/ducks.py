"""Evidence from the attributes that are used on a parameter: the classes that have them all."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence

from annotbot.codemods.evidence.clue import Clue, Source
from annotbot.codemods.project.catalogue import is_at_hand
from annotbot.codemods.project.index import Project
from annotbot.codemods.project.symbols import Branch, Class, Import, Module
from annotbot.codemods.slots import Slot
from annotbot.codemods.types.model import BYTES, STR, Type
from annotbot.codemods.types.reading import TypeReader
from annotbot.codemods.types.relations import Relations
from annotbot.codemods.types.tidy import is_test

_STANDARD = ("builtins.str", "builtins.bytes", "pathlib.Path", "datetime.datetime", "re.Match", "re.Pattern")
_STREAM_NEEDS = frozenset({"read", "write", "seek", "tell", "close", "flush", "readline", "fileno"})
_MAX_MATCHES = 4


class Ducks:
    """Knows the classes that the given modules define or import."""

    def __init__(self, project: Project, modules: Sequence[Module]) -> None:
        self._project = project
        self._reader = project.view(TypeReader)
        relations = project.view(Relations)
        known = [project.names.absolute(name) for name in _STANDARD]
        for module in modules:
            imports = [b for group in module.bindings.values() for b in group if isinstance(b, Import)]
            known += [*module.classes, *(project.names.follow(b) for b in imports if Branch.GUARDED not in b.branch)]
            if any(binding.source == "numpy" for binding in imports):
                known.append(project.names.absolute("numpy.ndarray"))
        self._owners: dict[str, list[Class]] = defaultdict(list)
        for cls in dict.fromkeys(known):
            if isinstance(cls, Class) and not cls.is_local and not is_test(cls.module):
                for name in relations.attributes(cls):
                    self._owners[name].append(cls)
        self._matches: dict[frozenset[str], list[Class]] = {}

    def clues(self, slot: Slot, needed: frozenset[str]) -> Iterator[Clue]:
        if all(name.startswith("__") for name in needed):
            return
        module = slot.function.module
        if needed <= _STREAM_NEEDS:
            yield from (Clue(Source.DUCK, Type("typing:IO", (item,)), module.path, slot.line) for item in (BYTES, STR))
        matches = self._matching(needed)
        near = [cls for cls in matches if is_at_hand(self._project, module, cls)]
        shown = matches if len(matches) <= _MAX_MATCHES else near[:_MAX_MATCHES]
        for cls in shown:
            weight = len(needed) * (2 if cls in near else 1) / len(matches)
            yield Clue(Source.DUCK, self._reader.named(cls), cls.module.path, cls.node.lineno, weight)

    def _matching(self, needed: frozenset[str]) -> list[Class]:
        """The most general ones: a subclass of a match is no further match."""
        if needed not in self._matches:
            first, *others = sorted((self._owners.get(name, []) for name in sorted(needed)), key=len)
            found = set(first).intersection(*others)
            mro = self._project.hierarchy.mro
            self._matches[needed] = [cls for cls in first if cls in found and found.isdisjoint(mro(cls)[1:])]
        return self._matches[needed]
