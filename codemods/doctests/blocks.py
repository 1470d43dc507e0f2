"""The blocks of example code in a file's docstrings, with prompts or without."""

from __future__ import annotations

import ast
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from annotbot.codemods.doctests.docstring import Docstring, Row, read_docstrings
from annotbot.codemods.errors import SourceError
from annotbot.codemods.project.examples import CODE_DIRECTIVE
from annotbot.codemods.project.source import Source, parse

_WANTED = re.compile(r"\.\. +(code|sourcecode)|Example", re.IGNORECASE)
_HEADING = re.compile(r"\s*(?:code )?examples?(?: usage| code)? *::?\s*$", re.IGNORECASE)
_FENCE = re.compile(r"\s*```(\w*)\s*$")
_OPTION = re.compile(r"\s*:[\w-]+:")
_PYTHON = {"python", "python3", "py", "py3", "pycon"}


@dataclass(frozen=True)
class Block:
    docstring: Docstring
    #: Its rows in the docstring. The first and the last are not blank.
    first: int
    stop: int
    #: A directive or a fence says that it is Python.
    declared: bool
    #: It stands under a reST directive, which needs a blank line after it.
    under_directive: bool

    @property
    def rows(self) -> Sequence[Row]:
        return self.docstring.rows[self.first : self.stop]

    @cached_property
    def margin(self) -> str:
        code = (row for row in self.rows if not row.is_blank and not row.text.lstrip().startswith("#"))
        row = next(code, self.rows[0])
        return row.spelled[: row.indent]

    @cached_property
    def lines(self) -> list[Row]:
        return [row.dedented(len(self.margin)) for row in self.rows]

    @property
    def code(self) -> str:
        return "\n".join(line.text for line in self.lines)

    @property
    def has_prompts(self) -> bool:
        return any(row.text.lstrip().startswith(">>>") for row in self.rows)


def named_blocks(source: Source) -> dict[str, Block]:
    """Each block under a name such as `Stack.__call__ example 2`, in source order."""
    counts: Counter[str] = Counter()
    named: dict[str, Block] = {}
    for docstring in read_docstrings(source, _WANTED):
        for block in _blocks(docstring):
            if block.declared or block.has_prompts or _is_code(block.code):
                counts[docstring.owner] += 1
                named[f"{docstring.owner} example {counts[docstring.owner]}"] = block
    return named


def _blocks(docstring: Docstring) -> Iterator[Block]:
    rows = docstring.rows
    section_stop = index = 0
    while index < len(rows):
        text = rows[index].text
        first = index + 1
        if opener := CODE_DIRECTIVE.match(text) or _FENCE.match(text):
            directive = opener.re is CODE_DIRECTIVE
            if directive:
                while first < len(rows) and _OPTION.match(rows[first].text):
                    first += 1
                stop = _body_stop(rows, index, first)
            else:
                stop = next((i for i in range(first, len(rows)) if "```" in rows[i].text), len(rows))
            declared = opener[1].lower() in _PYTHON
            in_examples = index < section_stop
            if (declared and directive) or (in_examples and (declared or not opener[1])):
                yield from _trimmed(docstring, first, stop, declared, directive)
            first = stop + (not directive)
        elif _HEADING.match(text):
            section_stop = _body_stop(rows, index, first)
            body = rows[first:section_stop]
            if not any(CODE_DIRECTIVE.match(row.text) or _FENCE.match(row.text) for row in body):
                yield from _trimmed(docstring, first, section_stop, False, False)
                first = section_stop
        index = first


def _body_stop(rows: Sequence[Row], opener: int, first: int) -> int:
    """Where the text under an opening line ends. Text that was left level with it runs to the next heading."""
    filled = (index for index in range(first, len(rows)) if not rows[index].is_blank)
    head = next(filled, None)
    if head is None or rows[head].indent < rows[opener].indent:
        return first
    if opener and rows[head].indent > rows[opener].indent:
        return next((index for index in filled if rows[index].indent <= rows[opener].indent), len(rows))
    if _is_heading(rows[head]):
        return first
    level = rows[head].indent
    ends = (i for i in filled if rows[i].indent < level or (rows[i].indent == level and _is_heading(rows[i])))
    return next(ends, len(rows))


def _is_heading(row: Row) -> bool:
    return re.fullmatch(r"\s*[A-Z][\w ]*::?\s*", row.text) is not None


def _trimmed(docstring: Docstring, first: int, stop: int, declared: bool, directive: bool) -> Iterator[Block]:
    if filled := [index for index in range(first, stop) if not docstring.rows[index].is_blank]:
        yield Block(docstring, filled[0], filled[-1] + 1, declared, directive)


def _is_code(text: str) -> bool:
    """Prose and sample data can parse too, as in `shape: [2, 3]`. Code imports, defines or calls something."""
    try:
        tree = parse(text)
    except SourceError:
        return re.search(r"^(import \w|from [\w.]+ import )", text, re.MULTILINE) is not None
    if any(isinstance(statement, ast.AnnAssign) and statement.value is None for statement in tree.body):
        return False
    return any(isinstance(node, ast.Call | ast.alias | ast.FunctionDef | ast.ClassDef) for node in ast.walk(tree))
