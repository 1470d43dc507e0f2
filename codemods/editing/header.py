"""The opening of a file, which new imports go below: shebang, coding line, licence and docstring."""

from __future__ import annotations

import ast
import re

from annotbot.codemods.editing.lines import Lines, first_line
from annotbot.codemods.editing.statements import ImportNode

#: Comments that are about the whole file, wherever in its opening they stand.
_FILE_COMMENT = re.compile(
    r"^#!|coding[:=]|copyright|licen[cs]e|spdx|author|\bvim?:|-\*-|^# ///|^#\s*(mypy|pyright|ruff|flake8|cython)\s*:"
    r"|^#\s*(type:\s*ignore|pyre-(strict|unsafe|ignore-all)|pylint:\s*(disable=|skip-file)|isort:\s*skip_file|fmt:)",
    re.IGNORECASE,
)
_NEXT_LINE_PRAGMA = re.compile(
    r"#\s*(pyre-(ignore|fixme)(?!-all)|pyrefly:\s*ignore|noinspection|pylint:\s*disable-next)"
)
_LICENCE = re.compile(r"copyright|licen[cs]e", re.IGNORECASE)


def split_docstring(tree: ast.Module) -> tuple[ast.stmt | None, list[ast.stmt]]:
    return (None, tree.body) if ast.get_docstring(tree, clean=False) is None else (tree.body[0], tree.body[1:])


def header_end(lines: Lines) -> int:
    """The last line that is not the first statement's, nor a comment of that statement's."""
    docstring, code = split_docstring(lines.source.tree)
    line = first_line(code[0])
    top = lines.comments_above(line, (docstring.end_lineno or 0) if docstring else 0)
    attached = [lines.text(number) for number in range(top, line)]
    opens_with_import = isinstance(code[0], ImportNode)
    if not ((top == 1 and opens_with_import) or any(map(_FILE_COMMENT.search, attached))):
        return top - 1
    while line > top and _NEXT_LINE_PRAGMA.search(lines.text(line - 1)):
        line -= 1
    if not opens_with_import and not any(map(_LICENCE.search, attached)):
        while line > top and not _FILE_COMMENT.search(lines.text(line - 1)):
            line -= 1
    return line - 1


def top_line(lines: Lines) -> int:
    """The line below which imports go in a file that opens with none. Comments after a docstring stay with the code."""
    docstring, _ = split_docstring(lines.source.tree)
    line = header_end(lines)
    if docstring is not None:
        end = docstring.end_lineno or 0
        if not any(_FILE_COMMENT.search(lines.text(number)) for number in range(end + 1, line + 1)):
            return end
    while line and not lines.text(line).strip():
        line -= 1
    return line
