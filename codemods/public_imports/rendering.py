"""Moves imported names between statements, and keeps their comments and the order of the rest."""

from __future__ import annotations

import ast
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from annotbot.codemods.editing.header import header_end
from annotbot.codemods.editing.import_block import Entry, ImportBlock, import_runs
from annotbot.codemods.editing.import_order import ImportOrder
from annotbot.codemods.editing.lines import Lines, smallest_splices
from annotbot.codemods.editing.statements import Imported, ImportNode, Statement, outline
from annotbot.codemods.project.branches import is_type_checking
from annotbot.codemods.project.index import Project
from annotbot.codemods.project.symbols import Module
from annotbot.codemods.proposal import Splice
from annotbot.codemods.public_imports.loading import imported_names
from annotbot.codemods.public_imports.rewrite import Move, Rewrite
from annotbot.codemods.public_imports.safety import Safety


def use_splices(rewrites: Sequence[Rewrite]) -> Iterator[Splice]:
    for rewrite in rewrites:
        for old, splice in rewrite.uses:
            yield from smallest_splices(splice.start, old, splice.text)


def moves_by_statement(rewrites: Sequence[Rewrite]) -> dict[ImportNode, list[Move]]:
    moves: dict[ImportNode, list[Move]] = defaultdict(list)
    for move in sorted((r.move for r in rewrites if r.move), key=lambda m: (m.alias.lineno, m.alias.col_offset)):
        moves[move.node].append(move)
    return moves


def split(node: ImportNode, statement: Statement, moves: Sequence[Move]) -> tuple[Statement, list[Statement]]:
    """What stays of a statement, and the statements for the rest. A comment on the whole goes on each."""
    leaving = {move.alias: move for move in moves}
    kept: list[Imported] = []
    groups: dict[tuple[str | None, str], list[Imported]] = defaultdict(list)
    for alias, name in zip(node.names, statement.names, strict=True):
        if move := leaving.get(alias):
            groups[move.source, "" if move.source else move.name.name].append(
                replace(name, name=move.name.name, alias=move.name.alias)
            )
        else:
            kept.append(name)
    is_whole = not kept and len(groups) == 1
    comment = statement.comment if is_whole else statement.comment or statement.closing
    new = [Statement(source, tuple(names), comment) for (source, _), names in groups.items()]
    if is_whole and new[0].module is not None:
        new = [replace(statement, module=new[0].module, names=new[0].names)]
    elif not kept:
        notes = [text for text in (*statement.below, statement.closing) if text != comment]
        new[-1] = replace(new[-1], comment="  ".join(filter(None, [comment, *notes])))
    for index, found in enumerate(new):
        if found.module is None:  # It has no parentheses to hold the comments of its name.
            notes = [found.comment, *found.names[0].above, found.names[0].comment]
            new[index] = replace(found, comment="  ".join(filter(None, notes)))
    return replace(statement, names=tuple(kept)), new


def in_place(source_text: str, span: tuple[int, int], node: ImportNode, moves: Sequence[Move]) -> Iterator[Splice]:
    """For a statement that shares its line with other code."""
    kept, new = split(node, outline(node), moves)
    text = "; ".join(statement.lines("", "", 1 << 30)[0] for statement in (*new, kept) if statement.names)
    return smallest_splices(span[0], source_text[span[0] : span[1]], text)


def render_file(project: Project, module: Module, rewrites: Sequence[Rewrite]) -> list[Splice]:
    splices = list(use_splices(rewrites))
    moves = moves_by_statement(rewrites)
    if not moves:
        return splices
    lines = Lines(module.source)
    mover = _Mover(project, module, lines)
    for body, floor, runs in _bodies(module.tree, header_end(lines), not module.is_stub):
        for run in import_runs(lines, body):
            if any(node in moves for node in run):
                index = body.index(run[0])
                above = (body[index - 1].end_lineno or 0) if index else 0
                splices += mover.splices(run, {n: moves.pop(n) for n in run if n in moves}, max(floor, above), runs)
    for node, group in moves.items():
        splices += in_place(module.source.text, module.source.span(node), node, group)
    return splices


