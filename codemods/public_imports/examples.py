"""The `>>>` examples of a file as code of their own, and the way back to their places in the docstrings."""

from __future__ import annotations

import ast
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass

from annotbot.codemods.editing.lines import Lines, smallest_splices
from annotbot.codemods.editing.statements import read
from annotbot.codemods.errors import SourceError
from annotbot.codemods.project.examples import Example, docstrings, examples
from annotbot.codemods.project.index import Project
from annotbot.codemods.project.source import Source
from annotbot.codemods.project.symbols import Module
from annotbot.codemods.proposal import Splice
from annotbot.codemods.public_imports.rendering import in_place, moves_by_statement, split, use_splices
from annotbot.codemods.public_imports.rewrite import Rewrite


@dataclass(frozen=True, eq=False)
class Snippet:
    """Its code opens with `borrowed` lines: the file's own `import` statements, which doctest lets it use."""

    code: Module
    borrowed: int
    #: The line of the file on which the example starts, and the column at which each of its lines does.
    line: int
    columns: tuple[int, ...]

    def file_line(self, line: int) -> int:
        return self.line + line - self.borrowed - 1


def snippets(project: Project, module: Module) -> Iterator[Snippet]:
    source = module.source
    if b">>>" not in source.data:
        return
    own = [node for node in module.body if isinstance(node, ast.Import)]
    for _, string in docstrings(source):
        start, end = source.span(string)
        # The text as written, since escapes would shift the positions in the string's value.
        quote = source.text[end - 3 : end]
        if quote not in ('"""', "'''"):
            continue
        opening = source.text.index(quote, start) + 3
        margin = opening - source.line_starts[string.lineno - 1]
        for example in examples(" " * margin + source.text[opening : end - 3]):
            if "import" in example.code or any(f"{a.asname or a.name}." in example.code for n in own for a in n.names):
                with suppress(SourceError):
                    yield _snippet(module, example, string.lineno, own)


def _snippet(module: Module, example: Example, line: int, own: list[ast.Import]) -> Snippet:
    names = [a for node in own for a in node.names if "." not in a.name and f"import {a.name}" not in example.code]
    borrowed = [f"import {ast.unparse(a)}\n" for a in names if f"{a.asname or a.name}." in example.code]

    def parsed(code: str) -> Module:
        # The byte order mark keeps a comment in the example from being read as a coding line.
        data = "".join(["\ufeff", *borrowed, code, "\n"]).encode()
        return Module(module.name, Source(module.path.with_suffix(".py"), data), module.origin, module.version)

    try:
        code = parsed(example.code)
    except SourceError:
        code = parsed(example.valid_code)
    return Snippet(code, len(borrowed), line + example.line, example.columns)


def render_example(project: Project, module: Module, snippet: Snippet, rewrites: Sequence[Rewrite]) -> Iterator[Splice]:
    """Statements stay where they are: an example is read from top to bottom, and is seldom sorted."""
    code, lines, file = snippet.code.source, Lines(snippet.code.source), Lines(module.source)

    def offset(position: int) -> int:
        line = code.line_of(position)
        column = snippet.columns[line - snippet.borrowed - 1] + position - lines.start(line)
        return file.start(snippet.file_line(line)) + column

    splices = list(use_splices(rewrites))
    for node, moves in moves_by_statement(rewrites).items():
        if not lines.stands_alone(node):
            splices += in_place(code.text, code.span(node), node, moves) if node.lineno == node.end_lineno else ()
            continue
        kept, new = split(node, read(lines, node), moves)
        line, last = snippet.file_line(node.lineno), node.end_lineno or 0
        start, end = offset(lines.start(node.lineno)), offset(lines.start(last) + len(lines.text(last)))
        prompt = module.source.text[file.start(line) : start]
        prompt = " " * (len(prompt) - 4) + prompt[-4:] if prompt[:-4].strip() else prompt
        indent, limit = lines.indent(node.lineno), project.options.line_length
        printed = [
            (prompt.replace(">>>", "...") if index else prompt) + text
            for statement in (*new, kept)
            if statement.names
            for index, text in enumerate(statement.lines(indent, "    ", limit))
        ]
        yield from smallest_splices(
            start, module.source.text[start:end], file.newline(line).join(printed)[len(prompt) :]
        )
    yield from (Splice(offset(splice.start), offset(splice.end), splice.text) for splice in splices)
