"""Writes an entry the way the stub writes its neighbours, and puts it among them."""

from __future__ import annotations

import ast
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from annotbot.codemods.project.examples import LINE_END
from annotbot.codemods.project.source import Source
from annotbot.codemods.project.symbols import Class, Module, Variable
from annotbot.codemods.proposal import Splice
from annotbot.codemods.stubs.stub import Holder, holder_at, is_placeholder, is_text


@dataclass(frozen=True)
class Entry:
    #: The qualified name of the class that gets it; empty for the module.
    holder: tuple[str, ...]
    name: str
    lines: tuple[str, ...]
    #: It and the entries of its kind, in the order of the source.
    order: tuple[str, ...]


def enum_member(holder: Holder, name: str, value: int | None, siblings: Sequence[str]) -> str:
    models = (holder.binding(sibling) for sibling in siblings)
    model = next((found for found in models if isinstance(found, Variable)), None)
    if model is None or not isinstance(model.node, ast.Assign | ast.AnnAssign):
        return f"{name} = ..."
    source = holder.module.source

    def renamed(node: ast.expr) -> str:
        return re.sub(rf"(?<=\.){re.escape(model.name)}\b", name, source.text[slice(*source.span(node))])

    annotation = "" if model.annotation is None else f": {renamed(model.annotation)}"
    if re.search(r"Literal\[\s*[-\d'\"]", annotation):
        return f"{name} = ..." if value is None else name + re.sub(r"(?<=Literal\[)[^]]*", str(value), annotation)
    if model.value is None:
        return name + annotation
    if not any(isinstance(node, ast.Constant) and node.value is not ... for node in ast.walk(model.value)):
        return f"{name}{annotation} = {renamed(model.value)}"
    numbered = re.fullmatch(r"-?\d+", ast.unparse(model.value)) and value is not None
    return f"{name}{annotation} = {value if numbered else '...'}"


def render(module: Module, entries: Sequence[Entry]) -> list[Splice]:
    source = module.source
    newline = found[0] if (found := LINE_END.search(source.text)) else "\n"
    by_holder: dict[tuple[str, ...], list[Entry]] = defaultdict(list)
    for entry in sorted(entries, key=lambda entry: (len(entry.lines), entry.order.index(entry.name))):
        by_holder[entry.holder].append(entry)
    splices: list[Splice] = []
    # An inner class's entries come first where both end on one line.
    for path in sorted(by_holder, key=len, reverse=True):
        holder = holder_at(module, path)
        assert holder is not None
        splices += _insertions(holder, by_holder[path], newline)
    return splices


def is_crowded(holder: Holder) -> bool:
    """Whether a body with entries shares the line of its `class`, which leaves no place for another."""
    if isinstance(holder, Module):
        return False
    return not is_placeholder(holder.body[0]) and _lead(holder.module.source, holder.body[0]).strip() != ""


def _insertions(holder: Holder, entries: Sequence[Entry], newline: str) -> list[Splice]:
    source = holder.module.source
    first = holder.body[0]
    indent = _lead(source, first)
    splices: list[Splice] = []
    if isinstance(holder, Class) and len(holder.body) == 1 and is_placeholder(first):
        start, end = source.span(first)
        if not indent.strip():
            return [Splice(start, end, (newline + indent).join(line for e in entries for line in e.lines))]
        splices.append(Splice(start - len(indent) + len(indent.rstrip()), end, ""))
        indent = _lead(source, holder.node) + _step(holder.module)
    for entry in entries:
        anchor, after = _anchor(holder, entry)
        lines = [indent + line for line in entry.lines]
        if after:
            at = _line_end(source, anchor.end_lineno or anchor.lineno)
            splices.append(Splice(at, at, "".join(newline + line for line in lines)))
        else:
            number = _first_line(anchor)
            while number > 2 and source.text[source.line_starts[number - 2] :][: len(indent) + 1] == f"{indent}#":
                number -= 1  # A comment above an entry belongs to it.
            at = source.line_starts[number - 1]
            splices.append(Splice(at, at, "".join(line + newline for line in lines)))
    return splices


def _anchor(holder: Holder, entry: Entry) -> tuple[ast.stmt, bool]:
    """A statement, and whether the entry goes after it."""
    body = holder.body
    places = {id(statement): index for index, statement in enumerate(body)}

    def place(name: str) -> list[int]:
        return [places[id(b.node)] for b in holder.bindings.get(name, ()) if id(b.node) in places]

    def after(index: int) -> tuple[ast.stmt, bool]:
        documented = index + 1 < len(body) and is_text(body[index + 1])
        return body[index + documented], True

    position = entry.order.index(entry.name)
    if earlier := next((place(name) for name in reversed(entry.order[:position]) if place(name)), None):
        return after(earlier[-1])
    if later := next((place(name) for name in entry.order[position:] if place(name)), None):
        return body[later[0]], False
    variables = [index for index, statement in enumerate(body) if isinstance(statement, ast.Assign | ast.AnnAssign)]
    if len(entry.lines) > 1 or isinstance(holder, Module) or is_placeholder(body[-1]):
        return body[-1], True
    return after(variables[-1]) if variables else (body[0], is_text(body[0]))


def _first_line(statement: ast.stmt) -> int:
    return min(node.lineno for node in (statement, *getattr(statement, "decorator_list", ())))


def _lead(source: Source, statement: ast.stmt) -> str:
    """What stands before the statement on its line."""
    return source.text[source.line_starts[statement.lineno - 1] : source.span(statement)[0]]


def _line_end(source: Source, line: int) -> int:
    found = LINE_END.search(source.text, source.line_starts[line - 1])
    return found.start() if found else len(source.text)


def _step(module: Module) -> str:
    leads = (_lead(module.source, cls.body[0]) for cls in module.classes if cls.parent is module)
    return next((lead for lead in leads if lead.isspace()), "    ")
