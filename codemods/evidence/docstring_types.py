"""Types as docstrings write them: `Tensor|list of int, optional`, or in a sentence."""

from __future__ import annotations

import re
from collections.abc import Callable

from annotbot.codemods.types.model import (
    ANY,
    BOOL,
    BYTES,
    CALLABLE,
    DICT,
    ELLIPSIS,
    FLOAT,
    GENERATOR,
    INT,
    ITERABLE,
    ITERATOR,
    LIST,
    MAPPING,
    NEVER,
    NONE,
    PARAMETERS,
    SEQUENCE,
    SET,
    STR,
    TUPLE,
    TYPE,
    Type,
    generic,
    literal,
    members,
    optional,
    union,
)

#: Finds the class or alias that a dotted name means, or gives `ANY`.
Lookup = Callable[[str], Type]

WORDS = {
    **dict.fromkeys(["str", "string", "basestring", "unicode"], STR),
    **dict.fromkeys(["int", "integer", "long"], INT),
    **dict.fromkeys(["float", "double", "number"], FLOAT),
    **dict.fromkeys(["bool", "boolean", "true", "false"], BOOL),
    **dict.fromkeys(["bytes", "bytestring"], BYTES),
    **dict.fromkeys(["none", "nonetype"], NONE),
    **dict.fromkeys(["callable", "function", "func", "lambda", "callback"], Type(CALLABLE)),
    **dict.fromkeys(["dict", "dictionary"], Type(DICT)),
    **dict.fromkeys(["class", "type"], Type(TYPE)),
    **{name.partition(":")[2].lower(): Type(name) for name in (LIST, TUPLE, SET, SEQUENCE, MAPPING)},
    **{name.partition(":")[2].lower(): Type(name) for name in (ITERABLE, ITERATOR, GENERATOR)},
}
_CONTAINERS = {LIST, TUPLE, SET, SEQUENCE, ITERABLE, ITERATOR, GENERATOR}
_MARKUP = re.compile(r":(?:\w+:)*\w+:(?=`)|<[\w.]+>(?=`)|[`~\\]|\b\w-D\b")
_TOKEN = re.compile(r"""'[^']*'|"[^"]*"|\.\.\.|[A-Za-z_][\w.]*(?:-\w+)?|\S""")
_TAIL = re.compile(r"(?:[,;]\s*|\s+|^)(?:\(?optional\b(?! *\[)|required\b|defaults?\b).*", re.IGNORECASE | re.DOTALL)
_FILLERS = {"a", "an", "the", "python", "instance", "object", "objects", "optional"}
_CLOSERS = {"[": "]", "(": ")", "{": "}", "<": ">"}
_SEPARATORS = {"|", ",", "or", "/"}
_MAX_TOKENS = 80
#: In a sentence these are ordinary words more often than types.
_PROSE_ONLY = {"number", "type", "class", "set", "long", "double", "none", "func", "mapping", "sequence"}
_QUOTED = re.compile(r"""(?<!\w)(['"])([\w\-./]{1,24})\1""")


def parse_type(text: str, lookup: Lookup) -> Type:
    """A member that cannot be read is `ANY`."""
    leading = re.sub(r"^optional,? +(?!\[)", "", _MARKUP.sub("", text).strip(), flags=re.IGNORECASE)
    tokens = _TOKEN.findall(_TAIL.sub("", leading))[:_MAX_TOKENS]
    found = union(_Parser(tokens, lookup).items(None))
    return ANY if found == NEVER else found


def type_in_prose(text: str, lookup: Lookup) -> Type:
    """The type that the opening words name, as in "A list of strings to join"."""
    sentence = re.split(r"\.(?:\s|$)", _MARKUP.sub("", text[:200]), maxsplit=1)[0]
    tokens = _TOKEN.findall(sentence)
    for index, token in enumerate(tokens[:7]):
        word = token.lower()
        if word in ("of", "for", "to", "in", "if", "from", "with", "that", "which"):
            break
        capitalised = token[0].isupper() or "." in token.strip(".")
        named = word in WORDS or (capitalised and word not in _FILLERS and lookup(token) != ANY)
        if named and word not in _PROSE_ONLY:
            parser = _Parser(tokens[index : index + 12], lookup)
            return union(member for member in members(parser.alternatives()) if member != ANY)
    return ANY


