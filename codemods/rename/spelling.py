"""camelCase and snake_case."""

from __future__ import annotations

import re

_CAMEL = re.compile(r"_*[a-z][a-z0-9_]*[A-Z][A-Za-z0-9_]*")
# A plural or a version stays with its acronym: `parseURLs`, `useIPv6`.
_BOUNDARY = re.compile(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])(?![A-Z](?:s(?![a-z])|v\d))")
_DIMENSION = re.compile(r"(?<=\d)[A-Z](?![a-z])")


def is_camel(name: str) -> bool:
    """`_visit_Name` is not: a capital after an underscore is part of a name from elsewhere."""
    special = name.startswith("__") and name.endswith("__")
    return not special and _CAMEL.fullmatch(name) is not None and snake_case(name) != name.lower() and not _quotes(name)


def snake_case(name: str) -> str:
    return _BOUNDARY.sub("_", _DIMENSION.sub(lambda letter: letter[0].lower(), name)).lower()


def _quotes(name: str) -> bool:
    return re.search(r"[a-z0-9]{2}_[A-Z]", name) is not None
