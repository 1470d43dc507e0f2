"""Tells the output that an author wrote in comments from remarks. In doubt, a comment stays a comment."""

from __future__ import annotations

import ast
import re
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass

BLANK_LINE = "<BLANKLINE>"

_QUOTED = re.compile(r"""(?<!\w)b?(?:'[^'\n]*'|"[^"\n]*")""")
_PROCESS = r"(?:rank|worker|trainer|process|card|gpu|device)"
_PER_PROCESS = re.compile(rf"\b{_PROCESS} ?#?\d|\b(?:each|per|every|\d+)[ -]{_PROCESS}", re.IGNORECASE)
_LABEL = re.compile(r"\s*(?:(?:outputs?|prints?) *:|[-=]+>) ?", re.IGNORECASE)
_NOTE = re.compile(r"(?:^|\s+)(\([^()'\"=\[\]]*\w [A-Za-z]{2}[^()'\"=\[\]]*\))\s*$")
_VALUE = re.compile(r"[-+]?(?:\d[\d.]*(?:e[-+]?\d+)?j?|\.\d+|inf|nan)|True|False|None|[\w.]*\0|\.\.\.")
_TYPE_NAME = re.compile(r"[a-z]+\d+|[A-Za-z_]\w*(?:\.\w+)+")


@dataclass(frozen=True)
class Output:
    lines: tuple[str, ...]
    #: Remarks that stood on the same lines, which stay comments.
    notes: tuple[str, ...]
    #: How many of the comments it takes up.
    taken: int


def print_call(statement: ast.stmt) -> ast.Call | None:
    match statement:
        case ast.Expr(ast.Call(ast.Name("print")) as call) if all(k.arg in ("sep", "flush") for k in call.keywords):
            return call
        case _:
            return None


def is_per_process(comment: str) -> bool:
    """What one rank or device prints is not what every run prints. `Place(gpu:0)` is only part of a value."""
    return _PER_PROCESS.search(_QUOTED.sub("", comment)) is not None


def read_output(call: ast.Call, comments: Sequence[str], code_follows: bool) -> Output | None:
    """`comments` follow the call, without their `#`. Where code follows them, the last may be about that code."""
    if not comments or any(map(is_per_process, comments)):
        return None
    printed = " ".join(n.value for n in ast.walk(call) if isinstance(n, ast.Constant) and isinstance(n.value, str))
    words = set(re.findall(r"\w+|[^\w\s]", printed)) if _prints_text(call) else set[str]()
    label = None if words else _LABEL.match(comments[0])
    texts = [" " * label.end() + comments[0][label.end() :], *comments[1:]] if label else comments
    lines: list[str] = []
    notes: list[str] = []
    pending: list[str] = []
    taken = depth = 0
    for count, text in enumerate(texts, 1):
        if not depth and not text.strip():
            if label and count == 1:
                continue
            break
        note = _NOTE.search(text)
        text = text[: note.start()] if note else text
        outside, depth = _outside_brackets(text, depth)
        if depth < 0 or not (label or _is_values(outside, words)):
            break
        pending += [text.rstrip()] if text.strip() or not note else []
        notes += [note[1]] if note and not depth else []
        if note and depth:
            return None
        if not depth:
            lines, pending, taken = lines + pending, [], count
            if label and code_follows:
                break
    if not lines or pending or (any(text.strip() for text in texts[taken:]) and not code_follows):
        return None
    lines = textwrap.dedent("\n".join(lines)).split("\n")
    if any(line.startswith((">>>", "...")) for line in lines[:1]) or any(">>>" in line for line in lines):
        return None
    return Output(tuple(line or BLANK_LINE for line in lines), tuple(notes), taken)


def _prints_text(call: ast.Call) -> bool:
    """Whether a string in the call is printed itself, unlike a key in `print(table["name"])`."""
    heads = [a.left if isinstance(a, ast.BinOp) else a for a in call.args]
    heads += [a.func.value for a in call.args if isinstance(a, ast.Call) and isinstance(a.func, ast.Attribute)]
    return any(isinstance(head, ast.Constant | ast.JoinedStr) for head in heads)


def _outside_brackets(text: str, depth: int) -> tuple[str, int]:
    """The text with a NUL for each string and bracketed group, and the depth at its end."""
    outside = ""
    for character in re.sub(r"<\w[^<>]*>", "\0", _QUOTED.sub("\0", text)):
        if character in "([{":
            outside += "" if depth else "\0"
            depth += 1
        elif character in ")]}":
            depth -= 1
        elif not depth:
            outside += character
    return outside, depth


def _is_values(text: str, printed_words: set[str]) -> bool:
    if _TYPE_NAME.fullmatch(text.strip()) and not re.fullmatch(r"\s*(example|case|step|test)\d+\s*", text):
        return True
    for word in re.findall(r"[^\s,]+", text):
        if not _VALUE.fullmatch(word):
            parts = re.findall(r"\d[\d.]*|\w+|[^\w\s]", word)
            if not printed_words or not all(part in printed_words or _VALUE.fullmatch(part) for part in parts):
                return False
    return True
