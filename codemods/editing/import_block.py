"""Adds to and takes from a run of import statements. What stays is never reordered."""

from __future__ import annotations

import ast
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from annotbot.codemods.editing.import_order import ImportOrder
from annotbot.codemods.editing.lines import Lines, smallest_splices
from annotbot.codemods.editing.statements import Imported, ImportNode, Statement, outline, read
from annotbot.codemods.proposal import Splice


@dataclass(eq=False)
class Entry:
    statement: Statement
    #: Where it stood in the file; None for a new statement.
    node: ImportNode | None = None
    #: The first line of the comments that belong to it.
    top: int = 0
    edited: bool = False
    #: The old statement that a new one stands directly below, or else directly above.
    follows: Entry | None = None
    precedes: Entry | None = None

    @property
    def place(self) -> Statement:
        """What it sorts by. A statement that has lost its names still marks a place."""
        return self.statement if self.statement.names or self.node is None else outline(self.node)


class ImportBlock:
    """`nodes` follow one another in one body, and each has its lines to itself. There may be none."""

    def __init__(self, lines: Lines, order: ImportOrder, limit: int, nodes: Sequence[ImportNode], floor: int) -> None:
        """Comments down to line `floor` belong to what comes before the block."""
        self._lines = lines
        self._order = order
        self._limit = limit
        self.entries: list[Entry] = []
        for node in nodes:
            self.entries.append(Entry(outline(node), node, lines.comments_above(node.lineno, floor)))
            floor = node.end_lineno or node.lineno

    def opened(self, entry: Entry) -> Statement:
        """Its statement with the comments, which are read only for the few that are edited."""
        return entry.statement if entry.edited or entry.node is None else read(self._lines, entry.node)

    def rewrite(self, entry: Entry, statement: Statement) -> None:
        """A statement without names is removed."""
        entry.statement, entry.edited = statement, True

    def add(self, statement: Statement) -> None:
        if not self.merge(statement, self.entries):
            self.insert(statement, self.entries)

    def merge(self, statement: Statement, within: Sequence[Entry]) -> bool:
        """Add its names to a statement of the same module, if one of `within` can take them."""
        for entry in (entry for entry in within if entry.statement.module == statement.module):
            old = self.opened(entry)
            if statement == Statement(old.module, statement.names) and set(statement.names) <= set(old.names):
                return True
            if self._can_merge(old, statement):
                self.rewrite(entry, self._merged(old, statement.names))
                return True
        return False

    def _can_merge(self, old: Statement, new: Statement) -> bool:
        if old.module is None or not old.names or old.names[0].name == "*":
            return False
        # A comment on a statement, above all a pragma, is about the names that it has now.
        if (old.comment, old.closing, ()) != (new.comment, new.closing, new.below):
            return False
        if len(old.names) == 1:
            # Unless it is told to combine them, isort gives each renaming import a statement of its own.
            return not self._order.style.one_per_line and not any(name.alias for name in (*old.names, *new.names))
        return any(name.alias for name in old.names) or not any(name.alias for name in new.names)

    def _merged(self, old: Statement, added: Sequence[Imported]) -> Statement:
        names, key = list(old.names), self._order.name_key
        for name in added:
            if not any(str(other) == str(name) and not (name.comment or name.above) for other in names):
                names.insert(next((i for i, other in enumerate(names) if key(other) > key(name)), len(names)), name)
        return replace(old, names=tuple(names))

    def insert(self, statement: Statement, within: Sequence[Entry]) -> None:
        """Put it where it sorts among `within`."""
        order, entry = self._order, Entry(statement)
        section = order.section(statement)
        peers = [other for other in within if order.section(other.place) is section]
        # Projects split a section further, so a statement joins the others of its package if there are any.
        package = statement.source.partition(".")[0]
        peers = [other for other in peers if other.place.source.partition(".")[0] == package] or peers
        if peers:
            earlier = [other for other in peers if order.key(other.place) <= order.key(statement)]
            neighbour, after = (earlier[-1], True) if earlier else (peers[0], False)
        elif within:
            later = [other for other in within if order.section(other.place) > section]
            neighbour, after = (later[0], False) if later else (within[-1], True)
        else:
            self.entries.append(entry)
            return
        if neighbour.node is None:
            entry.follows, entry.precedes = neighbour.follows, neighbour.precedes
        elif after:
            entry.follows = neighbour
        else:
            entry.precedes = neighbour
        self.entries.insert(self.entries.index(neighbour) + after, entry)

    def new_lines(self, indent: str) -> list[str]:
        """The text of a block that had no statements."""
        return self._printed([entry.statement for entry in self.entries], indent)

    def _printed(self, statements: Sequence[Statement], indent: str, skip: Statement | None = None) -> list[str]:
        """With a blank line between sections. `skip` is an old neighbour, there only for that blank line."""
        printed: list[str] = []
        for index, statement in enumerate(statements):
            if index and self._order.section(statement) is not self._order.section(statements[index - 1]):
                printed.append("")
            if statement is not skip:
                printed += statement.lines(indent, self._lines.indent_step, self._limit)
        return printed

    def splices(self) -> Iterator[Splice]:
        lines = self._lines
        beside: dict[tuple[Entry | None, Entry | None], list[Statement]] = defaultdict(list)
        for entry in self.entries:
            beside[entry.follows, entry.precedes].append(entry.statement)
        for entry in self.entries:
            if (node := entry.node) is None:
                continue
            above, below = beside[None, entry], beside[entry, None]
            if not (above or below or entry.edited):
                continue
            indent, newline = lines.indent(node.lineno), lines.newline(node.lineno)
            start, end = lines.start(node.lineno), lines.start((node.end_lineno or 0) + 1)
            old, itself = lines.source.text[start:end], outline(node)
            unended = "" if old.endswith(("\r", "\n")) else newline
            if not entry.statement.names:
                # What replaces a statement stands below its comments, and needs no blank line.
                new = "".join(line + newline for line in self._printed([*above, *below], indent))
                yield from smallest_splices(start, old, new.removesuffix(unended))
                continue
            if above:
                printed = self._printed([*above, itself], indent, itself)
                yield Splice(lines.start(entry.top), lines.start(entry.top), newline.join([*printed, ""]))
            if entry.edited:
                new = newline.join([*entry.statement.lines(indent, lines.indent_step, self._limit), ""])
                yield from smallest_splices(start, old, new.removesuffix(unended))
            if below:
                text = newline.join([*self._printed([itself, *below], indent, itself), ""])
                yield Splice(end, end, unended + text.removesuffix(unended))


def import_runs(lines: Lines, body: Sequence[ast.stmt]) -> Iterator[list[ImportNode]]:
    """The stretches of a body that hold nothing but imports, one to a line."""
    run: list[ImportNode] = []
    for node in body:
        if isinstance(node, ImportNode) and lines.stands_alone(node):
            run.append(node)
        elif run:
            yield run
            run = []
    if run:
        yield run
