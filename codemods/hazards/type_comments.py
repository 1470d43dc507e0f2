"""A `# type:` comment already states the type. mypy rejects a second statement of it, and TorchScript compiles it."""

from __future__ import annotations

import re

from annotbot.codemods.project.symbols import Module
from annotbot.codemods.slots import Kind, Slot

_TYPE_COMMENT = re.compile(r"#\s*type:(?!\s*ignore\b)")
_SIGNATURE_COMMENT = re.compile(r"#\s*type:\s*\(")


def has_type_comments(module: Module) -> bool:
    return b"type:" in module.source.data and _TYPE_COMMENT.search(module.source.text) is not None


def type_comment(slot: Slot) -> str | None:
    source = slot.function.module.source
    node = slot.function.node
    if slot.kind is Kind.ATTRIBUTE:
        found = _TYPE_COMMENT.search(source.text, source.span(slot.node)[1], _line_end(slot, slot.node.end_lineno))
    else:
        body_start, first_end = source.span(node.body[0])
        found = _TYPE_COMMENT.search(source.text, source.span(node)[0], body_start)
        # PyCharm and TorchScript also take the comment from below the docstring.
        following = source.span(node.body[1])[0] if len(node.body) > 1 else _line_end(slot, node.end_lineno)
        found = found or _SIGNATURE_COMMENT.search(source.text, first_end, following)
    return "it has a type comment" if found else None


def _line_end(slot: Slot, line: int | None) -> int:
    source = slot.function.module.source
    return source.line_starts[line] if line and line < len(source.line_starts) else len(source.text)
