"""How a project writes its imports and strings, learned from what its people have written so far."""

from __future__ import annotations

import ast
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice, pairwise
from typing import TYPE_CHECKING

from annotbot.codemods.project.discovery import is_generated
from annotbot.codemods.project.facts import Extractor
from annotbot.codemods.project.symbols import Module

if TYPE_CHECKING:
    from annotbot.codemods.project.index import Project

#: So many strings of a file are enough to tell its quotes.
_SAMPLE = 60


@dataclass(frozen=True)
class Style:
    quote: str = '"'
    #: Each imported name has a statement of its own.
    one_per_line: bool = False
    #: `import` and `from` statements are sorted together, not the one kind after the other.
    interleaved: bool = False
    #: Names are sorted alphabetically, not constants first and then classes.
    alphabetical: bool = False


@dataclass(frozen=True)
class _Seen:
    #: Module and name of each `from` import.
    names: list[tuple[str, str]]
    #: For each import within its own package: the module, the dots that it would take, and whether it has them.
    own: list[tuple[str, int, bool]]
    #: Cases for less cases against each field of `Style` being other than its default.
    votes: tuple[int, int, int, int]


def relative_form(importer: Module, target: str) -> str | None:
    """`..b` for `a.b` as seen from `a.c.d`; None outside the importer's top-level package."""
    package = importer.name.split(".")[: None if importer.is_package else -1]
    parts = target.split(".")
    shared = next((i for i, (a, b) in enumerate(zip(package, parts, strict=False)) if a != b), None)
    shared = min(len(package), len(parts)) if shared is None else shared
    return "." * (len(package) - shared + 1) + ".".join(parts[shared:]) if shared else None


def name_order(name: str, alphabetical: bool) -> tuple[int, list[str | int], str]:
    """isort's order of the names in one statement."""
    kind = 0 if alphabetical or (name.isupper() and len(name) > 1) else 1 if name[:1].isupper() else 2
    return kind, natural_order(name), name


def natural_order(name: str) -> list[str | int]:
    return [int(part) if index % 2 else part for index, part in enumerate(re.split(r"([0-9]+)", name.lower()))]


def _dots(relative: str) -> int:
    return len(relative) - len(relative.lstrip("."))


def _own_imports(module: Module) -> Iterator[tuple[str, int, bool]]:
    targets = [(module.absolute(node), node.level > 0) for node in module.source.nodes(ast.ImportFrom)]
    targets += [(alias.name, False) for node in module.source.nodes(ast.Import) for alias in node.names]
    for target, is_relative in targets:
        if relative := relative_form(module, target):
            yield target, _dots(relative), is_relative


def _single_quotes(module: Module) -> int:
    """Less the double ones, among the strings that could have either."""
    source = module.source
    strings = (n for n in source.nodes(ast.Constant) if isinstance(n.value, str) and not {"'", '"'} & set(n.value))
    starts = [source.offset(node.lineno, node.col_offset) for node in islice(strings, _SAMPLE)]
    openings = [source.text[start : start + 3] for start in starts]
    return sum((text[0] == "'") - (text[0] == '"') for text in openings if text not in ('"""', "'''"))


def _see(module: Module) -> _Seen:
    if is_generated(module.source.data):
        return _Seen([], [], (0, 0, 0, 0))
    statements = module.source.nodes(ast.ImportFrom)
    one_per_line = -sum(len(node.names) > 1 for node in statements)
    interleaved = alphabetical = 0
    for first, second in pairwise(module.body):
        if second.lineno != (first.end_lineno or 0) + 1:
            continue
        match first, second:
            case ast.ImportFrom(module=a, names=[x]), ast.ImportFrom(module=b, names=[y]) if a == b != "__future__":
                one_per_line += not (x.asname or y.asname)
            case ast.ImportFrom(module=str(a), level=0), ast.Import(names=[y]):
                interleaved += a.lower() <= y.name.lower()
            case ast.Import(names=[x]), ast.ImportFrom(module=str(b), level=0):
                interleaved -= b.lower() < x.name.lower()
            case _:
                pass
    for node in statements:
        if len(names := [alias.name for alias in node.names]) > 1:
            alphabetical += names == sorted(names, key=lambda name: name_order(name, True))
            alphabetical -= names == sorted(names, key=lambda name: name_order(name, False))
    single = _single_quotes(module)
    used = [(module.absolute(node), alias.name) for node in statements for alias in node.names]
    return _Seen(sorted(set(used)), list(_own_imports(module)), (single, one_per_line, interleaved, alphabetical))


_SEEN = Extractor("import-habits", _Seen, _see)


class Habits:
    """A file's own habit comes first, and the project's where the file shows none."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._files: dict[Module, _Seen] = {}

    def _seen(self, module: Module) -> _Seen:
        if module not in self._files:
            self._files[module] = _see(module)
        return self._files[module]

    @cached_property
    def uses(self) -> Counter[tuple[str, str]]:
        """How many files import each name from each module."""
        return Counter(pair for seen in self._project.facts(_SEEN).values() for pair in seen.names)

    @cached_property
    def _style_votes(self) -> list[int]:
        files = self._project.facts(_SEEN).values()
        return [sum((seen.votes[i] > 0) - (seen.votes[i] < 0) for seen in files) for i in range(4)]

    @cached_property
    def _relative_votes(self) -> Counter[tuple[str, int]]:
        votes: Counter[tuple[str, int]] = Counter()
        for seen in self._project.facts(_SEEN).values():
            for target, dots, is_relative in seen.own:
                votes.update(dict.fromkeys([(target, dots), ("", dots), ("", 0)], 1 if is_relative else -1))
        return votes

    def style(self, module: Module) -> Style:
        single, *rest = ((vote or self._style_votes[i]) > 0 for i, vote in enumerate(self._seen(module).votes))
        return Style("'" if single else '"', *rest)

    def spelling(self, importer: Module, target: str) -> str:
        """The module's name after `from`: absolute, or with leading dots."""
        relative = relative_form(importer, target)
        if relative is None or not self._project.layout.in_package(importer.path):
            return target
        own = self._seen(importer).own
        same = [is_relative for name, _, is_relative in own if name == target]
        kinds = {is_relative for _, _, is_relative in own}
        if same or kinds == {False}:
            return relative if same and all(same) else target
        votes, dots = self._relative_votes, _dots(relative)
        verdicts = (votes[target, dots], kinds == {True}, votes["", dots], 0 if kinds else votes["", 0])
        return relative if next(filter(None, verdicts), 0) > 0 else target
