"""A docstring's examples as a script that a type checker can read, and the way back to the file's lines."""

from __future__ import annotations

import keyword
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from annotbot.codemods.doctests.blocks import named_blocks
from annotbot.codemods.doctests.docstring import Docstring, Row, read_docstrings
from annotbot.codemods.project.examples import examples
from annotbot.codemods.project.symbols import Module

# Examples show values by naming them, and define a name again to show another way.
_SETTINGS = (
    "# pyright: standard, reportUnusedExpression=false, reportRedeclaration=false, reportUnusedCoroutine=false"
    ", reportPrivateImportUsage=false, reportWildcardImportFromLibrary=false"
)
_SWITCH_OFF = re.compile(r"\s*#\s*type: *ignore\s*$")


@dataclass(frozen=True)
class Script:
    text: str
    #: For each line of the text, its line in the file; None where an error is not the example's fault.
    lines: tuple[int | None, ...]


def scripts(module: Module) -> Iterator[Script]:
    """One for each docstring. As under doctest, its examples share their names and see the module's."""
    code: dict[Docstring, list[tuple[Row, str, bool]]] = defaultdict(list)
    for docstring in read_docstrings(module.source, re.compile(">>>")):
        rows = docstring.rows
        for example in examples("\n".join(_one_line(row.text) for row in rows)):
            lines = example.code.split("\n")
            raising = _raising(rows)
            code[docstring] += _switched(
                [(rows[n], text, n not in raising) for n, text in enumerate(lines, example.line)]
            )
    for block in named_blocks(module.source).values():
        if not block.has_prompts:
            code[block.docstring] += _switched([(line, _one_line(line.text), True) for line in block.lines])
    for found in sorted(code.values(), key=lambda found: found[0][0].start):
        found.sort(key=lambda entry: entry[0].start)
        body = [text for _, text, _ in found]
        head = [_SETTINGS, *_globals(module, "\n".join(body))]
        numbers = (module.source.line_of(row.start) if counts else None for row, _, counts in found)
        yield Script("\n".join([*head, *body, ""]), (*(None for _ in head), *numbers))


def _one_line(text: str) -> str:
    return text.replace("\n", "\\n").replace("\r", "\\r")


def _raising(rows: Sequence[Row]) -> set[int]:
    """The rows of statements that are there to show an exception."""
    found: set[int] = set()
    start = 0
    for number, row in enumerate(rows):
        if row.text.lstrip().startswith(">>>"):
            start = number
        elif row.text.lstrip().startswith("Traceback ("):
            found.update(range(start, number))
    return found


def _switched(lines: list[tuple[Row, str, bool]]) -> list[tuple[Row, str, bool]]:
    """A `# type: ignore` on a line of its own ends the checking of its example."""
    end = next((index for index, (_, text, _) in enumerate(lines) if _SWITCH_OFF.match(text)), len(lines))
    return [
        (row, "" if index == end else text, counts and index < end) for index, (row, text, counts) in enumerate(lines)
    ]


def _globals(module: Module, code: str) -> list[str]:
    if not all(part.isidentifier() and not keyword.iskeyword(part) for part in module.name.split(".")):
        return []
    used = set(re.findall(r"(?<![\w.])\w+", code))
    # A name that the example binds for itself must not take the module's declared type.
    own = set(re.findall(r"(?:^|\b(?:def|class|import|as|for) +)(\w+)", "\n".join(_binding_lines(code)), re.MULTILINE))
    names = sorted(used.intersection(module.bindings) - own)
    stars = [f"from {module.name} import *"] if "*" in module.bindings else []
    return [
        "from typing import Any as _Any",
        "_: _Any = ...",
        *stars,
        *(f"from {module.name} import {name}" for name in names),
    ]


def _binding_lines(code: str) -> Iterator[str]:
    return (line for line in code.split("\n") if re.match(r"(def|class|import) |(\w+) *=(?!.*\b\2\b)", line))
