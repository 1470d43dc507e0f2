"""What converting examples may change: prompts, blank lines, and comments that become output."""

from __future__ import annotations

import ast
import doctest
import re
from pathlib import Path

from annotbot.codemods.doctests.blocks import Block, named_blocks
from annotbot.codemods.doctests.output import BLANK_LINE
from annotbot.codemods.errors import SourceError
from annotbot.codemods.project.source import Source, parse


def difference(before: str, after: str) -> str | None:
    try:
        old_source, new_source = (Source(Path("text.py"), b"") for _ in range(2))
        old_source.text, new_source.text = before, after
        old, new = named_blocks(old_source), named_blocks(new_source)
        if list(old) != list(new):
            return "an example appeared or went"
        if _around(before, list(old.values())) != _around(after, list(new.values())):
            return "text outside the examples changed"
        for name, block in old.items():
            if block.code != new[name].code and (why := block_difference(block, new[name].code)):
                return f"{name}: {why}"
    except SourceError as error:
        return str(error)
    return None


def block_difference(old: Block, new: str) -> str | None:
    """Judged by the standard library's own reading of the new text."""
    # Directives of other runners, which the author wrote or the project uses, are not for doctest to judge.
    text = re.sub(r"(#\s*doctest):", r"\1\0", new)
    try:
        steps = doctest.DocTestParser().get_examples(text)
    except ValueError as error:
        return f"doctest cannot read it: {error}"
    statements = [node for step in steps for node in parse(step.source.replace("\0", ":")).body]
    if list(map(ast.dump, statements)) != list(map(ast.dump, parse(old.code).body)):
        return "doctest would read other statements"
    comments = "\n".join(line.text.partition("#")[2] for line in old.lines).expandtabs()
    expected = (line.strip() for step in steps for line in step.want.splitlines())
    if any(line != BLANK_LINE and line not in comments for line in expected):
        return "its output is not in its comments"
    return None


def _around(text: str, blocks: list[Block]) -> list[str]:
    edges = [0, *(edge for block in blocks for edge in (block.rows[0].start, block.rows[-1].end)), len(text)]
    return [text[start:end].strip("\r\n") for start, end in zip(edges[::2], edges[1::2], strict=True)]
