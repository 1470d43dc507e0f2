"""Where a variable's value comes from at one point of a body. Values form a graph, with cycles through loops."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from dataclasses import dataclass


@dataclass(eq=False, slots=True)
class Argument:
    """What the caller passed."""

    name: str


@dataclass(eq=False, slots=True)
class Assigned:
    node: ast.expr
    annotation: ast.expr | None = None


@dataclass(eq=False, slots=True)
class Stored:
    """What an attribute or an outer variable held before this body set it."""

    node: ast.expr


@dataclass(eq=False, slots=True)
class Element:
    iterable: ast.expr


@dataclass(eq=False, slots=True)
class Part:
    """One target of an unpacking. A negative index counts from the end; None is the starred target."""

    whole: Value
    index: int | None


@dataclass(eq=False, slots=True)
class Entered:
    manager: ast.expr


@dataclass(eq=False, slots=True)
class Caught:
    classes: ast.expr


@dataclass(eq=False, slots=True)
class Augmented:
    before: Value
    node: ast.AugAssign


@dataclass(eq=False, slots=True)
class Narrowed:
    """`test` is a reference, a comparison or a call that has the reference as its subject."""

    before: Value
    test: ast.expr
    outcome: bool


@dataclass(eq=False, slots=True)
class Merged:
    options: list[Value]


@dataclass(eq=False, slots=True)
class Opaque:
    """A lambda's parameter, a pattern's capture or an asynchronous target."""


Value = Argument | Assigned | Stored | Element | Part | Entered | Caught | Augmented | Narrowed | Merged | Opaque


def origins(value: Value) -> Iterator[Value]:
    """What the value may be, without its merges and narrowings."""
    pending, seen = [value], {value}
    while pending:
        current = pending.pop()
        if isinstance(current, Merged | Narrowed):
            inner = current.options if isinstance(current, Merged) else [current.before]
            pending += [option for option in reversed(inner) if option not in seen]
            seen.update(inner)
        else:
            yield current
