"""Docstring examples as modules, so that their calls count as call sites."""

from __future__ import annotations

from collections.abc import Iterator

from annotbot.codemods.evidence.docstring_sections import docstring_of
from annotbot.codemods.project.examples import examples
from annotbot.codemods.project.source import Source
from annotbot.codemods.project.symbols import Function, Module, Origin

_MAX_LINES = 200


def example_modules(function: Function) -> Iterator[Module]:
    """Each sees the names of the function's module, as under doctest. Its lines are numbered as in the file."""
    home = function.module
    for holder in (function, *([function.owner] if function.owner and function.name == "__init__" else ())):
        for example in examples(docstring_of(holder.node)):
            if example.code.count("\n") < _MAX_LINES and all(part.isidentifier() for part in home.name.split(".")):
                prelude = f"import {home.name}; from {home.name} import *"
                padding = "\n" * max(holder.body[0].lineno + example.line - 1, 1)
                source = Source(home.path, f"{prelude}{padding}{example.valid_code}".encode(errors="replace"))
                yield Module(f"{home.name}.test_example", source, Origin.PROJECT, home.version)
