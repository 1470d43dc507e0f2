"""What `imports` may change: the imports and dotted names that it set out to, and nothing else."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator, Sequence
from itertools import groupby, zip_longest
from typing import Any

from annotbot.codemods.editing.statements import ImportNode, outline
from annotbot.codemods.errors import SourceError
from annotbot.codemods.project.branches import name_parts
from annotbot.codemods.project.source import parse
from annotbot.codemods.public_imports.rewrite import Rewrite

_PROMPTED = re.compile(r"\s*(>>>|\.\.\.)( |$)")
_Name = tuple[str | None, str]


def difference(before: str, after: str, rewrites: Sequence[Rewrite]) -> str | None:
    try:
        return next(_Comparison(rewrites).differences(parse(before), parse(after), 1), None)
    except SourceError as error:
        return f"the edited file {error}"


def _names(nodes: Sequence[ImportNode]) -> set[_Name]:
    return {(statement.module, str(name)) for statement in map(outline, nodes) for name in statement.names}


def _with_runs(items: list[Any]) -> Iterator[Any]:
    """Each run of imports becomes the set of what it imports."""
    for is_import, group in groupby(items, lambda item: isinstance(item, ImportNode)):
        run = list(group)
        yield from [_names(run)] if is_import else run


class _Comparison:
    def __init__(self, rewrites: Sequence[Rewrite]) -> None:
        self._uses = {(old, splice.text) for rewrite in rewrites for old, splice in rewrite.uses}
        self._moves = {
            ((outline(move.node).module, ast.unparse(move.alias)), (move.source, str(move.name)))
            for move in (rewrite.move for rewrite in rewrites)
            if move
        }

    def differences(self, old: Any, new: Any, line: int) -> Iterator[str]:
        line = getattr(old, "lineno", line)
        if self._is_planned(old, new):
            return
        if type(old) is not type(new):
            yield f"the code at line {line} changed"
        elif isinstance(old, ast.AST):
            for field in old._fields:
                yield from self.differences(getattr(old, field, None), getattr(new, field, None), line)
        elif type(old) is list:
            for pair in zip_longest(_with_runs(old), _with_runs(new)):  # pyright: ignore[reportUnknownArgumentType]
                yield from self.differences(*pair, line)
        elif type(old) is set:
            if not self._same_imports(old, new):  # pyright: ignore[reportUnknownArgumentType]
                yield f"an import below line {line} changed that was to stay"
        elif old != new and not (isinstance(old, str) and self._same_text(old, new)):
            yield f"the code at line {line} changed"

    def _is_planned(self, old: object, new: object) -> bool:
        if not (isinstance(old, ast.Attribute) and isinstance(new, ast.Attribute)):
            return False
        return tuple(".".join(name_parts(node) or ()) for node in (old, new)) in self._uses

    def _same_imports(self, old: set[_Name], new: set[_Name]) -> bool:
        made = {(gone, come) for gone, come in self._moves if gone in old and come in new}
        return old - new <= {gone for gone, _ in made} and new - old <= {come for _, come in made}

    def _same_text(self, old: str, new: str) -> bool:
        """A docstring may differ in the code of its examples, and a quoted annotation in its dotted names."""
        if ">>>" in old:
            prose = [[line for line in text.split("\n") if not _PROMPTED.match(line)] for text in (old, new)]
            return prose[0] == prose[1]
        try:
            trees = parse(f"({old})"), parse(f"({new})")
        except SourceError:
            return False
        return bool(self._uses) and next(self.differences(*trees, 0), None) is None
