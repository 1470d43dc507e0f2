"""Accounts for every appearance of a name in one Python file."""

from __future__ import annotations

import ast
import io
import tokenize
from dataclasses import dataclass, field

from annotbot.codemods.project.index import Project
from annotbot.codemods.project.source import Located
from annotbot.codemods.project.symbols import Class, Function, Module, Scope, Variable
from annotbot.codemods.rename.plan import UnsafeError, offsets_of
from annotbot.codemods.rename.receivers import Receivers


@dataclass
class Uses:
    #: Of the member, and of comments that name it.
    offsets: list[int] = field(default_factory=list[int])
    definers: list[Class] = field(default_factory=list[Class])
    receivers: list[tuple[ast.Attribute, list[Class]]] = field(default_factory=list[tuple[ast.Attribute, list[Class]]])
    #: It is kept in an instance's dictionary.
    holds_data: bool = False


class Tokens:
    """A view of the project: each file's comments, as spans."""

    def __init__(self, project: Project) -> None:
        self._comments: dict[Module, list[range]] = {}

    def comments(self, module: Module) -> list[range]:
        if module not in self._comments:
            source = module.source
            tokens = tokenize.generate_tokens(io.StringIO(source.text, newline=None).readline)
            starts = (
                (source.line_starts[t.start[0] - 1] + t.start[1], t) for t in tokens if t.type == tokenize.COMMENT
            )
            self._comments[module] = [range(start, start + len(token.string)) for start, token in starts]
        return self._comments[module]


def uses_in(project: Project, module: Module, name: str) -> Uses:
    """Raises `UnsafeError`. Variables and functions that only share the name are no uses."""
    source = module.source
    uses = Uses()
    others: set[int] = set()

    def unsafe(reason: str, line: int) -> UnsafeError:
        return UnsafeError(project, reason, module.path, line)

    def first_in(node: Located) -> int:
        start, end = source.span(node)
        return start + next(offsets_of(name, source.text[start:end]), 0)

    for constant in source.nodes(ast.Constant):
        if isinstance(constant.value, str) and name in constant.value and [*offsets_of(name, constant.value)]:
            raise unsafe("appears in a string", constant.lineno)
    for node in (node for node in source.nodes(ast.Attribute) if node.attr == name):
        scope = module.scope_at(node)
        offset = source.span(node)[1] - len(name)
        if isinstance(project.names.resolve(scope, node.value), Module):
            others.add(offset)
            continue
        classes = _mangling_class(scope, name) or project.view(Receivers).classes(scope, node.value)
        if classes is None:
            raise unsafe("has a use that cannot be resolved", node.lineno)
        uses.offsets.append(offset)
        uses.receivers.append((node, classes))
        if isinstance(node.ctx, ast.Store):
            uses.definers += classes
            uses.holds_data = True
    for node in (node for node in source.nodes(ast.Name) if node.id == name):
        scope = module.scope_at(node)
        if not isinstance(scope, Class) or name not in scope.bindings:
            others.add(first_in(node))
        elif isinstance(node.ctx, ast.Load) and scope.parent and project.names.binding(scope.parent, name):
            raise unsafe("has a use that may be the member or an outer name", node.lineno)
        else:
            uses.offsets.append(first_in(node))
    for function in (function for function in module.functions if function.name == name):
        (uses.offsets.append if function.owner else others.add)(first_in(function.node))
    for cls in (cls for cls in module.classes if name in cls.bindings):
        if not all(isinstance(binding, Function | Variable) for binding in cls.bindings[name]):
            raise unsafe("is bound by an import or a class", cls.bindings[name][0].node.lineno)
        uses.definers.append(cls)
        binding = cls.binding(name)
        # A property such as `cached_property` may store its value under its own name.
        uses.holds_data |= isinstance(binding, Function) and any("cache" in d for d in binding.decorators)
    others.update(first_in(node) for node in source.nodes(ast.arg) if node.arg == name)
    for node in (*source.nodes(ast.alias), *source.nodes(ast.Global), *source.nodes(ast.Nonlocal)):
        start, end = source.span(node)
        others.update(start + offset for offset in offsets_of(name, source.text[start:end]))
    written = set(offsets_of(name, source.text))
    if not written.issuperset(uses.offsets):
        raise unsafe("has a use that cannot be located", source.line_of(min(set(uses.offsets) - written)))
    rest = sorted(written - others - set(uses.offsets))
    for offset in rest:
        if not any(offset in comment for comment in project.view(Tokens).comments(module)):
            raise unsafe("has a use that cannot be resolved", source.line_of(offset))
    if uses.offsets and not others:
        uses.offsets += rest
    uses.offsets.sort()
    return uses


def _mangling_class(scope: Scope | None, name: str) -> list[Class] | None:
    """Python ties `x.__name` to the class around it, whatever `x` is."""
    while scope is not None and not isinstance(scope, Class):
        scope = scope.parent
    return [scope] if scope is not None and name.startswith("__") else None
