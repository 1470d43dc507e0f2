"""The edit that `imports` proposes."""

from __future__ import annotations

import ast
from dataclasses import dataclass

from annotbot.codemods.editing.statements import Imported, ImportNode
from annotbot.codemods.project.symbols import Module
from annotbot.codemods.proposal import Splice


@dataclass(frozen=True)
class Move:
    """One imported name leaves its statement."""

    node: ImportNode
    alias: ast.alias
    #: What follows `from` in its new statement; None for `import name`.
    source: str | None
    name: Imported


@dataclass(frozen=True)
class Rewrite:
    #: The file, or an example in one of its docstrings.
    code: Module
    move: Move | None = None
    #: Dotted names, each with the text that it has now.
    uses: tuple[tuple[str, Splice], ...] = ()
