"""The `>>>` examples in a docstring."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from annotbot.codemods.errors import SourceError
from annotbot.codemods.project.source import Source, parse

#: A reST directive that opens a block of code. The group is the language.
CODE_DIRECTIVE = re.compile(r"\s*\.\. +(?:code-block|code|sourcecode) *:: *(\S*)\s*$")
LINE_END = re.compile(r"\r\n?|\n")

_PROMPT = re.compile(r"\s*(>>>|\.\.\.)(?: |$)")
_CLAUSE = re.compile(r"(?:else|elif|except|finally)\b|[\s)\]}]")


@dataclass(frozen=True)
class Example:
    """One session. Line `i` of `code` is line `line + i` of the docstring; output and prose are blank lines."""

    code: str
    #: From 0.
    line: int
    #: For each line of `code`, the column of the docstring's line at which it starts.
    columns: tuple[int, ...]

    @cached_property
    def valid_code(self) -> str:
        """`code`, with the statements that do not parse blanked out."""
        if _parses(self.code):
            return self.code
        kept: list[str] = []
        for chunk in _chunks(self.code.split("\n")):
            kept += chunk if _parses("\n".join(chunk)) else [""] * len(chunk)
        return "\n".join(kept)

    @cached_property
    def tree(self) -> ast.Module:
        return parse(self.valid_code)


def examples(docstring: str) -> Iterator[Example]:
    """Examples in one docstring share their names, unless a code directive starts a new one.

    Either prompt may continue a statement, as in `>>> else:`.
    """
    if ">>>" not in docstring:
        return
    found: dict[int, tuple[int, str]] = {}
    in_code = False
    quote = ""
    margin = 0
    for number, line in enumerate(LINE_END.split(docstring)):
        prompt = _PROMPT.match(line)
        if prompt and (in_code or prompt[1] == ">>>"):
            in_code, margin = True, prompt.start(1)
            column = prompt.end()
        elif quote:  # xdoctest lets the lines of a triple-quoted string go without prompts.
            column = min(margin, len(line) - len(line.lstrip()))
        else:
            in_code = in_code and not line.strip()
            if found and CODE_DIRECTIVE.match(line):
                yield _example(found)
                found = {}
            continue
        found[number] = column, line[column:]
        for mark in re.findall("'''|\"\"\"", line):
            quote = mark if not quote else "" if mark == quote else quote
    if found:
        yield _example(found)


def docstrings(source: Source) -> list[tuple[ast.AST, ast.Constant]]:
    """Each module, class and function that has a docstring, with it, in source order."""
    kinds = (ast.Module, ast.ClassDef, ast.FunctionDef, ast.AsyncFunctionDef)
    found: list[tuple[ast.AST, ast.Constant]] = []
    for owner in (node for kind in kinds for node in source.nodes(kind)):
        match owner.body:
            case [ast.Expr(ast.Constant(str()) as text), *_]:
                found.append((owner, text))
            case _:
                pass
    return sorted(found, key=lambda pair: pair[1].lineno)


def _example(found: dict[int, tuple[int, str]]) -> Example:
    rows = [found.get(number, (0, "")) for number in range(min(found), max(found) + 1)]
    return Example("\n".join(code for _, code in rows), min(found), tuple(column for column, _ in rows))


def _chunks(lines: list[str]) -> Iterator[list[str]]:
    """Top-level statements, told apart by indentation alone."""
    chunk: list[str] = []
    for line in lines:
        if chunk and line and not _CLAUSE.match(line) and not chunk[-1].startswith("@"):
            yield chunk
            chunk = []
        chunk.append(line)
    yield chunk


def _parses(code: str) -> bool:
    try:
        parse(code)
    except SourceError:
        return False
    return True