def quoted_values(text: str) -> Type:
    return union(literal(match[2]) for match in _QUOTED.finditer(text))


class _Parser:
    def __init__(self, tokens: list[str], lookup: Lookup) -> None:
        self._tokens = tokens[::-1]
        self._lookup = lookup

    def _peek(self) -> str:
        return self._tokens[-1] if self._tokens else ""

    def items(self, closer: str | None) -> list[Type]:
        """Comma-separated types, up to the closing bracket. Words after a type are passed over."""
        found: list[Type] = []
        expecting = True
        while self._tokens and self._peek() != closer:
            if self._peek() in _SEPARATORS or self._peek() == ":":
                self._tokens.pop()
                expecting = True
            elif expecting:
                found.append(self.alternatives())
                expecting = False
            elif (token := self._tokens.pop()) in _CLOSERS:
                self.items(_CLOSERS[token])
        if self._tokens:
            self._tokens.pop()
        return found

    def alternatives(self) -> Type:
        found = [self._term()]
        while self._peek() in ("|", "or", "/"):
            self._tokens.pop()
            found.append(self._term())
        # In "list or tuple of int", the element belongs to both.
        typed = next((t for t in reversed(found) if t.name in _CONTAINERS and t.args), None)
        if typed is not None and (len(typed.args) == 1 or ELLIPSIS in typed.args):
            found = [_filled(t, [typed.args[0]]) if t.name in _CONTAINERS and not t.args else t for t in found]
        return union(found)

    def _term(self) -> Type:
        while len(self._tokens) > 1 and self._peek().lower() in _FILLERS and self._tokens[-2] != "[":
            self._tokens.pop()
        if not self._tokens or self._peek() in _CLOSERS.values():
            return ANY
        token = self._tokens.pop()
        if token in _CLOSERS:
            items = self.items(_CLOSERS[token])
            if token == "[":
                return generic(LIST, union(items)) if len(items) == 1 else Type(PARAMETERS, tuple(items))
            return Type(TUPLE, tuple(items)) if token == "(" and len(items) > 1 else union(items)
        if token[0] in "'\"" and len(token) > 2:
            return literal(token[1:-1])
        if token == "...":
            return ELLIPSIS
        form = token.removeprefix("typing.").lower()
        head = self._name(token)
        if self._peek() == "[" or (self._peek() in ("(", "<") and head.name in (*_CONTAINERS, DICT)):
            items = self.items(_CLOSERS[self._tokens.pop()])
            if form in ("union", "literal", "optional"):
                return optional(union(items)) if form == "optional" else union(items)
            return _filled(head, items)
        if self._peek() == "of" and head.name in _CONTAINERS:
            self._tokens.pop()
            while self._peek().isdigit() or self._peek() in ("two", "three", "four"):
                self._tokens.pop()
            return _filled(head, [self._term()])
        return head

    def _name(self, token: str) -> Type:
        name = token.rstrip(".").removeprefix("typing.")
        for form in (name, name.removesuffix("s")):
            own = self._lookup(form) if form.lower() not in WORDS or form.lower() in _PROSE_ONLY else ANY
            found = own if own != ANY and form != form.lower() else WORDS.get(form.lower(), own)
            if found != ANY:
                return found
        return ANY


def _filled(head: Type, items: list[Type]) -> Type:
    if head == ANY or not items or not head.is_named:
        return head
    if head.name == CALLABLE:
        parameters = Type(PARAMETERS, items[0].args) if items[0].name in (LIST, PARAMETERS) else ELLIPSIS
        return generic(CALLABLE, parameters, items[-1])
    if head.name == TUPLE:
        return Type(TUPLE, (items[0], ELLIPSIS) if len(items) == 1 else tuple(items))
    return generic(head.name, union(items)) if head.name in _CONTAINERS else Type(head.name, tuple(items))
