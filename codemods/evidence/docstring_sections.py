"""What a docstring says about each parameter and the result, as text."""

from __future__ import annotations

import ast
import re
from contextlib import suppress
from typing import NamedTuple

from docstring_parser import DocstringStyle, ParseError, parse

RETURN = "return"
YIELD = "yield"

_STYLES = (
    (DocstringStyle.REST, re.compile(r"^\s*:(param|type|rtype|returns?)\b", re.MULTILINE)),
    (DocstringStyle.NUMPYDOC, re.compile(r"^(Parameters|Returns|Yields|Attributes)\n-{3,}", re.MULTILINE)),
    (DocstringStyle.EPYDOC, re.compile(r"^\s*@(param|type|rtype)\b", re.MULTILINE)),
)
_HEADING = re.compile(r"^ *([A-Z][a-z]+(?: [A-Za-z]+)?) *[:：] *$|^ *(Returns?|Yields?) *: +(?=\S)", re.MULTILINE)
_ENTRY = re.compile(
    r"^( *)(?:[-*] )?[\\*`]*(\w+)[*`]* *(?:[(（]((?:[^()\n]|\([^()\n]*\)|\n(?!\n))*)[)）] *[:：,]?|[:：]) *",
    re.MULTILINE,
)
_PARAMETER_HEADINGS = re.compile(r"(Keyword |Other )?(Arg|Param|Input|Attr)", re.IGNORECASE)
_RESULT = re.compile(
    r"([\w.]+(?:\[.*?\]+|\(.*?\))?(?: *(?:\||or|of) *[\w.]+(?:\[.*?\]+)?)*|[^:\n]{1,60}(?=:)) *(?:[:,]|\.?$|\.\s)"
)


class Entry(NamedTuple):
    type: str
    description: str


def docstring_of(node: ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef) -> str:
    return (ast.get_docstring(node) or "")[:20_000]


def entries(docstring: str) -> dict[str, Entry]:
    """By parameter name, `RETURN` and `YIELD`."""
    for style, sign in _STYLES:
        if sign.search(docstring):
            with suppress(ParseError, ValueError, IndexError):
                return _parsed(docstring, style)
    return _google(docstring)


def _parsed(docstring: str, style: DocstringStyle) -> dict[str, Entry]:
    parsed = parse(f"\n{docstring}", style)
    found: dict[str, Entry] = {}
    for parameter in reversed(parsed.params):
        for name in parameter.arg_name.split(","):
            found[name.strip(" *\\")] = Entry(parameter.type_name or "", parameter.description or "")
    for key, is_generator in ((RETURN, False), (YIELD, True)):
        results = [result for result in parsed.many_returns if result.is_generator == is_generator]
        types = [result.type_name or "" for result in results]
        if results:
            several = style is DocstringStyle.NUMPYDOC and len(types) > 1
            found[key] = Entry(f"tuple[{', '.join(types)}]" if several else types[0], results[0].description or "")
    return found


def _google(docstring: str) -> dict[str, Entry]:
    """docstring_parser rejects a whole docstring for one loose line, and this style is often written loosely."""
    found: dict[str, Entry] = {}
    headings = list(_HEADING.finditer(docstring))
    for heading, following in zip(headings, [*headings[1:], None], strict=False):
        title = heading[1] or heading[2]
        section = docstring[heading.end() : following.start() if following else None]
        if _PARAMETER_HEADINGS.match(title):
            starts = list(_ENTRY.finditer(section))
            starts = [start for start in starts if len(start[1]) <= len(starts[0][1]) + 1]
            for start, after in zip(starts, [*starts[1:], None], strict=False):
                description = section[start.end() : after.start() if after else None]
                found.setdefault(start[2], Entry(start[3] or "", description.strip()))
        elif title.startswith(("Return", "Yield")):
            found.setdefault(RETURN if title[0] == "R" else YIELD, _result(section.strip()))
    return found


def _result(section: str) -> Entry:
    first = section.partition("\n")[0]
    named = _ENTRY.match(first)
    if named and named[3] and named[2].lower() not in ("list", "tuple", "dict", "set"):
        return Entry(named[3], section[named.end() :])
    typed = _RESULT.match(first)
    return Entry(typed[1], section[typed.end() :].strip()) if typed else Entry("", section)
