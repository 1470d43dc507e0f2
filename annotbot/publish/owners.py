"""CODEOWNERS, read as GitHub reads it."""

from __future__ import annotations

import re
from collections.abc import Callable

_PLACES = (".github/CODEOWNERS", "CODEOWNERS", "docs/CODEOWNERS")
_OWNER = re.compile(r"@[\w.-]+(/[\w.-]+)?|[^@\s]+@[^@\s]+")
_WILDCARDS = {"**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]"}


class Owners:
    def __init__(self, read: Callable[[str], bytes | None]) -> None:
        data = next((data for place in _PLACES if (data := read(place)) is not None), b"")
        self._rules: list[tuple[re.Pattern[str], tuple[str, ...]]] = []
        for line in data.decode("utf-8-sig", "replace").splitlines():
            words = re.findall(r"(?:\\ |\S)+", re.sub(r"(^|\s)#.*", "", line))
            # GitHub skips a line that it does not understand, and that includes gitignore's `!` and `[ ]`.
            if words and not re.search(r"^!|[\[\]]", words[0]) and all(map(_OWNER.fullmatch, words[1:])):
                self._rules.append((_pattern(words[0]), tuple(sorted({owner.lower() for owner in words[1:]}))))

    def of(self, path: str) -> tuple[str, ...]:
        return next((owners for pattern, owners in reversed(self._rules) if pattern.fullmatch(path)), ())


def _pattern(written: str) -> re.Pattern[str]:
    """gitignore's rules, except that `dir/*` stops at the direct children, which is why no library does it."""
    anywhere = "" if "/" in written.rstrip("/") else "(?:.*/)?"
    pieces = re.split(r"(\*\*/?|\*|\?)", written.strip("/").replace("\\ ", " "))
    below = "/.*" if written.endswith("/") else "" if written.endswith("/*") else "(?:/.*)?"
    return re.compile(anywhere + "".join(_WILDCARDS.get(piece) or re.escape(piece) for piece in pieces) + below, re.S)
