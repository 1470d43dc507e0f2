"""Putting other people's text into Markdown so that it stays text."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from urllib.parse import quote

# These end a cell, a code span, a comment or a line, mention someone, link an issue or start a
# workflow command. Titles become commit messages, where a code span protects nothing.
_ACTIVE = re.compile(r"[`|\\<>@#%]|~(?=~)|:(?=:)|^ | $|[^\S ]")
_FENCE = re.compile(r" {0,3}(`{3,}(?=[^`]*$)|~{3,})")


def _encoded(text: str) -> str:
    return "".join(f"%{byte:02X}" for byte in text.encode("utf-8", "surrogateescape"))


def inert(name: str) -> str:
    """A file's or slot's name with each active character percent-encoded."""
    name = _ACTIVE.sub(lambda match: _encoded(match[0]), name)
    if name.isprintable():
        return name
    return "".join(char if char.isprintable() else _encoded(char) for char in name)


def name_span(name: str) -> str:
    """A name as a code span that is safe in a table, a title and a commit message."""
    return f"`{inert(name)}`"


def one_line(text: str) -> str:
    """`text` with no line end or control character, and no workflow command inside."""
    printable = "".join(char if char.isprintable() else " " for char in text)
    return " ".join(printable.split()).replace("##[", "## [")


def code(text: str, limit: int = 400) -> str:
    """Any text as a code span on one line, for use outside tables."""
    text = one_line(text)
    if len(text) > limit:
        text = text[: limit - 1] + "…"
    fence = "`" * (max(map(len, re.findall("`+", text)), default=0) + 1)
    return f"{fence} {text} {fence}" if "`" in text or not text else f"`{text}`"


def hidden_word(text: str) -> str:
    """`text` as one word that is safe inside an HTML comment in a table cell."""
    return quote(text, safe="/(),.=", errors="surrogateescape").replace("--", "-%2D")


def hidden_json(value: object) -> str:
    """JSON on one line that cannot end an HTML comment or mention anyone."""
    text = json.dumps(value, separators=(",", ":"))
    return re.sub(r"[<>@#]|-(?=-)", lambda match: f"\\u{ord(match[0]):04x}", text)


def split_row(line: str) -> list[str]:
    """The cells of a table row. The outer pipes are optional, as on GitHub."""
    cells = re.split(r"(?<!\\)\|", line.strip().removeprefix("|"))
    if len(cells) > 1 and not cells[-1]:
        cells.pop()
    return [cell.strip() for cell in cells]


def join_row(cells: Iterable[str]) -> str:
    return "|" + "".join(f" {cell} |" if cell else " |" for cell in cells)


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> list[str]:
    return [
        join_row(header),
        join_row("---" for _ in header),
        *(join_row(map(str, row)) for row in rows),
    ]


def with_fencing(lines: Iterable[str]) -> Iterator[tuple[str, bool]]:
    """Each line, and whether it belongs to a fenced code block."""
    opened = ""
    for line in lines:
        fence = _FENCE.match(line)
        inside = bool(opened or fence)
        if fence and not opened:
            opened = fence[1]
        elif fence and fence[1].startswith(opened) and not line[fence.end() :].strip():
            opened = ""
        yield line, inside
