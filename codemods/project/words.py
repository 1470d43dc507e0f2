"""The words in identifiers."""

from __future__ import annotations

import re
from functools import cache

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+")
_VERBS = ("get", "set", "make", "create", "build", "new", "to", "as", "load", "parse", "find", "default", "current")


@cache
def words(name: str) -> tuple[str, ...]:
    return tuple(word.lower() for word in _WORD.findall(name)) or (name,)


@cache
def noun(name: str) -> str:
    """What a parameter, variable or function is named after: `rolemaker` for `_get_role_maker2`."""
    parts = [word for word in words(name) if not word.isdigit()] or [name]
    return "".join(parts[1:] if len(parts) > 1 and parts[0] in _VERBS else parts)


@cache
def last_word(name: str) -> str:
    return next((word for word in reversed(words(name)) if not word.isdigit()), name)


def singular(word: str) -> str | None:
    """None if it does not look like a plural."""
    if word.endswith("ies"):
        return f"{word[:-3]}y"
    if word.endswith(("sses", "xes", "ches")):
        return word[:-2]
    return word[:-1] if len(word) > 2 and word.endswith("s") and not word.endswith(("ss", "us", "is")) else None