def _bodies(node: ast.AST, floor: int, runs: bool) -> Iterator[tuple[list[ast.stmt], int, bool]]:
    """Every list of statements, the last line that is surely above it, and whether it runs."""
    for field in ("body", "orelse", "finalbody", "handlers", "cases"):
        body: list[ast.stmt] = getattr(node, field, [])
        is_guard = field == "body" and isinstance(node, ast.If) and is_type_checking(node.test)
        yield body, floor, runs and not is_guard
        for child in body:
            yield from _bodies(child, floor, runs and not is_guard)


class _Mover:
    def __init__(self, project: Project, module: Module, lines: Lines) -> None:
        self._module = module
        self._lines = lines
        self._order = ImportOrder(project, module)
        self._limit = project.options.line_length
        self._safety = Safety(project, module, is_example=False)

    def splices(
        self, run: list[ImportNode], moves: dict[ImportNode, list[Move]], floor: int, runs: bool
    ) -> Iterator[Splice]:
        block = ImportBlock(self._lines, self._order, self._limit, run, floor)
        originals = list(block.entries)
        arrivals: list[tuple[Entry, Statement]] = []
        for entry in originals:
            if entry.node in moves:
                kept, new = split(entry.node, block.opened(entry), moves[entry.node])
                block.rewrite(entry, kept)
                arrivals += [(entry, statement) for statement in new]
        for origin, statement in arrivals:
            window = self._window(originals, origin, statement, runs)
            if not block.merge(statement, _with_arrivals(block, window)):
                block.insert(statement, _with_arrivals(block, window if self._is_sorted(window) else [origin]))
        return block.splices()

    def _window(self, entries: list[Entry], origin: Entry, statement: Statement, runs: bool) -> list[Entry]:
        """The statements among which the new one may stand."""
        assert origin.node is not None
        if not origin.statement.names and origin.top < origin.node.lineno:
            return [origin]  # It stays below the comments that were written for it.
        first = last = entries.index(origin)
        while first > 0 and self._can_pass(statement, entries[first - 1], runs) and self._adjoin(entries, first):
            first -= 1
        while (
            last + 1 < len(entries)
            and self._can_pass(statement, entries[last + 1], runs)
            and self._adjoin(entries, last + 1)
        ):
            last += 1
        return entries[first : last + 1]

    def _adjoin(self, entries: list[Entry], index: int) -> bool:
        """Whether no blank line parts the entry from the one above."""
        above = entries[index - 1].node
        return above is not None and entries[index].top == (above.end_lineno or 0) + 1

    def _can_pass(self, statement: Statement, entry: Entry, runs: bool) -> bool:
        assert entry.node is not None
        other = outline(entry.node)
        if any(name.name == "*" for name in other.names):
            return False
        is_alike = statement.module == other.module
        rivals = {name.bound for name in other.names if not is_alike or name.alias}
        if any(
            name.bound in rivals or (name.alias and name.bound in {n.bound for n in other.names})
            for name in statement.names
        ):
            return False
        if not runs:
            return True
        # Imports run in order. Two may swap if one of them adds nothing to what their package loads anyway.
        mine, theirs = imported_names(self._module, _node(statement)), imported_names(self._module, entry.node)
        if len({name.partition(".")[0] for name in (*mine, *theirs)}) > 1:
            return False
        return mine[0] == theirs[0] or self._safety.is_quiet(mine) or self._safety.is_quiet(theirs)

    def _is_sorted(self, window: list[Entry]) -> bool:
        keys = [self._order.key(outline(entry.node))[:3] for entry in window if entry.node]
        return keys == sorted(keys)


def _node(statement: Statement) -> ImportNode:
    names = [ast.alias(name.name, name.alias) for name in statement.names]
    if statement.module is None:
        return ast.Import(names)
    module = statement.module.lstrip(".")
    return ast.ImportFrom(module or None, names, len(statement.module) - len(module))


def _with_arrivals(block: ImportBlock, window: list[Entry]) -> list[Entry]:
    inside = set(window)
    return [entry for entry in block.entries if entry in inside or (entry.follows or entry.precedes) in inside]
